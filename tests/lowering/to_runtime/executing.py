"""Builds a `main` around some MLIR, lowers it and runs it."""

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.pipeline import lowered, passes_named
from support import running

PRELUDE = r"""
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @usleep(i32) -> i32
llvm.mlir.global private constant @format("%ld\0A\00")
llvm.func @show(%n: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %n) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}
llvm.func @show_and_clear(%p: !llvm.ptr) {
  %n = llvm.load %p : !llvm.ptr -> i64
  llvm.call @show(%n) : (i64) -> ()
  %zero = llvm.mlir.constant(0 : i64) : i64
  llvm.store %zero, %p : i64, !llvm.ptr
  llvm.return
}
llvm.func @add(%p: !llvm.ptr, %n: i64) {
  %0 = llvm.atomicrmw add %p, %n monotonic : !llvm.ptr, i64
  llvm.return
}
"""
SHOW = "llvm.call @show_and_clear(%x) : (!llvm.ptr) -> ()"


def main(body):
    """`%x` and `%y` are two `i64` variables that start as 0."""
    constants = "\n".join(f"%c{n} = llvm.mlir.constant({n} : i64) : i64" for n in (0, 1, 2, 3, 10, 100))
    return f"""
    llvm.func @main() -> i32 {{
      {constants}
      %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
      %y = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
      llvm.store %c0, %x : i64, !llvm.ptr
      llvm.store %c0, %y : i64, !llvm.ptr
      {body}
      %ok = llvm.mlir.constant(0 : i32) : i32
      llvm.return %ok : i32
    }}"""


def built(module, folder, release=22):
    """Returns a function that runs the program with a number of threads, and gives the numbers that it prints."""
    text = lowered(Analysis(PRELUDE + module, release), passes_named(["omp-to-runtime"])).text
    assert not running.omp_ops(text)
    program = running.executable(text, folder / "program")
    return lambda threads, **settings: list(map(int, running.output(program, threads, **settings).split()))

"""What a tool changed is carried over to the user's text, and the tool reads the outcome as its own result."""

import subprocess
from textwrap import dedent

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.preview.merging import losses, merged
from support.tools import llvm_tool

# Each case is a pass and a diff, whose lines start with `-`, `+` or a space.
CASES = {
    "comments, names and locations stay": (
        "cse",
        """
         // RUN: mlir-opt --cse %s | FileCheck %s

         !int = i32
         // CHECK-LABEL: @f
         func.func @f(%x: !int loc("a.f90":1:1)) -> !int { // entry
           %a = arith.addi %x,%x : !int loc(#here)
           // CHECK-NOT: addi
        -  %b = arith.addi %x,%x : !int // goes with its op
        -  %c = arith.muli %a,
        -         %b : !int loc("%b":2:2) // %b
        +  %c = arith.muli %a,
        +         %a : !int loc("%b":2:2) // %b
           func.return %c : !int
         } loc(unknown)
         #here = loc("é.f90":3:1)
        """,
    ),
    "a hoisted constant keeps its name if that is free": (
        "canonicalize",
        """
         func.func @f(%p: memref<i32>) {
        +  %k = arith.constant 2 : i32
        +  %k_1 = arith.constant 1 : i32 // one
           omp.parallel {
        -    %k = arith.constant 1 : i32 // one
        -    memref.store %k, %p[] : memref<i32>
        +    memref.store %k_1, %p[] : memref<i32>
             omp.terminator
           }
           omp.parallel {
        -    %k = arith.constant 2 : i32
             memref.store %k, %p[] : memref<i32>
             omp.terminator
           }
           return
         }
        """,
    ),
    "the generic form and an explicit terminator stay": (
        "cse",
        """
         "builtin.module"() ({
           "func.func"() <{function_type = (i1, memref<i1>) -> (), sym_name = "f"}> ({
           ^start(%c: i1, %p: memref<i1>):
             scf.if %c {
               %sum, %carry = arith.addui_extended %c, %c : i1, i1
        -      %again:2 = arith.addui_extended %c, %c : i1, i1
        -      memref.store %again#1, %p[] : memref<i1>
        +      memref.store %carry, %p[] : memref<i1>
               scf.yield // explicit
             }
             "func.return"() : () -> ()
           }) : () -> ()
         }) : () -> ()
        """,
    ),
    "a converted function keeps its inside": (
        "convert-to-llvm",
        """
        -func.func @f(%n: i32) {
        +llvm.func @f(%n: i32) {
           // CHECK: omp.parallel
           omp.parallel num_threads(%n:i32) { omp.terminator }
        -  cf.br ^exit
        +  llvm.br ^exit
         ^exit: // the end
        -  return loc("a":1:1)
        +  llvm.return loc("a":1:1)
         }
        """,
    ),
    "an op with an alias before `=` is one op": (
        "cse",
        """
         #file = #llvm.di_file<"a.f90" in "">
         #variable = #llvm.di_local_variable<scope = #llvm.di_subprogram<file = #file>, name = "v">
         llvm.func @f() {
           %a = llvm.mlir.zero : !llvm.ptr
        -  %b = llvm.mlir.zero : !llvm.ptr
        -  llvm.intr.dbg.declare #variable = %b : !llvm.ptr
        +  llvm.intr.dbg.declare #variable = %a : !llvm.ptr
           llvm.return
         }
        """,
    ),
    "RUN lines outlive the op below them": (
        "symbol-dce",
        """
         // RUN: true
        -func.func private @unused()
         func.func @f() { return }
        """,
    ),
    "a new alias does not take the name of the user's": (
        "affine-simplify-structures",
        """
         #map = affine_map<(d0) -> (d0 floordiv 2 + (d0 * 4) mod 2)>
        +#map_1 = affine_map<()[s0] -> (s0 floordiv 2)>
         func.func @f(%i: index) -> index {
        -  %half = affine.apply #map(%i)
        +  %half = affine.apply #map_1()[%i]
           return %half : index
         }
        """,
    ),
    "a module is added for an attribute that the pass sets": (
        "set-llvm-module-datalayout=data-layout=e",
        """
         // RUN: true
        +module attributes {llvm.data_layout = "e"} {
         llvm.func @f() // last
        +}
        """,
    ),
}


def side(diff, without):
    return "\n".join(line[1:] for line in dedent(diff).strip("\n").splitlines() if not line.startswith(without))


def optimized(text, *flags):
    command = [llvm_tool("mlir-opt"), *flags]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize(("pipeline", "diff"), CASES.values(), ids=CASES)
def test_only_what_the_pass_changed_differs(pipeline, diff):
    written, expected = side(diff, "+"), side(diff, "-")
    printed, result = optimized(written), optimized(written, f"--{pipeline}")
    for end in ("\n", "\r\n"):
        found = merged(written.replace("\n", end), printed, result, lambda text: Snapshot(text, bundled(22)), end)
        assert found == expected.replace("\n", end)
    assert optimized(expected, "--mlir-print-op-generic") == optimized(result, "--mlir-print-op-generic")


def test_losses_are_comments_and_locations_and_not_their_like_in_strings_and_names():
    before = 'a "// loc(" @loc(%x) memref.alloc() loc(#a) // one\r\nb loc(#a) // two\n// two\n'
    assert losses(before, "// one\nloc(#a)") == ["2 comments", "1 location"]
    assert losses(before, "loc(#a) loc(#a) // two\n// one\n// two") == []

"""Valid MLIR, written in every way that people and tools write it, has no diagnostics."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from support import llvm
from support.dumps import ops_in_text_order
from support.marks import findings

VALID = {
    "two ops on a line": """
        func.func @f(%x: !llvm.ptr) { %a = arith.constant 1 : i32 %b = arith.addi %a, %a : i32 omp.barrier return }
        func.func @g() { omp.parallel { omp.barrier omp.terminator } omp.master {omp.terminator} return }
        func.func @h() { "omp.barrier"() : () -> () "omp.taskyield"() : () -> () "func.return"() : () -> () }
    """,
    "an op over many lines": """
        func.func @f(%x: !llvm.ptr,
                     %v: !llvm.ptr, %n: i32)
        {
          omp.atomic.read
          %v = %x
          : !llvm.ptr, !llvm.ptr, i32
          %m =
            omp.map.info var_ptr(%x : !llvm.ptr, // the variable
                                 !llvm.struct<(
                                   i32,  // a count
                                   ptr)>)
          map_clauses(to)
          capture(ByRef) -> !llvm.ptr
          {
            name = "x",
            some.flag
          }
          omp.target_enter_data map_entries(%m : !llvm.ptr)
          omp.parallel
          num_threads(%n : i32)
          {
            omp.terminator
          }
          loc("a.f90":1:2)
          return
        }
    """,
    "no indentation, and wrong indentation": """
        module {
        func.func @f() {
        omp.parallel {
        omp.terminator
                  }
            return
              }
          func.func @g() {
        return
        }
        }
    """,
    "aliases and locations": """
        #line = loc("a.f90":3:4)
        !pointer = !llvm.ptr
        !signature = (i32) -> i32
        #privatizers = [@p]
        #set = affine_set<(i)[n] : (i >= 0, n - i >= 0)>
        #many = {
          a = 1 : i32
        }
        omp.private {type = private} @p : i32 loc(#line)
        func.func @f(%x: !pointer loc(#line), %g: !signature {a.b = #set, a.c = #many} loc(unknown)) {
          "omp.parallel"(%x) <{private_syms = #privatizers, operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
          ^bb0(%y: !llvm.ptr loc(callsite("f"("a.f90":1:1) at #line))):
            llvm.store %y, %y : !llvm.ptr<0>, !pointer loc(fused["a", "b"])
            omp.terminator loc(#later)
          }) : (!llvm.ptr) -> () loc(#line)
          return
        }
        #later = loc(unknown)
    """,
    "several results and odd names": """
        func.func @"a name, with {braces} and \\22quotes\\22"() {
          %pair:2, %a$0 = "x.three"() : () -> (i32, i64, i1)
          %-.x = arith.addi %pair#0, %pair : i32
          omp.parallel if(%a$0) num_threads(%pair#1 : i64) {
            omp.critical(@"the lock") {
              omp.terminator
            }
            omp.terminator
          }
          return
        }
        omp.critical.declare @"the\\20lock"
    """,
    "blocks": """
        llvm.func @f(%c: i1, %n: i32) {
          llvm.br ^second
        ^third(%a: i32,
               %b: i32):
          %sum = llvm.add %later, %a : i32
          llvm.switch %sum : i32, ^last [
            0: ^third(%sum, %sum : i32, i32),
            1: ^last
          ]
        ^second:
          %later = llvm.add %n, %n : i32
          llvm.cond_br %c,
            ^third(%n, %n : i32, i32),
            ^last
        ^last: "llvm.br"()[^end] : () -> () ^end: llvm.return
        }
    """,
    "nested modules with their own symbols": """
        module @outer attributes {
          omp.is_target_device = false,
          a.flag
        } {
          omp.critical.declare @lock
          "builtin.module"() <{sym_name = "inner"}> ({
            func.func private @lock()
            func.func @f() {
              call @lock() : () -> ()
              return
            }
          }) {a.b = @outer::@inner::@f} : () -> ()
          "builtin.module"() ({
          ^bb0:
          }) : () -> ()
          func.func @f() {
            omp.critical(@lock) {
              omp.terminator
            }
            return
          }
        }
    """,
    "values at module level, used before their definition": """
        acc.wait(%queue : i32)
        %queue = arith.constant 1 : i32
        func.func @f(%other: i32) {
          return
        }
    """,
    "dialects that we do not know": """
        func.func @f(%n: index, %m: memref<?xf32>) {
          affine.for %i = 0 to %n {
            %v = affine.load %m[%i + 1] : memref<?xf32>
          }
          gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
                     threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
            %w = memref.load %m[%tx] : memref<?xf32>
            gpu.terminator
          }
          "x.graph"() ({
            "x.use"(%made) : (i32) -> ()
            %made = "x.make"() {text = "} // {", dense = dense<[1, 2]> : tensor<2xi32>} : () -> i32
          }, {
          }) : () -> ()
          return
        }
    """,
    "other dialects' own ways with braces and names": """
        gpu.module @kernels {
          gpu.func @empty(%a: f32) kernel {
            gpu.return
          }
        }
        emitc.func private @declared(%a: i32) attributes {specifiers = ["extern"]}
        emitc.func @bare(%a: i32) {
          %one = emitc.add %a, %a : (i32, i32) -> i32
          %two = add %one, %a : (i32, i32) -> i32
          for %i = %a to %two step %a : i32 {
            %3 = add %i, %a : (i32, i32) -> i32
          }
          for %i = %a to %a step %a : i32 {
            %3 = add %i, %a : (i32, i32) -> i32
          }
          return
        }
        transform.sequence failures(propagate) {
        ^bb0(%root: !transform.any_op):
          %0 = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
          transform.yield
        }
        func.func @wrapped() {
          %a,
          %b = "x.pair"() : () -> (i32, i32)
          omp.flush(%a, %b : i32, i32)
          return
        }
    """,
    "braces that look like a region and are attributes": """
        func.func @f() {
          omp.taskwait {
            omp.terminator
          }
          omp.barrier {}
          omp.master {
            omp.terminator
          } { a.flag }
          return
        }
    """,
    "a resource section": """
        func.func @f() attributes {data = dense_resource<blob> : tensor<1xi32>} {
          return
        }
        {-#
          dialect_resources: {
            builtin: { blob: "0x0400000001000000" }
          }
        #-}
    """,
    "a type that nests deeply": f"""
        func.func @f(%x: {"!llvm.array<2 x " * 60}i32{">" * 60}) {{
          omp.flush(%x : {"!llvm.array<2 x " * 60}i32{">" * 60})
          return
        }}
    """,
    "nothing": "// only a comment",
}


@pytest.mark.parametrize("name", VALID)
def test_valid_text_has_no_diagnostics(name):
    assert findings(VALID[name]) == []


@pytest.mark.parametrize("name", VALID)
def test_we_find_the_ops_that_llvm_finds(name):
    def op_names(text):
        names = (op.name for op in ops_in_text_order(Analysis(text).snapshot))
        implied = ("builtin.module", "}", "affine.yield", "emitc.yield")
        return [name.rpartition(".")[2] for name in names if name not in implied]

    assert op_names(VALID[name]) == op_names(llvm.generic_form(VALID[name]))


def test_the_header_of_a_dump_is_a_comment_in_a_module():
    assert findings("func.func @f() {\n  // -----// IR Dump After CSE (cse) //----- //\n  return\n}\n") == []


def test_chunks_are_files_of_their_own():
    declared, user = "omp.critical.declare @lock\n", "omp.critical(@lock) {\n  omp.terminator\n}\n"
    assert findings(f"{declared}{user}// -----\n{declared}{user}") == []
    assert [d.code for d in findings(f"{declared}// -----\n{user}")] == ["unresolved-symbol"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.lstrip(),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.rstrip(),
    ],
    ids=["CRLF", "CR", "BOM", "tabs", "no final newline"],
)
@pytest.mark.parametrize("name", VALID)
def test_the_way_a_file_is_saved_changes_nothing(name, saved):
    assert findings(saved(VALID[name])) == []


@pytest.mark.parametrize("dictionary", ["{}", "{ }", "{ // none\n}"])
def test_an_empty_dictionary_is_not_the_body_of_a_module(dictionary):
    analysis = Analysis(
        f"module @m attributes {dictionary} {{\n  func.func private @f()\n  func.func private @f()\n}}\n"
    )
    assert [diagnostic.code for diagnostic in analysis.diagnostics] == ["redefined-symbol"]
    assert [len(module.units) for module in analysis.snapshot.chunks[0].modules] == [0, 2]

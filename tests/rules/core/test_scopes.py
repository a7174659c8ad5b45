"""Values and blocks. LLVM must reject each case that has a mark, and accept the others."""

import pytest

from support import llvm
from support.marks import check_diagnostics, marked

CASES = {
    "a typo, reported once": """
        func.func @f(%count: i32, %counter: i64) {
          %a = arith.addi %countr, %countr : i32
        //                ^^^^^^^ error undefined-value: did you mean `%count`?
          return
        }
    """,
    "a value of a region that has ended": """
        func.func @f() {
          omp.parallel {
            %inner = arith.constant 1 : i32
            omp.terminator
          }
          omp.flush(%inner : i32)
        //          ^^^^^^ error undefined-value: the region that defines it has ended
          return
        }
    """,
    "a result that is not there": """
        func.func @f() {
          %pair:2 = "a.pair"() : () -> (i32, i32)
          omp.flush(%pair#2 : i32)
        //          ^^^^^^^ error undefined-value: `%pair` stands for 2 values
          return
        }
    """,
    "one name in sibling regions": """
        func.func @f() {
          omp.parallel {
            %n = arith.constant 1 : i32
            omp.terminator
          }
          %n = arith.constant 1 : i64
          omp.flush(%n : i64)
          return
        }
    """,
    "a name of the module, again in a function": """
        %n = arith.constant 1 : i32
        func.func @f(%n: i32) {
        //           ^^ error redefined-value
          return
        }
    """,
    "a value of the module in a function": """
        %n = arith.constant 1 : i32
        func.func @f() {
          omp.flush(%n : i32)
        //          ^^ error isolated-value
          return
        }
    """,
    "a definition on one path only": """
        func.func @f(%c: i1) {
          cf.cond_br %c, ^then, ^join
        ^then:
          %n = arith.constant 1 : i32
          cf.br ^join
        ^join:
          omp.parallel {
            omp.flush(%n : i32)
        //            ^^ error value-not-available: not defined on every path
            omp.terminator
          }
          return
        }
    """,
    "a block that cannot be reached may use anything": """
        func.func @f() {
          return
        ^dead:
          %a = arith.addi %b, %b : i32
          %b = arith.addi %a, %a : i32
          return
        }
    """,
    "an op's result inside its own region": """
        func.func @f() {
          %r = scf.execute_region -> i32 {
            scf.yield %r : i32
        //            ^^ error value-not-available: is used before it is defined
          }
          return
        }
    """,
    "types that the op implies": """
        func.func @f(%n: i32, %wide: i64) {
          omp.parallel if(%n) {
        //                ^^ error mistyped-value: has the type `i32`, but is used as `i1`
            omp.wsloop {
              omp.loop_nest (%i) : i32 = (%n) to (%wide) step (%n) {
        //                                        ^^^^^ error mistyped-value
                omp.yield
              }
            }
            omp.terminator
          }
          return
        }
    """,
    "types that a host op implies": """
        func.func @f(%n: index) {
          %cell = fir.alloca f32
          %value = fir.load %cell : !fir.ref<f32>
          fir.do_loop %i = %n to %n step %n {
            omp.flush(%cell, %value, %i : !fir.ref<f64>, f64, i32)
        //            ^^^^^  ^^^^^^  ^^ error mistyped-value
          }
          return
        }
    """,
    "a branch out of its region": """
        func.func @f() {
          omp.parallel {
            cf.br ^after
        //        ^^^^^^ error undefined-block
          }
          cf.br ^after
        ^after:
          return
        }
    """,
    "a branch to the entry block": """
        "func.func"() <{sym_name = "f", function_type = () -> ()}> ({
        ^entry:
          cf.br ^entry
        //      ^^^^^^ error entry-block
        }) : () -> ()
    """,
    "a mapper that reaches outside": """
        %outer = llvm.mlir.zero : !llvm.ptr
        omp.declare_mapper @m : i32 {
        ^entry(%x: !llvm.ptr):
          %m = omp.map.info var_ptr(%outer : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
        //                          ^^^^^^ error isolated-value
          omp.declare_mapper.info map_entries(%m : !llvm.ptr)
        }
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_we_find_it(name):
    check_diagnostics(CASES[name])


@pytest.mark.parametrize("name", CASES)
def test_llvm_agrees(name):
    text, _, marks = marked(CASES[name])
    assert llvm.verify(text).outcome == ("rejects" if marks else "accepts")

"""Privatizers, mappers and block arguments. LLVM must refuse each case."""

import pytest

from support import llvm
from support.marks import check_diagnostics, findings, marked

CASES = {
    "a copy region without firstprivate": """
        omp.private {type = private} @p : i32 copy {
        //                                    ^^^^ error privatizer-copy-region
        ^entry(%a: !llvm.ptr, %b: !llvm.ptr):
          omp.yield(%b : !llvm.ptr)
        }
    """,
    "arguments of two types": """
        omp.private {type = private} @p : i32 init {
        ^entry(%a: !llvm.ptr, %b: !llvm.ptr):
          omp.yield(%b : !llvm.ptr)
        } dealloc {
        ^entry(%c: i32):
        //     ^^ error privatizer-arguments
          omp.yield(%c : i32)
        //          ^^ error privatizer-yield: yields nothing
        }
    """,
    "each exit of a region with several blocks": """
        omp.private {type = firstprivate} @p : i32 copy {
        ^entry(%a: !llvm.ptr, %b: !llvm.ptr):
          %c = llvm.load %a : !llvm.ptr -> i1
          llvm.cond_br %c, ^one, ^other
        ^one:
          omp.yield(%c : i1)
        //          ^^ error privatizer-yield: must yield `!llvm.ptr`, but this is `i1`
        ^other:
          omp.terminator
        //^^^^^^^^^^^^^^ error privatizer-yield: must end in `omp.yield`
        ^unfinished:
          llvm.store %c, %b : i1, !llvm.ptr
        //^^^^^^^^^^ error missing-terminator
        }
    """,
    "a mapper that lists its own argument": """
        omp.declare_mapper @m : i32 {
        ^entry(%x: !llvm.ptr):
          omp.declare_mapper.info map_entries(%x : !llvm.ptr)
        //                                    ^^ error mapper-entry
        }
    """,
    "a mapper with no body": """
        module {
          omp.declare_mapper @m : i32 {}
        //^^^^^^^^^^^^^^^^^^ error mapper-body
        }
    """,
    "a section without the arguments of its parent": """
        omp.private {type = private} @p : i32
        func.func @f(%x: !llvm.ptr) {
          omp.sections private(@p %x -> %y : !llvm.ptr) {
            omp.section {
        //  ^^^^^^^^^^^ error missing-block-arguments: (private 0), but the region has none
              omp.terminator
            }
            omp.terminator
          }
          return
        }
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_we_find_it(name):
    found = marked(CASES[name])
    errors = [(d.span, f"error {d.code}") for d in findings(found.text) if d.severity == "error"]
    assert errors == [(span, words.partition(":")[0]) for span, words in found.marks]


@pytest.mark.parametrize("name", CASES)
def test_llvm_refuses_it(name):
    assert llvm.verify(marked(CASES[name]).text).outcome != "accepts"


def test_missing_block_arguments_point_at_their_operands():
    text = check_diagnostics("""
        func.func @f(%a: i32, %b: i32, %c: i32) {
          "omp.target"(%a, %b, %c) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0>}> ({
        //^^^^^^^^^^^^ error missing-block-arguments: 3 block arguments (host_eval 0-2), but the region has 1
          ^entry(%first: i32):
            omp.terminator
          }) : (i32, i32, i32) -> ()
          return
        }
    """)
    assert [text[slice(*related.span)] for related in findings(text)[0].related] == ["%b", "%c"]

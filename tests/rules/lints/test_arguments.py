import pytest

from rules.lints.helpers import SUM, WORD, check, fixed, function, loop, map_of
from support import llvm
from support.tools import llvm_is_enabled

pytestmark = pytest.mark.also_with_llvm


def test_a_surplus_argument_breaks_translation():
    text = check(
        function("""
        omp.single {
        ^entry(%stray: !llvm.ptr): // warning surplus-block-arguments
          %v = llvm.load %stray : !llvm.ptr -> i32
          omp.terminator
        }
    """)
    )
    if llvm_is_enabled():
        assert llvm.translation(text).outcome != "accepts"


def test_swapped_arguments_are_reported_once():
    check(
        function(
            map_of("%map")
            + """
        "omp.target"(%n, %map) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0>}> ({
        ^entry(%mapped: !llvm.ptr, %count: i32): // warning mistyped-block-argument: swapped
          omp.terminator
        }) : (i32, !llvm.ptr) -> ()
    """
        )
    )


def test_a_section_has_the_types_of_its_parent():
    check(
        SUM,
        function("""
        omp.sections reduction(@sum %x -> %total : !llvm.ptr) {
          omp.section {
          ^entry(%mine: i64): // warning mistyped-block-argument
            omp.terminator
          }
          omp.terminator
        }
    """),
    )


def test_two_views_of_one_variable_conflict():
    check(
        WORD,
        SUM,
        """
        func.func @f(%x: !fir.ref<i32>) {
          %v:2 = hlfir.declare %x {uniq_name = "x"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
          omp.parallel private(@word %v#0 -> %a : !fir.ref<i32>)
              reduction(@sum %v#1 -> %b : !fir.ref<i32>) { // warning variable-in-two-clauses
            omp.terminator
          }
          return
        }
    """,
    )


def test_acc_clauses_conflict_by_their_variable():
    check("""
        func.func @f(%x: !fir.ref<i32>) {
          %a = acc.private varPtr(%x : !fir.ref<i32>) -> !fir.ref<i32>
          %b = acc.firstprivate varPtr(%x : !fir.ref<i32>) -> !fir.ref<i32>
          acc.parallel firstprivate(%b : !fir.ref<i32>) private(%a : !fir.ref<i32>) { // warning variable-in-two-clauses
            acc.yield
          }
          return
        }
    """)


@pytest.mark.parametrize(("index", "comment"), [("", "// warning variable-in-two-clauses"), ("[map_idx=0]", "")])
def test_mapped_and_private(index, comment):
    clauses = f"map_entries(%map -> %d : !llvm.ptr) private(@word %x -> %mine {index} : !llvm.ptr)"
    check(WORD, function(f"{map_of('%map')}omp.target {clauses} {{ {comment}\nomp.terminator\n}}"))


def test_map_idx():
    check(
        WORD,
        function(
            map_of("%map")
            + """
        omp.target map_entries(%map -> %d : !llvm.ptr) private(@word %y -> %a,
            @word %x -> %b [map_idx=1] : !llvm.ptr, !llvm.ptr) { // warning map-index: has 1 map
          omp.terminator
        }
    """
        ),
    )


@pytest.mark.parametrize("clause", ["private(@word", "reduction(@sum"])
@pytest.mark.parametrize(
    "use",
    [
        "llvm.store %n, %x : i32, !llvm.ptr",
        "%v = llvm.load %x : !llvm.ptr -> i32",
        "omp.atomic.write %x = %n : !llvm.ptr, i32",
        "llvm.call @g(%x) : (!llvm.ptr) -> ()",
    ],
)
def test_the_original_is_replaced_by_the_copy(clause, use):
    construct = f"omp.wsloop {clause} %x -> %mine : !llvm.ptr) {loop(f'{use} // warning original-instead-of-copy')}"
    text = check(WORD, SUM, "llvm.func @g(!llvm.ptr)\n", function(construct))
    assert use.replace("%x", "%mine") in fixed(text)


def test_the_fix_prefers_the_declaration_of_the_copy():
    text = check(
        WORD,
        """
        func.func @f(%x: !fir.ref<i32>, %n: i32) {
          %v:2 = hlfir.declare %x {uniq_name = "x"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
          omp.parallel private(@word %v#0 -> %mine : !fir.ref<i32>) {
            %p:2 = hlfir.declare %mine {uniq_name = "x"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
            hlfir.assign %n to %v#1 : i32, !fir.ref<i32> // warning original-instead-of-copy
            omp.terminator
          }
          return
        }
    """,
    )
    assert "hlfir.assign %n to %p#0" in fixed(text)


def test_copying_in_and_out_is_meant():
    check(
        WORD,
        function("""
        omp.parallel private(@word %x -> %a, @word %y -> %b : !llvm.ptr, !llvm.ptr) {
          %first = llvm.load %x : !llvm.ptr -> i32
          llvm.store %first, %a : i32, !llvm.ptr
          %last = llvm.load %b : !llvm.ptr -> i32
          llvm.store %last, %y : i32, !llvm.ptr
          omp.terminator
        }
    """),
    )


def test_only_the_innermost_clause_reports():
    check(
        WORD,
        function("""
        omp.parallel private(@word %x -> %outer : !llvm.ptr) {
          omp.task private(@word %x -> %inner : !llvm.ptr) {
            llvm.store %n, %x : i32, !llvm.ptr // warning original-instead-of-copy: `%inner`
            omp.terminator
          }
          omp.terminator
        }
    """),
    )

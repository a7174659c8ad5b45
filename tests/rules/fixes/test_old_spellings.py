"""Spellings of older releases and of drafts are named as such, and rewritten."""

import pytest

from omp_acc_lsp.text.spans import apply_edits
from rules.fixes.helpers import END, applied, check_valid, fixed, function, generic, titles
from support import llvm
from support.marks import findings
from support.tools import llvm_is_enabled

pytestmark = pytest.mark.also_with_llvm

REDUCTION = applied(function(f"omp.parallel reduction(@r %x -> %a : !llvm.ptr) {END}"), "Create").partition("func.")[0]
MAP = "%m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr"
RANGE = "(%i) : i32 = (%n) to (%n) inclusive step (%n) {\n  omp.yield\n}"
LABELLED = "{\n^bb0(%a: !llvm.ptr):\n  omp.terminator\n}"
PARAMETERS = "%x: !llvm.ptr, %y: !llvm.ptr, %n: i32, %c: i1"
ALLOCATING = """{
^entry(%original: !llvm.ptr):
  %one = llvm.mlir.constant(1 : i64) : i64
  %new = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  omp.yield(%new : !llvm.ptr)
}
"""
FILLING = ALLOCATING.replace(
    "  omp.yield", "  %v = llvm.load %original : !llvm.ptr -> f32\n  llvm.store %v, %new : f32, !llvm.ptr\n  omp.yield"
)


def rewritten(text, *, safe, release=22, note="old spelling"):
    found = next(found for found in findings(text, release) if note in found.message)
    assert "did you mean" not in found.message
    assert [fix.is_safe for fix in found.fixes] == [safe]
    return check_valid(apply_edits(text, found.fixes[0].edits), release)


@pytest.mark.parametrize("release", [20, 22])
@pytest.mark.parametrize(
    ("lines", "safe"),
    [
        (MAP.replace("map.info", "map_info"), True),
        ("%b = omp.bounds upper_bound(%n : i32)", True),
        ("omp.parallel {\nomp.cancellationpoint cancellation_construct_type(parallel)\nomp.terminator\n}", True),
        (f"omp.ordered_region {END}", True),
        ('"omp.ordered_region"() ({\nomp.terminator\n}) : () -> ()', True),
        (f"omp.parallel if(%c : i1) {END}", True),
        (f"omp.parallel reduction(@r %x -> %a : !llvm.ptr, @r %y -> %b : !llvm.ptr) {END}", True),
        (f"omp.parallel reduction(@r -> %x : !llvm.ptr) {LABELLED}", True),
        (f"omp.parallel reduction(@r->%x : !llvm.ptr, @r -> %y : !llvm.ptr) {END}", False),
        (f"{MAP}\nomp.target map_entries(%m -> %a : !llvm.ptr) {LABELLED}", True),
        (f"{MAP}\nomp.target_data map_entries(%m : !llvm.ptr) use_device_ptr(%m : !llvm.ptr) {LABELLED}", True),
        (f"omp.wsloop nowait for {RANGE}", True),
        (f"omp.simdloop simdlen(2) for {RANGE}", True),
    ],
)
def test_in_a_function(lines, safe, release):
    rewritten(function(lines, PARAMETERS, REDUCTION), safe=safe, release=release)


def test_a_renamed_declaration():
    assert rewritten(REDUCTION.replace("declare_reduction", "reduction.declare"), safe=True) == REDUCTION


def test_a_loop_is_indented_inside_its_wrapper():
    wanted = "omp.wsloop {\n  omp.loop_nest " + RANGE.replace("\n", "\n  ") + "\n}"
    assert rewritten(function(f"omp.wsloop for {RANGE}"), safe=True) == function(wanted)


def test_two_old_spellings_are_fixed_in_turn():
    text = function(
        f"omp.wsloop reduction(@r %x -> %a : !llvm.ptr, @r %y -> %b : !llvm.ptr) for {RANGE}", PARAMETERS, REDUCTION
    )
    fixed(applied(text, "Move the types", safe=True), "Move the loop", safe=True)


def test_an_op_that_is_gone_is_explained():
    (found,) = findings(function("omp.reduction %n, %x : i32, !llvm.ptr"))
    assert "block argument" in found.message
    assert not found.fixes


def test_alloc_gives_way_to_the_type():
    text = f"omp.private {{type = private}} @p : !llvm.ptr alloc {ALLOCATING}"
    expected = "omp.private {type = private} @p : f32"
    assert rewritten(text, safe=True).strip() == expected
    if llvm_is_enabled():
        llvm.assert_same_module(rewritten(generic(text, 20), safe=True), expected)


@pytest.mark.parametrize("release", [21, 22])
def test_alloc_that_does_more_becomes_init(release):
    result = rewritten(f"omp.private {{type = private}} @p : !llvm.ptr alloc {FILLING}", safe=False, release=release)
    assert "@p : f32 init {\n^entry(%original: !llvm.ptr, %new: !llvm.ptr):" in result


def test_alloc_as_flang_wrote_it():
    text = """omp.private {type = private} @p : !fir.ref<i32> alloc {
^bb0(%arg0: !fir.ref<i32>):
  %0 = fir.alloca i32 {bindc_name = "k", pinned}
  %1:2 = hlfir.declare %0 {uniq_name = "k"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
  omp.yield(%1#0 : !fir.ref<i32>)
}
"""
    assert rewritten(text, safe=True) == "omp.private {type = private} @p : i32\n"


@pytest.mark.parametrize("release", [20, 22])
@pytest.mark.parametrize(("body", "safe"), [(ALLOCATING, True), (FILLING, False)])
def test_the_draft_privatizer(body, safe, release):
    rewritten(f"omp.private @p : (!llvm.ptr) -> !llvm.ptr {body}", safe=safe, release=release, note="draft")


DRAFT_MAPPER = f"{MAP}\nomp.declare_mapper @whole : %x : !llvm.ptr : i32 map_entries(%m : !llvm.ptr)\n"


@pytest.mark.parametrize(
    "text",
    [
        f"%x = llvm.mlir.zero : !llvm.ptr\n{DRAFT_MAPPER}",
        function(DRAFT_MAPPER),
        function(f"{DRAFT_MAPPER}omp.target_enter_data map_entries(%m : !llvm.ptr)".replace("tofrom", "to")),
    ],
)
def test_the_draft_mapper(text):
    assert "^entry(%mapper_x: !llvm.ptr):" in rewritten(text, safe=False, note="draft")


def test_recipes_move_to_the_data_ops():
    lines = """
        %p = acc.private varPtr(%a : memref<i32>) recipe(@r) -> memref<i32> {name = "a"}
        %q = acc.private varPtr(%b : memref<i32>) recipe(@r) -> memref<i32>
        acc.parallel private(%p, %q : memref<i32>, memref<i32>) {
          acc.yield
        }
    """
    new = applied(function(lines, "%a: memref<i32>, %b: memref<i32>"), "Create")
    old = new.replace(" recipe(@r)", "").replace("%p, %q : memref<i32>,", "@r -> %p : memref<i32>, @r -> %q :")
    assert rewritten(check_valid(old, 21), safe=True) == new


@pytest.mark.only_with_llvm
def test_an_integer_map_type():
    text = function(MAP.replace("tofrom", "always, tofrom, implicit"))
    assert generic(rewritten(generic(text, 21), safe=True)) == generic(text)


def test_nothing_is_old_in_its_own_release():
    assert titles(f"omp.private {{type = private}} @p : !llvm.ptr alloc {ALLOCATING}", 20) == []


@pytest.mark.parametrize(("attributes", "safe"), [("", True), ("{alignment = 64 : i64} ", False)])
def test_an_alignment_is_not_dropped_in_bulk(attributes, safe):
    text = f"""omp.private {{type = private}} @p : !llvm.ptr alloc {{
^entry(%mold: !llvm.ptr):
  %one = llvm.mlir.constant(1 : i32) : i32
  %new = llvm.alloca %one x i32 {attributes}: (i32) -> !llvm.ptr
  omp.yield(%new : !llvm.ptr)
}}
"""
    fixed(text, "State the allocated type" if safe else "Turn `alloc` into `init`", safe=safe)

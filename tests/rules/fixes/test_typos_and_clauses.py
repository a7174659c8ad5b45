"""The nearest spelling, and the order of clauses."""

import pytest

from omp_acc_lsp.rules.fixes.budget import MAX_PER_UNIT
from rules.fixes.helpers import END, applied, check_valid, fixed, fixes_of, function, titles

pytestmark = pytest.mark.also_with_llvm

PRIVATIZER = "omp.private {type = private} @counter : i32"
PRIVATE = "private(@counter %x -> %y : !llvm.ptr)"
THREADS = "num_threads(%n : i32)"


@pytest.mark.parametrize(
    ("line", "right"),
    [
        (f"omp.parallel private(@countr %x -> %y : !llvm.ptr) {END}", "@counter"),
        ("omp.barier", "omp.barrier"),
        ('"omp.barier"() : () -> ()', '"omp.barrier"'),
        (f"omp.parallel num_thread(%n : i32) {END}", "num_threads"),
        (f"omp.parallel num_threads(%cuont : i32) {END}", "%count"),
        (f"omp.parallel proc_bind(clos) {END}", "close"),
        ("acc.parallel async(%n : i32 [#acc.device_type<nvidai>]) {\n acc.yield\n}", "#acc.device_type<nvidia>"),
        ("acc.parallel {\n acc.yield\n} attributes {defaultAttr = #acc<defaultvalue presnt>}", ""),
        ("cf.br ^exti\n^exit:", "^exit"),
        ("omp.flush(%x : !poniter)", "!pointer"),
    ],
)
def test_nearest_spelling(line, right):
    fixed(
        function(line, "%x: !llvm.ptr, %n: i32, %count: i32", f"!pointer = !llvm.ptr\n{PRIVATIZER}"),
        f"Change to `{right}",
    )


@pytest.mark.parametrize("release", [20, 21, 22])
def test_clauses_are_put_in_order(release):
    text = function("""
        %m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
        omp.target map_entries(%m -> %y : !llvm.ptr) // the data
            host_eval(%n -> %h : i32) nowait if(%c) {
          omp.terminator
        }
    """)
    result = fixed(text, "Put the clauses in order", safe=True, release=release)
    assert "nowait // the data\n      if(%c) host_eval(%n -> %h : i32) map_entries(" in result


def test_regions_are_put_in_order():
    region = "{\n^entry(%a: !llvm.ptr, %b: !llvm.ptr):\n  omp.yield(%b : !llvm.ptr)\n}"
    text = f"omp.private {{type = firstprivate}} @p : i32 copy {region} init {region}\n"
    check_valid(applied(text, "Put the clauses in order", safe=True))


def test_a_repeated_clause_goes():
    text = function(f"omp.parallel {THREADS} if(%c) {THREADS} {END}")
    assert f"omp.parallel {THREADS} if(%c) {{" in fixed(text, "Remove the repeated", safe=True)


@pytest.mark.parametrize(("which", "kept"), [("first", "spread"), ("second", "close")])
def test_either_of_two_clauses_may_go(which, kept):
    text = function(f"omp.parallel proc_bind(close) proc_bind(spread) {END}")
    assert f"omp.parallel proc_bind({kept}) {{" in fixed(text, f"Remove the {which}")


@pytest.mark.parametrize(
    "line",
    [
        f"omp.parallel {PRIVATE} private(@counter %z -> %w : !llvm.ptr) {END}",
        f"omp.task depend(taskdependin -> %x : !llvm.ptr) depend(taskdependout -> %z : !llvm.ptr) {END}",
    ],
)
def test_two_lists_are_merged(line):
    fixed(function(line, "%x: !llvm.ptr, %z: !llvm.ptr", PRIVATIZER), "Merge")


def test_an_illegal_clause_goes_and_a_comment_stays():
    text = function(f"omp.parallel {THREADS} // few\n    nowait if(%c) {END}")
    assert "// few\n      if(%c) {" in fixed(text, "Remove `nowait`")


def test_a_misspelt_clause_is_corrected_before_it_is_dropped():
    assert titles(function(f"omp.parallel num_thread(%n : i32) {END}")) == [
        "Change to `num_threads`",
        "Remove `num_thread`",
    ]


def test_only_the_first_errors_of_a_function_get_costly_fixes():
    assert len(fixes_of(function(f"omp.parallel nowait {END}\n" * 500))) == MAX_PER_UNIT

"""Terminators, block arguments, and the values that a region may use."""

import re

import pytest

from rules.fixes.helpers import END, applied, check_valid, fixed, function, generic, titles
from support import llvm

pytestmark = pytest.mark.also_with_llvm

LOOP = "omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n)"
MAP = "%m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr"
PRIVATIZER = "omp.private {type = private} @p : i32"
REDUCTION = """omp.declare_reduction @r : i32 init {
^entry(%mold: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  omp.yield(%sum : i32)
}
"""
INIT = PRIVATIZER + " init {\n^entry(%a: !llvm.ptr, %b: !llvm.ptr):\n  omp.yield(%b : !llvm.ptr)\n}\n"
MAPPER = f"omp.declare_mapper @m : i32 {{\n^entry(%x: !llvm.ptr):\n  {MAP}\n  omp.declare_mapper.info map_entries(%m : !llvm.ptr)\n}}\n"
RECIPE = """acc.private.recipe @r : memref<i32> init {
^entry(%a: memref<i32>):
  %new = memref.alloca() : memref<i32>
  acc.yield %new : memref<i32>
}
"""


@pytest.mark.parametrize(
    ("text", "terminator", "safe"),
    [
        (function("omp.parallel {\n  omp.barrier // all\n  omp.terminator\n}"), "omp.terminator", True),
        (function(f"omp.simd {{\n  {LOOP} {{\n    omp.yield\n  }}\n}}"), "omp.yield", True),
        (function("acc.serial {\n  %a = arith.addi %n, %n : i32\n  acc.yield\n}"), "acc.yield", True),
        (function("acc.kernels {\n  %a = arith.addi %n, %n : i32\n  acc.terminator\n}"), "acc.terminator", True),
        (INIT, "omp.yield", True),
        (REDUCTION, "omp.yield", False),
        (MAPPER, "omp.declare_mapper.info", False),
        (RECIPE, "acc.yield", False),
    ],
)
def test_a_lost_terminator_comes_back(text, terminator, safe):
    for form in llvm.both_forms(text):
        lines = list(re.finditer(rf'(?m)^ *"?{terminator}.*\n', form))
        for line in lines:
            assert fixed(form[: line.start()] + form[line.end() :], f"Add `{terminator}`", safe=safe) == form
        assert lines


@pytest.mark.parametrize("region", ["{ omp.barrier }", "{ ^entry: }", "{\n\tomp.barrier }"])
def test_a_terminator_on_a_shared_line(region):
    fixed(function(f"omp.parallel {region}"), "Add `omp.terminator`", safe=True)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (INIT.replace("omp.yield(%b : !llvm.ptr)", "omp.yield"), "Change to `omp.yield` of `%b`"),
        (INIT.replace("omp.yield(%b : !llvm.ptr)", "omp.terminator"), "Change to `omp.yield` of `%b`"),
        (re.sub("omp.declare_mapper.info.*", "omp.terminator", MAPPER), "Change to `omp.declare_mapper.info`"),
        (function("omp.parallel {\n  omp.terminator\n  omp.barrier\n}"), "Move `omp.terminator`"),
        (function("omp.parallel {\n  omp.terminator\n  omp.barrier\n  omp.terminator\n}"), "Remove this"),
    ],
)
def test_a_wrong_terminator(text, title):
    fixed(text, title)


def with_label(label):
    clauses = "host_eval(%n -> %a : i32) map_entries(%m -> %b : !llvm.ptr) private(@p %y -> %d : !llvm.ptr)"
    text = generic(function(f"{MAP}\nomp.target {clauses} {END}", "%x: !llvm.ptr, %n: i32, %y: !llvm.ptr", PRIVATIZER))
    return re.sub(r"\^bb0\(%arg3.*", label, text)


@pytest.mark.parametrize(
    ("label", "wanted", "safe"),
    [
        ("", "^entry(%arg: i32, %arg_1: !llvm.ptr, %arg_2: !llvm.ptr):", True),
        ("^b:", "^b(%arg: i32, %arg_1: !llvm.ptr, %arg_2: !llvm.ptr):", True),
        ("^b(%p: !llvm.ptr, %q: !llvm.ptr):", "^b(%arg: i32, %p: !llvm.ptr, %q: !llvm.ptr):", True),
        ("^b(%p: !llvm.ptr):", "^b(%arg: i32, %p: !llvm.ptr, %arg_1: !llvm.ptr):", False),
        ("^b(%h: i32, %p: !llvm.ptr):\n%v = llvm.load %q : !llvm.ptr -> i32", "%p: !llvm.ptr, %q: !llvm.ptr):", False),
    ],
)
@pytest.mark.only_with_llvm
def test_block_arguments_are_added_where_they_belong(label, wanted, safe):
    assert wanted in fixed(with_label(label), "Add", safe=safe)


def test_a_section_gets_the_arguments_of_its_parent():
    lines = f"omp.sections reduction(@r %x -> %a : !llvm.ptr) {{\nomp.section {END}\nomp.terminator\n}}"
    fixed(function(lines, before=REDUCTION), "Add 1 block argument", safe=True)


@pytest.mark.parametrize(
    "line",
    [
        f"omp.parallel num_threads(%n : i64) {END}",
        "%a = arith.addi %n, %n : i64",
        '"other.op"(%x, %n) : (!llvm.ptr, !llvm.ptr) -> ()',
        f"omp.simd {{\n{LOOP.replace('i32', 'i64')} {{\nomp.yield\n}}\n}}",
    ],
)
def test_a_stated_type_is_corrected(line):
    fixed(function(line), "Change the type to `i32`")


@pytest.mark.parametrize("line", [f"omp.parallel if(%n) {END}", "%a = arith.addi %n, %c : i32"])
def test_an_implied_or_shared_type_is_left(line):
    assert titles(function(line)) == []


def kernel(clauses, teams="num_teams(to %k : i32)", bounds=("%k", "%k", "%k")):
    return function(
        f"""
        {MAP}
        omp.target {clauses} {{
          %k = arith.constant 1 : i32
          omp.teams {teams} {{
            omp.distribute {{
              omp.loop_nest (%i) : i32 = ({bounds[0]}) to ({bounds[1]}) step ({bounds[2]}) {{
                omp.yield
              }}
            }}
            omp.terminator
          }}
          omp.terminator
        }}
        """,
        "%x: !llvm.ptr, %n: i32, %c: i1, %s: i32",
    )


def with_errors_fixed(text, title, **options):
    """The kernels here have code beside their teams, which is a matter for other rules."""
    return check_valid(applied(text, title, **options), options.get("release", 22))


@pytest.mark.parametrize("release", [20, 22])
@pytest.mark.parametrize(
    ("clauses", "wanted"),
    [
        ("", "omp.target  host_eval(%n -> %host_n : i32) {"),
        ("if(%c) map_entries(%m -> %d : !llvm.ptr)", "if(%c) host_eval(%n -> %host_n : i32) map_entries"),
        ("host_eval(%s -> %t : i32)", "host_eval(%s -> %t, %n -> %host_n : i32, i32)"),
    ],
)
def test_a_value_is_passed_through_host_eval(clauses, wanted, release):
    assert wanted in with_errors_fixed(kernel(clauses, "num_teams(to %n : i32)"), "Pass `%n`", release=release)


def test_the_bounds_of_a_loop_are_passed_together():
    with_errors_fixed(kernel("", "", ("%s", "%n", "%s")), "Pass `%s` and `%n` through")


@pytest.mark.parametrize("clauses", ["", "if(%c) host_eval(%s -> %t : i32) map_entries(%m -> %d : !llvm.ptr)"])
@pytest.mark.only_with_llvm
def test_host_eval_in_generic_form(clauses):
    text = re.sub(r'"omp.teams"\(%\w+\)', '"omp.teams"(%arg1)', generic(kernel(clauses)))
    assert "%arg1 -> %arg" in llvm.printed(with_errors_fixed(text, "Pass `%arg1`"))


def test_an_argument_of_host_eval_is_used():
    text = kernel("host_eval(%n -> %h : i32)", "num_teams(to %n : i32)")
    assert "num_teams(to %h" in with_errors_fixed(text, "Use the block argument `%h`", safe=True)


def test_host_eval_is_not_offered_where_it_is_illegal():
    assert (
        titles(function("omp.target host_eval(%n -> %h : i32) {\n%a = arith.addi %n, %n : i32\nomp.terminator\n}"))
        == []
    )


@pytest.mark.parametrize(
    ("clause", "title"),
    [("map_entries(%m -> %d : !llvm.ptr)", "Use the block argument `%d`"), ("", "Map `%x`")],
)
def test_a_variable_is_reached_through_a_map(clause, title):
    fixed(function(f"{MAP}\nomp.target {clause} {{\n%v = llvm.load %x : !llvm.ptr -> i32\nomp.terminator\n}}"), title)


def test_a_constant_is_defined_again():
    lines = "%0 = arith.constant 4 : i32\nomp.target {\n  %a = arith.index_cast %0 : i32 to index\n  omp.terminator\n}"
    assert "    %v0 = arith.constant 4 : i32\n    %a" in fixed(function(lines), "Define the constant")


@pytest.mark.parametrize(
    ("blocks", "safe"),
    [
        ("^body:\n cf.br ^head\n^exit:\n omp.barrier\n omp.terminator", True),
        ("^exit:\n omp.terminator\n^body:\n omp.barrier\n cf.br ^head", False),
    ],
)
def test_the_last_block_may_lack_a_branch_if_another_leaves_the_region(blocks, safe):
    for text in llvm.both_forms(
        function(f"omp.parallel {{\n cf.br ^head\n^head:\n cf.cond_br %c, ^body, ^exit\n{blocks}\n}}")
    ):
        fixed(re.sub(r"(omp.barrier.*\n).*\n", r"\1", text), "Add `omp.terminator`", safe=safe)


def test_a_privatizer_that_builds_a_value_may_not_yield_its_argument():
    built = INIT.replace("omp.yield(%b : !llvm.ptr)", "%new = llvm.mlir.zero : !llvm.ptr")
    fixed(built, "Add `omp.yield`", safe=False)


@pytest.mark.parametrize("spelling", ["acc.terminator {note}", '"acc.terminator"() {note} : () -> ()'])
def test_a_stray_terminator_keeps_its_attributes_and_location(spelling):
    text = function(f'acc.serial {{\n  {spelling} loc("a.f90":3:1)\n}}')
    assert fixed(text, "Change to `acc.yield`") == text.replace("acc.terminator", "acc.yield")

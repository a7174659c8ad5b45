"""What is worked out once for like ops must not hide the fault of one that only looks like them."""

import pytest

from omp_acc_lsp.analysis import check_results
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.syntax.tokens import TOKEN

DECLARE = """\
func.func @f{2}(%a: !fir.ref<!fir.array<{0}xf32>>, %s: !fir.shape<1>) {{
  %0:2 = hlfir.declare %a(%s) {{uniq_name = "a"}}
    : (!fir.ref<!fir.array<{0}xf32>>, !fir.shape<1>) -> (!fir.ref<{1}>, !fir.ref<{1}>)
  return
}}
"""
ASSIGN = """\
func.func @f{2}(%a: !fir.array<{0}xf32>, %b: !fir.ref<{1}>) {{
  fir.store %a to %b : !fir.ref<!fir.array<{0}xf32>>
  return
}}
"""
EXTRACT = """\
llvm.func @f{1}(%a: !llvm.array<{0} x i32>) {{
  %0 = llvm.extractvalue %a[5] : !llvm.array<{0} x i32>
  llvm.return
}}
"""


def faulty_functions(text):
    return [text.count("func @f", 0, diagnostic.span.start) - 1 for diagnostic in Analysis(text).diagnostics]


@pytest.mark.parametrize("function", [DECLARE, ASSIGN], ids=["result", "operand"])
@pytest.mark.parametrize("array", ["!fir.array<{}xf32>", "!fir.array< 0{} xf32>"], ids=["plain", "spaced"])
def test_extents_that_should_be_equal_are_compared_in_each_op(function, array):
    pairs = [(70, 70), (71, 71), (72, 73), (74, 74), (70, 71)]
    text = "".join(function.format(one, array.format(other), index) for index, (one, other) in enumerate(pairs))
    assert faulty_functions(text) == [2, 4]


def test_an_extent_behind_an_alias_is_compared_in_each_op():
    text = "".join(DECLARE.format(extent, "!a", extent) for extent in (70, 71))
    assert faulty_functions(f"!a = !fir.array<70xf32>\n{text}") == [1]


def test_an_index_is_held_against_each_extent():
    assert faulty_functions("".join(EXTRACT.format(extent, extent) for extent in (9, 8, 5, 6))) == [2]


def test_ops_that_differ_only_in_extents_are_checked_once(monkeypatch):
    checked, check_op = [], check_results._Run.check_op
    monkeypatch.setattr(check_results._Run, "check_op", lambda *call: checked.append(call[1].name) or check_op(*call))
    assert not faulty_functions("".join(DECLARE.format(n, f"!fir.array<{n}xf32>", n) for n in range(2, 20)))
    assert checked.count("hlfir.declare") == 1


def test_long_types_that_start_alike_are_told_apart():
    members = ",".join(f"member{number}:i32" for number in range(60))
    types = [f"!fir.type<t{{{members},last:{last}}}>" for last in ("i8", "i8", "i16", "i8")]
    lines = [f"%{number} = fir.field_index last, {type_}" for number, type_ in enumerate(types)]
    lines += [f'%s{number} = fir.alloca {type_} {{name = "!{members}"}}' for number, type_ in enumerate(types)]
    [module] = Analysis("func.func @f() {{\n  {}\n  return\n}}\n".format("\n  ".join(lines))).snapshot.chunks[0].modules
    assert [list(op.node.tokens) for op in module.units[0].ops[1:-1]] == [*map(TOKEN.findall, lines)]


def test_counts_of_results_of_two_digits_are_told_apart():
    lines = [f'%r{count}:{count} = "test.op"() : () -> ({", ".join(["i32"] * 11)})' for count in (11, 12, 10)]
    text = "".join(f"func.func @f{number}() {{\n  {line}\n  return\n}}\n" for number, line in enumerate(lines))
    assert faulty_functions(text) == [1, 2]


def test_each_constant_is_held_against_its_type():
    constants = ["10 : i8", "300 : i8", "10 : i32", "99999999999 : i32", "11 : i32", "1.5 : i32"]
    functions = "func.func @f{}() {{\n  %0 = arith.constant {}\n  return\n}}\n"
    assert faulty_functions("".join(functions.format(*pair) for pair in enumerate(constants))) == [1, 3, 5]

"""The order of the values that are offered, and their Fortran names."""

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ir.snapshot import Snapshot
from support.marks import marked

HEAD = """\
omp.private {type = private} @int : i32
omp.private {type = private} @real : f32
func.func @f(%arg0: !fir.ref<i32>, %arg1: !fir.ref<f32>) {
  %0 = fir.declare %arg0 {uniq_name = "_QFfEcount"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %1 = fir.declare %arg1 {uniq_name = "_QFfEtotal"} : (!fir.ref<f32>) -> !fir.ref<f32>
  %2 = fir.load %0 : !fir.ref<i32>
  %3 = fir.load %1 : !fir.ref<f32>
  %4 = arith.constant 1 : i64
  %5 = arith.constant true
  %6 = fir.dummy_scope : !fir.dscope
"""
BODY = " {\n    omp.terminator\n  }"


def items(line, between=""):
    text, cursor, _ = marked(f"{HEAD}{between}  {line}\n  return\n}}\n")
    return complete(Snapshot(text, bundled(22)), cursor).items


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("omp.parallel private(@int %‸)" + BODY, "%0 %arg0"),
        ("omp.parallel private(@real %‸ -> %x : !llvm.ptr)" + BODY, "%1 %arg1"),
        ("omp.parallel num_threads(%‸)" + BODY, "%4 %2 %5"),
        ("omp.parallel num_threads(%‸ : i32)" + BODY, "%2 %4"),
        ("omp.task depend(taskdependin -> %‸)" + BODY, "%1 %0"),
        ("%7 = fir.load %‸", "%1 %0"),
        ("%7 = fir.load %‸ : !fir.ref<i32>", "%0 %arg0 %1"),
        ("%7 = arith.addi %2, %‸", "%2 %4"),
        ("%7 = arith.mulf %‸", "%3"),
        ("fir.if %‸", "%5"),
        ("test.unknown %‸", "%6 %5 %4"),
    ],
)
def test_values_whose_type_fits_come_first(line, first):
    assert [completion.label for completion in items(line)][: len(first.split())] == first.split()


def test_a_value_is_shown_and_filtered_with_its_fortran_name():
    found = {
        completion.label: (completion.source_name, completion.filter_text) for completion in items("test.unknown %‸")
    }
    assert (found["%1"], found["%2"], found["%4"]) == (("total", "%1_total"), ("count", "%2_count"), ("", "%4"))


def test_a_fortran_name_finds_its_variable_beyond_those_that_are_sent_at_first():
    constants = "".join(f"  %{number} = arith.constant 0 : i32\n" for number in range(10, 700))
    assert [completion.label for completion in items("test.unknown %tot‸", constants)] == ["%1"]

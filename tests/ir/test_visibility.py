import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.visibility import InsertionPoint, visible_values

TEXT = """
func.func @f(%c: i1) {
  %entry = arith.constant 0 : i32
  cf.br ^late
^early:
  "in.early"() : () -> ()
  %after = arith.constant 1 : i32
  omp.parallel {
    "in.parallel"() : () -> ()
    omp.terminator
  }
  omp.target {
    %inner = arith.constant 2 : i32
    "in.target"() : () -> ()
    omp.terminator
  }
  return
^late:
  %late = arith.constant 3 : i32
  cf.br ^early
^unreachable(%own: i32):
  "in.unreachable"() : () -> ()
  return
}
"""


@pytest.mark.parametrize(
    ("op", "names"),
    [
        ("in.early", "%late %entry %c"),
        ("in.parallel", "%after %late %entry %c"),
        ("in.target", "%inner"),
        ("in.unreachable", "%own %entry %c"),
    ],
)
def test_visible_values_come_nearest_first(op, names):
    point = InsertionPoint.before(Snapshot(TEXT, bundled(22)).op_at(TEXT.index(op)))
    assert [value.name for value in visible_values(point)] == names.split()

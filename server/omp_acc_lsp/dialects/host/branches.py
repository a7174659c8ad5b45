"""The values that a branch passes to each of its successors."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from omp_acc_lsp.ir.core import Op

# The operand groups that go to the successors, in order. The last is divided by the attribute, if one is named.
BRANCHES = {
    **dict.fromkeys(("cf.br", "llvm.br"), (("destOperands",), "")),
    **dict.fromkeys(("cf.cond_br", "llvm.cond_br"), (("trueDestOperands", "falseDestOperands"), "")),
    **dict.fromkeys(("cf.switch", "llvm.switch"), (("defaultOperands", "caseOperands"), "case_operand_segments")),
    "llvm.invoke": (("normalDestOperands", "unwindDestOperands"), ""),
    **dict.fromkeys(
        ("fir.select", "fir.select_case", "fir.select_rank", "fir.select_type"),
        (("targetArgs",), "target_operand_offsets"),
    ),
}


def successor_operands(op: Op) -> list[Sequence[int]] | None:
    """Returns the positions of the operands that go to each successor, or None if the op does not tell."""
    names, divided_by = BRANCHES[op.name]
    passed: list[Sequence[int]] = [op.fields.groups.get(name, ()) for name in names]
    if divided_by:
        sizes, last = [item.integer or 0 for item in op.items(divided_by)], passed.pop()
        if sum(sizes) != len(last):
            return None
        passed += (last[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True))
    return passed if len(passed) == len(op.node.layout.successors) else None

"""Finds the construct at the cursor, also in what earlier steps have made of its module."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering.to_runtime.selection import construct_at
from omp_acc_lsp.preview.functions import function_at, function_in, op_on_line
from omp_acc_lsp.text.phrases import quoted


class Construct(NamedTuple):
    """What a client needs to follow a construct through edits."""

    name: str
    line: int  # of its name, from 0


class Found(NamedTuple):
    op: Op | None  # the construct, or else its function. None means the whole module
    remark: str | None = None


def construct_on_line(snapshot: Snapshot, offset: int) -> Op | None:
    op = op_on_line(snapshot, offset)
    return op and construct_at(op)


def counterpart(construct: Op, original: Snapshot, later: Snapshot) -> Found:
    """Finds a construct again by its index among the ops of that name in its function.

    Steps keep constructs in order, so this works unless they add or remove such an op.
    """
    start = original.span_of(construct.place).start
    if later.text == original.text:
        return Found(later.op_at(start))
    lost = f"This {quoted(construct.name)} could not be found again after the steps before"
    function = function_at(original, start)
    root = function and function_in(function, later)
    if function is None or root is None:
        return Found(None, f"{lost}, so the whole module is lowered")
    old, new = ([op for op in each.walk() if op.name == construct.name] for each in (construct.top_level, root))
    if len(old) != len(new):
        return Found(root, f"{lost}, so all of {quoted(f'@{function.name}')} is lowered")
    return Found(new[old.index(construct)])

"""Finds the construct at a place, and what must be lowered with it for the rest to stay valid and mean the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.constructs import CANCELLATION, COMPOSITE, DECLARATIONS, is_loop_wrapper, lock_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.to_runtime.table import EXITS, is_description
from omp_acc_lsp.text.phrases import quoted

# They are valid only inside the construct that they belong to.
_DEPENDENT = (*CANCELLATION, "omp.ordered", "omp.ordered.region", "omp.scan", "omp.distribute")


class Selection(NamedTuple):
    outermost: list[Op]  # in the order of the text
    ops: set[Op]


def construct_at(op: Op) -> Op | None:
    """Returns the innermost construct that is or contains `op`. A composite or `omp.sections` counts as one."""
    around = [op, *op.ancestors()]
    return None if around[-1].name in DECLARATIONS else next(filter(_is_construct, around), None)


def chosen_at(op: Op) -> list[Op]:
    """Returns the construct at `op` or, if there is none, all constructs of its function."""
    if construct := construct_at(op):
        return [construct]
    root = op.top_level
    return [] if root.name in DECLARATIONS else list(filter(_is_construct, root.walk()))


def selection_for(chosen: Sequence[Op], module: Module, snapshot: Snapshot) -> Selection:
    """Returns the ops to lower with `chosen`. Raises `UnsupportedError` if they cannot be lowered on their own."""
    everything = [op for unit in module.units for op in unit.omp_acc_ops if op.dialect == "omp"]
    ops = {op for construct in chosen for op in _lowered_together(construct)}
    # LLVM's translation would give the critical sections that stay a lock of their own.
    while others := _sharing_a_lock(ops, everything):
        ops.update(op for critical in others for op in _lowered_together(critical))
    # Users come after what they use, so one backward pass handles chains of descriptions.
    for op in filter(is_description, reversed(everything)):
        users = [use.op for result in op.results for use in snapshot.locate(op).unit.uses_of(result)]
        if users and ops.issuperset(users):
            ops.add(op)
    # An op that is kept inside a lowered one is copied whole, so it must be lowered if anything in it is.
    for op in list(ops):
        around = list(op.ancestors())
        while around and around[-1] not in ops:
            around.pop()
        ops.update(inner for outer in around if outer not in ops for inner in _lowered_together(outer))
    outermost = [op for op in everything if op in ops and ops.isdisjoint(op.ancestors())]
    for op in outermost:
        _check_surroundings(op)
    return Selection(outermost, ops)


def _is_construct(op: Op) -> bool:
    is_code = op.dialect == "omp" and op.name not in EXITS and not is_description(op)
    return is_code and op.parent is not None and not _is_part(op)


def _is_part(op: Op) -> bool:
    parent = op.parent
    return parent is not None and (
        is_loop_wrapper(parent)
        or parent.name in ("omp.sections", "omp.atomic.capture")
        or (COMPOSITE in op.attributes and parent.name == "omp.parallel" and COMPOSITE in parent.attributes)
    )


def _lowered_together(op: Op) -> Iterator[Op]:
    yield op
    for inner in op.children:
        if _is_part(inner) or any(each.name in _DEPENDENT for each in inner.walk()):
            yield from _lowered_together(inner)


def _sharing_a_lock(ops: set[Op], everything: list[Op]) -> list[Op]:
    locks = set(map(lock_of, ops)) - {None}
    return [op for op in everything if op not in ops and lock_of(op) in locks]


def _check_surroundings(op: Op) -> None:
    if enclosing(op, "omp.target"):
        raise UnsupportedError(op, "it is inside `omp.target`, which may run on a device; lower that first")
    if op.name == "omp.ordered":
        raise UnsupportedError(op, "its loop must set up the dependences; lower the loop")
    team = enclosing(op, "omp.parallel")
    if team and (cancel := next((inner for inner in team.walk() if inner.name in CANCELLATION), None)):
        raise UnsupportedError(op, f"its team has {quoted(cancel.name)}, and cancellation is not lowered")

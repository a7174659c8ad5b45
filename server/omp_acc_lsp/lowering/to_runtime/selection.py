"""Finds the construct at a place, and what must be lowered with it for the rest to stay valid and mean the same."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.constructs import CANCELLATION, COMPOSITE, DECLARATIONS, is_loop_wrapper, lock_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.to_runtime.barriers import is_cancellable
from omp_acc_lsp.lowering.to_runtime.table import EXITS, HANDLE_GROUPS, is_description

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
    while others := _sharing_something(ops, everything):
        ops.update(op for other in others for op in _lowered_together(other))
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
    _check_allocations(ops, everything)
    return Selection(outermost, ops)


def _is_construct(op: Op) -> bool:
    is_code = op.dialect == "omp" and op.name not in EXITS and not is_description(op)
    return is_code and op.parent is not None and not _is_part(op)


def _is_part(op: Op) -> bool:
    parent = op.parent
    return parent is not None and (
        is_loop_wrapper(parent)
        or op.name == "omp.taskloop.wrapper"
        or parent.name in ("omp.sections", "omp.atomic.capture")
        or (COMPOSITE in op.attributes and parent.name == "omp.parallel" and COMPOSITE in parent.attributes)
    )


def _lowered_together(op: Op) -> Iterator[Op]:
    yield op
    # Each barrier of a team that can be cancelled is a cancellation point.
    if op.name == "omp.parallel" and is_cancellable(op):
        yield from (inner for inner in op.walk() if inner.dialect == "omp")
    for inner in op.children:
        if _is_part(inner) or any(each.name in _DEPENDENT for each in inner.walk()):
            yield from _lowered_together(inner)


def _shared_by(op: Op) -> set[Hashable]:
    """Returns the op's loop handles, or its lock: LLVM's translation would give a critical section another."""
    handles = (use.value for group in HANDLE_GROUPS for use in op.group(group))
    return {each for each in (lock_of(op), *handles) if each is not None}


def _sharing_something(ops: set[Op], everything: list[Op]) -> list[Op]:
    shared = {each for op in ops for each in _shared_by(op)}
    return [op for op in everything if op not in ops and not shared.isdisjoint(_shared_by(op))]


def _check_allocations(ops: set[Op], everything: list[Op]) -> None:
    for op in (op for op in everything if op in ops and op.name in ("omp.allocate_dir", "omp.allocate_free")):
        if any(_is_construct(other) and other not in ops for other in op.top_level.walk()):
            raise UnsupportedError(op, "it moves a variable that other constructs may use; lower the whole function")


def _check_surroundings(op: Op) -> None:
    if enclosing(op, "omp.target"):
        raise UnsupportedError(op, "it is inside `omp.target`, which may run on a device; lower that first")
    if op.name == "omp.ordered":
        raise UnsupportedError(op, "its loop must set up the dependences; lower the loop")
    if op.name in (*CANCELLATION, "omp.scan"):
        raise UnsupportedError(op, "it is lowered only with the construct that it belongs to; lower that")
    team = enclosing(op, "omp.parallel")
    if team and is_cancellable(team):
        raise UnsupportedError(op, "an `omp.cancel` may make its team leave it; lower the `omp.parallel`")

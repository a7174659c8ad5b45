"""Orders a data op and its construct that are on different async queues, without adding a race."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.dialects.acc.queues import Queue, async_clause, have_same_queues, queues_of
from omp_acc_lsp.dialects.host.constants import CONSTANTS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.visibility import InsertionPoint, visible_values
from omp_acc_lsp.rewrite.editing import Change, append, insert_after, remove_clause, with_attribute, without_attribute
from omp_acc_lsp.rules.findings import Applicability, Fix, unsafe_if


def order(data_op: Op, construct: Op, first: Op, constructs: Sequence[Op]) -> list[Fix]:
    """Returns the fixes.

    `first` is the earlier of `data_op` and `construct`; `constructs` are all users of the data.
    """
    wanted, fixes = queues_of(construct), []
    is_shared = all(have_same_queues(other, construct) for other in constructs)
    is_race_free = not wanted or (is_shared and (data_op.name == "acc.delete" or _is_awaited(data_op, construct)))
    if is_race_free and (changes := _move_to(wanted, data_op)):
        # A synchronous entry op is correct as it is, and another queue may have been chosen for a reason.
        is_preferred = first is construct and not queues_of(data_op)
        title = "Use the construct's `async`" if wanted else "Remove `async`"
        fixes.append(Fix(title, changes, unsafe_if(is_preferred)))
    if queues := queues_of(first):
        is_preferred = all(other.applicability is Applicability.GUESS for other in fixes)
        change = insert_after(first, [_wait_for(queues)])
        fixes.append(Fix("Wait for the queue with `acc.wait`", [change], unsafe_if(is_preferred)))
    return sorted(fixes, key=lambda fix: -fix.applicability)


def _is_awaited(data_op: Op, construct: Op) -> bool:
    """Returns whether the host waits for the queues of `construct` before it does any unrelated work."""
    entries = {use.defining_op for use in construct.group("dataClauseOperands")}
    ops = data_op.block.ops
    for op in ops[ops.index(data_op) + 1 :]:
        if op.name == "acc.wait":
            return _waits_for(op, queues_of(construct))
        is_own = op is construct or op in entries or any(use.defining_op in entries for use in op.group("accVar"))
        if not (is_own or op.name in CONSTANTS or op.name == "acc.bounds"):
            break
    return False


def _waits_for(wait: Op, queues: list[Queue]) -> bool:
    if not wait.is_readable or queues_of(wait) or wait.operand("ifCond") or wait.operand("waitDevnum"):
        return False
    awaited = {Queue("none", use).identity for use in wait.group("waitOperands")}
    return not awaited or all(queue.identity in awaited for queue in queues)


def _wait_for(queues: list[Queue]) -> str:
    """Returns an `acc.wait` for the queues. Only a wait for all queues covers the default one."""
    numbers = [queue.number for queue in queues if queue.number and queue.number.type]
    if len(numbers) < len(queues):
        return "acc.wait"
    names, types = ", ".join(use.spelling for use in numbers), ", ".join(use.type or "" for use in numbers)
    return f"acc.wait({names} : {types})"


def _move_to(queues: list[Queue], data_op: Op) -> list[Change]:
    numbers = [queue.number.value for queue in queues if queue.number]
    point = InsertionPoint.before(data_op)
    if data_op.is_generic or not all(value and value.type and value in visible_values(point) for value in numbers):
        return []
    clause, bare = async_clause(queues, data_op.context.registry)
    clauses = {written.keyword: data_op.tokens_place(written.tokens) for written in data_op.node.layout.clauses}
    changes: list[Change | None] = []
    if "async" in clauses:
        changes.append(Change(clauses["async"], clause) if clause else remove_clause(clauses["async"]))
    elif clause:
        # An entry op takes its clauses in any order, an exit op has this one after its bounds.
        before = clauses.get("bounds") or clauses.get("accPtr") or clauses.get("accVar") or list(clauses.values())[-1]
        changes.append(append(before, f" {clause}"))
    if bare:
        changes.append(with_attribute(data_op, bare))
    elif "asyncOnly" in data_op.fields.dictionary_of:
        changes.append(without_attribute(data_op, "asyncOnly"))
    return [] if None in changes else list(filter(None, changes))

"""Writes the exit op of a data clause, and finds the place where it runs once for each entry."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.dialects.acc.data_ops import COPYING_EXIT_OPS
from omp_acc_lsp.dialects.acc.queues import Queue, are_queues_known, async_clause, have_same_queues, queues_of
from omp_acc_lsp.dialects.omp.constructs import DEFERRED_CONSTRUCTS
from omp_acc_lsp.ir.core import Block, Op
from omp_acc_lsp.rewrite.editing import Change, insert_after, remove_op
from omp_acc_lsp.rules.findings import Fix, unsafe_if
from omp_acc_lsp.text.phrases import quoted

# Control leaves their regions only for the op that follows, which is not so with `cir.return` or `cir.break`.
_STRUCTURED_DIALECTS = ("acc", "affine", "fir", "omp", "scf")


def add_exit_op(name: str, clause: str, entry: Op, constructs: Sequence[Op]) -> list[Fix]:
    """Adds the exit op of `entry`, whose data clause is `clause`. It uses the constructs' queue, to wait for them."""
    anchor, last = _last_user(entry, constructs), constructs[-1]
    if anchor is None or not all(are_queues_known(one) and have_same_queues(one, last) for one in constructs):
        return []
    is_usual = have_same_queues(entry, last)
    line = _exit_op_text(name, clause, entry, queues_of(entry if is_usual else last))
    return [Fix(f"Add {quoted(name)}", [insert_after(anchor, [line])], unsafe_if(is_usual))] if line else []


def replace_exit_op(name: str, clause: str, entry: Op, other: Op) -> list[Fix]:
    line = _exit_op_text(name, clause, entry, queues_of(other)) if are_queues_known(other) else None
    title = f"Replace {quoted(other.name)} with {quoted(name)}"
    return [Fix.guess(title, Change(other.whole_place, line))] if line else []


def move_exit_op(op: Op, entry: Op, constructs: Sequence[Op]) -> list[Fix]:
    anchor = _last_user(entry, constructs)
    if anchor is None or not all(value and value.block in _blocks_around(anchor) for value in op.operands):
        return []
    moved = insert_after(anchor, op.whole_place.text.splitlines())
    return [Fix.guess(f"Move it after the {quoted(anchor.name)}", remove_op(op), moved)]


def _blocks_around(op: Op) -> list[Block]:
    return [one.block for one in (op, *op.ancestors())]


def _last_user(entry: Op, constructs: Sequence[Op]) -> Op | None:
    """Returns the op in the block of `entry` that is or holds the last construct, if the exit op can follow it."""
    anchor = None
    for construct in constructs:
        path, blocks = [construct, *construct.ancestors()], _blocks_around(construct)
        if entry.block not in blocks:
            return None
        anchor, between = path[blocks.index(entry.block)], path[1 : blocks.index(entry.block) + 1]
        # A directive without a region acts at once, and the wait for an async one may be in the same loop.
        is_tied = not construct.regions or queues_of(construct)
        if between and (is_tied or not all(map(_ends_before_next_op, between))):
            return None
    return anchor


def _ends_before_next_op(op: Op) -> bool:
    return op.dialect in _STRUCTURED_DIALECTS and op.name not in DEFERRED_CONSTRUCTS and "nowait" not in op.attributes


def _exit_op_text(name: str, data_clause: str, entry: Op, queues: list[Queue]) -> str | None:
    variable, result = entry.operand("var"), entry.results[0]
    if variable is None or not variable.type or not result.type:
        return None
    is_pointer = "varPtr" in entry.node.tokens or (entry.is_generic and not _is_descriptor(entry, variable.type))
    clause, bare = async_clause(queues, entry.context.registry)
    bounds = ", ".join(use.spelling for use in entry.group("bounds"))
    parts = [name, f"{'accPtr' if is_pointer else 'accVar'}({result.spelling} : {result.type})"]
    parts += [f"bounds({bounds})" * bool(bounds), clause]
    if name in COPYING_EXIT_OPS:
        parts.append(f"to {'varPtr' if is_pointer else 'var'}({variable.spelling} : {variable.type})")
        stated = entry.attributes.get("varType")
        parts.append(f"varType({stated.text})" if stated and is_pointer else "")
    kept = (entry.attribute_place(key).text for key in ("implicit", "name", "structured") if key in entry.attributes)
    origin = "" if data_clause == name.replace(".", "_") else f"dataClause = #acc<data_clause {data_clause}>"
    attributes = ", ".join(filter(None, [bare, origin, *kept]))
    return " ".join(filter(None, [*parts, attributes and f"{{{attributes}}}"]))


def _is_descriptor(entry: Op, type_: str) -> bool:
    parsed = entry.context.types.parse(type_)
    return parsed.is_box or parsed.name == "!fir.boxchar"

"""Tells what the verifier would reject although the syntax allows it. The rules use the same facts."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_grammar.definitions import Definition, Group
from omp_acc_lsp.dialects.acc.data_ops import MODIFIERS, UNVERIFIED_DATA_OP, allowed_clauses
from omp_acc_lsp.dialects.atomics import FORBIDDEN_ORDERS
from omp_acc_lsp.dialects.omp.clauses import EXCLUSIVE_FIELDS, OPPOSITE_HINTS
from omp_acc_lsp.dialects.omp.constructs import CANCELLED
from omp_acc_lsp.dialects.omp.maps import FORBIDDEN_FLAGS, map_direction, map_flags
from omp_acc_lsp.dialects.operand_sources import required_sources
from omp_acc_lsp.dialects.type_constraints import family_of
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import is_known_to_be_other
from omp_acc_lsp.ir.symbols import KIND_BY_ATTRIBUTE, KIND_BY_OP, SymbolKind
from omp_acc_lsp.syntax.types.comparison import Types

# OpenMP forbids this pair, though LLVM's verifier accepts it.
_EXCLUSIVE = {**EXCLUSIVE_FIELDS, "omp.single": [("copyprivate_vars", "nowait")]}


def has_conflict(op_name: str, keyword: str, written: set[str]) -> bool:
    pairs = (
        {field.removesuffix("_vars") for field in pair}
        for pair in (*_EXCLUSIVE.get(op_name, ()), *OPPOSITE_HINTS.values())
    )
    return any(keyword in exclusive and (exclusive - {keyword}) & written for exclusive in pairs)


def symbol_kind(owner: str, attribute: str) -> SymbolKind | None:
    return KIND_BY_OP.get(owner, {}).get(attribute) or KIND_BY_ATTRIBUTE.get(attribute)


def type_fits(type_: str | None, group: Group, types: Types) -> bool:
    if group.type:
        return not types.differ(type_, group.type)
    family = family_of(group.constraint)
    return family is None or not (parsed := types.parse(type_)).is_known or family.has(parsed)


def origin_fits(value: Value, op: Op, group: str) -> bool:
    sources = required_sources(op.name, group, op.context.registry)
    if sources and (value.op is None or is_known_to_be_other(value.op, *sources)):
        return False
    if group != "map_vars" or value.op is None or not value.op.is_readable:
        return True
    flags, is_one_way = map_flags(value.op), map_direction(value.op) in ("to", "from")
    return not flags & FORBIDDEN_FLAGS.get(op.name, set()) and (is_one_way or op.name != "omp.target_update")


def cancellable(ancestors: Sequence[Op]) -> list[str]:
    """Returns the kinds of construct that can be cancelled inside `ancestors`, which lists the nearest op first."""
    closest = next((op for op in ancestors if op.dialect == "omp"), None)
    if closest is None:
        return []
    around = closest.parent.name if closest.parent else ""
    return [kind for kind, (itself, parent) in CANCELLED.items() if closest.name == itself or around == parent]


def case_fits(op: Op, definition: Definition, attribute: str, case: str) -> bool:
    """Returns whether an op can have this case of an enum."""
    match attribute:
        case "memory_order":
            return case not in FORBIDDEN_ORDERS.get(op.name, ())
        case "cancel_directive":
            return case in (cancellable(list(op.ancestors())) or CANCELLED)
        case "dataClause" if op.name != UNVERIFIED_DATA_OP and attribute in definition.attributes:
            return case in allowed_clauses(definition)
        case "modifiers" if op.name != UNVERIFIED_DATA_OP:
            return case in ("none", *MODIFIERS.get(op.name, ()))
    return True

"""Edits an existing op in either form: removes a clause, replaces operands, or changes an operand's type."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from omp_acc_lsp.dialects.omp.clauses import clause_ranges
from omp_acc_lsp.ir.core import Op, Place, Use, Value
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.ir.printing.data import Typed, label
from omp_acc_lsp.ir.printing.extraction import data_of
from omp_acc_lsp.rewrite.editing import Change, remove_clause
from omp_acc_lsp.rewrite.op_text import reprinted
from omp_acc_lsp.text.spans import Span

Replacements = Mapping[Value, str]


def operand_text(use: Use, replacements: Replacements) -> str:
    return (use.value and replacements.get(use.value)) or use.spelling


def can_remove_clause(op: Op, attributes: Collection[str]) -> bool:
    if op.is_generic:
        return data_of(op) is not None
    return op.is_readable and op.fields.dictionary_of.keys().isdisjoint([*attributes, SEGMENT_SIZES])


def without_clause(op: Op, group: str, attributes: Collection[str], replacements: Replacements) -> Iterator[Change]:
    """Removes a clause that defines block arguments, with its `attributes`, and replaces the op's other operands."""
    yield from (_generic if op.is_generic else _custom)(op, group, attributes, replacements)
    indices = next(clause.indices for clause in clause_ranges(op) if clause.group == group)
    for owner in argument_holders(op):
        entry = owner.regions[0].blocks[0]
        if entry.label and (data := data_of(owner)):
            kept = [value for index, value in enumerate(data.regions[owner.regions[0].name]) if index not in indices]
            place = Place(owner.segment, Span(entry.label.start, entry.label.end))
            yield Change(place, label(entry.label.tokens[0], kept)) if kept else remove_clause(place)


def argument_holders(op: Op) -> list[Op]:
    """Returns the ops whose regions have the arguments that the clauses of `op` define."""
    inner = op.regions[0].ops if op.name == "omp.sections" else ()
    return [op, *(section for section in inner if section.name == "omp.section" and section.region("region"))]


def _custom(op: Op, group: str, attributes: Collection[str], replacements: Replacements) -> Iterator[Change]:
    spans = list(op.node.token_spans(op.segment.text))
    clause = op.clause_place(group).span
    # A flag such as `private_barrier` follows the parentheses.
    ends = [spans[part.tokens.stop - 1].end for name in attributes for part in op.node.layout.attributes.get(name, ())]
    yield remove_clause(Place(op.segment, Span(clause.start, max([clause.end, *ends]))))
    for use in op.uses:
        if use.position not in op.fields.groups[group] and operand_text(use, replacements) != use.spelling:
            yield Change(use.place, operand_text(use, replacements))


def _generic(op: Op, group: str, attributes: Collection[str], replacements: Replacements) -> Iterator[Change]:
    data = data_of(op)
    assert data is not None
    operands: dict[str, Sequence[Typed]] = {
        name: [
            value._replace(name=operand_text(use, replacements))
            for value, use in zip(values, op.group(name), strict=True)
        ]
        for name, values in data.operands.items()
        if name != group
    }
    kept = {name: text for name, text in data.attributes.items() if name not in attributes}
    yield from reprinted(op, replace(data, operands=operands, attributes=kept))


def with_stated_type(use: Use, actual: str) -> Change | None:
    """Changes the type that is written for an operand to `actual`.

    Returns None if the type is implied, or is shared with another operand for which it is right.
    """
    op, stated = use.op, use.stated_type
    operands = op.node.layout.operands
    source = operands[use.position].type
    if source is None:
        return None
    tokens = list(op.node.tokens)
    # Which token a type comes from shows only when that token is changed.
    for index in (index for index, token in enumerate(op.node.tokens) if token == stated):
        tokens[index] = actual
        if source(tokens) == actual:
            mismatched = (
                value
                and type_
                and op.context.types.differ(value.type, type_(tokens))
                and type_(tokens) != type_(op.node.tokens)
                for position, (value, (_, type_)) in enumerate(zip(op.operands, operands, strict=True))
                if position != use.position
            )
            return None if any(mismatched) else Change(op.token_place(index), actual)
        tokens[index] = op.node.tokens[index]
    return None

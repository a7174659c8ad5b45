"""Finds definitions, declarations, references and highlights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.host.memory import is_write
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.ide.symbol_uses import spans_of, uses_in_aliases, uses_of
from omp_acc_lsp.ide.targets import ALIAS_MENTION, AliasDefinition, Entity, Symbol, target_at
from omp_acc_lsp.ir.core import Block, Place, Region, Use, Value
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbols import declared_name_place
from omp_acc_lsp.text.spans import Span


class Highlight(NamedTuple):
    span: Span
    is_write: bool  # true for a definition, and for an address that is stored to


def definition(snapshot: Snapshot, offset: int) -> Span | None:
    target = target_at(snapshot, offset)
    place = target and _definition_of(target.entity)
    return place and snapshot.span_of(place)


def clause_operand(snapshot: Snapshot, offset: int) -> Span | None:
    """Returns the operand that corresponds to a block argument that a clause defines."""
    target = target_at(snapshot, offset)
    entry = entry_of(target.entity) if target and isinstance(target.entity, Value) else None
    return snapshot.span_of(entry.operand.place) if entry else None


def highlights(snapshot: Snapshot, offset: int) -> list[Highlight]:
    target = target_at(snapshot, offset)
    defined = target and _definition_of(target.entity)
    if target is None or defined is None:
        return []
    if isinstance(target.entity, Value):
        uses = _value_uses(target.entity, snapshot, offset)
        writes = {snapshot.span_of(use.place): is_write(use) for use in uses}
    else:
        writes = dict.fromkeys(_uses_of(target.entity, snapshot, offset, whole_paths=False), False)
    writes[snapshot.span_of(defined)] = True
    return sorted(Highlight(*each) for each in writes.items())


def references(snapshot: Snapshot, offset: int, *, with_definition: bool) -> list[Span]:
    target = target_at(snapshot, offset)
    defined = target and _definition_of(target.entity)
    if target is None or defined is None:
        return []
    own = snapshot.span_of(defined)
    uses = [span for span in _uses_of(target.entity, snapshot, offset, whole_paths=True) if span != own]
    return sorted([own, *uses] if with_definition else uses)


def _definition_of(entity: Entity) -> Place | None:
    match entity:
        case Value() | Block():
            return entity.place
        case Symbol(declaration):
            return declared_name_place(declaration)
        case AliasDefinition(_, segment, alias):
            return Place(segment, alias.span)
    return None


def _uses_of(entity: Entity, snapshot: Snapshot, offset: int, *, whole_paths: bool) -> Iterable[Span]:
    match entity:
        case Value():
            return (snapshot.span_of(use.place) for use in _value_uses(entity, snapshot, offset))
        case Block(region=region, label=label) if region and label:
            return branches_to(snapshot, region, label.tokens[0])
        case Symbol(declaration):
            in_ops = spans_of(snapshot, uses_of(snapshot, declaration), whole=whole_paths)
            return [*uses_in_aliases(snapshot, declaration), *in_ops]
        case AliasDefinition(chunk, _, alias):
            return mentions_of_alias(snapshot, chunk, alias.name)
    return ()


def branches_to(snapshot: Snapshot, region: Region, name: str) -> Iterator[Span]:
    tokens = ((op, index) for op in region.ops for index in op.node.layout.successors if op.node.tokens[index] == name)
    return (snapshot.span_of(op.token_place(index)) for op, index in tokens)


def mentions_of_alias(snapshot: Snapshot, chunk: Chunk, name: str) -> Iterator[Span]:
    """Yields every mention of an alias, including its definitions."""
    for segment in (segment for segment in chunk.segments if name in segment.text):
        mentions = (match for match in ALIAS_MENTION.finditer(segment.text) if match[1] == name)
        yield from (snapshot.span_of(Place(segment, Span(*match.span()))) for match in mentions)


def _value_uses(value: Value, snapshot: Snapshot, offset: int) -> list[Use]:
    # On the name that several results share, all of them are meant.
    is_on_name = value.op and snapshot.span_of(value.place).touches(Span(offset, offset))
    values = value.op.results[value.index :][: value.size] if value.op and is_on_name else [value]
    unit = snapshot.locate(value.owner).unit
    return [use for each in values for use in unit.uses_of(each)]

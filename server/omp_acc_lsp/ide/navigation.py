"""Definition and references."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.ide.targets import ALIAS_MENTION, AliasDefinition, Entity, Symbol, target_at
from omp_acc_lsp.model.ir import Block, Place, Value
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.model.symbols import declared_name_place
from omp_acc_lsp.text.spans import Span


def definition(snapshot: Snapshot, offset: int) -> Span | None:
    target = target_at(snapshot, offset)
    place = target and _definition_of(target.entity)
    return place and snapshot.span_of(place)


def references(snapshot: Snapshot, offset: int, *, with_definition: bool) -> list[Span]:
    target = target_at(snapshot, offset)
    defined = target and _definition_of(target.entity)
    if target is None or defined is None:
        return []
    uses = [place for place in _uses_of(target.entity, snapshot, offset) if place != defined]
    return sorted(map(snapshot.span_of, [defined, *uses] if with_definition else uses))


def _definition_of(entity: Entity) -> Place | None:
    match entity:
        case Value() | Block():
            return entity.place
        case Symbol(declaration):
            return declared_name_place(declaration)
        case AliasDefinition(_, segment, alias):
            return Place(segment, alias.span)
    return None


def _uses_of(entity: Entity, snapshot: Snapshot, offset: int) -> Iterator[Place]:
    match entity:
        case Value():
            # On the name that several results share, all of them are meant.
            is_on_name = entity.op and snapshot.span_of(entity.place).touches(Span(offset, offset))
            values = entity.op.results[entity.index :][: entity.size] if entity.op and is_on_name else [entity]
            unit = snapshot.home_of(entity.owner).unit
            yield from (use.place for value in values for use in unit.uses_of(value))
        case Block(region=region, label=label) if region and label:
            for op in region.ops:
                branches = op.node.reading.successors
                yield from (op.token_place(index) for index in branches if op.node.tokens[index] == label.tokens[0])
        case Symbol(declaration):
            yield from snapshot.references_to(declaration)
        case AliasDefinition(chunk, _, alias):
            for segment in (segment for segment in chunk.segments if alias.name in segment.text):
                mentions = ALIAS_MENTION.finditer(segment.text)
                yield from (Place(segment, Span(*match.span())) for match in mentions if match[1] == alias.name)

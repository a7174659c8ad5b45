"""Finds the entity that the cursor is on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Block, Op, Place, Value
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_mentions import mentions_in, occurrences_in_aliases
from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, TRIVIA, symbol_path
from omp_acc_lsp.syntax.tree import Alias, Node, Segment
from omp_acc_lsp.text.lines import line_start
from omp_acc_lsp.text.spans import Span

# The other alternatives pass over text in which an alias's name is no use of it.
ALIAS_MENTION = re.compile(rf"{QUOTED}|\".*|//.*|%[\w$.-]+{TRIVIA}#[0-9]+|([!#](?:[0-9]++|[\w$-]++))(?![.<])")


class Symbol(NamedTuple):
    declaration: Op


class AliasDefinition(NamedTuple):
    chunk: Chunk
    segment: Segment
    alias: Alias


class OpName(NamedTuple):
    op: Op


class ClauseKeyword(NamedTuple):
    """A keyword in custom form, or in generic form the name of an attribute."""

    op: Op
    keyword: str


Entity: TypeAlias = Value | Block | Symbol | AliasDefinition | OpName | ClauseKeyword


class Target(NamedTuple):
    entity: Entity
    span: Span


def target_at(snapshot: Snapshot, offset: int) -> Target | None:
    """Returns the entity at the cursor. A cursor just after a name is on it, unless another name starts there."""
    cursor = snapshot.place_at(offset)
    if cursor is None:
        return None
    op, position = snapshot.op_at(offset), cursor.span.start
    candidates = [*(_in_op(snapshot, op, position) if op else ()), *_aliases(snapshot, offset, cursor)]
    candidates += _symbols_in_alias(snapshot.chunk_at(offset), cursor)
    touching = [(entity, place) for entity, place in candidates if place.span.touches(cursor.span)]
    if not touching:
        return None
    entity, place = min(touching, key=lambda candidate: candidate[1].span.end == position)
    return Target(entity, snapshot.span_of(place))


def _in_op(snapshot: Snapshot, op: Op, position: int) -> Iterator[tuple[Entity, Place]]:
    blocks = [block for region in op.regions for block in region.blocks]
    for block in blocks:
        if block.label and block.label.start <= position <= block.label.end:
            yield block, block.place
            yield from _defined_in(block.label, block.arguments, _tokens_at(block.label, op, position))
            return
    touched, layout = _tokens_at(op.node, op, position), op.node.layout
    yield from _defined_in(op.node, [*op.results, *(arg for block in blocks for arg in block.arguments)], touched)
    for index, place in touched.items():
        token = op.node.tokens[index]
        for operand, value in zip(layout.operands, op.operands, strict=True):
            if operand.token == index and value is not None:
                yield value, place
        if index == layout.name_token:
            yield OpName(op), place
        elif index in layout.successors and op.block.region and (successor := op.block.region.block_named(token)):
            yield successor, place
        elif any(clause.tokens.first == index for clause in layout.clauses):
            yield ClauseKeyword(op, token), place
    yield from _symbols(snapshot, op, touched, position)
    if op.definition and op.definition.is_omp_or_acc:
        for key, index in op.fields.dictionary_of.items():
            if index in touched and key in op.attributes:
                start = touched[index].span.start + op.attributes[key].span.start
                yield ClauseKeyword(op, key), Place(op.segment, Span(start, start + len(key)))


def _tokens_at(node: Node, op: Op, position: int) -> dict[int, Place]:
    spans = takewhile(lambda span: span.start <= position, node.token_spans(op.segment.text))
    return {index: Place(op.segment, span) for index, span in enumerate(spans) if position <= span.end}


def _defined_in(node: Node, values: list[Value], touched: dict[int, Place]) -> Iterator[tuple[Entity, Place]]:
    for index, place in touched.items():
        yield from [(value, place) for value in values if value.node is node and value.token == index][:1]


def _symbols(snapshot: Snapshot, op: Op, touched: dict[int, Place], position: int) -> Iterator[tuple[Entity, Place]]:
    if symbols.declared_name(op) is not None:
        yield Symbol(op), symbols.declared_name_place(op)
    for mention in (mention for mention in mentions_in(op) if mention.token in touched):
        span = mention.name.span.shifted(touched[mention.token].span.start)
        if span.start <= position <= span.end and (declaration := mention.declaration(snapshot.locate(op).module)):
            yield Symbol(declaration), Place(op.segment, span)


def _aliases(snapshot: Snapshot, offset: int, cursor: Place) -> Iterator[tuple[Entity, Place]]:
    text, position = cursor.segment.text, cursor.span.start
    for match in ALIAS_MENTION.finditer(text, line_start(text, position)):
        if match.start() > position:
            return
        if match[1] and position <= match.end():
            chunk = snapshot.chunk_at(offset)
            place = cursor._replace(span=Span(*match.span()))
            yield from ((definition, place) for definition in alias_definitions(chunk, match[1]))


def _symbols_in_alias(chunk: Chunk, cursor: Place) -> Iterator[tuple[Entity, Place]]:
    """Yields the symbols that are named in an alias. They are looked up from the ops that use the alias."""
    for written in re.finditer(SYMBOL_NAME, cursor.segment.text) if cursor.segment.aliases else ():
        if written.start() <= cursor.span.start <= written.end():
            (name,) = symbol_path(written[0])
            for mention in occurrences_in_aliases(chunk, name):
                if mention.place.segment is cursor.segment:
                    yield from ((Symbol(found), mention.place) for found in mention.declarations(name) if found)


def alias_definitions(chunk: Chunk, name: str) -> Iterator[AliasDefinition]:
    for segment in chunk.segments:
        if segment.kind == "aliases" and name in segment.text:
            aliases = (*segment.aliases, *segment.locations)
            yield from (AliasDefinition(chunk, segment, alias) for alias in aliases if alias.name == name)

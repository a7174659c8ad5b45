"""Reads a module as a tree of statements: its ops and block labels, each with the names that it refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from omp_acc_lsp.ir.core import Block, Op, Place, Region, Value
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import QUOTED, STRING_OR_COMMENT, SUFFIX
from omp_acc_lsp.text.spans import Span

LABEL = "^"
MODULE = "builtin.module"

Named = Value | Block

# Strings and comments are matched so that nothing is found inside them.
_NAME = re.compile(rf"{STRING_OR_COMMENT}|(?P<name>[%^]{SUFFIX})(?:#(?P<number>[0-9]+))?")
ALIAS = re.compile(rf"{QUOTED}|[#!]{SUFFIX}(?!<)")


class Reference(NamedTuple):
    span: Span
    target: Named


class Body(NamedTuple):
    """A region that is not empty."""

    span: Span  # between the braces
    statements: list[Statement]


@dataclass(eq=False, slots=True)
class Statement:
    name: str
    span: Span
    name_start: int  # after the results and their `=`
    location_start: int  # the end, if it has no location
    is_generic: bool
    defines: Sequence[Named]  # an op's results, or a block and its arguments
    references: list[Reference]  # from `name_start` on, outside the bodies
    bodies: list[Body]
    shape: str  # that same text without the names, and with each alias replaced by a digest of its value
    arguments: Sequence[Value] = ()  # of the entry blocks of its regions

    def walk(self) -> Iterator[Statement]:
        yield self
        for body in self.bodies:
            for statement in body.statements:
                yield from statement.walk()


class Tree:
    def __init__(self, snapshot: Snapshot) -> None:
        self.text = snapshot.text
        self._snapshot = snapshot
        self.aliases: dict[str, str] = {}
        self.alias_ends: dict[str, int] = {}
        self.digests: dict[str, str] = {}
        for segment in snapshot.segments:
            for alias in (*segment.aliases, *segment.locations):
                self.aliases[alias.name] = alias.value
                self.alias_ends[alias.name] = snapshot.span_of(Place(segment, alias.value_span(segment.text))).end
                self.digests[alias.name] = f"#{hash(self._expanded(alias.value))}"
        self.top = Body(Span(0, len(self.text)), self._members(snapshot.chunks[0].modules[0]))

    def _expanded(self, text: str) -> str:
        return ALIAS.sub(lambda match: self.digests.get(match[0], match[0]), text) if self.digests else text

    def _members(self, module: Module) -> list[Statement]:
        members = [*(self._op(op, {}) for op in module.ops), *map(self._module, module.children)]
        return sorted(members, key=lambda member: member.span)

    def _module(self, module: Module) -> Statement:
        assert module.op is not None
        head, tail = (self._snapshot.span_of(op.whole_place) for op in (module.op, module.end or module.op))
        span = Span(head.start, tail.end)
        body = Body(Span(head.end, tail.start), self._members(module))
        location = self._location_start(module.end) if module.end else span.end
        references, shape = self._own_text(span, [body], {})
        return Statement(MODULE, span, span.start, location, module.op.is_generic, (), references, [body], shape)

    def _op(self, op: Op, blocks: Mapping[tuple[str, int], Named]) -> Statement:
        span = self._snapshot.span_of(op.whole_place)
        start = self._snapshot.span_of(op.place).start
        bodies = [body for region in op.regions if (body := self._body(region)).statements]
        arguments = [value for region in op.regions for value in region.arguments]
        known = _by_name([*arguments, *filter(None, op.operands)])
        references, shape = self._own_text(Span(start, span.end), bodies, known, blocks)
        location = self._location_start(op)
        return Statement(
            op.name, span, start, location, op.is_generic, op.results, references, bodies, shape, arguments
        )

    def _location_start(self, op: Op) -> int:
        end, last = self._snapshot.span_of(op.whole_place).end, op.node.tokens[-1]
        start = end - len(last) if last.startswith("loc(") else end
        return start - (self.text[start - 1] == " ")

    def _body(self, region: Region) -> Body:
        blocks = {(block.label.tokens[0], 0): block for block in region.blocks if block.label}
        braces = self._snapshot.span_of(Place(region.op.segment, region.node.span))
        statements = []
        for block in region.blocks:
            if block.label:
                span = Span(block.label.start, block.label.end).shifted(braces.start - region.node.span.start)
                references, shape = self._own_text(span, [], _by_name(block.arguments), blocks)
                defines: list[Named] = [block, *block.arguments]
                statements.append(Statement(LABEL, span, span.start, span.end, False, defines, references, [], shape))
            statements += (self._op(op, blocks) for op in block.ops)
        return Body(Span(braces.start + 1, braces.end - 1), statements)

    def _own_text(
        self, span: Span, bodies: Sequence[Body], *scopes: Mapping[tuple[str, int], Named]
    ) -> tuple[list[Reference], str]:
        """Returns the references and the shape."""
        bounds = [span.start, *(bound for body in bodies for bound in body.span), span.end]
        references, pieces = [], []
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            for match in _NAME.finditer(self.text, start, end):
                key = match["name"], int(match["number"] or 0)
                if target := next((scope[key] for scope in scopes if key in scope), None):
                    references.append(Reference(Span(*match.span()), target))
                    pieces.append(self.text[start : match.start() + 1])
                    start = match.end()
            pieces.append(self.text[start:end])
        return references, re.sub(r"\n *", "\n", self._expanded("".join(pieces)))


def _by_name(values: Sequence[Value]) -> dict[tuple[str, int], Named]:
    return {(value.name, value.number): value for value in values}

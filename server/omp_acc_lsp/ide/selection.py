"""Finds the nested ranges through which a selection expands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.parser.brackets import CLOSERS
from omp_acc_lsp.syntax.tree import Node
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Span

# An unclosed string takes the rest of its line, or each quote in it would be tried again.
_ATOM = re.compile(rf"//.*|@?{t.QUOTED}|\".*|[%^!#@]{t.SUFFIX}|{t.NAME}|{t.NUMBER}|->|(?<=\s)[<>]=|\S")
_PUNCTUATION = frozenset(",:=()[]{}<>")


def selection_spans(snapshot: Snapshot, offset: int) -> list[Span]:
    """Returns the ranges around the cursor, innermost first. Each contains the one before, and the last is all text."""
    around = {span for span in _candidates(snapshot, offset) if span.start <= offset <= span.end}
    # A cursor just after something is on it, unless something else starts there.
    is_before_name = snapshot.text[offset : offset + 1] not in " \t\r\n,:()[]{}<>"
    chain: list[Span] = []
    for span in sorted(around, key=lambda span: (span.start - span.end, span)):
        is_nested = not chain or (chain[-1].start <= span.start and span.end <= chain[-1].end)
        if is_nested and span.start < span.end and not (is_before_name and span.end == offset):
            chain.append(span)
    return chain[::-1] or [Span(offset, offset)]


def _candidates(snapshot: Snapshot, offset: int) -> Iterator[Span]:
    yield Span(0, len(snapshot.text))
    chunk, cursor = snapshot.chunk_at(offset), snapshot.place_at(offset)
    if chunk.segments:
        last = chunk.segments[-1]
        end = snapshot.span_of(Place(last, Span(0, len(last.text)))).end
        yield Span(chunk.start + t.skip_trivia(chunk.segments[0].text, 0), end)
    for module in chunk.modules:
        if module.op and module.end:
            yield Span(snapshot.span_of(module.op.whole_place).start, snapshot.span_of(module.end.whole_place).end)
    if cursor is not None:
        spans = _in_segment(cursor, snapshot.op_at(offset))
        yield from (snapshot.span_of(Place(cursor.segment, span)) for span in spans)


def _in_segment(cursor: Place, op: Op | None) -> Iterator[Span]:
    text, position = cursor.segment.text, cursor.span.start
    for alias in (*cursor.segment.aliases, *cursor.segment.locations):
        value = alias.value_span(text)
        if alias.span.start <= position <= value.end:
            yield from (alias.span, value, Span(alias.span.start, value.end), *_in_token(text, value))
    line = line_around(text, position)
    if text.find("//", *line) >= 0:
        comments = (atom for atom in _ATOM.finditer(text, *line) if atom[0].startswith("//"))
        yield from (Span(atom.start(), atom.start() + len(atom[0].rstrip())) for atom in comments)
    for outer in (op, *op.ancestors()) if op else ():
        yield from _in_node(text, outer.node, position)
        for region in outer.node.regions:
            yield region.span
            for label, ops in region.blocks:
                if nodes := [label, *ops] if label else ops:
                    yield Span(nodes[0].start, nodes[-1].end)
                if label and label.start <= position <= label.end:
                    yield from _in_node(text, label, position)


def _in_node(text: str, node: Node, position: int) -> Iterator[Span]:
    yield Span(node.start, node.end)
    spans = list(node.token_spans(text))
    yield from _groups(zip(node.tokens, spans, strict=True))
    for first, stop in (clause.tokens for clause in node.layout.clauses):
        if members := spans[first:stop]:
            yield Span(members[0].start, members[-1].end)
    for span in spans:
        if span.start <= position <= span.end and all(span != region.span for region in node.regions):
            yield from _in_token(text, span)
            if text[slice(*span)] not in _PUNCTUATION:
                yield span


def _in_token(text: str, span: Span) -> Iterator[Span]:
    atoms = [(atom[0], Span(*atom.span())) for atom in _ATOM.finditer(text, *span) if not atom[0].startswith("//")]
    yield from (span for atom, span in atoms if len(atom) > 1 or atom.isalnum())
    yield from _groups(atoms)


def _groups(atoms: Iterable[tuple[str, Span]]) -> Iterator[Span]:
    """Yields for each pair of brackets: each item, all the items, the pair, and the pair with the name before it."""
    opened: list[tuple[str, int, Span, list[int]]] = []  # the closer, the name's start, the opener, the items' starts
    previous, last = "", Span(0, 0)
    for atom, span in atoms:
        if opened and atom in (",", opened[-1][0]):
            _, name_start, opener, items = opened[-1]
            if items and previous != ",":
                yield Span(items[-1], last.end)
            if atom != ",":
                opened.pop()
                yield from (Span(start, last.end) for start in items[:1])
                yield from (Span(opener.start, span.end), Span(name_start, span.end))
        else:
            if opened and (previous == "," or not opened[-1][3]):
                opened[-1][3].append(span.start)
            if atom in CLOSERS:
                is_named = last.end == span.start and (previous[-1:].isalnum() or previous.endswith("_"))
                opened.append((CLOSERS[atom], last.start if is_named else span.start, span, []))
        previous, last = atom, span

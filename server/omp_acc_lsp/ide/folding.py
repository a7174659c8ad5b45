"""Finds the folding ranges: regions, blocks, modules, runs of comments or aliases, and chunks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_lsp.ide.symbol_index import units_of
from omp_acc_lsp.ir.core import Place
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.tokens import skip_trivia
from omp_acc_lsp.text.lines import line_before, line_end, line_start
from omp_acc_lsp.text.spans import Span

_COMMENTS = re.compile(r"//[^\r\n]*+(?:(?:\r\n?|\n)[ \t]*+//[^\r\n]*+)*+")


class Fold(NamedTuple):
    span: Span  # for `braces`, this is the text between them
    kind: Literal["braces", "block", "comments", "aliases", "chunk"]


_of_unit: WeakKeyDictionary[Unit, Sequence[tuple[Place, bool]]] = WeakKeyDictionary()


def folds(snapshot: Snapshot) -> list[Fold]:
    """Returns the folds, sorted by their start. Some span only one line."""
    found = [
        Fold(snapshot.span_of(place), "block" if is_block else "braces")
        for unit, _ in units_of(snapshot)
        for place, is_block in _inside(unit)
    ]
    text, chunks = snapshot.text, snapshot.chunks
    # A chunk starts at the end of the line that separates it from the one before.
    ends = [*(line_start(text, chunk.start - 1) for chunk in chunks[1:]), len(text)]
    for chunk, end in zip(chunks, ends, strict=True):
        found += [*_modules(snapshot, chunk), *_aliases(snapshot, chunk), *_comments(text, chunk.start, end)]
        if len(chunks) > 1:
            found.append(Fold(Span(chunk.start, chunk.start + len(text[chunk.start : end].rstrip())), "chunk"))
    return sorted(found)


def _inside(unit: Unit) -> Sequence[tuple[Place, bool]]:
    """Returns the foldable places in a unit, each with whether it is a block."""
    if unit not in _of_unit:
        found = []
        for op in unit.ops:
            for region in op.node.regions:
                start, end = region.span
                is_closed = op.segment.text.endswith("}", start, end) and region.is_whole
                found.append((Place(op.segment, Span(start + 1, max(end - is_closed, start + 1))), not is_closed))
                for label, ops in region.blocks if len(region.blocks) > 1 else ():
                    if label and ops:
                        found.append((Place(op.segment, Span(label.end, ops[-1].end)), True))
        _of_unit[unit] = found
    return _of_unit[unit]


def _modules(snapshot: Snapshot, chunk: Chunk) -> Iterator[Fold]:
    for module in chunk.modules:
        if module.op and module.end:
            first, last = (snapshot.span_of(op.whole_place) for op in (module.op, module.end))
            yield Fold(Span(first.end, last.start), "braces")


def _aliases(snapshot: Snapshot, chunk: Chunk) -> Iterator[Fold]:
    for kind, run in groupby(chunk.segments, key=lambda segment: segment.kind):
        if kind == "aliases":
            spans = [snapshot.span_of(Place(each, Span(skip_trivia(each.text, 0), len(each.text)))) for each in run]
            yield Fold(Span(spans[0].start, spans[-1].end), "aliases")


def _comments(text: str, position: int, end: int) -> Iterator[Fold]:
    while run := _COMMENTS.search(text, position, end):
        if line_before(text, run.start()).strip(" \t\ufeff"):
            position = line_end(text, run.start())
        else:
            position = run.end()
            yield Fold(Span(*run.span()), "comments")

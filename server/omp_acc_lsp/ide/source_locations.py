"""Finds where in the Fortran or C source a `loc(...)` points."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.ide.targets import alias_definitions
from omp_acc_lsp.ir.core import Place
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import QUOTED, SUFFIX, is_location, unquoted
from omp_acc_lsp.text.spans import Span

_MAX_PARTS = 100  # inlining and fusing can make a location of thousands

_NUMBER = r"[0-9]{1,9}+(?![0-9])"
# Fused, call-site and named locations only wrap others, so their own words are skipped.
_PART = re.compile(
    rf"(?P<file>{QUOTED})\s*:\s*(?P<line>{_NUMBER})"
    rf"(?:\s*:\s*(?P<column>{_NUMBER})(?:\s*to\s*(?P<end_line>{_NUMBER})?\s*:\s*(?P<end_column>{_NUMBER}))?)?"
    rf"|(?P<alias>#{SUFFIX})|{QUOTED}|\".*|//.*"
)


class SourceLocation(NamedTuple):
    """A location as it is written: lines and columns count from 1, columns are in bytes, and 0 means unknown."""

    file: str
    start: tuple[int, int]
    end: tuple[int, int]


def source_locations(snapshot: Snapshot, offset: int) -> list[SourceLocation]:
    """Returns where the location at the cursor points, a callee before its caller.

    On one part, only that part counts.
    """
    cursor = snapshot.place_at(offset)
    if cursor is None:
        return []
    span = next((span for span in _locations_near(snapshot, offset, cursor) if span.touches(cursor.span)), None)
    if span is None:
        return []
    parts = _parts(cursor.segment.text, span)
    chosen = [part for part in parts if Span(*part.span()).touches(cursor.span)]
    return list(dict.fromkeys(_followed(chosen[:1] or parts, snapshot.chunk_at(offset))))


def _locations_near(snapshot: Snapshot, offset: int, cursor: Place) -> Iterator[Span]:
    yield from (alias.value_span(cursor.segment.text) for alias in cursor.segment.locations)
    if op := snapshot.op_at(offset):
        labels = (block.label for region in op.regions for block in region.blocks if block.label)
        node = next((label for label in labels if label.start <= cursor.span.start <= label.end), op.node)
        spans = zip(node.tokens, node.token_spans(op.segment.text), strict=True)
        yield from (span for token, span in spans if is_location(token))


def _parts(text: str, span: Span) -> list[re.Match[str]]:
    return [part for part in _PART.finditer(text, *span) if part.lastgroup]


def _followed(parts: list[re.Match[str]], chunk: Chunk) -> Iterator[SourceLocation]:
    pending, seen = parts[::-1], set()
    for _ in range(_MAX_PARTS):
        if not pending:
            return
        part = pending.pop()
        if part["file"]:
            start = int(part["line"]), int(part["column"] or 0)
            end = (int(part["end_line"] or start[0]), int(part["end_column"])) if part["end_column"] else start
            yield SourceLocation(unquoted(part["file"]), start, max(start, end))
        elif part["alias"] not in seen:
            seen.add(part["alias"])
            found = next(alias_definitions(chunk, part["alias"]), None)
            if found and is_location(found.alias.value):
                pending += reversed(_parts(found.alias.value, Span(0, len(found.alias.value))))

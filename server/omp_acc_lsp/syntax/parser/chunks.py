"""Splits a text into chunks, which LLVM's tools parse as separate files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from omp_acc_lsp.syntax.parser.brackets import brace_balance
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import line_before
from omp_acc_lsp.text.spans import Span, Unchanged


class Separator(NamedTuple):
    """A marker between two chunks.

    If the pattern has a group and that group matches, the following text is not MLIR. This holds up to the next
    separator whose pattern has a group.
    """

    pattern: re.Pattern[str]  # it stays within a line
    starts_line: bool = False  # if set, only whitespace may precede it on its line
    needle: str = ""  # if set, every match contains it, and a text without it is not searched


CHUNK_MARK = "// -----"  # each default separator starts with it
DASHES = Separator(re.compile(rf"{CHUNK_MARK}[^\S\n]*$", re.MULTILINE), starts_line=True, needle=CHUNK_MARK)
DEFAULT_SEPARATORS = (DASHES,)


class _Gap(NamedTuple):
    start: int
    end: int
    skips_chunk: bool | None  # None means the same as for the chunk before


class Source(NamedTuple):
    start: int
    text: str


class Difference(NamedTuple):
    """The range in which two versions of a text differ.

    It ends at `old_end` in the old one and `new_end` in the new.
    """

    start: int
    old_end: int
    new_end: int

    @property
    def growth(self) -> int:
        return self.new_end - self.old_end

    def shifted(self, distance: int) -> Difference:
        return Difference(self.start + distance, self.old_end + distance, self.new_end + distance)


class Code:
    """A text as the parser sees it: only LF ends a line, there is no byte order mark, and all offsets are unchanged."""

    def __init__(
        self,
        text: str | Buffer,
        separators: Sequence[Separator],
        earlier: Code | None = None,
        unchanged: Unchanged | None = None,
    ) -> None:
        self.buffer: Buffer = Buffer(text) if isinstance(text, str) else text
        self._separators: Sequence[Separator] = separators
        # Other separators may cut the text anywhere, so then all of it counts as changed.
        unchanged = unchanged if earlier and earlier._separators == separators else None
        (head, tail), length, old_length = (
            unchanged or Unchanged(),
            self.buffer.length,
            earlier.buffer.length if earlier else 0,
        )
        # A CR depends on the character after it, and a byte order mark on being the first.
        head = max(head - 1, 0)
        tail = max(min(tail, old_length - head - 1, length - head - 1), 0)
        self.difference = Difference(head, old_length - tail, length - tail)

        start, end = 0, length
        if head or tail:
            start, after = self.buffer.lines_around(Span(head, length - tail))
            end = after - (self.buffer.line_of(after) > self.buffer.line_of(length - tail))
        self.edited_lines = Difference(start, end - self.difference.growth, end)
        before, growth = earlier._gaps if earlier else [], self.difference.growth
        origin = max(start - 1, 0)  # a pattern may test for the start of the text
        possible = [one for one in separators if not one.needle or self.buffer.has(one.needle)]
        lines = self.slice(origin, end) if possible else ""
        found = [
            _Gap(origin + gap.start, origin + gap.end, gap.skips_chunk)
            for gap in _gaps_in(lines, Span(start - origin, len(lines)), possible)
        ]
        self._gaps: list[_Gap] = [
            *(gap for gap in before if gap.start < start),
            *found,
            *(
                _Gap(gap.start + growth, gap.end + growth, gap.skips_chunk)
                for gap in before
                if gap.start > self.edited_lines.old_end
            ),
        ]
        replaced = (gap for gap in before if start <= gap.start <= self.edited_lines.old_end)
        if _languages(found) != _languages(replaced):  # later chunks may have become MLIR, or ceased to be
            self.edited_lines = Difference(start, old_length, length)

    @cached_property
    def text(self) -> str:
        return self.slice(0, self.buffer.length)

    def slice(self, start: int, end: int) -> str:
        text = self.buffer.slice(start, end)
        if "\r" in text:
            text = _with_line_feeds(self.buffer.slice(start, end + 1))[: len(text)]
        return f"\n{text[1:]}" if start == 0 and text.startswith("\ufeff") else text

    def brace_balance(self, span: Span) -> int:
        return self.buffer.total(_brace_balance, span)

    @property
    def chunk_spans(self) -> list[Span]:
        """The span of each chunk. It is empty for a chunk that is not MLIR."""
        ends = [*(gap.start for gap in self._gaps), self.buffer.length]
        gaps = [_Gap(0, 0, False), *self._gaps]
        spans, skips = [], False
        for gap, end in zip(gaps, ends, strict=True):
            skips = skips if gap.skips_chunk is None else gap.skips_chunk
            spans.append(Span(gap.end, gap.end if skips else end))
        return spans


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", " \n").replace("\r", "\n")


def _brace_balance(text: str) -> int:
    return brace_balance(_with_line_feeds(text))


def _languages(gaps: Iterable[_Gap]) -> list[bool]:
    return [gap.skips_chunk for gap in gaps if gap.skips_chunk is not None]


def _gaps_in(text: str, lines: Span, separators: Sequence[Separator]) -> Iterator[_Gap]:
    found = ((match, one.starts_line) for one in separators for match in one.pattern.finditer(text, *lines))
    position = lines.start
    for match, starts_line in sorted(found, key=lambda one: one[0].start()):
        start = match.start()
        if start >= position and not (starts_line and line_before(text, start).strip()):
            yield _Gap(start, position := match.end(), match.lastindex is not None if match.re.groups else None)

"""A text with an index of its lines."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from omp_acc_lsp.text.lines import LINE_BREAK
from omp_acc_lsp.text.spans import Edit, Span

_LINE_FEED = re.compile(r"\n")  # found several times faster than `LINE_BREAK`
_LINES_IN_BLOCK = 512


class _LineIndex(NamedTuple):
    """The starts of the lines. They are kept in blocks, so that an edit shifts later blocks and not every line."""

    blocks: list[array[int]]  # the start of each line, from that of its block
    starts: list[int]
    first_lines: list[int]


def _indexed(text: str, start: int, end: int, first_line: int, *, is_last: bool) -> _LineIndex:
    """Indexes the lines from `start` to `end`. Unless they are the last, another line starts at `end`."""
    breaks = LINE_BREAK if text.find("\r", start, end) >= 0 else _LINE_FEED
    lines = [start, *map(re.Match.end, breaks.finditer(text, start, end))][: None if is_last else -1]
    firsts = range(0, len(lines), _LINES_IN_BLOCK)
    blocks = [array("q", [line - lines[first] for line in lines[first : first + _LINES_IN_BLOCK]]) for first in firsts]
    return _LineIndex(blocks, lines[::_LINES_IN_BLOCK], [first_line + first for first in firsts])


class Buffer:
    """An immutable text. Lines and columns count from 0, and columns count code points."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._absent: set[str] = set()

    @cached_property
    def _index(self) -> _LineIndex:
        return _indexed(self.text, 0, len(self.text), 0, is_last=True)

    def edited(self, edit: Edit) -> Buffer:
        (start, end), inserted = edit
        text = f"{self.text[:start]}{inserted}{self.text[end:]}"
        buffer = Buffer(text)
        for needle in self._absent:
            if text.find(needle, max(start - len(needle), 0), start + len(inserted) + len(needle)) < 0:
                buffer._absent.add(needle)
        if "_index" in vars(self):
            buffer._index = self._index_after(edit.span, text)
        return buffer

    def _index_after(self, span: Span, text: str) -> _LineIndex:
        (blocks, starts, first_lines), growth = self._index, len(text) - len(self.text)
        # This starts one character early, since the edit may join a CR to an LF.
        first, stop = max(bisect_right(starts, span.start - 1) - 1, 0), bisect_right(starts, span.end)
        is_last = stop == len(starts)
        own = _indexed(
            text, starts[first], len(text) if is_last else starts[stop] + growth, first_lines[first], is_last=is_last
        )
        new_lines = 0 if is_last else first_lines[first] + sum(map(len, own.blocks)) - first_lines[stop]
        return _LineIndex(
            blocks[:first] + own.blocks + blocks[stop:],
            starts[:first] + own.starts + [start + growth for start in starts[stop:]],
            first_lines[:first] + own.first_lines + [line + new_lines for line in first_lines[stop:]],
        )

    def has(self, needle: str) -> bool:
        """Returns whether the text contains `needle`. If it does not, later versions search only what was edited."""
        if needle not in self._absent and needle not in self.text:
            self._absent.add(needle)
        return needle not in self._absent

    def lines_with(self, needle: str) -> Iterator[int]:
        position = 0
        while (position := self.text.find(needle, position)) >= 0:
            line = self.line_of(position)
            yield line
            position = self.line_span(line).end

    @property
    def line_count(self) -> int:
        return self._index.first_lines[-1] + len(self._index.blocks[-1])

    def _start_of(self, line: int) -> int:
        blocks, starts, first_lines = self._index
        block = bisect_right(first_lines, line) - 1
        return starts[block] + blocks[block][line - first_lines[block]]

    def line_of(self, offset: int) -> int:
        blocks, starts, first_lines = self._index
        block = max(bisect_right(starts, offset) - 1, 0)
        return first_lines[block] + bisect_right(blocks[block], offset - starts[block]) - 1

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._start_of(line)

    def line_span(self, line: int) -> Span:
        """Returns a line without its break. A line past the last is an empty span at the end of the text."""
        if line >= self.line_count:
            return Span(len(self.text), len(self.text))
        start = self._start_of(line)
        if line == self.line_count - 1:
            return Span(start, len(self.text))
        end = self._start_of(line + 1)
        return Span(start, end - (2 if self.text.endswith("\r\n", start, end) else 1))

    def line(self, line: int) -> str:
        return self.text[slice(*self.line_span(line))]

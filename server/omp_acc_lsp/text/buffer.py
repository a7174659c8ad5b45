"""A text that is kept in blocks of whole lines, so that an edit copies one block and not all of it."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from omp_acc_lsp.text.lines import LINE_BREAK
from omp_acc_lsp.text.spans import Edit, Span

_LINE_FEED = re.compile(r"\n")  # found several times faster than `LINE_BREAK`
_BLOCK_LENGTH = 32_000


class _Block:
    """Some lines. Each block but the last ends with an LF. The versions of a text share most of their blocks."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.breaks = text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
        self.measures: dict[Callable[[str], int], int] = {}

    def has(self, needle: str) -> bool:
        # Looking for one character is many times quicker than for a string, and often finds that it is missing.
        return all(map(self.text.__contains__, needle)) and needle in self.text

    @cached_property
    def line_starts(self) -> array[int]:
        breaks = LINE_BREAK if "\r" in self.text else _LINE_FEED
        return array("q", [0, *map(re.Match.end, breaks.finditer(self.text))])


class _Index(NamedTuple):
    blocks: list[_Block]
    starts: list[int]
    first_lines: list[int]


def _indexed(text: str, start: int, first_line: int) -> _Index:
    """Cuts a text into blocks. It is at the offset `start` of a larger one."""
    blocks, position = [], 0
    while 0 < (end := text.find("\n", position + _BLOCK_LENGTH) + 1) <= len(text) - _BLOCK_LENGTH:
        blocks.append(_Block(text[position:end]))
        position = end
    starts = accumulate((len(block.text) for block in blocks), initial=start)
    first_lines = accumulate((block.breaks for block in blocks), initial=first_line)
    return _Index([*blocks, _Block(text[position:])], [*starts], [*first_lines])


class Buffer:
    """An immutable text. Lines and columns count from 0, and columns count code points."""

    def __init__(self, text: str) -> None:
        self.length = len(text)
        self.is_surely_ascii = text.isascii()
        self._text: str | None = text
        self._blocks_with: dict[str, list[int]] = {}  # the indices of the blocks that have each needle

    @property
    def text(self) -> str:
        """The whole text. After an edit, it has to be joined first, which `slice` avoids."""
        if self._text is None:
            self._text = "".join([block.text for block in self._index.blocks])
        return self._text

    @cached_property
    def _index(self) -> _Index:
        return _indexed(self.text, 0, 0)

    def _block_at(self, offset: int) -> int:
        return max(bisect_right(self._index.starts, offset) - 1, 0)

    def slice(self, start: int, end: int) -> str:
        """Returns `text[start:end]`, for offsets that are not negative."""
        if self._text is not None:
            return self._text[start:end]
        if start == 0 and end >= self.length:
            return self.text
        return "".join([text for _, text in self._pieces(start, end)])

    def _pieces(self, start: int, end: int) -> Iterator[tuple[_Block, str]]:
        blocks, starts, _ = self._index
        for index in range(self._block_at(start), self._block_at(end) + 1):
            yield blocks[index], blocks[index].text[max(start - starts[index], 0) : max(end - starts[index], 0)]

    def total(self, measure: Callable[[str], int], span: Span) -> int:
        """Measures a span, with a function whose results add up over lines. Only edited blocks are measured again."""
        total = 0
        for block, text in self._pieces(*span):
            known = block.measures if len(text) == len(block.text) else {}
            if measure not in known:
                known[measure] = measure(text)
            total += known[measure]
        return total

    def edited(self, edit: Edit) -> Buffer:
        ((start, end), inserted), (blocks, starts, first_lines) = edit, self._index
        first, last = self._block_at(start), self._block_at(end)
        text = f"{blocks[first].text[: start - starts[first]]}{inserted}{blocks[last].text[end - starts[last] :]}"
        own, later = _indexed(text, starts[first], first_lines[first]), slice(last + 1, None)
        growth = len(inserted) - (end - start)
        new_lines = own.first_lines[-1] + own.blocks[-1].breaks - first_lines[last] - blocks[last].breaks
        buffer = Buffer(inserted)
        buffer.length, buffer._text = self.length + growth, None
        buffer.is_surely_ascii &= self.is_surely_ascii
        buffer._index = _Index(
            blocks[:first] + own.blocks + blocks[later],
            starts[:first] + own.starts + [offset + growth for offset in starts[later]],
            first_lines[:first] + own.first_lines + [line + new_lines for line in first_lines[later]],
        )
        new_blocks = len(own.blocks) - (last + 1 - first)
        for needle, indices in self._blocks_with.copy().items():  # a fork on another thread may add to it
            buffer._blocks_with[needle] = [
                *(index for index in indices if index < first),
                *(index for index, block in enumerate(own.blocks, first) if block.has(needle)),
                *(index + new_blocks for index in indices if index > last),
            ]
        return buffer

    def _having(self, needle: str) -> list[int]:
        if needle not in self._blocks_with:
            self._blocks_with[needle] = [i for i, block in enumerate(self._index.blocks) if block.has(needle)]
        return self._blocks_with[needle]

    def has(self, needle: str) -> bool:
        """Returns whether a line contains `needle`. Later versions of the text search only what was edited."""
        return bool(self._having(needle))

    def lines_with(self, needle: str) -> Iterator[int]:
        blocks, starts, _ = self._index
        for index in self._having(needle):
            position = 0
            while (position := blocks[index].text.find(needle, position)) >= 0:
                line = self.line_of(starts[index] + position)
                yield line
                position = self.line_span(line).end - starts[index]

    @property
    def line_count(self) -> int:
        return self._index.first_lines[-1] + self._index.blocks[-1].breaks + 1

    def line_of(self, offset: int) -> int:
        return self.line_and_column(offset)[0]

    def line_and_column(self, offset: int) -> tuple[int, int]:
        blocks, starts, first_lines = self._index
        index = max(bisect_right(starts, offset) - 1, 0)
        line_starts, inside = blocks[index].line_starts, offset - starts[index]
        line = bisect_right(line_starts, inside) - 1
        return first_lines[index] + line, inside - line_starts[line]

    def line_span(self, line: int) -> Span:
        """Returns a line without its break. A line past the last is an empty span at the end of the text."""
        if line >= self.line_count:
            return Span(self.length, self.length)
        blocks, starts, first_lines = self._index
        index = bisect_right(first_lines, line) - 1
        block, origin, line = blocks[index], starts[index], line - first_lines[index]
        if line == block.breaks:
            return Span(origin + block.line_starts[line], self.length)
        start, end = block.line_starts[line : line + 2]
        return Span(origin + start, origin + end - (2 if block.text.endswith("\r\n", start, end) else 1))

    def line(self, line: int) -> str:
        return self.slice(*self.line_span(line))

    def lines_around(self, span: Span) -> Span:
        """Extends a span to whole lines, with the break after the last one."""
        return Span(span.start - self.line_and_column(span.start)[1], self.line_span(self.line_of(span.end) + 1).start)

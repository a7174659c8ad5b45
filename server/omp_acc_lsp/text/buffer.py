"""A text with an index of its lines."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from omp_acc_lsp.text.spans import Edit, Span

# Only these end a line, in MLIR and in editors. `str.splitlines` knows more.
_LINE_BREAK = re.compile(r"\r\n?|\n")
_LINE_FEED = re.compile(r"\n")  # found several times faster


class _LineStarts(NamedTuple):
    """Those after the last edit count back from the end of the text, so that typing there moves none of them."""

    early: array[int]
    late: array[int]


class Buffer:
    """Immutable. Lines and columns count from 0, and columns count code points."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._absent: set[str] = set()

    @cached_property
    def _starts(self) -> _LineStarts:
        return _LineStarts(array("q", [0, *_starts_after_breaks(self.text, 0, len(self.text))]), array("q"))

    def edited(self, edit: Edit) -> Buffer:
        (start, end), inserted = edit
        text = f"{self.text[:start]}{inserted}{self.text[end:]}"
        buffer = Buffer(text)
        for needle in self._absent:
            if text.find(needle, max(start - len(needle), 0), start + len(inserted) + len(needle)) < 0:
                buffer._absent.add(needle)
        if "_starts" in vars(self):
            # The line before is indexed again too, since the edit may join a CR to an LF.
            early, late = self._around(max(self.line_of(start), 1), self.line_of(end) + 1)
            early.extend(_starts_after_breaks(text, early[-1], len(text) + late[0] if late else len(text)))
            buffer._starts = _LineStarts(early, late[1:])
        return buffer

    def _around(self, first: int, stop: int) -> _LineStarts:
        """The starts of the lines before `first`, and of those from `stop` on."""
        (early, late), length = self._starts, len(self.text)
        return _LineStarts(
            early[:first] + array("q", map(length.__add__, late[: max(first - len(early), 0)])),
            array("q", map(length.__rsub__, early[stop:])) + late[max(stop - len(early), 0) :],
        )

    def has(self, needle: str) -> bool:
        """What a text lacks is looked for again only where the text is edited."""
        if needle not in self._absent and needle not in self.text:
            self._absent.add(needle)
        return needle not in self._absent

    @property
    def line_count(self) -> int:
        return len(self._starts.early) + len(self._starts.late)

    def _start_of(self, line: int) -> int:
        early, late = self._starts
        return early[line] if line < len(early) else late[line - len(early)] + len(self.text)

    def line_of(self, offset: int) -> int:
        early, late = self._starts
        return bisect_right(early, offset) + bisect_right(late, offset - len(self.text)) - 1

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._start_of(line)

    def line_span(self, line: int) -> Span:
        """The line without its break. A line past the last is empty, at the end of the text."""
        if line >= self.line_count:
            return Span(len(self.text), len(self.text))
        start = self._start_of(line)
        if line == self.line_count - 1:
            return Span(start, len(self.text))
        end = self._start_of(line + 1)
        return Span(start, end - (2 if self.text.endswith("\r\n", start, end) else 1))

    def line(self, line: int) -> str:
        return self.text[slice(*self.line_span(line))]


def _starts_after_breaks(text: str, start: int, end: int) -> list[int]:
    breaks = _LINE_BREAK if text.find("\r", start, end) >= 0 else _LINE_FEED
    return list(map(re.Match.end, breaks.finditer(text, start, end)))

"""A text with an index of its lines."""

from __future__ import annotations

import re
from bisect import bisect_right

from omp_acc_lsp.text.spans import Edit, Span

# Only these end a line, in MLIR and in editors. `str.splitlines` knows more.
_LINE_BREAK = re.compile(r"\r\n?|\n")
_LINE_FEED = re.compile(r"\n")  # found several times faster


class Buffer:
    """Immutable. Lines and columns count from 0, and columns count code points."""

    def __init__(self, text: str, line_starts: list[int] | None = None) -> None:
        self.text = text
        self._line_starts = line_starts or [0, *_starts_after_breaks(text, 0, len(text))]

    def edited(self, edit: Edit) -> Buffer:
        (start, end), inserted = edit
        text = f"{self.text[:start]}{inserted}{self.text[end:]}"
        growth = len(text) - len(self.text)
        # The line before is indexed again too, since the edit may join a CR to an LF.
        first = max(self.line_of(start) - 1, 0)
        kept = self._line_starts[: first + 1]
        later = [offset + growth for offset in self._line_starts[self.line_of(end) + 1 :]]
        touched = _starts_after_breaks(text, kept[-1], later[0] if later else len(text))
        return Buffer(text, kept + touched + later[1:])

    @property
    def line_count(self) -> int:
        return len(self._line_starts)

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._line_starts[line]

    def line_span(self, line: int) -> Span:
        """The line without its break. A line past the last is empty, at the end of the text."""
        if line >= self.line_count:
            return Span(len(self.text), len(self.text))
        start = self._line_starts[line]
        if line == self.line_count - 1:
            return Span(start, len(self.text))
        end = self._line_starts[line + 1]
        return Span(start, end - (2 if self.text.endswith("\r\n", start, end) else 1))

    def line(self, line: int) -> str:
        return self.text[slice(*self.line_span(line))]


def _starts_after_breaks(text: str, start: int, end: int) -> list[int]:
    breaks = _LINE_BREAK if text.find("\r", start, end) >= 0 else _LINE_FEED
    return [match.end() for match in breaks.finditer(text, start, end)]

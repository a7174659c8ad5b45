"""Cuts a text into chunks: the parts between `// -----` lines, which LLVM's tools read as files of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.text.spans import Span, Unchanged

# The second form heads each dump of `--mlir-print-ir-after-all`.
_SEPARATOR = re.compile(r"// -----(?:[^\S\n]*|// IR Dump .*)$", re.MULTILINE)


class Source(NamedTuple):
    start: int
    text: str


class Difference(NamedTuple):
    """Between two versions of a text: from `start`, up to `old_end` in the one and `new_end` in the other."""

    start: int
    old_end: int
    new_end: int

    @property
    def growth(self) -> int:
        return self.new_end - self.old_end

    def shifted(self, distance: int) -> Difference:
        return Difference(self.start + distance, self.old_end + distance, self.new_end + distance)


class Code:
    """A text as the parser reads it: only LF ends a line, there is no byte order mark, and nothing has moved."""

    def __init__(self, text: str, earlier: Code | None = None, unchanged: Unchanged | None = None) -> None:
        old, (head, tail) = (earlier.text, unchanged or Unchanged()) if earlier else ("", Unchanged())
        # A CR depends on the character after it, and a byte order mark on being the first.
        head = max(head - 1, 0)
        tail = max(min(tail, len(old) - head - 1, len(text) - head - 1), 0)
        written = text[head : len(text) - tail + 1]
        middle = written.replace("\r\n", " \n").replace("\r", "\n") if "\r" in written else written
        middle = f"\n{middle[1:]}" if not head and middle.startswith("\ufeff") else middle
        self._is_as_written: bool = middle is written and not (
            earlier and (head or tail) and not earlier._is_as_written
        )
        if not self._is_as_written:
            text = f"{old[:head]}{middle[: len(text) - tail - head]}{old[len(old) - tail :]}"
        self.text: str = text
        self.difference = Difference(head, len(old) - tail, len(text) - tail)

        start, end = text.rfind("\n", 0, head) + 1, text.find("\n", len(text) - tail) % (len(text) + 1)
        self.edited_lines = Difference(start, end - self.difference.growth, end)
        before = earlier._separators if earlier else []
        self._separators: list[Span] = [
            *(span for span in before if span.start < start),
            *_separators_in(text, start, end),
            *(span.shifted(self.difference.growth) for span in before if span.start > self.edited_lines.old_end),
        ]

    @property
    def chunk_spans(self) -> list[Span]:
        bounds = [0, *(bound for span in self._separators for bound in span), len(self.text)]
        return list(map(Span, bounds[::2], bounds[1::2]))


def _separators_in(text: str, start: int, end: int) -> Iterator[Span]:
    while (start := text.find("// -----", start, end)) >= 0:
        separator = _SEPARATOR.match(text, start)
        if separator and not text[text.rfind("\n", 0, start) + 1 : start].strip():
            yield Span(*separator.span())
        start = text.find("\n", start) % (len(text) + 1)


def chunks_of(text: str) -> Iterator[Source]:
    code = Code(text)
    return (Source(start, code.text[start:end]) for start, end in code.chunk_spans)

"""Edits as people make them inside a function: most leave the text well formed, and change what it means."""

import random
import re

from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span

_KINDS_OF_WORD = [
    r"%[\w$.-]+(?:#\d+)?",
    r"@[\w$.]+",
    r"\^\w+",
    r"\b[a-z]+\.[a-z_.]+",
    r"\b[if]\d+\b|!llvm\.ptr",
    r"\b\w+\b",
]
_TYPED = [*'{}()<>[]":,=%@^ x1\n', "\n  ", "// ", "\r\n", "é", " nowait", " {omp.composite}", "\n^bb9:\n"]


class RandomEditor:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def edit(self, text):
        self._buffer = Buffer(text)
        ways = [self._word] * 6 + [self._lines_removed, self._lines_copied] * 2 + [self._typed] * 2 + [self._erased]
        return self.random.choice(ways)(self._line())

    def _line(self, near=None):
        last = self._buffer.line_count - 1
        line = self.random.randint(0, last) if near is None else near + self.random.randint(-25, 25)
        return min(max(line, 0), last)

    def _op_on(self, line):
        """Returns the span of the line and of those indented under it, with their line endings."""
        buffer, last = self._buffer, line
        indent = len(buffer.line(line)) - len(buffer.line(line).lstrip())
        if buffer.line(line).rstrip().endswith("{"):
            closers = (n for n in range(line, buffer.line_count) if buffer.line(n).startswith(" " * indent + "}"))
            last = next(closers, line)
        return Span(buffer.line_span(line).start, buffer.line_span(last + 1).start)

    def _word(self, line):
        """Replaces a word with a nearby one of the same kind."""
        pattern, buffer = re.compile(self.random.choice([_KINDS_OF_WORD[0], *_KINDS_OF_WORD])), self._buffer
        words = list(pattern.finditer(buffer.text, *buffer.line_span(line)))
        others = [word for _ in range(8) for word in pattern.findall(buffer.line(self._line(line)))]
        if not (words and others):
            return self._lines_copied(line)
        return Edit(Span(*self.random.choice(words).span()), self.random.choice(others))

    def _lines_removed(self, line):
        return Edit(self._op_on(line), "")

    def _lines_copied(self, line):
        start = self._buffer.line_span(line).start
        return Edit(Span(start, start), self._buffer.text[slice(*self._op_on(self._line(line)))][:3000])

    def _typed(self, line):
        span = self._buffer.line_span(line)
        place = self.random.choice([span.start, span.end, self.random.randint(*span)])
        return Edit(Span(place, place), self.random.choice(_TYPED))

    def _erased(self, line):
        place = self.random.randint(*self._buffer.line_span(line))
        return Edit(Span(place, min(place + self.random.choice([1, 1, 5]), len(self._buffer.text))), "")


def undoing(edit, text):
    return Edit(Span(edit.span.start, edit.span.start + len(edit.text)), text[slice(*edit.span)])

"""Finds the segments of an earlier parse again in a new text."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cached_property

from omp_acc_lsp.syntax.tokens import skip_trivia
from omp_acc_lsp.syntax.tree import Segment

# An ordinary edit spoils fewer segments in a row than this, so the search by content is seldom needed.
_WINDOW = 4


def lookahead_at(text: str, end: int) -> str:
    """All that the parser may look at past a segment: up to the end of the next line that has a token."""
    line_end = text.find("\n", skip_trivia(text, end))
    return f"{text[end:]}\0" if line_end < 0 else text[end : line_end + 1]


class Reuse:
    """A segment is handed out once, where its own text and its lookahead both stand.

    Parsing depends on nothing else, so the result is what a fresh parse would give.
    """

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self._taken: set[int] = set()
        self._next = 0
        self._misses = 0

    def take(self, text: str, position: int) -> Segment | None:
        for index in range(self._next, min(self._next + _WINDOW, len(self._segments))):
            if self._fits(index, text, position):
                return self._take(index)
        self._misses += 1
        if self._misses < _WINDOW or not self._segments:
            return None
        candidates = self._by_first_line.get(_first_line(text, position), deque())
        while candidates and candidates[0] in self._taken:
            candidates.popleft()
        return self._take(candidates[0]) if candidates and self._fits(candidates[0], text, position) else None

    @cached_property
    def _by_first_line(self) -> dict[str, deque[int]]:
        indices: dict[str, deque[int]] = defaultdict(deque)
        for index, segment in enumerate(self._segments):
            indices[_first_line(segment.text, 0)].append(index)
        return indices

    def _fits(self, index: int, text: str, position: int) -> bool:
        segment = self._segments[index]
        if segment.lookahead is None or index in self._taken or not text.startswith(segment.text, position):
            return False
        end = position + len(segment.text)
        if segment.lookahead[-1] == "\n":
            return text.startswith(segment.lookahead, end)
        return segment.lookahead == lookahead_at(text, end)

    def _take(self, index: int) -> Segment:
        self._taken.add(index)
        self._next, self._misses = index + 1, 0
        return self._segments[index]


def _first_line(text: str, position: int) -> str:
    start = skip_trivia(text, position)
    return text[start : start + 200].partition("\n")[0].rstrip()

"""Finds the segments of an earlier parse again in a new text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from functools import cached_property

from omp_acc_lsp.syntax.parser.chunks import Difference
from omp_acc_lsp.syntax.parser.lines import HEAD
from omp_acc_lsp.syntax.tokens import skip_trivia
from omp_acc_lsp.syntax.tree import Segment, Segments

# An ordinary edit invalidates fewer segments in a row than this, so the search by content is seldom needed.
_WINDOW = 4
# Without this limit, each of the many ops on one long line would store all the rest of that line.
_MAX_REST_OF_LINE_LENGTH = 1000


def lookahead_at(text: str, end: int) -> str | None:
    """Returns the text after a segment that the parser may look at: up to the end of the line on which `HEAD` ends."""
    head = HEAD.match(text, end)
    assert head is not None  # the pattern matches the empty string
    token = head.end()
    limit = len(text) if text.find("\n", end, token) >= 0 else token + _MAX_REST_OF_LINE_LENGTH
    if (line_end := text.find("\n", token, limit)) >= 0:
        return text[end : line_end + 1]
    return f"{text[end:]}\0" if limit >= len(text) else None


class Reuse:
    """Hands out each earlier segment at most once, at a position where both its text and its lookahead appear.

    Parsing depends on nothing else, so the result is what a fresh parse would give.
    """

    def __init__(self, earlier: Segments, edited: Difference | None = None) -> None:
        """Segments away from the `edited` lines are reused without comparing their text."""
        self.earlier = earlier
        self._segments, self._starts = earlier.items, earlier.starts
        self._edited = edited
        self._is_taken = bytearray(len(earlier.items))
        self._with_unbounded_lookahead = [index for index in earlier.unusual if earlier.items[index].lookahead is None]
        self._next = 0
        self._misses = 0
        self._sees_end = True

    def take_untouched(self, start: int, end: int) -> range:
        """Returns the indices of the segments from `start`, and before `end`, that the edit can only have moved."""
        return self._taken(self._untouched(start, end))

    def take_same(self, text: str, position: int, *, is_whole: bool) -> range:
        """Returns the index of a segment that appears at `position`. If `is_whole`, the chunk ends with `text`."""
        self._sees_end = is_whole
        return self._taken(self._same_text(text, position))

    def _taken(self, run: range) -> range:
        if run:
            self._is_taken[run.start : run.stop] = b"\1" * len(run)
            self._next, self._misses = run.stop, 0
        return run

    def end_of_edited(self, position: int, default: int) -> int:
        """Returns where the edited segments end in the new text, or else the segment at `position` if that is later."""
        if self._edited is None:
            return default
        index = bisect_right(self._starts, max(self._edited.old_end, position - self._edited.growth))
        return self._starts[index] + self._edited.growth if index < len(self._starts) else default

    def _same_text(self, text: str, position: int) -> range:
        for index in range(self._next, min(self._next + _WINDOW, len(self._segments))):
            if self._fits(index, text, position):
                return range(index, index + 1)
        self._misses += 1
        if self._misses < _WINDOW:
            return range(0)
        candidates = self._by_first_line.get(_first_line(text, position), deque())
        while candidates and self._is_taken[candidates[0]]:
            candidates.popleft()
        is_found = candidates and self._fits(candidates[0], text, position)
        return range(candidates[0], candidates[0] + 1) if is_found else range(0)

    def edited_at(self, offset: int) -> Segment | None:
        """Returns the segment that starts here, if all of the edited lines are inside it."""
        index = self._starting_at(offset)
        if index is None or self._edited is None or self._is_taken[index]:
            return None
        segment = self._segments[index]
        return segment if offset < self._edited.start and self._edited.old_end < offset + len(segment.text) else None

    def _starting_at(self, offset: int) -> int | None:
        index = bisect_left(self._starts, offset)
        return index if index < len(self._starts) and self._starts[index] == offset else None

    def _untouched(self, start: int, end: int) -> range:
        if self._edited is None:
            return range(0)
        is_later = start > self._edited.new_end
        distance = self._edited.growth if is_later else 0
        first = self._starting_at(start - distance)
        if first is None:
            return range(0)
        stop = bisect_left(self._starts, end - distance if is_later else min(end, self._edited.start))
        barrier = bisect_left(self._with_unbounded_lookahead, first)
        stop = min([stop, *self._with_unbounded_lookahead[barrier : barrier + 1]])
        while not is_later and stop > first and self._reach(stop - 1) > self._edited.start:
            stop -= 1
        taken = self._is_taken.find(1, first, stop)
        return range(first, stop if taken < 0 else taken)

    def _reach(self, index: int) -> int:
        segment = self._segments[index]
        return self._starts[index] + len(segment.text) + len(segment.lookahead or "")

    @cached_property
    def _by_first_line(self) -> dict[str, deque[int]]:
        indices: dict[str, deque[int]] = defaultdict(deque)
        for index, segment in enumerate(self._segments):
            if not self._is_taken[index]:
                indices[_first_line(segment.text, 0)].append(index)
        return indices

    def _fits(self, index: int, text: str, position: int) -> bool:
        segment = self._segments[index]
        if segment.lookahead is None or self._is_taken[index] or not text.startswith(segment.text, position):
            return False
        end = position + len(segment.text)
        if segment.lookahead[-1] == "\n":
            return text.startswith(segment.lookahead, end)
        return self._sees_end and segment.lookahead == lookahead_at(text, end)


def _first_line(text: str, position: int) -> str:
    start = skip_trivia(text, position)
    return text[start : start + 200].partition("\n")[0].rstrip()

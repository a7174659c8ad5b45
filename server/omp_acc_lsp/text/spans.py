"""Ranges of a text, counted in code points, and changes to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def shifted(self, distance: int) -> Span:
        return Span(self.start + distance, self.end + distance)

    def touches(self, other: Span) -> bool:
        return self.start <= other.end and other.start <= self.end


class Edit(NamedTuple):
    span: Span
    text: str


class Related(NamedTuple):
    """A second place that helps to explain an error, with a message that says what is there."""

    span: Span
    message: str

    def shifted(self, distance: int) -> Related:
        return Related(self.span.shifted(distance), self.message)


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits whose spans all refer to the original text. They must not overlap."""
    pieces = []
    position = 0
    for (start, end), replacement in sorted(edits, key=lambda edit: edit.span):
        if start < position:
            raise ValueError(f"edits overlap at offset {start}")
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


class Unchanged(NamedTuple):
    """The lengths of the prefix and the suffix that two versions of a text have in common."""

    head: int = 0
    tail: int = 0

    def after(self, edit: Edit, length: int) -> Unchanged:
        """Returns what is still unchanged after `edit` is applied to a text of that `length`."""
        return Unchanged(min(self.head, edit.span.start), min(self.tail, length - edit.span.end))


def trimmed(edit: Edit, text: str) -> Edit:
    """Removes what an edit leaves unchanged at both ends. Some clients send the whole text for each keystroke.

    It never cuts between a CR and its LF, since editors cannot address that position.
    """
    head, tail = common_ends(text[slice(*edit.span)], edit.text)
    if head and edit.text[head - 1] == "\r":
        head -= 1
    if tail and text.startswith("\r\n", edit.span.end - tail - 1):
        tail -= 1
    return Edit(Span(edit.span.start + head, edit.span.end - tail), edit.text[head : len(edit.text) - tail])


def common_ends(old: Sequence[object], new: Sequence[object]) -> Unchanged:
    """Finds the common prefix and suffix by binary search, since slices compare faster than single items."""
    shorter = min(len(old), len(new))
    head = _longest(shorter, lambda low, high: old[low:high] == new[low:high])
    tail = _longest(
        shorter - head,
        lambda low, high: old[len(old) - high : len(old) - low] == new[len(new) - high : len(new) - low],
    )
    return Unchanged(head, tail)


def _longest(limit: int, agree_between: Callable[[int, int], bool]) -> int:
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if agree_between(low, middle) else (low, middle - 1)
    return low

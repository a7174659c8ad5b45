"""Ranges of a text, counted in code points, and changes to them."""

from __future__ import annotations

from collections.abc import Iterable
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


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """All the edits are placed in the original text, and may not overlap."""
    pieces = []
    position = 0
    for (start, end), replacement in sorted(edits, key=lambda edit: edit.span):
        if start < position:
            raise ValueError(f"edits overlap at offset {start}")
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])

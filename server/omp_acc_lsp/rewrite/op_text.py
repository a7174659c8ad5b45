"""Writes the parts that the text of new ops has in common."""

from __future__ import annotations

from collections.abc import Sequence


def region_lines(arguments: Sequence[str], type_: str, body: Sequence[str]) -> list[str]:
    """What is between a region's braces."""
    label = [f"^entry({', '.join(f'{name}: {type_}' for name in arguments)}):"] if arguments else []
    return [*label, *(f"  {line}" for line in body)]

"""The input and the output of the printer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Typed(NamedTuple):
    """An operand or a block argument."""

    name: str
    type: str
    location: str = ""  # the `loc(...)` of an argument


@dataclass
class OpData:
    """An op without the names of its results, its location, and the ops in its regions."""

    name: str
    operands: dict[str, Sequence[Typed]] = field(default_factory=dict)  # by group
    result_types: Sequence[str] = ()
    # The values are in generic form, and empty for a unit attribute. `operandSegmentSizes` is derived.
    attributes: dict[str, str] = field(default_factory=dict)
    # The regions that have a block, each with the arguments of its first.
    regions: Mapping[str, Sequence[Typed]] = field(default_factory=dict)


class Printed(NamedTuple):
    """An op from its name on, with a gap for each region that has a block."""

    pieces: tuple[str, ...]  # the text before, between and after the regions
    regions: tuple[str, ...]
    names_arguments: bool = False  # whether clauses define the entry arguments, which then get no label

    def text(self, regions: Mapping[str, str]) -> str:
        """Returns the whole op. `regions` gives the text of each region, with its braces."""
        filled = (regions[name] + piece for name, piece in zip(self.regions, self.pieces[1:], strict=True))
        return self.pieces[0] + "".join(filled)


def label(name: str, arguments: Sequence[Typed]) -> str:
    declared = ", ".join(f"{value}: {type_} {location}".rstrip() for value, type_, location in arguments)
    return f"{name}({declared}):" if arguments else f"{name}:"

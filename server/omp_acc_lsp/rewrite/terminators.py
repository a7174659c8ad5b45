"""Writes the terminator that a region needs."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.dialects.terminators import MAPPER_INFO, Ending, ending_of
from omp_acc_lsp.ir.core import Region, Value


def region_ending(region: Region) -> Ending:
    return ending_of(region.op.name, region.name)


def terminator_text(region: Region, values: Sequence[Value] = ()) -> str:
    """Returns the terminator's text, in the form that the region's op is written in."""
    name = region_ending(region).name
    names, types = ", ".join(value.spelling for value in values), ", ".join(value.type or "" for value in values)
    if region.op.is_generic:
        return f'"{name}"({names}) : ({types}) -> ()'
    if not values:
        return name
    pattern = {"omp.yield": "({} : {})", MAPPER_INFO: " map_entries({} : {})"}.get(name, " {} : {}")
    return name + pattern.format(names, types)

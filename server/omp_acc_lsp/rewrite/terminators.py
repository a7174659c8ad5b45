"""Says which op ends the blocks of a region, and writes that op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.ir.core import Region, Value

MAPPER_INFO = "omp.declare_mapper.info"


class Ending(NamedTuple):
    name: str
    yields: bool = False  # one value: the latest of the declared type, or else an argument
    argument: int | None = None  # the argument that it yields, whatever else there is


# By op, or by op and region. Every other region ends in its dialect's `terminator`.
_ENDINGS = {
    "omp.loop_nest": Ending("omp.yield"),
    "omp.atomic.update": Ending("omp.yield", yields=True),
    "omp.declare_mapper": Ending(MAPPER_INFO),
    "omp.private": Ending("omp.yield", yields=True, argument=1),
    "omp.private alloc_region": Ending("omp.yield", yields=True),
    "omp.private dealloc_region": Ending("omp.yield"),
    "omp.declare_reduction": Ending("omp.yield", yields=True),
    "omp.declare_reduction atomicReductionRegion": Ending("omp.yield"),
    "omp.declare_reduction cleanupRegion": Ending("omp.yield"),
    "acc.parallel": Ending("acc.yield"),
    "acc.serial": Ending("acc.yield"),
    "acc.loop": Ending("acc.yield"),
    "acc.atomic.update": Ending("acc.yield", yields=True),
    "acc.private.recipe initRegion": Ending("acc.yield", yields=True),
    "acc.firstprivate.recipe initRegion": Ending("acc.yield", yields=True),
    "acc.reduction.recipe initRegion": Ending("acc.yield", yields=True),
    "acc.reduction.recipe combinerRegion": Ending("acc.yield", yields=True),
}


def ending_of(op_name: str, region_name: str) -> Ending:
    usual = Ending(f"{op_name.partition('.')[0]}.terminator")
    return _ENDINGS.get(f"{op_name} {region_name}") or _ENDINGS.get(op_name) or usual


def region_ending(region: Region) -> Ending:
    return ending_of(region.op.name, region.name)


def spelled_terminator(region: Region, values: Sequence[Value] = ()) -> str:
    """In the form that the region's op is in."""
    name = region_ending(region).name
    names, types = ", ".join(value.spelling for value in values), ", ".join(value.type or "" for value in values)
    if region.op.is_generic:
        return f'"{name}"({names}) : ({types}) -> ()'
    if not values:
        return name
    pattern = {"omp.yield": "({} : {})", MAPPER_INFO: " map_entries({} : {})"}.get(name, " {} : {}")
    return name + pattern.format(names, types)

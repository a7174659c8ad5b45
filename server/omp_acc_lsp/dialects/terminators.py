"""The terminator that each kind of region ends in."""

from __future__ import annotations

from typing import NamedTuple


class Ending(NamedTuple):
    name: str
    yields: bool = False  # whether it yields the latest value of the declared type, or else an argument
    argument: int | None = None  # the index of the argument that it always yields


MAPPER_INFO = "omp.declare_mapper.info"
# The key is an op, or an op and one of its regions. Every other region ends in its dialect's `terminator`.
_ENDINGS = {
    "omp.loop_nest": Ending("omp.yield"),
    "omp.atomic.update": Ending("omp.yield", yields=True),
    "omp.atomic.compare": Ending("omp.yield", yields=True),
    "omp.iterator": Ending("omp.yield", yields=True),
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
    "acc.compute_region": Ending("acc.yield"),
    "acc.reduction_init": Ending("acc.yield", yields=True),
    "acc.reduction_combine_region": Ending("acc.yield"),
    "acc.atomic.update": Ending("acc.yield", yields=True),
    "acc.private.recipe initRegion": Ending("acc.yield", yields=True),
    "acc.firstprivate.recipe initRegion": Ending("acc.yield", yields=True),
    "acc.reduction.recipe initRegion": Ending("acc.yield", yields=True),
    "acc.reduction.recipe combinerRegion": Ending("acc.yield", yields=True),
}
# The tables do not give the parents of these terminators. The key is an op, or else a dialect.
HOST_TERMINATORS = {
    "func.func": ("func.return",),
    "llvm.func": ("llvm.return",),
    "llvm.mlir.global": ("llvm.return",),
    "fir.global": ("fir.has_value",),
    "hlfir.elemental": ("hlfir.yield_element",),
    "scf.while": ("scf.condition", "scf.yield"),
    "scf.parallel": ("scf.reduce",),
    "scf.reduce": ("scf.reduce.return",),
    "scf.forall": ("scf.forall.in_parallel",),
    "memref.alloca_scope": ("memref.alloca_scope.return",),
    "scf": ("scf.yield",),
    "fir": ("fir.result",),
    "hlfir": ("hlfir.yield",),
}
BRANCHES = ("cf.br", "cf.cond_br", "cf.switch", "llvm.br", "llvm.cond_br", "llvm.switch", "llvm.unreachable")


def ending_of(op_name: str, region_name: str = "") -> Ending:
    usual = Ending(f"{op_name.partition('.')[0]}.terminator")
    return _ENDINGS.get(f"{op_name} {region_name}") or _ENDINGS.get(op_name) or usual

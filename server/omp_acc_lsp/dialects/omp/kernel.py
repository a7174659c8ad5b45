"""What kind of kernel an `omp.target` is, which decides what the host evaluates for it."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.dominance import Dominance, reachable_from

# The operands of `omp.teams` that the host needs to launch the kernel.
TEAM_SIZES = ("num_teams_lower", "num_teams_upper", "thread_limit")


class Kernel(NamedTuple):
    loop: Op | None = None  # the `omp.loop_nest` that is the whole of the kernel's work
    is_spmd: bool = False
    needs_trip_count: bool = False


# The keys are the constructs between `omp.target` and its loop, outermost first, without an innermost `omp.simd`.
_SHAPES = {
    ("omp.teams", "omp.parallel", "omp.distribute", "omp.wsloop"): Kernel(is_spmd=True, needs_trip_count=True),
    ("omp.teams", "omp.loop"): Kernel(is_spmd=True, needs_trip_count=True),
    ("omp.teams", "omp.distribute"): Kernel(needs_trip_count=True),
    ("omp.parallel", "omp.wsloop"): Kernel(is_spmd=True),
}


def kernel_of(target: Op) -> Kernel | None:
    """Returns the kind of kernel, or None if a syntax error inside leaves it unknown."""
    if (nest := nest_of(target)) is None:
        return None
    if not nest or nest[-1].name != "omp.loop_nest":
        return Kernel()
    names = [op.name for op in nest]
    shape = _SHAPES.get(tuple(names[:-2] if names[-2:-1] == ["omp.simd"] else names[:-1]))
    return shape._replace(loop=nest[-1]) if shape else Kernel()


def nest_of(target: Op) -> list[Op] | None:
    """Returns the perfectly nested constructs in `target`, down to a loop, or None if there is a syntax error."""
    nest = []
    op = target
    while op.name != "omp.loop_nest":
        inner_ops = [inner for region in op.regions for inner in region.ops]
        doubtful = [inner for inner in inner_ops if inner.definition is None or inner.node.layout.failure]
        if any(inner.is_erroneous for inner in doubtful) or not all(region.node.is_whole for region in op.regions):
            return None
        constructs = [inner for inner in inner_ops if inner.name[:4] == "omp." and not inner.has_trait("IsTerminator")]
        if len(constructs) != 1 or not constructs[0].regions or not _runs_exactly_once(constructs[0]):
            break
        nest.append(op := constructs[0])
    return nest


def _runs_exactly_once(op: Op) -> bool:
    region = op.block.region
    if region is None or len(region.blocks) == 1:
        return True
    dominance = Dominance(region)
    last_blocks = [block for block in region.blocks if not block.successors]
    return op.block not in reachable_from(op.block) and all(dominance.dominates(op.block, last) for last in last_blocks)

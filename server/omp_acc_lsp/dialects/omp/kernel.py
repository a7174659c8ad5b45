"""What kind of kernel an `omp.target` is, which decides what the host evaluates for it."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.dialects.omp.constructs import COMBINED, COMPOSITE, combinable_children, is_loop_wrapper
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.dominance import Dominance, reachable_from
from omp_acc_lsp.ir.op_queries import attribute_text

# The operands of `omp.teams` that the host needs to launch the kernel. Read them with `renamed.operands_of`.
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
    return _stated_kernel(target) if states_kernel_type(target) else inferred_kernel(target)


def states_kernel_type(op: Op) -> bool:
    """Returns whether an `omp.target` states its `kernel_type` in the LLVM of `op`, as it does since 23."""
    return op.context.registry.has("omp.target", "kernel_type")


def kernel_type(target: Op) -> str:
    """Returns `generic`, `spmd`, `spmd_no_loop` or `bare`, or an empty string if the op does not say."""
    return attribute_text(target, "kernel_type") or ("bare" if "bare" in target.attributes else "")


def _stated_kernel(target: Op) -> Kernel | None:
    if (nest := combined_nest_of(target)) is None or not (stated := kernel_type(target)):
        return None
    is_spmd = stated in ("spmd", "spmd_no_loop")
    if not nest or nest[-1].name != "omp.loop_nest":
        return Kernel(is_spmd=is_spmd)
    if is_spmd or (stated == "generic" and _shape_of(nest) == ("omp.teams", "omp.distribute")):
        return Kernel(nest[-1], is_spmd, needs_trip_count=True)
    return Kernel()


def inferred_kernel(target: Op) -> Kernel | None:
    """Returns the kind of kernel that the nesting implies, whatever `kernel_type` and `omp.combined` say."""
    if (nest := nest_of(target)) is None:
        return None
    if not nest or nest[-1].name != "omp.loop_nest":
        return Kernel()
    shape = _SHAPES.get(_shape_of(nest))
    return shape._replace(loop=nest[-1]) if shape else Kernel()


def _shape_of(nest: list[Op]) -> tuple[str, ...]:
    names = [op.name for op in nest]
    return tuple(names[:-2] if names[-2:-1] == ["omp.simd"] else names[:-1])


def combined_nest_of(target: Op) -> list[Op] | None:
    """Returns the constructs that are marked as one with `target`, and their loop, or None after a syntax error."""
    nest = []
    op = target
    while op.name != "omp.loop_nest":
        if not op.is_readable or _has_syntax_error_inside(op):
            return None
        if is_loop_wrapper(op):
            inner_ops = op.children
        else:
            inner_ops = combinable_children(op) if COMBINED in op.attributes or COMPOSITE in op.attributes else []
        if not inner_ops:
            break
        nest.append(op := inner_ops[0])
    return nest


def nest_of(target: Op) -> list[Op] | None:
    """Returns the perfectly nested constructs in `target`, down to a loop, or None if there is a syntax error."""
    nest = []
    op = target
    while op.name != "omp.loop_nest":
        if _has_syntax_error_inside(op):
            return None
        constructs = [
            inner for inner in op.children if inner.name[:4] == "omp." and not inner.has_trait("IsTerminator")
        ]
        if len(constructs) != 1 or not constructs[0].regions or not runs_exactly_once(constructs[0]):
            break
        nest.append(op := constructs[0])
    return nest


def _has_syntax_error_inside(op: Op) -> bool:
    doubtful = [inner for inner in op.children if inner.definition is None or inner.node.layout.failure]
    return any(inner.is_erroneous for inner in doubtful) or not all(region.node.is_whole for region in op.regions)


def runs_exactly_once(op: Op) -> bool:
    region = op.block.region
    if region is None or len(region.blocks) == 1:
        return True
    dominance = Dominance(region)
    last_blocks = [block for block in region.blocks if not block.successors]
    return op.block not in reachable_from(op.block) and all(dominance.dominates(op.block, last) for last in last_blocks)

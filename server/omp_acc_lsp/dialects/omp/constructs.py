"""The kinds of omp construct, and which may be nested in which."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.syntax.tokens import symbol_path

DECLARATIONS = ("omp.private", "omp.declare_reduction", "omp.critical.declare", "omp.declare_mapper")
TARGET_DATA_DIRECTIVES = ("omp.target_data", "omp.target_enter_data", "omp.target_exit_data", "omp.target_update")
# LLVM 23 splits `omp.taskloop` into a context, which has the clauses, and a wrapper inside it, which holds the loop.
TASKLOOPS = ("omp.taskloop", "omp.taskloop.context")
TASKLOOP_WRAPPERS = ("omp.taskloop", "omp.taskloop.wrapper")
# The regions of these may run later than the op itself, or on another device.
DEFERRED_CONSTRUCTS = ("omp.task", *TASKLOOPS, "omp.target")
NOT_IN_WORKDISTRIBUTE = ("omp.barrier", "omp.parallel", "omp.teams")

# flang rewrites these into other constructs before it reaches the llvm dialect.
REWRITTEN_BY_FLANG = ("omp.loop", "omp.workshare", "omp.workdistribute")

# This attribute marks each part of a composite construct.
COMPOSITE = "omp.composite"
# This attribute marks each part of a combined construct but the innermost. It may be on ops with the trait below.
COMBINED = "omp.combined"
COMPOSABLE = "ComposableOpInterface"
NEVER_COMBINED = ("omp.sections", "omp.workshare", "omp.workdistribute")
# These are the operand groups of `omp.loop_nest` and `omp.iterator`.
RANGE_GROUPS = ("loop_lower_bounds", "loop_upper_bounds", "loop_steps")
LOOP_WRAPPER = "LoopWrapperInterface"
# The wrappers that each wrapper may hold in place of its loop.
NESTABLE = {
    "omp.distribute": ("omp.simd", "omp.wsloop"),
    "omp.wsloop": ("omp.simd",),
    **dict.fromkeys(TASKLOOP_WRAPPERS, ("omp.simd",)),
}
# The loops of these wrappers may hold an ordered construct or an `omp.scan`.
ORDERED_LOOPS = ("omp.wsloop", "omp.simd")

CANCELLATION = ("omp.cancel", "omp.cancellation_point")
# For each kind of cancellation: the construct that must be the nearest omp op, or else that op's parent.
CANCELLED = {
    "parallel": ("omp.parallel", None),
    "loop": (None, "omp.wsloop"),
    "sections": (None, "omp.sections"),
    "taskgroup": ("omp.task", "omp.taskloop"),
}


def is_loop_wrapper(op: Op | None) -> bool:
    return op is not None and op.has_trait(LOOP_WRAPPER)


def combinable_children(op: Op) -> list[Op]:
    """Returns the constructs directly inside `op` with which `omp.combined` would join it."""
    return [inner for inner in op.children if inner.has_trait(COMPOSABLE) or inner.has_trait(LOOP_WRAPPER)]


def lock_of(op: Op) -> tuple[str, ...] | None:
    """Returns the symbol that an `omp.critical` names. It is empty for the unnamed lock, and None for any other op."""
    if op.name != "omp.critical" or not op.is_readable:
        return None
    name = op.attributes.get("name")
    return symbol_path(name.text) if name and name.kind == "symbol" else ()

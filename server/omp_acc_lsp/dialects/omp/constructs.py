"""The kinds of omp construct, and which may be nested in which."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op

DECLARATIONS = ("omp.private", "omp.declare_reduction", "omp.critical.declare", "omp.declare_mapper")
TARGET_DATA_DIRECTIVES = ("omp.target_data", "omp.target_enter_data", "omp.target_exit_data", "omp.target_update")
# The regions of these may run later than the op itself, or on another device.
DEFERRED_CONSTRUCTS = ("omp.task", "omp.taskloop", "omp.target")
NOT_IN_WORKDISTRIBUTE = ("omp.barrier", "omp.parallel", "omp.teams")

# flang rewrites these into other constructs before it reaches the llvm dialect.
REWRITTEN_BY_FLANG = ("omp.loop", "omp.workshare", "omp.workdistribute")

# This attribute marks each part of a composite construct.
COMPOSITE = "omp.composite"
LOOP_WRAPPER = "LoopWrapperInterface"
# The wrappers that each wrapper may hold in place of its loop.
NESTABLE = {"omp.distribute": ("omp.simd", "omp.wsloop"), "omp.wsloop": ("omp.simd",), "omp.taskloop": ("omp.simd",)}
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

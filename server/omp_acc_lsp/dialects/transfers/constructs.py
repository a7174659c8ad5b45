"""The ops that can move data. This module is cheap to import."""

from __future__ import annotations

from enum import Enum, auto

from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import enclosing


class Role(Enum):
    KERNEL = auto()  # it maps data, runs its region on the device, and unmaps the data
    REGION = auto()  # the same, with a region on the host
    ENTER = auto()
    EXIT = auto()
    UPDATE = auto()


ROLES = {
    **dict.fromkeys(("omp.target", *COMPUTE_CONSTRUCTS, "acc.kernel_environment"), Role.KERNEL),
    **dict.fromkeys(("omp.target_data", "acc.data", "acc.declare"), Role.REGION),
    **dict.fromkeys(("omp.target_enter_data", "acc.enter_data", "acc.declare_enter"), Role.ENTER),
    **dict.fromkeys(("omp.target_exit_data", "acc.exit_data", "acc.declare_exit"), Role.EXIT),
    **dict.fromkeys(("omp.target_update", "acc.update"), Role.UPDATE),
}
STRUCTURED = (Role.KERNEL, Role.REGION)
SEQUENTIAL_LOOPS = ("fir.do_loop", "fir.iterate_while", "scf.for", "scf.while", "affine.for")


def function_of(op: Op) -> Op:
    """Returns the function that an op is in, or else its top-level op."""
    return enclosing(op, *FUNCTIONS) or op.top_level

"""The fields of omp ops that LLVM has renamed. Other code knows each by its older name."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op, Use

# The operand groups became lists when they were renamed, with one value for each dimension.
NEWER_NAMES = {
    "num_teams_upper": "num_teams_upper_vars",
    "num_threads": "num_threads_vars",
    "thread_limit": "thread_limit_vars",
    "var_type": "var_ptr_type",
}


def field_name(op: Op, older_name: str) -> str:
    """Returns the name that an operand group or an attribute has in the table that `op` was read with."""
    newer = NEWER_NAMES.get(older_name)
    return newer if newer and op.context.registry.has(op.name, newer) else older_name


def operands_of(op: Op, *older_names: str) -> list[Use]:
    return [use for name in older_names for use in op.group(field_name(op, name))]

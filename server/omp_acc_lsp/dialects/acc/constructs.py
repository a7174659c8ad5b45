"""The kinds of acc construct, and the data ops whose results each one takes."""

from __future__ import annotations

COMPUTE_CONSTRUCTS = ("acc.parallel", "acc.serial", "acc.kernels")
# The regions of these run on the device.
DEVICE_CONSTRUCTS = (*COMPUTE_CONSTRUCTS, "acc.loop")
# These can have `private`, `firstprivate` and `reduction` clauses, and can yield results.
PRIVATIZING_CONSTRUCTS = ("acc.parallel", "acc.serial", "acc.loop")
DATA_REGIONS = ("acc.data", "acc.host_data", "acc.declare")
DATA_DIRECTIVES = ("acc.enter_data", "acc.exit_data", "acc.update")
DECLARE_OPS = ("acc.declare", "acc.declare_enter", "acc.declare_exit")
DEVICE_MANAGEMENT = ("acc.init", "acc.shutdown", "acc.set")


def _ops(names: str) -> tuple[str, ...]:
    return tuple(f"acc.{name}" for name in names.split())


# The data ops that may define a construct's `dataClauseOperands`.
DATA_SOURCES = {
    **dict.fromkeys(
        (*COMPUTE_CONSTRUCTS, "acc.data"), _ops("attach copyin create deviceptr getdeviceptr nocreate present")
    ),
    **dict.fromkeys(
        DECLARE_OPS, _ops("copyin create deviceptr getdeviceptr present declare_device_resident declare_link")
    ),
    "acc.enter_data": _ops("attach copyin create"),
    "acc.update": _ops("update_device getdeviceptr"),
    "acc.host_data": _ops("use_device"),
}
# For each operand group: its data op, and the attributes that list its recipes before LLVM 22.
PRIVATIZING = {
    "privateOperands": ("acc.private", ("privatizationRecipes", "privatizations")),
    "firstprivateOperands": ("acc.firstprivate", ("firstprivatizationRecipes", "firstprivatizations")),
    "reductionOperands": ("acc.reduction", ("reductionRecipes",)),
}


# The operand group that goes with each of those attributes.
RECIPE_GROUPS = {name: group for group, (_, names) in PRIVATIZING.items() for name in names}

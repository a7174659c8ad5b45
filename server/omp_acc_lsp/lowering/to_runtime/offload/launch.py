"""Asks the runtime to run a region on a device."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.runtime import I32, I64, TARGET_KERNEL
from omp_acc_lsp.lowering.to_runtime.offload.arrays import Arrays
from omp_acc_lsp.lowering.to_runtime.offload.scheduling import Action
from omp_acc_lsp.lowering.to_runtime.offload.sizes import Sizes

_ARGUMENTS = "!llvm.struct<(i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, array<3 x i32>, array<3 x i32>, i32)>"
_VERSION = 3
# Teams and threads have three dimensions, of which OpenMP uses the first.
_FIELDS = {
    "version": "0",
    "count": "1",
    "bases": "2",
    "begins": "3",
    "sizes": "4",
    "types": "5",
    "names": "6",
    "mappers": "7",
    "iterations": "8",
    "nowait": "9",
    "teams": "10, 0",
    "threads": "11, 0",
}


def launch(op: Op, action: Action, arrays: Arrays, sizes: Sizes, region_id: str) -> str:
    """Launches the kernel, and returns an `i1` that is true if no device ran it."""
    code = action.code
    teams, threads = action.take(sizes.teams, I32), action.take(sizes.threads, I32)
    values = [code.integer(_VERSION), *arrays.arguments(), action.take(sizes.iterations, I64)]
    values += [code.constant(int(action.is_deferred)), teams, threads]

    about = f"Version {_VERSION} of a kernel's arguments: {', '.join(_FIELDS)}"
    type_ = code.output.shared_alias("kernel_arguments", op, _ARGUMENTS, about)
    code.comment("omp.target: gather the kernel's arguments")
    arguments = code.value("kernel.empty", f"llvm.mlir.zero : {type_}")
    for (name, position), value in zip(_FIELDS.items(), values, strict=True):
        arguments = code.value(f"kernel.{name}", f"llvm.insertvalue {value}, {arguments}[{position}] : {type_}")
    slot = code.slot("kernel", type_)
    code.store(arguments, slot, type_)

    code.comment("omp.target: launch it; 0 teams or threads leaves that to the runtime, and -1 teams means none")
    region = code.address_of("region_id", region_id)
    status = code.call(TARGET_KERNEL, [code.ident(), action.device, teams, threads, region, slot], "status")
    return code.compare("failed", "ne", status, code.integer(0), I32)

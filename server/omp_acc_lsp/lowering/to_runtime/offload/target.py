"""Lowers `omp.target`."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.kernel import kernel_type
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.mappers.components import Components
from omp_acc_lsp.lowering.runtime import PTR
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE, Privates
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.offload.arrays import Arrays
from omp_acc_lsp.lowering.to_runtime.offload.launch import launch
from omp_acc_lsp.lowering.to_runtime.offload.maps import HAS_DEVICE, MAPS, maps_of, variable_of
from omp_acc_lsp.lowering.to_runtime.offload.scheduling import SCHEDULING, Action
from omp_acc_lsp.lowering.to_runtime.offload.sizes import HOST_EVAL, sizes_of
from omp_acc_lsp.lowering.to_runtime.offload.symbols import region_id
from omp_acc_lsp.lowering.to_runtime.table import construct, refusal
from omp_acc_lsp.rewrite.inlining import is_used

# Only a device needs these. `is_device_ptr` defines no argument: flang repeats its variables in `has_device_addr`.
_FOR_THE_DEVICE = ("kernel_type", "private_maps", "is_device_ptr_vars")


@construct("omp.target", MAPS, HAS_DEVICE, HOST_EVAL, "thread_limit", *_FOR_THE_DEVICE, *SCHEDULING, *PRIVATE)
def target(op: Op, creator: Code) -> None:
    if kernel_type(op) == "bare":
        raise refusal(op, "kernel_type", "kernel_type(bare)")
    action = Action(op, creator)
    code = action.code
    _bind_arguments(op, action)
    # A region that runs later must see the values of this moment.
    early = Privates(op, creator, action.allocate) if action.is_deferred else None

    fallback = creator.outline(op, "target")
    late = None if early else Privates(op, fallback)
    fallback.region(op.regions[0], "target")
    if late:
        late.release(fallback)
    parameters = [(inner, type_) for _, inner, type_ in fallback.captures]
    function = fallback.finish("omp.target: the region, for when no device runs it", parameters)

    def run_on_host(why: str) -> None:
        code.comment(f"omp.target: {why}, so the host runs the region")
        code.call(function, [action.take(outer, type_) for outer, _, type_ in fallback.captures])

    if action.offloads:
        sizes, region = sizes_of(op, creator), region_id(code.output, function.symbol, op.context.registry)

        def offload(arrays: Arrays) -> None:
            failed = launch(op, action, arrays, sizes, region)
            with code.when(failed, "fallback"):
                run_on_host("no device has run it")

        action.if_enabled(lambda: Arrays(op, action), offload, lambda: run_on_host("`if` is false"))
    else:
        run_on_host("the module has no offload targets")
    if early:
        early.release(code)
    action.finish()


def _bind_arguments(op: Op, action: Action) -> None:
    """Binds the region's arguments for the host fallback, where a mapped variable is the original."""
    code = action.creator
    for use, argument in zip(op.group(HOST_EVAL), arguments_of(op, HOST_EVAL), strict=True):
        code.bind(argument, code.use(use))
    entries = maps_of(op, code.output.module) if action.is_deferred else []
    copied = {entry.op: entry for entry in entries if entry.is_literal}
    for group in (MAPS, HAS_DEVICE):
        # In release 20 `has_device_addr` defines no arguments.
        for use, argument in zip(op.group(group), arguments_of(op, group), strict=False):
            address = code.use(variable_of(use))
            if use.defining_op in copied and is_used(argument):
                entry, address = copied[use.defining_op], action.allocate("by_copy", PTR)
                [literal] = Components(code, code.use, op.context.registry).of([entry])
                code.store(literal.begin, address, PTR)
            code.bind(argument, address)

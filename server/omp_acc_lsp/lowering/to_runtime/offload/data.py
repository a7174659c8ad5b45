"""Lowers `omp.target_data`, and the constructs that only move data."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.maps import MapType
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.mappers.components import name_hint_of
from omp_acc_lsp.lowering.mappers.entries import entry_of
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import PTR, Function
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.offload.arrays import Arrays
from omp_acc_lsp.lowering.to_runtime.offload.maps import MAPS, USE_DEVICE, identity, variable_of
from omp_acc_lsp.lowering.to_runtime.offload.scheduling import SCHEDULING, Action
from omp_acc_lsp.lowering.to_runtime.table import construct
from omp_acc_lsp.rewrite.inlining import is_used
from omp_acc_lsp.text.phrases import quoted

_NO_DEVICES = "the module has no offload targets"


class Transfer(NamedTuple):
    function: Function
    deferred: Function
    in_words: str


_TRANSFERS = {
    "omp.target_enter_data": Transfer(runtime.TARGET_DATA_BEGIN, runtime.TARGET_DATA_BEGIN_NOWAIT, "map"),
    "omp.target_exit_data": Transfer(runtime.TARGET_DATA_END, runtime.TARGET_DATA_END_NOWAIT, "unmap"),
    "omp.target_update": Transfer(runtime.TARGET_DATA_UPDATE, runtime.TARGET_DATA_UPDATE_NOWAIT, "copy"),
}


@construct("omp.target_enter_data", MAPS, *SCHEDULING)
@construct("omp.target_exit_data", MAPS, *SCHEDULING)
@construct("omp.target_update", MAPS, *SCHEDULING)
def transfer(op: Op, creator: Code) -> None:
    action, (function, deferred, in_words) = Action(op, creator), _TRANSFERS[op.name]
    code = action.code

    def move(arrays: Arrays) -> None:
        arguments = [code.ident(), action.device, *arrays.arguments()]
        code.comment(f"{op.name}: {in_words} the components")
        if action.is_deferred:
            # The task has waited for the dependences, so both lists are empty.
            code.call(deferred, [*arguments, *[code.integer(0), code.null()] * 2])
        else:
            code.call(function, arguments)

    if action.offloads:
        action.if_enabled(lambda: Arrays(op, action), move, None)
    else:
        code.comment(f"{op.name}: nothing to {in_words}, since {_NO_DEVICES}")
    action.finish()


@construct("omp.target_data", MAPS, "device", "if_expr", *USE_DEVICE)
def target_data(op: Op, code: Code) -> None:
    action = Action(op, code)
    wanted = [
        (use, argument, group == "use_device_ptr_vars")
        for group in USE_DEVICE
        for use, argument in zip(op.group(group), arguments_of(op, group), strict=True)
        if is_used(argument)
    ]
    for use, argument, _ in wanted:
        code.bind(argument, code.use(variable_of(use)))
    if not action.offloads:
        code.comment(f"omp.target_data: nothing to map, since {_NO_DEVICES}")
        code.region(op.regions[0], "target_data")
        return

    condition = code.operand(op, "if_expr")

    def if_enabled(name_hint: str) -> AbstractContextManager[None]:
        return code.when(condition, name_hint) if condition else nullcontext()

    # Where `if` is false, the region works on the host's addresses.
    choices = {argument: _holding(code, argument) for _, argument, _ in wanted if condition}
    with if_enabled("map"):
        arrays = Arrays(op, action)
        arguments = [code.ident(), action.device, *arrays.arguments()]
        code.comment("omp.target_data: map the components")
        code.call(runtime.TARGET_DATA_BEGIN, arguments)
        for use, argument, is_pointer in wanted:
            address = _on_device(code, arrays, use, is_pointer=is_pointer)
            if condition:
                code.store(address, choices[argument], PTR)
            else:
                code.bind(argument, address)
    for argument, choice in choices.items():
        code.bind(argument, code.load("use_device", choice, PTR))

    code.region(op.regions[0], "target_data")
    with if_enabled("unmap"):
        arguments = [code.ident(), action.device, *arrays.arguments(without=MapType.PRESENT)]
        code.comment("end of omp.target_data: unmap the components; `present` is not checked again")
        code.call(runtime.TARGET_DATA_END, arguments)


def _holding(code: Code, argument: Value) -> str:
    slot = code.slot("use_device.choice", PTR)
    code.store(code.name_of(argument), slot, PTR)
    return slot


def _on_device(code: Code, arrays: Arrays, use: Use, *, is_pointer: bool) -> str:
    """Returns a variable's device address. For `use_device_ptr` the region expects a slot that holds it."""
    module = code.output.module
    entry = entry_of(use, module)
    own, name_hint = code.use(entry.address), name_hint_of(entry)
    returning = [
        index
        for index, component in enumerate(arrays.components)
        if MapType.RETURN_PARAM in component.flags
        and (component.base == own or identity(component.entry, module) is identity(entry, module))
        and component.entry.is_pointer == entry.is_pointer
    ]
    if not returning:
        raise UnsupportedError(use.op, f"the runtime is not asked for the address of {quoted(use.spelling)}", use.place)
    last = returning[-1]
    code.comment(f"use_device_{'ptr' if is_pointer else 'addr'}: the runtime's answer for component {last + 1}")
    address, component = arrays.returned(last), arrays.components[last]
    # For a member, the runtime returns the address of its record.
    if component.base != own and not entry.is_attached and not component.entry.device_global:
        offset = code.distance(f"{name_hint}.offset", component.base, own)
        address = code.element(f"{name_hint}.device", address, [offset], "i8")
    if not is_pointer:
        return address
    holder = code.slot(f"{name_hint}.device_pointer", PTR)
    code.store(address, holder, PTR)
    return holder

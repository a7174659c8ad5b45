"""Writes the data entry ops before a construct, and the data exit ops after it."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.ir.printing.attributes import string
from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.evaluation import Datum
from omp_acc_lsp.lowering.emitter.frontend.directive import Clause


class Movement(NamedTuple):
    entry: str
    exit: str  # empty if there is none
    data_clause: str
    is_structured: bool = True
    is_implicit: bool = False


# Each clause's entry and exit op.
_STRUCTURED = {
    "copy": ("copyin", "copyout"),
    "copyin": ("copyin", "delete"),
    "copyout": ("create", "copyout"),
    "create": ("create", "delete"),
    "present": ("present", "delete"),
    "no_create": ("nocreate", "delete"),
    "attach": ("attach", "detach"),
}
_UPDATES = {
    "host": Movement("getdeviceptr", "update_host", "update_host", is_structured=False),
    "self": Movement("getdeviceptr", "update_host", "update_self", is_structured=False),
    "device": Movement("update_device", "", "update_device", is_structured=False),
}
# A reduction on a combined construct also copies its variable.
REDUCTION_COPY = Movement("copyin", "copyout", "reduction", is_implicit=True)


def movement_of(clause: Clause, directive: str) -> Movement:
    keyword = clause.keyword
    data_clause = f"{keyword}_{clause.modifier}" if clause.modifier and keyword != "reduction" else keyword
    if directive == "update":
        return _UPDATES[keyword]
    if directive == "enter data":
        return Movement(keyword, "", data_clause, is_structured=False)
    if directive == "exit data":
        return Movement("getdeviceptr", keyword, data_clause, is_structured=False)
    return Movement(*_STRUCTURED.get(keyword, (keyword, "")), data_clause)


def _data_op(builder: Builder, op: str, movement: Movement, datum: Datum, queue: OpData) -> OpData:
    data, storage = OpData(f"acc.{op}"), datum.storage
    data.operands |= {**queue.operands, "bounds": datum.bounds}
    data.attributes = {
        **queue.attributes,
        "dataClause": f"#acc<data_clause acc_{movement.data_clause}>",
        "name": string(datum.designator.text),
        "structured": str(movement.is_structured).lower(),
        "implicit": str(movement.is_implicit).lower(),
    }
    if builder.has_field(data.name, "var"):
        data.operands["var"] = [storage.value]
        data.attributes["varType"] = storage.value.type if storage.is_descriptor else storage.held
    return data


def enter(builder: Builder, movement: Movement, datum: Datum, queue: OpData, recipe: str = "") -> Typed:
    """Writes an entry op and returns its result. `queue` holds the operands and attributes of `async`."""
    data = _data_op(builder, movement.entry, movement, datum, queue)
    if recipe and builder.has_field(data.name, "recipe"):
        data.attributes["recipe"] = recipe
    name_hint = "_".join([*(part.name for part in datum.designator.parts), movement.entry])
    return builder.result_of(data, name_hint, datum.storage.value.type)


def leave(builder: Builder, movement: Movement, datum: Datum, queue: OpData, on_device: Typed) -> None:
    if movement.data_clause == "no_create" and not builder.context.registry.holds(Verifies.DELETE_FROM_NO_CREATE):
        movement = movement._replace(data_clause="delete")
    if movement.exit:
        data = _data_op(builder, movement.exit, movement, datum, queue)
        data.operands["accVar"] = [on_device]
        builder.write(data)

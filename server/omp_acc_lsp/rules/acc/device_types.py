"""Clauses that are tagged with device types."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from omp_acc_lsp.dialects.acc import device_types as tagged
from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS
from omp_acc_lsp.dialects.acc.device_types import TaggedClause, bare_device_types, device_types
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.common.fields import one_item_each
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import counted, quoted

_MAX_GANG_DIMENSIONS = 3


def for_device(device: str) -> str:
    return "" if device == "none" else f" for the device type `{device}`"


def parsed_bare_device_types(op: Op, clause: TaggedClause) -> list[str]:
    """Returns the device types without an operand. LLVM's custom parser drops them if others have an operand."""
    is_forgotten = op.group(clause.group) and not any(name in op.fields.dictionary_of for name in clause.bare)
    return [] if is_forgotten and clause is not tagged.GANG else bare_device_types(op, clause)


@op_rule("device-type-lists", *COMPUTE_CONSTRUCTS, "acc.update", "acc.loop", is_local=True)
def device_type_lists(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The operands of a clause do not match its lists of device types and sizes.

    Custom form keeps these in step. Without the list of device types, LLVM's verifier crashes.
    `num_gangs` has at most three values for a device type.

    ```diff
     func.func @f(%n: i32) {
    -  acc.parallel num_gangs({%n : i32, %n : i32, %n : i32, %n : i32}) {
    +  acc.parallel num_gangs({%n : i32, %n : i32, %n : i32}) {
         acc.yield
       }
       return
     }
    ```
    """
    assert op.definition is not None
    for clause in tagged.TAGGED_CLAUSES:
        if clause.group not in op.definition.operands:
            continue
        if clause.sizes:
            yield from _segments(op, clause)
        elif op.group(clause.group):
            yield from one_item_each(op, clause.group, clause.devices)
    if op.group(tagged.GANG.group):
        yield from one_item_each(op, tagged.GANG.group, "gangOperandsArgType")
    values, devices = op.items("collapse"), op.items("collapseDeviceType")
    if "collapse" in op.attributes and (len(values) != len(devices) or "collapseDeviceType" not in op.attributes):
        message = (
            f"`collapse` has {counted(len(values), 'value')}, "
            f"but `collapseDeviceType` has {counted(len(devices), 'item')}"
        )
        yield Finding(op.attribute_place("collapse"), message)


def _segments(op: Op, clause: TaggedClause) -> Iterator[Finding]:
    sizes = [item.integer or 0 for item in op.items(clause.sizes)]
    operands, devices = len(op.group(clause.group)), len(op.items(clause.devices))
    if clause is tagged.NUM_GANGS and max(sizes, default=0) > _MAX_GANG_DIMENSIONS:
        yield Finding(op.clause_place(clause.group), "`num_gangs` has at most three values for a device type")
    elif sum(sizes) != operands:
        message = (
            f"`{clause.keyword}` has {counted(operands, 'operand')}, but `{clause.sizes}` accounts for {sum(sizes)}"
        )
        yield Finding(op.attribute_place(clause.sizes), message)
    elif devices != len(sizes) and (operands or clause.devices in op.attributes):
        message = (
            f"`{clause.sizes}` has {counted(len(sizes), 'group')}, "
            f"but `{clause.devices}` has {counted(devices, 'item')}"
        )
        yield Finding(op.attribute_place(clause.devices), message)


@op_rule("conflicting-clauses", *COMPUTE_CONSTRUCTS, "acc.data", "acc.update", is_local=True)
def bare_and_with_operands(op: Op, context: CheckContext) -> Iterator[Finding]:
    # Where the bare `async` of `acc.update` is an attribute of that name, the verifier overlooks it.
    overlooks_async = op.name == "acc.update" and context.registry.has(op.name, "async")
    for clause in (tagged.WAIT,) if overlooks_async else (tagged.ASYNC, tagged.WAIT):
        with_operands = device_types(op, clause.devices)
        for device in dict.fromkeys(parsed_bare_device_types(op, clause)) if with_operands else ():
            if device in with_operands:
                message = f"{quoted(op.name)} has `{clause.keyword}` both with and without operands{for_device(device)}"
                yield Finding(op.clause_place(clause.group), message)


@op_rule("repeated-device-type", "acc.loop", is_local=True)
def repeated_device_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A loop has `collapse`, `gang`, `worker` or `vector` twice for one device type.

    ```diff
     func.func @f(%n: i32) {
    -  acc.loop vector(%n : i32, %n : i32) control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
    +  acc.loop vector(%n : i32) control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
         acc.yield
       } attributes {independent = [#acc.device_type<none>]}
       return
     }
    ```
    """
    lists = {"collapseDeviceType": ("collapse", device_types(op, "collapseDeviceType"))}
    for clause in (tagged.GANG, tagged.WORKER, tagged.VECTOR):
        lists[clause.bare[0]] = clause.keyword, parsed_bare_device_types(op, clause)
        if clause is not tagged.GANG:
            lists[clause.devices] = clause.keyword, device_types(op, clause.devices)
    for name, (keyword, devices) in lists.items():
        for device, times in Counter(devices).items() if len(devices) > 1 else ():
            if times > 1:
                yield Finding(op.clause_place(name), f"the loop has `{keyword}` twice{for_device(device)}")

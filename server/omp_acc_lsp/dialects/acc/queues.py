"""The async queues of acc ops, and how to write them."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_grammar.behaviours import Verifies
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.dialects.acc.device_types import ASYNC, bare_device_types, operands_by_device_type
from omp_acc_lsp.dialects.host.constants import CONVERSIONS, number_of
from omp_acc_lsp.dialects.host.memory import LOADS, sources, variable_of
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.text.phrases import listed, quoted


class Queue(NamedTuple):
    device_type: str
    number: Use | None  # None for a bare `async`

    @property
    def identity(self) -> tuple[str, object]:
        """A key that is equal for two constants of the same value, and for two loads of the same variable."""
        value = self.number and self.number.value
        if value is None or (constant := number_of(value)) is not None:
            return self.device_type, value and constant
        value = sources(value, CONVERSIONS)[-1]
        is_load = value.op is not None and value.op.name in LOADS and len(value.op.operands) == 1
        return self.device_type, variable_of(value.op.operands[0]) if value.op and is_load else value

    @property
    def tag(self) -> str:
        return f"#acc.device_type<{self.device_type}>"


def is_async(op: Op) -> bool:
    groups = op.fields.groups
    return bool(groups.get(ASYNC.group) or groups.get("asyncOperand")) or not op.attributes.keys().isdisjoint(
        ASYNC.bare
    )


def queues_of(op: Op) -> list[Queue]:
    # `acc.enter_data` and `acc.exit_data` have no device types.
    if number := op.operand("asyncOperand"):
        return [Queue("none", number)]
    if (bare := op.attributes.get("async")) and bare.kind == "unit":
        return [Queue("none", None)]
    numbered = [Queue(device, use) for device, uses in operands_by_device_type(op, ASYNC) for use in uses]
    return [*(Queue(device, None) for device in bare_device_types(op, ASYNC)), *numbered]


def have_same_queues(one: Op, other: Op) -> bool:
    return {queue.identity for queue in queues_of(one)} == {queue.identity for queue in queues_of(other)}


def are_queues_known(op: Op) -> bool:
    numbers = op.group(ASYNC.group)
    return op.is_readable and len(numbers) == len(op.items(ASYNC.devices)) and None not in op.operands


def in_words(queues: list[Queue]) -> str:
    def name(queue: Queue) -> str:
        device = "" if queue.device_type == "none" else f" for {queue.device_type}"
        return f"queue {quoted(queue.number.spelling)}{device}" if queue.number else f"the default queue{device}"

    return f"on {listed([name(queue) for queue in queues], 'and')}" if queues else "synchronous"


def async_clause(queues: list[Queue], registry: Registry) -> tuple[str, str]:
    """Returns the `async` clause of a data op, and an attribute for the queues that the clause cannot express."""
    bare = ", ".join(queue.tag for queue in queues if queue.number is None)
    parts = [
        f"{queue.number.spelling} : {queue.number.type}" + f" [{queue.tag}]" * (queue.device_type != "none")
        for queue in queues
        if queue.number
    ]
    has_keyword = registry.holds(Verifies.BARE_ASYNC_KEYWORD)
    if has_keyword and queues == [Queue("none", None)]:
        return "async", ""
    # Releases with the keyword print a list of device types with no value after it, but cannot parse one.
    if not has_keyword or not parts:
        return f"async({', '.join(parts)})" if parts else "", f"asyncOnly = [{bare}]" if bare else ""
    return f"async({', '.join([f'[{bare}]'] * bool(bare) + parts)})", ""

"""Adds the clauses that become operands and attributes of the construct itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from omp_acc_lsp.dialects.acc import device_types as tagged
from omp_acc_lsp.dialects.acc.device_types import TaggedClause
from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.lowering.emitter.evaluation import Evaluator
from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.arguments import gang_role
from omp_acc_lsp.lowering.emitter.frontend.directive import Clause, Directive, Expression, word_of

_FLAGS = {"self": "selfAttr", "if_present": "ifPresent", "finalize": "finalize"}
_CONDITIONS = {"if": "ifCond", "self": "selfCond"}
# The operand group of each clause. Where releases name it differently, an op has one of the names.
_INTEGERS = {"default_async": ("defaultAsync",), "device_num": ("deviceNum", "deviceNumOperand")}


def array(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def device_list(devices: Iterable[str]) -> str:
    return array(f"#acc.device_type<{device}>" for device in devices)


def _device_number(clause: Clause) -> list[Expression]:
    return [clause.arguments[0].labels[1]] if clause.modifier == "devnum" else []


def _operands(clause: Clause, evaluator: Evaluator) -> Iterator[Typed]:
    yield from map(evaluator.integer, _device_number(clause))
    for argument in clause.arguments:
        may_be_any = clause.keyword == "tile" or (clause.keyword == "gang" and gang_role(argument) == "static")
        if may_be_any and word_of(argument.value) == "*":
            yield evaluator.builder.constant(-1, "i32")
        else:
            yield evaluator.integer(argument.value)


def add_tagged(op: OpData, kind: TaggedClause, directive: Directive, evaluator: Evaluator) -> None:
    """Adds a clause that has separate values for each device type."""
    by_device: dict[str, Clause] = {}
    for clause in directive.having(kind.keyword):
        for device in clause.devices:
            earlier = by_device[device].arguments if device in by_device else ()
            by_device[device] = clause._replace(arguments=(*earlier, *clause.arguments))
    if bare := [device for device, clause in by_device.items() if not clause.arguments]:
        name = next(name for name in kind.bare if evaluator.builder.has_field(op.name, name))
        op.attributes[name] = device_list(bare)
    valued = {device: clause for device, clause in by_device.items() if clause.arguments}
    if not valued:
        return
    groups = [list(_operands(clause, evaluator)) for clause in valued.values()]
    op.operands[kind.group] = [value for group in groups for value in group]
    op.attributes[kind.devices] = device_list(valued)
    if kind.sizes:
        op.attributes[kind.sizes] = f"array<i32: {', '.join(str(len(group)) for group in groups)}>"
    if kind in (tagged.WAIT, tagged.GANG):
        op.attributes.setdefault(kind.bare[0], "[]")  # as LLVM reads the custom form
    if kind is tagged.WAIT:
        op.attributes["hasWaitDevnum"] = array(str(bool(_device_number(one))).lower() for one in valued.values())
    elif kind is tagged.GANG:
        roles = (gang_role(argument).title() for clause in valued.values() for argument in clause.arguments)
        op.attributes["gangOperandsArgType"] = array(f"#acc.gang_arg_type<{role}>" for role in roles)


def add_operands(op: OpData, group: str, values: Iterable[Typed]) -> None:
    op.operands[group] = [*op.operands.get(group, ()), *values]


def _add_queues(op: OpData, clauses: Sequence[Clause], evaluator: Evaluator) -> None:
    """Adds `async` and `wait` to an op that has no device types."""
    for clause in clauses:
        if not clause.arguments:
            op.attributes[clause.keyword] = ""
        add_operands(op, "waitDevnum", map(evaluator.integer, _device_number(clause)))
        group = "asyncOperand" if clause.keyword == "async" else "waitOperands"
        add_operands(op, group, map(evaluator.integer, clause.values))


def add_clauses(op: OpData, directive: Directive, evaluator: Evaluator) -> None:
    """Adds all clauses except those of a loop and those that list variables."""
    has_field = evaluator.builder.has_field
    if has_field(op.name, "asyncOperand"):
        _add_queues(op, directive.having("async", "wait"), evaluator)
    else:
        for kind in (tagged.ASYNC, tagged.WAIT, tagged.NUM_GANGS, tagged.NUM_WORKERS, tagged.VECTOR_LENGTH):
            add_tagged(op, kind, directive, evaluator)
    for clause in directive.clauses:
        keyword = clause.keyword
        if words.lists_variables(keyword, directive.name):
            continue
        if keyword in _CONDITIONS and clause.arguments:
            op.operands[_CONDITIONS[keyword]] = [evaluator.condition(clause.values[0])]
        elif keyword in _FLAGS:
            op.attributes[_FLAGS[keyword]] = ""
        elif keyword in _INTEGERS:
            group = next(name for name in _INTEGERS[keyword] if has_field(op.name, name))
            op.operands[group] = [evaluator.integer(clause.values[0])]
        elif keyword == "default":
            op.attributes["defaultAttr"] = f"#acc<defaultvalue {word_of(clause.values[0])}>"
    devices = dict.fromkeys(device for clause in directive.having("device_type") for device in clause.devices)
    if devices and directive.name == "set":
        op.attributes["device_type"] = f"#acc.device_type<{next(iter(devices))}>"
    elif devices and directive.name in words.DEVICE_CONTROL:
        op.attributes["device_types"] = device_list(devices)

"""Reconstructs OpenACC directives."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.acc import device_types as tagged
from omp_acc_lsp.dialects.acc.constructs import DECLARE_OPS
from omp_acc_lsp.dialects.host.flang_names import decode
from omp_acc_lsp.ide.directives.acc_data import clauses_by_data_op, data_clause
from omp_acc_lsp.ide.directives.directive import Clause, Directive, assembled, flags
from omp_acc_lsp.ide.directives.expressions import operand_clauses, source_text, source_texts
from omp_acc_lsp.ide.directives.nests import nest_name, nest_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import symbol_path

_NAMED_AS_THEIR_OPS = """atomic.capture atomic.read atomic.update atomic.write data enter_data exit_data init routine
    set shutdown update wait"""
_NAMES = {
    "acc.host_data": "host_data",
    **dict.fromkeys(DECLARE_OPS, "declare"),
    **{f"acc.{name}": name.replace("_", " ").replace(".", " ") for name in _NAMED_AS_THEIR_OPS.split()},
}
_OPERANDS = {
    "defaultAsync": "default_async",
    "deviceNum": "device_num",
    "deviceNumOperand": "device_num",
    "asyncOperand": "async",
    "ifCond": "if",
    "selfCond": "self",
}
_FLAGS = {"selfAttr": "self", "ifPresent": "if_present", "finalize": "finalize", "nohost": "nohost"}
_MODES = {"seq": "seq", "independent": "independent", "auto_": "auto"}
_DEFAULT_MODES = {"acc.parallel": "independent", "acc.kernels": "auto", "acc.serial": "seq"}
# Each of these attributes has one item for each device type in the attribute whose name adds `DeviceType`.
_TAGGED_ATTRIBUTES = {
    "collapse": ("collapse", ""),
    "gangDim": ("gang", "dim"),
    **dict.fromkeys(("bindName", "bindIdName", "bindStrName"), ("bind", "")),
}


def acc_directive(op: Op, snapshot: Snapshot) -> Directive | None:
    if op.dialect != "acc":
        return None
    if op.name == "acc.cache":
        return assembled("cache", [op], argument=data_clause(op, snapshot).inside)
    if op.name.startswith("acc.atomic.") and op.parent and op.parent.name == "acc.atomic.capture":
        op = op.parent
    token = op.operand("token")
    if token and token.defining_op and token.defining_op.name == "acc.declare_enter":
        op = token.defining_op
    nest = nest_of(op)
    name = _NAMES.get(op.name) or nest_name(nest)
    if not name:
        return None
    clauses = [clause for leaf in nest for _, clause in clauses_by_data_op(leaf, snapshot)]
    clauses += (clause for leaf in nest for clause in (*tagged_clauses(leaf), *_plain_clauses(leaf)))
    argument = _queues(op).inside if op.name == "acc.wait" else _procedure(attribute_text(op, "func_name"))
    return assembled(name, nest, clauses, argument)


def tagged_clauses(op: Op) -> Iterator[Clause]:
    """Yields the clauses that apply to one device type, or to all device types that have none of their own."""
    for kind in tagged.TAGGED_CLAUSES:
        yield from (Clause(kind.keyword, device_type=_device(name)) for name in tagged.bare_device_types(op, kind))
        roles = iter(op.items("gangOperandsArgType"))
        has_devnum = [item.text == "true" for item in op.items("hasWaitDevnum")]
        for index, (device, uses) in enumerate(tagged.operands_by_device_type(op, kind)):
            arguments, modifier = [source_text(use) for use in uses], ""
            if kind in (tagged.TILE, tagged.GANG):
                arguments = ["*" if argument == "-1" else argument for argument in arguments]
            if kind is tagged.GANG:
                arguments = [f"{role.text.lower()}: {text}" for text, role in zip(arguments, roles, strict=False)]
            elif kind is tagged.WAIT and arguments and has_devnum[index : index + 1] == [True]:
                modifier = f"devnum: {arguments.pop(0)}"
            yield Clause(kind.keyword, tuple(arguments), modifier, device_type=_device(device))
    for name, (keyword, modifier) in _TAGGED_ATTRIBUTES.items():
        for item, device in zip(op.items(name), tagged.device_types(op, f"{name}DeviceType"), strict=False):
            text = f'"{item.text}"' if item.kind == "string" else _procedure(item.text)
            yield Clause(keyword, (text,), modifier, device_type=_device(device))
    for name, keyword in _MODES.items():
        for device in tagged.device_types(op, name):
            is_default = device == "none" and op.name == "acc.loop" and keyword == _default_mode(op)
            yield Clause(keyword, device_type=_device(device), is_implicit=is_default)


def _plain_clauses(op: Op) -> Iterator[Clause]:
    devices = tagged.device_types(op, "device_types") or [attribute_text(op, "device_type")]
    if names := tuple(filter(None, map(_device, devices))):
        yield Clause("device_type", names)
    if "async" in op.attributes and op.attributes["async"].kind == "unit":
        yield Clause("async")
    if op.name in ("acc.enter_data", "acc.exit_data") and (_queues(op).inside or "wait" in op.attributes):
        yield _queues(op)
    yield from operand_clauses(op, _OPERANDS)
    if default := attribute_text(op, "defaultAttr"):
        yield Clause("default", (default,))
    yield from flags(op, _FLAGS)


def _queues(op: Op) -> Clause:
    device = "".join(source_texts(op, "waitDevnum"))
    return Clause("wait", source_texts(op, "waitOperands"), device and f"devnum: {device}")


def _device(name: str) -> str:
    return {"none": "", "star": "*"}.get(name, name)


def _procedure(symbol: str) -> str:
    name = symbol_path(symbol)[-1] if symbol.startswith("@") else symbol
    decoded = decode(name)
    return (decoded and decoded.name) or name


def _default_mode(loop: Op) -> str:
    """Returns the mode that applies without a clause. Each loop must state a mode, so a frontend writes this one."""
    return next((_DEFAULT_MODES[op.name] for op in loop.ancestors() if op.name in _DEFAULT_MODES), "independent")

"""Builds the clauses and the loop control of an `acc.loop`."""

from __future__ import annotations

from omp_acc_lsp.dialects.acc import device_types as tagged
from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.lowering.emitter.clauses import add_tagged, array, device_list
from omp_acc_lsp.lowering.emitter.evaluation import Evaluator
from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.directive import Directive, Number

_MODE_ATTRIBUTES = {"seq": "seq", "independent": "independent", "auto": "auto_"}
_INDEX_NAMES = "ijk"


def loop_of(directive: Directive, evaluator: Evaluator, compute: str, trips: Typed) -> tuple[OpData, list[Typed]]:
    """Returns the op and its induction variables. `compute` names the compute construct around it, if there is one."""
    op, builder = OpData("acc.loop"), evaluator.builder
    for kind in (tagged.GANG, tagged.WORKER, tagged.VECTOR, tagged.TILE):
        add_tagged(op, kind, directive, evaluator)
    collapsed = {
        device: value.value
        for clause in directive.having("collapse")
        for value in clause.values
        for device in clause.devices
        if isinstance(value, Number)
    }
    if collapsed:
        op.attributes["collapse"] = array(map(str, collapsed.values()))
        op.attributes["collapseDeviceType"] = device_list(collapsed)
    modes = {device: clause.keyword for clause in directive.having(*words.MODES) for device in clause.devices}
    modes.setdefault("none", _default_mode(directive, compute))
    for mode, attribute in _MODE_ATTRIBUTES.items():
        if devices := [device for device in modes if modes[device] == mode]:
            op.attributes[attribute] = device_list(devices)
    if directive.name != "loop":
        op.attributes["combined"] = f"#acc.combined_constructs<{compute}_loop>"

    depth = max([1, *collapsed.values(), *(len(clause.arguments) for clause in directive.having("tile"))])
    first, step = builder.constant(int(directive.is_fortran), "index"), builder.constant(1, "index")
    op.operands |= {"lowerbound": [first] * depth, "upperbound": [trips] * depth, "step": [step] * depth}
    op.attributes["inclusiveUpperbound"] = f"array<i1: {', '.join([str(directive.is_fortran).lower()] * depth)}>"
    return op, [Typed(builder.fresh(_INDEX_NAMES[level % 3]), "index") for level in range(depth)]


def _default_mode(directive: Directive, compute: str) -> str:
    if compute == "serial":
        is_shared_out = any("none" in clause.devices for clause in directive.having(*words.LEVELS))
        return "auto" if is_shared_out else "seq"
    return "auto" if compute == "kernels" else "independent"

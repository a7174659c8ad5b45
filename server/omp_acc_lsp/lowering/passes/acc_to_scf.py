"""Implements the pass `convert-openacc-to-scf`."""

from __future__ import annotations

from dataclasses import replace

from omp_acc_lsp.dialects.acc.constructs import DATA_DIRECTIVES
from omp_acc_lsp.dialects.host.constants import LITERALS
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.lowering.catalog import module_pass
from omp_acc_lsp.lowering.rewriter import Rewriter, required_data_of
from omp_acc_lsp.rewrite.editing import indentation, remove_op
from omp_acc_lsp.rewrite.op_text import reprinted


def _has_condition(op: Op, _: Module) -> bool:
    return op.name in DATA_DIRECTIVES and op.operand("ifCond") is not None


@module_pass("convert-openacc-to-scf", affects=_has_condition)
def convert_to_scf(module: Module, rewrite: Rewriter) -> None:
    """Turn the `if` clause of `acc.enter_data`, `acc.exit_data` and `acc.update` into an `scf.if` around the op."""
    for op in (op for unit in module.units for op in unit.omp_acc_ops if _has_condition(op, module)):
        condition, data = op.group("ifCond")[0], required_data_of(op)
        known = _truth_of(condition)
        if known is False:
            rewrite.replace(*remove_op(op))
            continue
        [(place, plain)] = reprinted(op, replace(data, operands={**data.operands, "ifCond": []}))
        if known:
            rewrite.replace(place, plain)
        else:
            indent, location = indentation(op.whole_place), op.whole_place.text[len(place.text) :]
            guarded = f"scf.if {condition.spelling} {{\n{indent}  {plain}{location}\n{indent}}}{location}"
            rewrite.replace(op.whole_place, guarded)


def _truth_of(condition: Use) -> bool | None:
    source = condition.defining_op
    value = source.attributes.get("value") if source and source.name in LITERALS else None
    if value is None or value.kind not in ("bool", "integer"):
        return None
    return value.text == "true" or bool(value.integer)

"""Implements the pass `omp-mark-declare-target`."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.declare_target import DECLARE_TARGET
from omp_acc_lsp.dialects.omp.device_functions import device_functions
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.lowering.catalog import module_pass
from omp_acc_lsp.lowering.rewriter import Rewriter


def _leads_to_a_mark(op: Op, module: Module) -> bool:
    return (op.parent is None or op.name == "omp.target") and op in device_functions(module).causes


@module_pass("omp-mark-declare-target", affects=_leads_to_a_mark)
def mark_declare_target(module: Module, rewrite: Rewriter) -> None:
    """Mark as declare target the functions that device code calls, at any depth."""
    spread = device_functions(module)
    for function, mark in spread.marks.items():
        if mark != spread.written.get(function):
            rewrite.set_attribute(function, DECLARE_TARGET, mark.spelling(rewrite.snapshot.registry))

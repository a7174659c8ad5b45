"""Implements the pass `omp-to-runtime`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.dialects.omp.constructs import COMBINED, DECLARATIONS, TASKLOOPS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.lowering.catalog import Pass, module_pass
from omp_acc_lsp.lowering.rewriter import Rewriter
from omp_acc_lsp.lowering.to_runtime.driver import check_module, lower_constructs
from omp_acc_lsp.lowering.to_runtime.selection import chosen_at, selection_for
from omp_acc_lsp.rewrite.editing import without_attribute

NAME = "omp-to-runtime"


def _is_lowered(op: Op, _: Module) -> bool:
    return op.dialect == "omp" and any(outer.name == "llvm.func" for outer in op.ancestors())


@module_pass(NAME, affects=_is_lowered)
def omp_to_runtime(module: Module, rewrite: Rewriter) -> None:
    """Replace every omp op by calls of the OpenMP runtime (llvm dialect only)."""
    found = [op for root in module.ops for op in _outermost(root)]
    if not found:
        return
    constructs = [op for op in found if op.name not in DECLARATIONS or op.parent]
    check_module(module, (constructs or found)[0])
    lower_constructs(constructs, lambda _: True, module, rewrite)
    rewrite.erase(op for op in module.ops if op.name in DECLARATIONS)


def pass_for(offsets: Sequence[int]) -> Pass:
    """Returns the pass for just the constructs at these offsets. An offset in no construct selects its function."""

    def lower_some(module: Module, rewrite: Rewriter) -> None:
        """Replace some constructs by calls of the OpenMP runtime (llvm dialect only)."""
        snapshot = rewrite.snapshot
        found = [op for op in map(snapshot.op_at, offsets) if op and snapshot.locate(op).module is module]
        if chosen := [construct for op in found for construct in chosen_at(op)]:
            check_module(module, chosen[0])
            outermost, ops = selection_for(chosen, module, snapshot)
            lower_constructs(outermost, ops.__contains__, module, rewrite)
            _separate_from_parents(outermost, rewrite)

    return Pass(NAME, lower_some, _is_lowered)


def _separate_from_parents(lowered: Sequence[Op], rewrite: Rewriter) -> None:
    """Removes `omp.combined` around the lowered constructs, since it would now refer to the constructs inside them."""
    for parent in dict.fromkeys(op.parent for op in lowered if op.regions):
        if parent and parent.name not in TASKLOOPS and (change := without_attribute(parent, COMBINED)):
            rewrite.replace(*change)


def _outermost(op: Op) -> Iterator[Op]:
    if op.dialect == "omp":
        yield op
    elif op.regions:
        yield from (found for inner in op.children for found in _outermost(inner))

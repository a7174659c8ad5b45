"""`omp-mark-declare-target`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from omp_acc_lsp.lowering.registry import module_pass
from omp_acc_lsp.lowering.rewriter import Rewriter
from omp_acc_lsp.model import symbols
from omp_acc_lsp.model.declare_target import DECLARE_TARGET, FUNCTIONS, Mark, callee_of, mark_of
from omp_acc_lsp.model.ir import Op
from omp_acc_lsp.model.module import Module

_FROM_TARGET_REGION = Mark(device_type="nohost", capture_clause="to", automap=False)


class _Visit(NamedTuple):
    op: Op
    device_type: str


@module_pass("omp-mark-declare-target")
def mark_declare_target(module: Module, rewrite: Rewriter) -> None:
    """Mark as declare target the functions that device code calls, at any depth.

    A function takes the mark of the first root that reaches it: the declare-target functions in their order,
    then the target regions. If another device type reaches it too, its own becomes `any`.
    """
    functions = [op for op in module.ops if op.name in FUNCTIONS]
    original = {function: mark for function in functions if (mark := mark_of(function))}
    marks = dict(original)
    visited: set[_Visit] = set()
    reached_from = cache(lambda op: list(_reached_from(op, module)))

    def spread(root: Op, mark: Mark) -> None:
        pending = [root]
        while pending:
            for op in reached_from(pending.pop()):
                if op.name in FUNCTIONS and marks.setdefault(op, mark).device_type != mark.device_type:
                    marks[op] = marks[op]._replace(device_type="any")
                if (visit := _Visit(op, mark.device_type)) not in visited:
                    visited.add(visit)
                    pending.append(op)

    for function in functions:
        if function in marks:
            spread(function, marks[function])
    for target in (op for unit in module.units for op in unit.verified_ops if op.name == "omp.target"):
        spread(target, _FROM_TARGET_REGION)
    for function, mark in marks.items():
        if mark != original.get(function):
            rewrite.set_attribute(function, DECLARE_TARGET, mark.spelling)


def _reached_from(code: Op, module: Module) -> Iterator[Op]:
    """The functions that `code` calls and the reductions that it uses. As in LLVM, privatizers do not count."""
    for op in code.walk():
        if callee := callee_of(op):
            found = module.table.lookup(callee)
            yield from [found] if found and found.name in FUNCTIONS else []
        elif op.dialect == "omp" and op.regions:
            reductions = (ref.path for ref in symbols.references_of(op) if ref.kind is symbols.REDUCTION)
            yield from filter(None, map(module.table.lookup, reductions))

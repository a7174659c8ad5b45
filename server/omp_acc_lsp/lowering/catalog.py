"""Declares passes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from itertools import chain
from pkgutil import iter_modules
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering import passes
from omp_acc_lsp.lowering.rewriter import Rewriter

PassFunction = Callable[[Module, Rewriter], None]
Concern = Callable[[Op, Module], bool]


class Pass(NamedTuple):
    """Receives a module without errors, and leaves one. It is run on each module, nested ones too."""

    name: str
    run: PassFunction
    # Whether it changes this op, or something because of it. Asked at each move of the cursor, so it must be quick.
    # It holds only for omp and acc ops, and for those that stand directly in a module.
    concerns: Concern

    def applies_at(self, op: Op, snapshot: Snapshot) -> bool:
        """At the op under the cursor, or one around it. On a function's own lines, anywhere inside it."""
        _, module, unit = snapshot.home_of(op)
        inside = (inner for inner in unit.omp_acc_ops if inner.segment is op.segment)
        candidates = chain([op], inside if op.parent is None else op.ancestors())
        return any(self.concerns(candidate, module) for candidate in candidates)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.run) or "").partition("\n")[0]


_PASSES: dict[str, Pass] = {}


def module_pass(name: str, concerns: Concern) -> Callable[[PassFunction], PassFunction]:
    def declare(run: PassFunction) -> PassFunction:
        _PASSES[name] = Pass(name, run, concerns)
        return run

    return declare


@cache
def all_passes() -> Mapping[str, Pass]:
    for module in iter_modules(passes.__path__, f"{passes.__name__}."):
        import_module(module.name)
    return dict(sorted(_PASSES.items()))

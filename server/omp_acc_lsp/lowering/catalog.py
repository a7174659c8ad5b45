"""Defines what a pass is, and registers the bundled ones."""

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
Predicate = Callable[[Op, Module], bool]


class Pass(NamedTuple):
    """A pass takes a module without errors and leaves one. It is run on each module, including nested ones."""

    name: str
    run: PassFunction
    # Says whether the pass changes this op, or something because of it. Each cursor move calls it, so it must be quick.
    # It may be true only for omp and acc ops, and for top-level ops.
    affects: Predicate

    def applies_at(self, op: Op, snapshot: Snapshot) -> bool:
        """Returns whether the pass affects `op` or an op around it. For a top-level op, any op inside it counts."""
        _, module, unit = snapshot.locate(op)
        inside = (inner for inner in unit.omp_acc_ops if inner.segment is op.segment)
        candidates = chain([op], inside if op.parent is None else op.ancestors())
        return any(self.affects(candidate, module) for candidate in candidates)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.run) or "").partition("\n")[0]


_PASSES: dict[str, Pass] = {}


def module_pass(name: str, affects: Predicate) -> Callable[[PassFunction], PassFunction]:
    def declare(run: PassFunction) -> PassFunction:
        _PASSES[name] = Pass(name, run, affects)
        return run

    return declare


@cache
def all_passes() -> Mapping[str, Pass]:
    for module in iter_modules(passes.__path__, f"{passes.__name__}."):
        import_module(module.name)
    return dict(sorted(_PASSES.items()))

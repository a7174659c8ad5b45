"""A unit together with a way to look up the symbols that it mentions."""

from __future__ import annotations

from typing import Protocol

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.types.comparison import Types


class SymbolScope(Protocol):
    """What a query needs to follow values and symbols. The rules pass their `CheckContext`, which records lookups."""

    unit: Unit
    types: Types

    def lookup(self, path: tuple[str, ...], op: Op) -> Op | None:
        """Returns the declaration of a symbol that `op` mentions."""


class ModuleScope:
    """Looks symbols up directly in a module."""

    def __init__(self, unit: Unit, module: Module) -> None:
        self.unit = unit
        self.types = unit.context.types
        self._module = module

    def lookup(self, path: tuple[str, ...], op: Op) -> Op | None:
        return symbols.resolve(path, op, self._module.table.lookup)

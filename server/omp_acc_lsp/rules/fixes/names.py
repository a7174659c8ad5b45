"""Chooses names for the values that a fix adds."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.ir.value_names import module_values, names_inside
from omp_acc_lsp.rewrite.fresh_names import FreshNames, names_in, without_shadowing
from omp_acc_lsp.rules.context import CheckContext


def names_near(op: Op, context: CheckContext) -> FreshNames:
    """Returns a source of names that collide with no value inside `op` or beside it."""
    is_module_level = op.parent is None and declared_name(op) is None
    nested = context.query(names_inside) if is_module_level else frozenset()
    return FreshNames([*context.query(module_values), *names_in(op.top_level)], nested.__contains__)


def unshadowed(lines: Sequence[str], context: CheckContext) -> list[str]:
    """Renames the values in a new declaration that would redefine a value of the module."""
    return without_shadowing(lines, context.query(module_values))

"""Caches a function of a unit for as long as the unit lives, as `Module.tally` requires."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from omp_acc_lsp.ir.unit import Unit

Result = TypeVar("Result")


def cached_by_unit(function: Callable[[Unit], Result]) -> Callable[[Unit], Result]:
    """Caches `function`. Its results must not refer to the unit or its ops, which would keep them alive."""
    results: WeakKeyDictionary[Unit, Result] = WeakKeyDictionary()

    def cached(unit: Unit) -> Result:
        if unit not in results:
            results[unit] = function(unit)
        return results[unit]

    return cached

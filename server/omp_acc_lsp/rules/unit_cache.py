"""Caches a function of a unit for as long as the unit lives, as `Module.tally` requires."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from omp_acc_lsp.ir.unit import Unit

Result = TypeVar("Result")

# A whole analysis asks these about every unit, so `tally_ahead` may ask early. Importing the rules fills the list.
TALLIED: list[Callable[[Unit], object]] = []


def tallied(function: Callable[[Unit], Result]) -> Callable[[Unit], Result]:
    """Adds a function that caches its results to `TALLIED`."""
    TALLIED.append(function)
    return function


def cached_by_unit(function: Callable[[Unit], Result]) -> Callable[[Unit], Result]:
    """Caches `function`. A unit outlives an edit of an alias that it does not use, so no result may depend on one."""

    def cached(unit: Unit) -> Result:
        if function not in (facts := unit.facts):
            facts[function] = function(unit)
        result: Result = facts[function]
        return result

    return cached

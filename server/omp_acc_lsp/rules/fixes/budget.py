"""Keeps a function with thousands of errors quick to verify."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from omp_acc_lsp.rules.scope import Scope

# Building a remedy may take time in the size of the unit. Later faults get theirs once the first are mended.
MOST_PER_UNIT = 40

_spent: WeakKeyDictionary[Scope, int] = WeakKeyDictionary()


def can_afford(scope: Scope) -> bool:
    """Whether one more finding of this unit may have costly remedies. Asking counts as spending."""
    _spent[scope] = _spent.get(scope, 0) + 1
    return _spent[scope] <= MOST_PER_UNIT

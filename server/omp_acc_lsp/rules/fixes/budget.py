"""Keeps a function with thousands of errors quick to verify."""

from __future__ import annotations

from omp_acc_lsp.rules.context import Scope

# Building a remedy may take time in the size of the unit. Later faults get theirs once the first are mended.
MOST_PER_UNIT = 40
# So does looking for the name that was meant, which only the first few slips of a kind get.
MOST_EXPLAINED = 20


def can_afford(scope: Scope) -> bool:
    """Whether one more finding may have remedies."""
    scope.remedies_built += 1
    return scope.remedies_built <= MOST_PER_UNIT

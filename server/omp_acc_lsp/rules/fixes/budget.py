"""Keeps a function with thousands of errors quick to verify."""

from __future__ import annotations

from omp_acc_lsp.rules.context import CheckContext

# Building a remedy may take time in the size of the unit. Later faults get theirs once the first are mended.
MAX_PER_UNIT = 40
# So does looking for the name that was meant, which only the first few slips of a kind get.
MAX_EXPLAINED = 20


def can_afford(context: CheckContext) -> bool:
    """Whether one more finding may have remedies."""
    context.fixes_built += 1
    return context.fixes_built <= MAX_PER_UNIT

"""Limits the work spent on fixes, so that a function with thousands of errors is still checked quickly."""

from __future__ import annotations

from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.rules.context import CheckContext

# Building a fix can take time linear in the unit. Later errors get theirs once the first ones are fixed.
MAX_PER_UNIT = 40
# Searching for the name that was meant is as slow, so only the first few typos of a kind get a suggestion.
MAX_EXPLAINED = 20


def may_build_fixes(context: CheckContext) -> bool:
    """Counts one more finding, and returns whether fixes may still be built for it."""
    context.fixes_built += 1
    return context.fixes_built <= MAX_PER_UNIT


def has_many_users(module: Module, name: str) -> bool:
    """This query tells whether a fix for each function that refers to a symbol would slow a keystroke down."""
    return module.mentions.get(name, 0) > MAX_PER_UNIT

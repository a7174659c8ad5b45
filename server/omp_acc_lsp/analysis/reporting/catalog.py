"""Lists every rule that can be reported: those about MLIR, and those about a test's `RUN` and CHECK lines."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from omp_acc_lsp.lit.rules.catalog import lit_rules
from omp_acc_lsp.rules.catalog import mlir_rules
from omp_acc_lsp.rules.rule import Rule


def all_rules() -> Sequence[Rule]:
    return (*mlir_rules(), *lit_rules())


@cache
def all_codes() -> Sequence[str]:
    return sorted({rule.code for rule in all_rules()})

"""Finds the rules about `RUN` lines and FileCheck. Importing this module loads none of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from omp_acc_lsp.lit import rules
from omp_acc_lsp.rules.catalog import rules_in
from omp_acc_lsp.rules.rule import Rule


@cache
def lit_rules() -> Sequence[Rule]:
    return rules_in(rules)

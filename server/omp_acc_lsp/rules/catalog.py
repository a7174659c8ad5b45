"""Finds the rules about MLIR, and those that apply to an op."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType

from omp_acc_grammar.registry import Registry
from omp_acc_lsp import rules
from omp_acc_lsp.rules.rule import RULES, Rule
from omp_acc_lsp.syntax.formats.layout import OpLayout


def rules_in(package: ModuleType) -> Sequence[Rule]:
    """Imports the modules of a package, and returns the rules that they declare."""
    prefix = f"{package.__name__}."
    for module in walk_packages(package.__path__, prefix):
        import_module(module.name)
    return [rule for rule in RULES if rule.check.__module__.startswith(prefix)]


@cache
def mlir_rules() -> Sequence[Rule]:
    return rules_in(rules)


@cache
def rules_of(*subjects: str) -> Sequence[Rule]:
    return [rule for rule in mlir_rules() if rule.subject in subjects]


@lru_cache(20_000)
def rules_for(name: str, layout: OpLayout, registry: Registry) -> Sequence[Rule]:
    return [rule for rule in _rules_by_name(name, registry) if rule.only_if(layout)]


@lru_cache(20_000)
def local_and_other_rules(name: str, layout: OpLayout, registry: Registry) -> tuple[Sequence[Rule], Sequence[Rule]]:
    applicable = rules_for(name, layout, registry)
    return [rule for rule in applicable if rule.is_local], [rule for rule in applicable if not rule.is_local]


@lru_cache(2_000)
def _rules_by_name(name: str, registry: Registry) -> Sequence[Rule]:
    definition = registry.table.ops.get(name)
    return [rule for rule in rules_of("op") if rule.applies_to(definition)] if definition else ()

"""Picks the units of a module that an edit has left to be checked, and checks them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import NamedTuple

from omp_acc_lsp.analysis import parallel
from omp_acc_lsp.analysis.affected_ops import affected_ops
from omp_acc_lsp.analysis.batches import BatchVerifier, batches_from_both_ends, batches_of
from omp_acc_lsp.analysis.check_results import (
    CheckResult,
    Report,
    verify,
    verify_again,
)
from omp_acc_lsp.analysis.dependency_index import DependencyIndex
from omp_acc_lsp.ir.binding.alias_edits import changed_aliases
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbols import declared_name, symbols_in
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.context import QueryCache
from omp_acc_lsp.rules.findings import Severity


class ModuleUpdate(NamedTuple):
    """The changes that bring a module's `DependencyIndex` up to date."""

    dependency_index: DependencyIndex | None
    removed: set[Unit]
    check_results: dict[Unit, CheckResult]
    reports: Sequence[Report]
    deferred: Collection[Unit]  # stale units that were not checked, because the limit of errors was reached
    errors: int


class EarlierResults:
    """The previous results for the edited chunks, whose units and modules are matched with the new ones."""

    def __init__(
        self, snapshot: Snapshot, chunks: Iterable[Mapping[Module, DependencyIndex]], finished: dict[Unit, CheckResult]
    ) -> None:
        self._snapshot = snapshot
        self._finished = finished  # the results that are already those of this snapshot
        self._dependency_indexes = {
            module: dependency_index for chunk in chunks for module, dependency_index in chunk.items()
        }
        self._by_braces = {(module.op, module.end): module for module in self._dependency_indexes}
        self._by_tokens = {_tokens_of(module): module for module in self._dependency_indexes}
        tables = [
            dependency_index.check_results
            for dependency_index in self._dependency_indexes.values()
            if dependency_index.check_results
        ]
        self._check_results = tables[0] if len(tables) == 1 else dict(chain(*map(dict.items, tables)))

    def update_for(self, module: Module, budget: float, on_verifying: Callable[[Unit], None]) -> ModuleUpdate:
        cache = QueryCache(module)
        before = self._by_braces.get((module.op, module.end)) or self._by_tokens.get(_tokens_of(module))
        if before and before.table.nested.keys() == module.table.nested.keys() and before in self._dependency_indexes:
            dependency_index = self._dependency_indexes.pop(before)
            removed, added = _difference(before, module)
            symbols = _changed_symbols(before, module, removed, added)
            if module.units and (old := dependency_index.aliases) is not (new := module.units[0].context.aliases):
                # A finding may suggest any alias, and an alias may be all that uses a symbol.
                values = (aliases.get(name, "") for name in changed_aliases(old, new) for aliases in (old, new))
                symbols |= symbols_in("\n".join(values))
                added = added | (dependency_index.with_reports - removed)
            stale = added | (dependency_index.invalidated_by(symbols, cache).union(dependency_index.deferred) - removed)
        else:
            dependency_index, removed, stale = None, set(), set(module.units)
        check_results: dict[Unit, CheckResult] = {}
        reports: list[Report] = []
        errors, known = 0, dependency_index.check_results if dependency_index else {}
        with_reports = dependency_index.with_reports - removed if dependency_index else ()
        # The units are checked in text order, so that the limit falls where it would in a fresh analysis.
        units = sorted(stale.union(with_reports), key=lambda unit: self._snapshot.start_of(unit.roots[0].segment))
        with _divided([unit for unit in units if self._is_new(unit)], cache) as (batches, found_elsewhere):
            for unit in units:
                if errors >= budget:
                    break
                if unit in stale:
                    on_verifying(unit)
                    if unit not in self._finished:
                        self._finished.update(found_elsewhere())
                    result = self._finished.get(unit) or batches.result_for(unit)
                    check_results[unit] = result or self._result_for(unit, cache)
                    self._finished[unit] = check_results[unit]
                found = (check_results.get(unit) or known[unit]).reports
                reports += found
                errors += sum((finding.severity or rule.severity) is Severity.ERROR for rule, finding in found)
        return ModuleUpdate(dependency_index, removed, check_results, reports, stale.difference(check_results), errors)

    def _is_new(self, unit: Unit) -> bool:
        return not (unit.revisions or unit in self._finished or unit in self._check_results)

    def _result_for(self, unit: Unit, cache: QueryCache) -> CheckResult:
        if check_result := self._check_results.get(unit):
            return verify_again(unit, cache, check_result)
        revisions, unit.revisions = unit.revisions, ()
        for count, revision in enumerate(revisions, 1):
            if (earlier := revision.earlier()) and (check_result := self._check_results.get(earlier)):
                return verify_again(unit, cache, check_result, affected_ops(revisions[:count], unit))
        return verify(unit, cache)


def _difference(earlier: Module, module: Module) -> tuple[set[Unit], set[Unit]]:
    """Returns the units that were removed and the units that were added."""
    if module.replacement and module.replacement.earlier() is earlier:
        return module.replacement.removed, module.replacement.added
    before, after = set(earlier.units), set(module.units)
    return before - after, after - before


def _tokens_of(module: Module) -> tuple[tuple[str, ...], ...]:
    return tuple(op.node.tokens if op else () for op in (module.op, module.end))


def _changed_symbols(before: Module, module: Module, removed: set[Unit], added: set[Unit]) -> set[str]:
    """Returns the symbols whose declaration may have changed, or that may have become used or unused."""
    mentioned = [set().union(*(unit.mentioned_symbols for unit in units)) for units in (removed, added)]
    declared = set().union(*(unit.declared_names for unit in (*removed, *added)))
    # If a name is declared twice the first declaration counts, and the order of the ops may have changed.
    duplicated = (declared_name(op) for one in (before, module) for op, _ in one.table.duplicates)
    return declared | (mentioned[0] ^ mentioned[1]) | set(filter(None, duplicated))


@contextmanager
def _divided(
    units: Sequence[Unit], cache: QueryCache
) -> Iterator[tuple[BatchVerifier, Callable[[], Iterable[tuple[Unit, CheckResult]]]]]:
    """Has some of the units verified on another core, if that is worth it.

    It gives the batches for this process, and a function that polls for the other's results.
    """
    if len(units) < 2 or not parallel.is_worthwhile(sum(len(unit.roots[0].segment.text) for unit in units)):
        yield BatchVerifier(batches_of(units), cache), tuple
        return
    from omp_acc_lsp.analysis.parallel.verifying import ParallelVerifier  # here, so that `check` starts sooner

    own, others = batches_from_both_ends(units)
    with closing(ParallelVerifier(units, others, cache)) as verifier:
        yield BatchVerifier(own, cache), verifier.results

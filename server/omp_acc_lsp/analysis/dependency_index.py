"""Holds the check results of a module's units, indexed by their queries, so that an edit need not visit them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from omp_acc_lsp.analysis.check_results import CheckResult
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.context import Query, QueryCache

Key = TypeVar("Key")
Value = TypeVar("Value")


class DependencyIndex:
    def __init__(self, owner: object) -> None:
        self.check_results: dict[Unit, CheckResult] = {}
        self.with_reports: set[Unit] = set()
        self.deferred: Collection[Unit] = ()  # not checked, because the limit of errors was reached
        self.aliases: Mapping[str, str] = {}  # those with which the results hold
        self._owner = owner
        self._by_symbol: dict[str, dict[Unit, None]] = defaultdict(dict)
        # These queries name no symbol, so all are evaluated after each edit. Each has the result that its units saw.
        self._module_queries: dict[Query, dict[Unit, object]] = defaultdict(dict)

    def invalidated_by(self, symbols: Iterable[str], cache: QueryCache) -> set[Unit]:
        """Returns the units that made a query about one of `symbols`, or another query whose result has changed."""
        found = {unit for symbol in symbols for unit in self._by_symbol.get(symbol, ())}
        for query, units in self._module_queries.items():
            if cache[query] != next(iter(units.values())):
                found.update(units)
        return found

    def updated(
        self, removed: Iterable[Unit], check_results: Mapping[Unit, CheckResult], owner: object
    ) -> DependencyIndex:
        """Returns the index with these changes. Only its owner changes it in place; any other caller gets a copy."""
        if owner is not self._owner:
            return DependencyIndex(owner).updated((), self.check_results, owner).updated(removed, check_results, owner)
        for unit in (*removed, *check_results):
            self._remove(unit)
        for unit, check_result in check_results.items():
            self.check_results[unit] = check_result
            self.with_reports.update([unit] if check_result.reports else [])
            for query, dependency in check_result.dependencies.items():
                if query[0] is None:
                    self._module_queries[query][unit] = dependency.result
                else:
                    self._by_symbol[query[0]][unit] = None
        return self

    def _remove(self, unit: Unit) -> None:
        check_result = self.check_results.pop(unit, None)
        self.with_reports.discard(unit)
        for query in check_result.dependencies if check_result else ():
            if query[0] is None:
                _discard(self._module_queries, query, unit)
            else:
                _discard(self._by_symbol, query[0], unit)


def _discard(index: dict[Key, dict[Unit, Value]], key: Key, unit: Unit) -> None:
    index[key].pop(unit, None)
    if not index[key]:
        del index[key]

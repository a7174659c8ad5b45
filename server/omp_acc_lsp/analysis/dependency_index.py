"""The verdicts on the units of a module, arranged so that an edit need not go through them all."""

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
        self.deferred: Collection[Unit] = ()  # have no verdict, since too many errors stand before them
        self._owner = owner
        self._by_symbol: dict[str, dict[Unit, None]] = defaultdict(dict)
        self._module_queries: dict[Query, dict[Unit, object]] = defaultdict(dict)

    def invalidated_by(self, symbols: Iterable[str], cache: QueryCache) -> set[Unit]:
        """Those that have asked about one of these symbols, or something else that now has another answer."""
        found = {unit for symbol in symbols for unit in self._by_symbol.get(symbol, ())}
        for query, units in self._module_queries.items():
            if cache[query] != next(iter(units.values())):
                found.update(units)
        return found

    def updated(
        self, removed: Iterable[Unit], check_results: Mapping[Unit, CheckResult], owner: object
    ) -> DependencyIndex:
        """In place for its owner. Another gets a copy."""
        if owner is not self._owner:
            return DependencyIndex(owner).updated((), self.check_results, owner).updated(removed, check_results, owner)
        for unit in (*removed, *check_results):
            self._remove(unit)
        for unit, check_result in check_results.items():
            self.check_results[unit] = check_result
            self.with_reports.update([unit] if check_result.reports else [])
            for query, asked in check_result.asked.items():
                if query[0] is None:
                    self._module_queries[query][unit] = asked.result
                else:
                    self._by_symbol[query[0]][unit] = None
        return self

    def _remove(self, unit: Unit) -> None:
        check_result = self.check_results.pop(unit, None)
        self.with_reports.discard(unit)
        for query in check_result.asked if check_result else ():
            if query[0] is None:
                _discard(self._module_queries, query, unit)
            else:
                _discard(self._by_symbol, query[0], unit)


def _discard(index: dict[Key, dict[Unit, Value]], key: Key, unit: Unit) -> None:
    index[key].pop(unit, None)
    if not index[key]:
        del index[key]

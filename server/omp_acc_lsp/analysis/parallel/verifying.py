"""Verifies units in a second process, which reports those without findings, and what their checks depend on."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Sequence
from weakref import ref

from omp_acc_lsp.analysis.batches import Batches, BatchVerifier
from omp_acc_lsp.analysis.check_results import CheckResult, failed_rules, verify
from omp_acc_lsp.analysis.parallel.process import SecondProcess
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.catalog import rules_of
from omp_acc_lsp.rules.context import Dependency, QueryCache


class ParallelVerifier:
    """Collects the results of the fork, which sends each op and rule as an index. The last index stands for None."""

    def __init__(self, units: Sequence[Unit], batches: Batches, cache: QueryCache) -> None:
        self._units = units
        self._batches = BatchVerifier(batches, cache)
        self._cache = cache
        self._rules = (*rules_of("op", "unit", "parse_errors"), None)
        self._process = SecondProcess(self._messages())

    def close(self) -> None:
        self._process.close()

    def results(self) -> Iterator[tuple[Unit, CheckResult]]:
        """Yields the results that have arrived since the last call."""
        for index, queries, untracked in map(pickle.loads, self._process.received()):
            unit, rules = self._units[index], self._rules
            ops = (*unit.ops, None)
            dependencies = {
                query: Dependency(self._cache[query], [(ops[op], rules[rule]) for op, rule in checks])
                for query, checks in queries.items()
            }
            yield unit, CheckResult((), dependencies, [(ops[op], rules[n]) for op, n in untracked], ref(unit.context))

    def _messages(self) -> Iterator[bytes]:
        rules, failures = {rule: number for number, rule in enumerate(self._rules)}, len(failed_rules)
        for index, unit in reversed(list(enumerate(self._units))):
            reports, dependencies, untracked, *_ = self._batches.result_for(unit) or verify(unit, self._cache)
            if len(failed_rules) > failures:
                return  # the first process is to meet the bug too, and report it
            if not reports and untracked is not None:
                ops = {op: number for number, op in enumerate((*unit.ops, None))}
                queries = {
                    query: [(ops[op], rules[rule]) for op, rule in dependency.checks]
                    for query, dependency in dependencies.items()
                }
                yield pickle.dumps((index, queries, [(ops[op], rules[rule]) for op, rule in untracked]))

"""Verifies the successive snapshots of a document, and reuses the results that an edit has left valid.

A chunk that the edit did not touch keeps its results. In any other, a unit is checked if it is new or edited, or if one
of its queries has a different result now. The diagnostics always equal those of a fresh analysis.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import inf
from typing import NamedTuple

from omp_acc_lsp.analysis.affected_ops import affected_ops
from omp_acc_lsp.analysis.check_results import (
    MAX_FINDINGS_OF_RULE,
    CheckResult,
    Report,
    findings_of,
    verify,
    verify_again,
)
from omp_acc_lsp.analysis.dependency_index import DependencyIndex
from omp_acc_lsp.ir.binding.alias_edits import changed_aliases
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbols import declared_name, symbols_in
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.catalog import rules_of
from omp_acc_lsp.rules.context import QueryCache
from omp_acc_lsp.rules.findings import Diagnostic, Finding, QuickFix, Severity
from omp_acc_lsp.rules.rule import Rule
from omp_acc_lsp.text.spans import Edit, Related

# A document is verified up to the unit that brings its errors to this number, which is a few more than are ever shown.
MAX_ERRORS = 2_100


class _ChunkResult(NamedTuple):
    """The result of verifying one version of a chunk."""

    reports: Sequence[Report]
    dependency_indexes: Mapping[Module, DependencyIndex]
    budget: float  # how much of `MAX_ERRORS` the chunks before it had left
    errors: int

    def is_valid_for(self, budget: float) -> bool:
        return budget == self.budget or self.errors < min(budget, self.budget)


class _ModuleUpdate(NamedTuple):
    """The changes that bring a module's `DependencyIndex` up to date."""

    dependency_index: DependencyIndex | None
    removed: set[Unit]
    check_results: dict[Unit, CheckResult]
    reports: Sequence[Report]
    deferred: Collection[Unit]  # stale units that were not checked, because the limit of errors was reached
    errors: int


class Verifier:
    def __init__(self, verified: Mapping[Module, _ChunkResult] | None = None, *, is_limited: bool = True) -> None:
        # The key is the top level of a chunk, which stays the same object until an edit touches the chunk.
        self._verified = verified or {}
        self._is_limited = is_limited
        self._ownership = object()
        self._unsaved: dict[Unit, CheckResult] = {}  # the results of a run that was interrupted

    def copy(self) -> Verifier:
        """Returns a verifier that starts with the results so far, and changes none of them in place."""
        return Verifier(self._verified, is_limited=self._is_limited)

    @property
    def is_cut_short(self) -> bool:
        """Whether the latest diagnostics have reached `MAX_ERRORS`, and so may leave out some units."""
        return any(one.errors >= one.budget for one in self._verified.values())

    def diagnostics(self, snapshot: Snapshot, on_progress: Callable[[float], None]) -> list[Diagnostic]:
        tops = {chunk.modules[0] for chunk in snapshot.chunks}
        earlier = _EarlierResults(
            snapshot, (one for top, one in self._verified.items() if top not in tops), self._unsaved
        )
        length = 0

        def on_verifying(unit: Unit) -> None:
            nonlocal length
            length += len(unit.roots[0].segment.text)
            on_progress(length / snapshot.buffer.length)

        budget = MAX_ERRORS if self._is_limited else inf
        stale: dict[Chunk, float] = {}
        updates: dict[Module, _ModuleUpdate] = {}
        for chunk in snapshot.chunks:
            if (kept := self._verified.get(chunk.modules[0])) and kept.is_valid_for(budget):
                budget = max(budget - kept.errors, 0)
                continue
            stale[chunk] = budget
            for module in chunk.modules:
                updates[module] = earlier.update_for(module, budget, on_verifying)
                budget = max(budget - updates[module].errors, 0)
        # No result has been stored up to here, so it was safe for `on_progress` to cancel the work.
        self._unsaved = {}
        self._verified = {
            chunk.modules[0]: self._verify(chunk, updates, stale[chunk])
            if chunk in stale
            else self._verified[chunk.modules[0]]
            for chunk in snapshot.chunks
        }
        counts: Counter[Rule] = Counter()
        placed: dict[Diagnostic, None] = {}
        for rule, finding in (report for one in self._verified.values() for report in one.reports):
            if counts[rule] < MAX_FINDINGS_OF_RULE:
                counts[rule] += 1
                placed[_placed(rule, finding, snapshot)] = None
        return list(placed)

    def _verify(self, chunk: Chunk, updates: Mapping[Module, _ModuleUpdate], budget: float) -> _ChunkResult:
        reports = [(rule, finding) for rule in rules_of("chunk") for finding in findings_of(rule, chunk)]
        dependency_indexes = {}
        for module in chunk.modules:
            earlier, removed, check_results, own_reports, deferred, _ = updates[module]
            dependency_index = (earlier or DependencyIndex(self._ownership)).updated(
                [*removed, *deferred], check_results, self._ownership
            )
            dependency_indexes[module], dependency_index.deferred = dependency_index, deferred
            dependency_index.aliases = chunk.context.aliases
            reports += own_reports
        return _ChunkResult(
            reports, dependency_indexes, budget, sum(updates[module].errors for module in chunk.modules)
        )


class _EarlierResults:
    """The previous results for the edited chunks, whose units and modules are matched with the new ones."""

    def __init__(self, snapshot: Snapshot, chunks: Iterable[_ChunkResult], unsaved: dict[Unit, CheckResult]) -> None:
        self._snapshot = snapshot
        self._unsaved = unsaved
        self._dependency_indexes = {
            module: dependency_index
            for chunk in chunks
            for module, dependency_index in chunk.dependency_indexes.items()
        }
        self._by_braces = {(module.op, module.end): module for module in self._dependency_indexes}
        self._by_tokens = {_tokens_of(module): module for module in self._dependency_indexes}
        tables = [
            dependency_index.check_results
            for dependency_index in self._dependency_indexes.values()
            if dependency_index.check_results
        ]
        self._check_results = tables[0] if len(tables) == 1 else dict(chain(*map(dict.items, tables)))

    def update_for(self, module: Module, budget: float, on_verifying: Callable[[Unit], None]) -> _ModuleUpdate:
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
        # The units are checked in text order, so that the limit falls where it would in a fresh analysis.
        with_reports = dependency_index.with_reports - removed if dependency_index else ()
        for unit in sorted(stale.union(with_reports), key=lambda unit: self._snapshot.start_of(unit.roots[0].segment)):
            if errors >= budget:
                break
            if unit in stale:
                on_verifying(unit)
                check_results[unit] = self._unsaved[unit] = self._result_for(unit, cache)
            found = (check_results.get(unit) or known[unit]).reports
            reports += found
            errors += sum((finding.severity or rule.severity) is Severity.ERROR for rule, finding in found)
        return _ModuleUpdate(dependency_index, removed, check_results, reports, stale.difference(check_results), errors)

    def _result_for(self, unit: Unit, cache: QueryCache) -> CheckResult:
        if check_result := self._unsaved.get(unit) or self._check_results.get(unit):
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


def _placed(rule: Rule, finding: Finding, snapshot: Snapshot) -> Diagnostic:
    def edits(changes: Sequence[Change]) -> Iterator[Edit]:
        return (Edit(snapshot.span_of(place), text) for place, text in changes)

    return Diagnostic(
        snapshot.span_of(finding.place),
        finding.severity or rule.severity,
        rule.code,
        finding.message,
        tuple(Related(snapshot.span_of(place), message) for place, message in finding.related),
        tuple(QuickFix(fix.title, tuple(edits(fix.changes)), fix.applicability) for fix in finding.fixes),
    )

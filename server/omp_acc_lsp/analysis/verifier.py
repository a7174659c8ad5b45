"""Verifies the successive snapshots of a document, and reuses the results that an edit has left valid.

A chunk that the edit did not touch keeps its results. In any other, a unit is checked if it is new or edited, or if one
of its queries has a different result now. The diagnostics always equal those of a fresh analysis.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_lsp.analysis.check_results import (
    MAX_FINDINGS_OF_RULE,
    CheckResult,
    Report,
    findings_of,
)
from omp_acc_lsp.analysis.dependency_index import DependencyIndex
from omp_acc_lsp.analysis.module_updates import EarlierResults, ModuleUpdate
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.catalog import rules_of
from omp_acc_lsp.rules.findings import Diagnostic, Finding, QuickFix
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


class Verifier:
    def __init__(self, verified: Mapping[Module, _ChunkResult] | None = None, *, is_limited: bool = True) -> None:
        # The key is the top level of a chunk, which stays the same object until an edit touches the chunk.
        self._verified = verified or {}
        self._is_limited = is_limited
        self._ownership = object()
        # This has the results of a run that was interrupted.
        self._unsaved: WeakKeyDictionary[Snapshot, dict[Unit, CheckResult]] = WeakKeyDictionary()

    def copy(self) -> Verifier:
        """Returns a verifier that starts with the results so far, and changes none of them in place."""
        return Verifier(self._verified, is_limited=self._is_limited)

    @property
    def is_cut_short(self) -> bool:
        """Whether the latest diagnostics have reached `MAX_ERRORS`, and so may leave out some units."""
        return any(one.errors >= one.budget for one in self._verified.values())

    def diagnostics(self, snapshot: Snapshot, on_progress: Callable[[float], None]) -> list[Diagnostic]:
        tops = {chunk.modules[0] for chunk in snapshot.chunks}
        edited = (one.dependency_indexes for top, one in self._verified.items() if top not in tops)
        earlier = EarlierResults(snapshot, edited, self._unsaved.setdefault(snapshot, {}))
        length = 0

        def on_verifying(unit: Unit) -> None:
            nonlocal length
            length += len(unit.roots[0].segment.text)
            on_progress(length / snapshot.buffer.length)

        budget = MAX_ERRORS if self._is_limited else inf
        stale: dict[Chunk, float] = {}
        updates: dict[Module, ModuleUpdate] = {}
        for chunk in snapshot.chunks:
            if (kept := self._verified.get(chunk.modules[0])) and kept.is_valid_for(budget):
                budget = max(budget - kept.errors, 0)
                continue
            stale[chunk] = budget
            for module in chunk.modules:
                updates[module] = earlier.update_for(module, budget, on_verifying)
                budget = max(budget - updates[module].errors, 0)
        # No result has been stored up to here, so it was safe for `on_progress` to cancel the work.
        self._unsaved.clear()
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

    def _verify(self, chunk: Chunk, updates: Mapping[Module, ModuleUpdate], budget: float) -> _ChunkResult:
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

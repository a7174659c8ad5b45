"""Verifies the snapshots of a document, each only where it differs from the one before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from omp_acc_lsp.model.module import Chunk, Module
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.model.symbols import declared_name
from omp_acc_lsp.model.unit import Unit
from omp_acc_lsp.rules.catalog import all_rules as all_rules
from omp_acc_lsp.rules.catalog import rules_of
from omp_acc_lsp.rules.findings import Change, Diagnostic, Finding, Fix, Related
from omp_acc_lsp.rules.reach import reached_by
from omp_acc_lsp.rules.registry import Rule
from omp_acc_lsp.rules.scope import Answers
from omp_acc_lsp.rules.verdicts import (
    MOST_FINDINGS_OF_RULE,
    Answered,
    Report,
    Verdict,
    findings_of,
    verify,
    verify_again,
)
from omp_acc_lsp.text.spans import Edit


class _Verdicts:
    """On the units of one version of a module, arranged so that the next version need not go through them all."""

    def __init__(self, earlier: _Verdicts | None = None) -> None:
        self.of: dict[Unit, Verdict] = dict(earlier.of) if earlier else {}
        self.symbols: dict[Unit, frozenset[str]] = dict(earlier.symbols) if earlier else {}
        self.other_answers: dict[Unit, Answered] = dict(earlier.other_answers) if earlier else {}
        self.with_reports: set[Unit] = set(earlier.with_reports) if earlier else set()

    def add(self, unit: Unit, verdict: Verdict) -> None:
        self.remove(unit)
        self.of[unit] = verdict
        if verdict.symbols:
            self.symbols[unit] = verdict.symbols
        if verdict.other_answers:
            self.other_answers[unit] = verdict.other_answers
        if verdict.reports:
            self.with_reports.add(unit)

    def remove(self, unit: Unit) -> None:
        if self.of.pop(unit, None):
            self.symbols.pop(unit, None)
            self.other_answers.pop(unit, None)
            self.with_reports.discard(unit)

    def concerned_by(self, symbols: set[str], answers: Answers) -> set[Unit]:
        """Those that have asked about one of these symbols, or something else that now has another answer."""
        found = {unit for unit, own in self.symbols.items() if not symbols.isdisjoint(own)} if symbols else set()
        return found | {unit for unit, own in self.other_answers.items() if any(answers[q] != old for q, old in own)}


class _Verified(NamedTuple):
    """One version of a chunk."""

    reports: Sequence[Report]
    verdicts: Mapping[Module, _Verdicts]


class Verifier:
    def __init__(self) -> None:
        # By the top level of each chunk, which is the same object for as long as no edit touches the chunk.
        self._verified: dict[Module, _Verified] = {}

    def diagnostics(self, snapshot: Snapshot, on_progress: Callable[[float], None]) -> list[Diagnostic]:
        tops = {chunk.modules[0] for chunk in snapshot.chunks}
        earlier = _Earlier(one for top, one in self._verified.items() if top not in tops)
        length = 0

        def on_verifying(unit: Unit) -> None:
            nonlocal length
            length += len(unit.roots[0].segment.text)
            on_progress(length / len(snapshot.text))

        self._verified = {
            chunk.modules[0]: self._verified.get(chunk.modules[0]) or earlier.verify(chunk, on_verifying)
            for chunk in snapshot.chunks
        }
        counts: Counter[Rule] = Counter()
        placed: dict[Diagnostic, None] = {}
        for rule, finding in (report for one in self._verified.values() for report in one.reports):
            if counts[rule] < MOST_FINDINGS_OF_RULE:
                counts[rule] += 1
                placed[_placed(rule, finding, snapshot)] = None
        return list(placed)


class _Earlier:
    """The verdicts on the chunks that edits have touched."""

    def __init__(self, chunks: Iterable[_Verified]) -> None:
        self._modules = {module: verdicts for chunk in chunks for module, verdicts in chunk.verdicts.items()}
        self._by_braces = {(module.op, module.end): module for module in self._modules}
        self._by_tokens = {_tokens_of(module): module for module in self._modules}

    def verify(self, chunk: Chunk, on_verifying: Callable[[Unit], None]) -> _Verified:
        reports = [(rule, finding) for rule in rules_of("chunk") for finding in findings_of(rule, chunk)]
        verdicts = {module: self._verify_module(module, on_verifying) for module in chunk.modules}
        for module, own in verdicts.items():
            units = filter(own.with_reports.__contains__, module.units) if own.with_reports else ()
            reports += (report for unit in units for report in own.of[unit].reports)
        return _Verified(reports, verdicts)

    def _verify_module(self, module: Module, on_verifying: Callable[[Unit], None]) -> _Verdicts:
        answers = Answers(module)
        before = self._by_braces.get((module.op, module.end)) or self._by_tokens.get(_tokens_of(module))
        if before is None or before.table.nested.keys() != module.table.nested.keys():
            verdicts, due = _Verdicts(), module.units
        else:
            verdicts, units = _Verdicts(self._modules[before]), set(module.units)
            removed, added = verdicts.of.keys() - units, units.difference(verdicts.of)
            for unit in removed:
                verdicts.remove(unit)
            concerned = added | verdicts.concerned_by(_changed_symbols(before, module, removed, added), answers)
            due = list(filter(concerned.__contains__, module.units))
        for unit in due:
            on_verifying(unit)
            verdicts.add(unit, self._verify_unit(unit, answers))
        return verdicts

    def _verify_unit(self, unit: Unit, answers: Answers) -> Verdict:
        if verdict := self._verdict_on(unit):
            return verify_again(unit, answers, verdict)
        revisions, unit.revisions = unit.revisions, ()
        for count, revision in enumerate(revisions, 1):
            if verdict := self._verdict_on(revision.earlier()):
                return verify_again(unit, answers, verdict, reached_by(revisions[:count], unit))
        return verify(unit, answers)

    def _verdict_on(self, unit: Unit | None) -> Verdict | None:
        return self._all_verdicts.get(unit) if unit else None

    @cached_property
    def _all_verdicts(self) -> Mapping[Unit, Verdict]:
        tables = [own.of for own in self._modules.values() if own.of]
        return tables[0] if len(tables) == 1 else {unit: one for table in tables for unit, one in table.items()}


def _tokens_of(module: Module) -> tuple[tuple[str, ...], ...]:
    return tuple(op.node.tokens if op else () for op in (module.op, module.end))


def _changed_symbols(before: Module, module: Module, removed: set[Unit], added: set[Unit]) -> set[str]:
    """Those that are declared anew or no longer, or that may have come to be mentioned or ceased to be."""
    mentioned = [set().union(*(unit.mentioned_symbols for unit in units)) for units in (removed, added)]
    declared = set().union(*(unit.declared_names for unit in (*removed, *added)))
    # Of two declarations of a name the first counts, and the order of the ops may have changed.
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
        tuple(Fix(remedy.title, tuple(edits(remedy.changes)), remedy.is_safe) for remedy in finding.remedies),
    )

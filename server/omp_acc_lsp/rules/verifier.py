"""Verifies the snapshots of a document, each only where it differs from the one before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from omp_acc_lsp.rules.verdicts import MOST_FINDINGS_OF_RULE, Report, Verdict, findings_of, verify, verify_again
from omp_acc_lsp.text.spans import Edit


class _Verified(NamedTuple):
    """One version of a chunk."""

    reports: Sequence[Report]
    verdicts: Mapping[Module, Mapping[Unit, Verdict]]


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
        self._verdicts: dict[Unit, Verdict] = {}
        for verdicts in self._modules.values():
            self._verdicts.update(verdicts)

    def verify(self, chunk: Chunk, on_verifying: Callable[[Unit], None]) -> _Verified:
        reports = [(rule, finding) for rule in rules_of("chunk") for finding in findings_of(rule, chunk)]
        verdicts = {module: self._verify_module(module, on_verifying) for module in chunk.modules}
        reports += [
            report for own in verdicts.values() for one in own.values() if one.reports for report in one.reports
        ]
        return _Verified(reports, verdicts)

    def _verify_module(self, module: Module, on_verifying: Callable[[Unit], None]) -> dict[Unit, Verdict]:
        answers, known, changed = Answers(module), self._verdicts.get, self._changed_symbols(module)
        verdicts = {}
        for unit in module.units:
            verdict = known(unit)
            if verdict is None:
                on_verifying(unit)
                verdict = self._verify_revised(unit, answers) or verify(unit, answers)
            elif (
                changed is None
                or not changed.isdisjoint(verdict.symbols)
                or (
                    verdict.other_questions
                    and any(answers[q] != verdict.asked[q].answer for q in verdict.other_questions)
                )
            ):
                verdict = verify_again(unit, answers, verdict)
            verdicts[unit] = verdict
        return verdicts

    def _verify_revised(self, unit: Unit, answers: Answers) -> Verdict | None:
        revisions, unit.revisions = unit.revisions, ()
        for count, revision in enumerate(revisions, 1):
            if (earlier := revision.earlier()) in self._verdicts:
                return verify_again(unit, answers, self._verdicts[earlier], reached_by(revisions[:count], unit))
        return None

    def _changed_symbols(self, module: Module) -> set[str] | None:
        """Those that are declared anew, or no longer, or that an edit may have made mentioned or not. None for any."""
        before = self._by_braces.get((module.op, module.end))
        if before is None:
            return None
        old, new = self._modules[before].keys(), set(module.units)
        removed, added = old - new, new.difference(old)
        # Of two declarations of a name, the first counts, and the order of the ops may have changed.
        duplicated = (op for one in (before, module) for op, _ in one.table.duplicates)
        if not self._verdicts.keys().isdisjoint(added) or before.table.nested.keys() != module.table.nested.keys():
            return None
        mentioned = [set().union(*(unit.mentioned_symbols for unit in units)) for units in (removed, added)]
        declared = set().union(*(unit.declared_names for unit in (*removed, *added)))
        return declared | (mentioned[0] ^ mentioned[1]) | set(filter(None, map(declared_name, duplicated)))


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

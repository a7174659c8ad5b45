"""Runs the rules, and runs them again only where an edit can have changed their findings."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import Any, NamedTuple

from omp_acc_grammar.table import load_table
from omp_acc_lsp import rules
from omp_acc_lsp.model.ir import Op
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.model.unit import Unit
from omp_acc_lsp.rules.findings import Diagnostic, Finding, Fix, Related
from omp_acc_lsp.rules.registry import RULES, Rule
from omp_acc_lsp.rules.scope import Answers, Question, Scope
from omp_acc_lsp.text.spans import Edit

_log = logging.getLogger(__name__)
_failed_rules: set[str] = set()

Report = tuple[Rule, Finding]


class _Verdict(NamedTuple):
    reports: Sequence[Report]
    asked: Sequence[tuple[Question, Any]]


@cache
def all_rules() -> Sequence[Rule]:
    for module in walk_packages(rules.__path__, f"{rules.__name__}."):
        import_module(module.name)
    return tuple(RULES)


@cache
def _rules_of(subject: str) -> Sequence[Rule]:
    return [rule for rule in all_rules() if rule.subject == subject]


class _RulesByOp(dict[str, Sequence[Rule]]):
    def __init__(self, release: int) -> None:
        self._ops = load_table(release).ops

    def __missing__(self, name: str) -> Sequence[Rule]:
        if name not in self._ops:
            return ()
        found = self[name] = [rule for rule in _rules_of("op") if rule.applies_to(self._ops[name])]
        return found


_rules_by_op = cache(_RulesByOp)


class Verifier:
    """Verifies the snapshots of one document, one after the other."""

    def __init__(self) -> None:
        self._verdicts: dict[Unit, _Verdict] = {}

    def diagnostics(self, snapshot: Snapshot) -> list[Diagnostic]:
        earlier, self._verdicts = self._verdicts, {}
        reports: list[Report] = []
        for chunk in snapshot.chunks:
            reports += _run(_rules_of("chunk"), chunk)
            for module in chunk.modules:
                answers = Answers(module)
                for unit in module.units:
                    verdict = earlier.get(unit)
                    if verdict is None or (verdict.asked and any(answers[q] != old for q, old in verdict.asked)):
                        verdict = _verify(Scope(unit, answers))
                    self._verdicts[unit] = verdict
                    reports += verdict.reports
        placed = (_placed(rule, finding, snapshot) for rule, finding in reports)
        return list(dict.fromkeys(placed))


def _verify(scope: Scope) -> _Verdict:
    reports = _run(_rules_of("unit"), scope)
    by_op = _rules_by_op(scope.release)
    for op in scope.unit.ops:
        if (applicable := by_op[op.name]) and op.is_readable:
            reports += ((rule, _tied_to(op, finding)) for rule, finding in _run(applicable, op, scope))
    return _Verdict(reports, list(scope.asked.items()))


def _run(applicable: Sequence[Rule], *subject: object) -> list[Report]:
    reports = []
    for rule in applicable:
        try:
            for finding in rule.check(*subject):
                reports.append((rule, finding))
        except Exception:
            # A fault of ours must not cost the user the other rules.
            if rule.code not in _failed_rules:
                _failed_rules.add(rule.code)
                _log.exception("the rule %s failed", rule.code)
    return reports


def _tied_to(op: Op, finding: Finding) -> Finding:
    """A finding away from the first line of its op also points at the op's name."""
    if any(place == op.place for place, _ in finding.related):
        return finding
    return finding._replace(related=(*finding.related, *op.named_if_distant(finding.place)))


def _placed(rule: Rule, finding: Finding, snapshot: Snapshot) -> Diagnostic:
    def edits(changes: Sequence[Any]) -> Iterator[Edit]:
        return (Edit(snapshot.span_of(place), text) for place, text in changes)

    return Diagnostic(
        snapshot.span_of(finding.place),
        finding.severity or rule.severity,
        rule.code,
        finding.message,
        tuple(Related(snapshot.span_of(place), message) for place, message in finding.related),
        tuple(Fix(remedy.title, tuple(edits(remedy.changes)), remedy.is_safe) for remedy in finding.remedies),
    )

"""The verdicts on the units of a module, arranged so that an edit need not go through them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from omp_acc_lsp.analysis.check_results import Verdict
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.context import Answers, Question

Key = TypeVar("Key")
Value = TypeVar("Value")


class Ledger:
    def __init__(self, owner: object) -> None:
        self.verdicts: dict[Unit, Verdict] = {}
        self.with_reports: set[Unit] = set()
        self.put_off: Collection[Unit] = ()  # have no verdict, since too many errors stand before them
        self._owner = owner
        self._by_symbol: dict[str, dict[Unit, None]] = defaultdict(dict)
        self._other_answers: dict[Question, dict[Unit, object]] = defaultdict(dict)

    def concerned_by(self, symbols: Iterable[str], answers: Answers) -> set[Unit]:
        """Those that have asked about one of these symbols, or something else that now has another answer."""
        found = {unit for symbol in symbols for unit in self._by_symbol.get(symbol, ())}
        for question, askers in self._other_answers.items():
            if answers[question] != next(iter(askers.values())):
                found.update(askers)
        return found

    def updated(self, removed: Iterable[Unit], verdicts: Mapping[Unit, Verdict], owner: object) -> Ledger:
        """In place for its owner. Another gets a copy."""
        if owner is not self._owner:
            return Ledger(owner).updated((), self.verdicts, owner).updated(removed, verdicts, owner)
        for unit in (*removed, *verdicts):
            self._remove(unit)
        for unit, verdict in verdicts.items():
            self.verdicts[unit] = verdict
            self.with_reports.update([unit] if verdict.reports else [])
            for question, asked in verdict.asked.items():
                if question[0] is None:
                    self._other_answers[question][unit] = asked.answer
                else:
                    self._by_symbol[question[0]][unit] = None
        return self

    def _remove(self, unit: Unit) -> None:
        verdict = self.verdicts.pop(unit, None)
        self.with_reports.discard(unit)
        for question in verdict.asked if verdict else ():
            if question[0] is None:
                _discard(self._other_answers, question, unit)
            else:
                _discard(self._by_symbol, question[0], unit)


def _discard(index: dict[Key, dict[Unit, Value]], key: Key, unit: Unit) -> None:
    index[key].pop(unit, None)
    if not index[key]:
        del index[key]

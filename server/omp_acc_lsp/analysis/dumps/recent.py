"""Keeps the analyses of the latest states, since editing one costs far less than starting another."""

from __future__ import annotations

import re

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.text.spans import Edit, Span

_MAX_CHARACTERS = 1_000_000  # of all the analyses that are kept
_MAX_ANALYSES = 200
_ALIASES = re.compile(r"(?:[#!].*\n)*")


class RecentAnalyses:
    def __init__(self, release: str | Registry) -> None:
        self._release = release
        # The key is the text of the aliases, and a symbol. The least recently used comes first.
        self._kept: dict[tuple[str, str | None], Analysis] = {}
        self._length = 0

    def take(self, symbol: str | None, text: str) -> Analysis:
        """Returns an analysis of a text, which starts from the symbol's last one, or else from one with its aliases.

        The first has the declarations that did not change. Both know the kinds of op that have passed their rules.
        """
        aliases = _aliases_of(text)
        if analysis := self._kept.pop((aliases, symbol), None):
            self._length -= analysis.buffer.length
        elif similar := next((self._kept[key] for key in reversed(self._kept) if key[0] == aliases), None):
            analysis = similar.fork()
        else:
            return Analysis(text, self._release)
        analysis.edit(Edit(Span(0, analysis.buffer.length), text))
        return analysis

    def keep(self, symbol: str | None, analysis: Analysis) -> None:
        """Takes an analysis back once it is complete."""
        analysis.on_progress = None
        self._kept[_aliases_of(analysis.buffer.text), symbol] = analysis
        self._length += analysis.buffer.length
        while self._length > _MAX_CHARACTERS or len(self._kept) > _MAX_ANALYSES:
            self._length -= self._kept.pop(next(iter(self._kept))).buffer.length


def _aliases_of(text: str) -> str:
    match = _ALIASES.match(text)
    return match[0] if match else ""

"""Finds declarations by a part of their name, also in text that has not been parsed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.host import flang_names
from omp_acc_lsp.ide.symbol_index import declarations
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, symbol_path, symbol_token, unquoted
from omp_acc_lsp.text.spans import Span

_DECLARING_OP = "|".join(map(re.escape, symbols.KIND_DECLARED_BY))
_DECLARATION = re.compile(
    rf"(?:\A\ufeff?|\n)[ \t]*+(?:"
    rf"(?P<op>{_DECLARING_OP})(?![\w.])(?:[\w \t]|\{{ *type[\w =]*+\}})*+(?P<symbol>{SYMBOL_NAME})"
    rf'|"(?P<generic_op>{_DECLARING_OP})"\(\) *+<\{{.*?\bsym_name *= *(?P<string>{QUOTED}))'
)


class Entry(NamedTuple):
    name: str
    kind: symbols.SymbolKind | None
    span: Span
    source_name: str  # the decoded form of a name that flang has uniqued
    description: str  # such as `procedure solve of module kernels`
    qualified_name: str = ""  # such as `kernels::solve`


def _entry(name: str, kind: symbols.SymbolKind | None, span: Span) -> Entry:
    variable = flang_names.privatized_variable(name) if kind is symbols.PRIVATIZER else None
    if decoded := variable._replace(noun="privatizer of") if variable else flang_names.decode(name):
        qualified = "::".join(filter(None, (*(scope.name for scope in decoded.scopes), decoded.name)))
        return Entry(name, kind, span, decoded.name, decoded.in_words(), qualified)
    return Entry(name, kind, span, "", kind.noun if kind else "")


def entries_of(snapshot: Snapshot) -> list[Entry]:
    return [_entry(each.name, each.kind, snapshot.span_of(each.place)) for each in declarations(snapshot)]


def skimmed_entries(text: str) -> Iterator[Entry]:
    """Finds the known kinds of declaration whose name is on their first line. This is much faster than parsing."""
    for match in _DECLARATION.finditer(text):
        kind = symbols.KIND_DECLARED_BY[match["op"] or match["generic_op"]]
        if match["op"]:
            yield _entry(symbol_path(match["symbol"])[0], kind, Span(*match.span("symbol")))
        else:
            yield _entry(unquoted(match["string"]), kind, Span(*match.span("string")))


class Query:
    """A search for symbols. Each of its words must be found with its letters in order, ignoring case."""

    def __init__(self, text: str) -> None:
        self._words = re.findall(r'[^\s@":]+', text.lower())
        self._whole = " ".join(self._words)
        self._is_qualified = "::" in text

    def label(self, entry: Entry) -> str:
        """Returns a label that starts with the source name if that was searched for, since VS Code filters by label."""
        symbol = symbol_token(entry.name)
        if self._is_qualified and entry.qualified_name:
            return f"{entry.qualified_name} ({symbol})"
        is_meant = any(word in entry.source_name.lower() for word in self._words)
        return f"{entry.source_name} ({symbol})" if is_meant else symbol

    def rank(self, entry: Entry) -> tuple[int, int] | None:
        """Returns a sort key in which lower is better, or None if the entry does not match."""
        names = entry.name.lower(), entry.source_name.lower()
        if self._whole and self._whole in names:
            return 0, len(entry.name)
        texts = (*names, entry.description.lower() if entry.source_name else "")
        worst = 1
        for word in self._words:
            if any(each.startswith(word) for each in names):
                continue
            if any(word in text for text in texts):
                worst = max(worst, 2)
            elif _has_in_order(names[0], word):
                worst = 3
            else:
                return None
        return worst, len(entry.name)


def _has_in_order(text: str, letters: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)

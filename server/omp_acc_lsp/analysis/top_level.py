"""Finds the top-level ops and aliases of a compiler's output by their indentation, without parsing them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.parser.lines import ALIAS_START, OP_START
from omp_acc_lsp.text.spans import Span

_MODULE = r'(?:module\b|"?builtin\.module\b)'
_OPENS_MODULE = re.compile(_MODULE).match
_FINDS_MODULE = re.compile(rf"\n{_MODULE}").search
# These match the line break before a top-level op or alias, or before the end of the outer module.
_INSIDE_MODULE = re.compile(r"\n(?: {0,2}+(?=[^\s^/}])|(?=\}))")
_WITHOUT_MODULE = re.compile(r"\n(?=[^\s^/}])")
_CUSTOM_NAME = re.compile(rf"[^@\n]*+({t.SYMBOL_NAME})").match
_GENERIC_NAME = re.compile(rf"sym_name = ({t.QUOTED})").search
_GOES_ON = re.compile(r"[\w$.]").match


class IrregularError(Exception):
    """The indentation of the text does not show its structure, so only the parser can find its ops."""


class TopLevel:
    """The pieces of one chunk. Each is an op, an alias, or the start or the end of the outer module."""

    def __init__(self, text: str) -> None:
        self.text = text
        first = t.skip_trivia(text, 0)
        has_module = _OPENS_MODULE(text, first) or _FINDS_MODULE(text)
        breaks = list((_INSIDE_MODULE if has_module else _WITHOUT_MODULE).finditer(text, first))
        self._heads = [first, *map(re.Match.end, breaks)]  # where the first token of each piece is
        self._starts = [0, *map(re.Match.start, breaks), len(text)]
        self.frame: list[int] = []  # the pieces that start or end an outer module
        self.declaring: dict[str, list[int]] = defaultdict(list)  # by a symbol with its `@`, or an alias
        for piece, (head, (_, end)) in enumerate(zip(self._heads, pairwise(self._starts), strict=True)):
            self._add(piece, head, end)

    def _add(self, piece: int, head: int, end: int) -> None:
        text = self.text
        balance = text.count("{", head, end) - text.count("}", head, end)
        if alias := ALIAS_START.match(text, head):
            self.declaring[alias[1]].append(piece)
        elif text.startswith("}", head):
            self.frame.append(piece)
            balance += 1
        elif text[head - 1 : head] != " " and _OPENS_MODULE(text, head):
            self.frame.append(piece)
            balance -= 1
        elif text.startswith("%", head) or not OP_START.match(text, head):
            raise IrregularError
        elif name := self.declared_name(piece):
            self.declaring[f"@{name}"].append(piece)
        if balance:
            raise IrregularError

    def declared_name(self, piece: int) -> str | None:
        head, end = self._heads[piece], self._starts[piece + 1]
        found = (_GENERIC_NAME if self.text.startswith('"', head) else _CUSTOM_NAME)(self.text, head, end)
        return found and t.unquoted(found[1].removeprefix("@"))

    def op_name(self, piece: int) -> str:
        """Returns the name of the piece's op, or else its first token."""
        return t.token_at(self.text, self._heads[piece]).strip('"')

    def span(self, piece: int) -> Span:
        return Span(self._starts[piece], self._starts[piece + 1])

    def at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._heads)) - 1

    def containing(self, name: str) -> Iterator[int]:
        """Yields the pieces in which a name appears, and is not only the start of a longer one."""
        position = 0
        while (position := self.text.find(name, position)) >= 0:
            position += len(name)
            if not _GOES_ON(self.text, position):
                yield (piece := self.at(position - 1))
                position = self._starts[piece + 1]

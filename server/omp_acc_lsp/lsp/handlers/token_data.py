"""Encodes semantic tokens as the protocol wants: five numbers for each, relative to the token before."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from omp_acc_lsp.ide.semantic_tokens.roles import DECLARED, Role
from omp_acc_lsp.lsp.document import Document, width
from omp_acc_lsp.text.spans import Span, common_ends

if TYPE_CHECKING:  # the legend is needed at launch, and the highlighter is not
    from omp_acc_lsp.ide.semantic_tokens.highlighter import TokenRange

# The data of a document, in parts of which an edit leaves most as they are.
Parts: TypeAlias = list["array[int]"]

# Standard types and modifiers only, which every theme has colours for. `keyword` is kept for omp and acc.
_STYLES = {
    Role.COMMENT: "comment",
    Role.DIRECTIVE: "macro documentation",
    Role.STRING: "string",
    Role.NUMBER: "number",
    Role.TYPE: "type",
    Role.ATTRIBUTE: "decorator",
    Role.KEY: "property",
    Role.CASE: "enumMember",
    Role.ALIAS: "macro",
    Role.OP: "keyword defaultLibrary",
    Role.HOST_OP: "method",
    Role.CLAUSE: "keyword",
    Role.HOST_KEYWORD: "modifier",
    Role.VALUE: "variable",
    Role.PARAMETER: "parameter",
    Role.CLAUSE_ARGUMENT: "property readonly",
    Role.BLOCK: "event",
    Role.FUNCTION: "function",
    Role.GLOBAL: "variable static readonly",
    Role.MODULE: "namespace",
    Role.RECIPE: "class",
    Role.ROUTINE: "interface",
    Role.SYMBOL: "struct",
}
LEGEND = lsp.SemanticTokensLegend(
    token_types=list(dict.fromkeys(style.split()[0] for style in _STYLES.values())),
    token_modifiers=["declaration", "readonly", "static", "documentation", "defaultLibrary"],
)


def _code(type_: str, *modifiers: str) -> tuple[int, int]:
    return LEGEND.token_types.index(type_), sum(1 << LEGEND.token_modifiers.index(name) for name in modifiers)


_CODES = {
    role + flag: _code(*style.split(), *modifiers)
    for role, style in _STYLES.items()
    for flag, modifiers in ((0, []), (DECLARED, ["declaration"]))
}
COMMENT_CODE = _CODES[Role.COMMENT]


class Encoder:
    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._known: WeakKeyDictionary[TokenRange, array[int]] = WeakKeyDictionary()

    def _body(self, token_range: TokenRange) -> array[int]:
        """Returns the cached encoding, without the first token's position, which depends on the text before it."""
        if token_range not in self._known:
            self._known[token_range] = self._encoded(token_range.text, token_range.pieces)
        return self._known[token_range]

    def parts(self, document: Document, token_ranges: Iterable[tuple[int, TokenRange]], within: Span) -> Parts:
        parts: Parts = []
        last_line = last_character = 0
        for offset, token_range in token_ranges:
            document.checkpoint()
            pieces = token_range.pieces
            if offset < within.start or within.end < offset + len(token_range.text):
                first = bisect_right(pieces[1::3], within.start - offset)
                pieces = pieces[3 * first : 3 * bisect_left(pieces[::3], within.end - offset)]
            if not pieces:
                continue
            line, character = document.line_and_character(offset + pieces[0])
            parts.append(array("I", (line - last_line, character - (last_character if line == last_line else 0))))
            parts.append(
                self._body(token_range) if pieces is token_range.pieces else self._encoded(token_range.text, pieces)
            )
            last_line, last_character = document.line_and_character(offset + pieces[-3])
        return parts

    def _encoded(self, text: str, pieces: Sequence[int]) -> array[int]:
        data: list[int] = []
        is_ascii, encoding = text.isascii(), self._encoding
        previous = pieces[0] if pieces else 0
        line_end = text.find("\n", previous) % (len(text) + 1)
        numbers = iter(pieces)
        for start, end, role in zip(numbers, numbers, numbers, strict=True):
            lines = 0
            if start > line_end:
                lines = text.count("\n", line_end, start)
                previous = text.rfind("\n", line_end, start) + 1
                line_end = text.find("\n", start) % (len(text) + 1)
            if is_ascii:
                data += lines, start - previous, end - start
            else:
                data += lines, width(text[previous:start], encoding), width(text[start:end], encoding)
            data += _CODES[role]
            previous = start
        return array("I", data[2:])


def joined(parts: Parts) -> list[int]:
    return array("I", b"".join(parts)).tolist()


def edits_between(old: Parts, new: Parts) -> list[lsp.SemanticTokensEdit]:
    """Returns at most one edit, which replaces whole tokens."""
    # The parts come in pairs of a first position and a body.
    head, tail = (count // 2 * 2 for count in common_ends(old, new))
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    if not removed and not added:
        return []
    start = sum(map(len, old[:head]))
    return [lsp.SemanticTokensEdit(start=start, delete_count=sum(map(len, removed)), data=joined(added))]

"""Splits the text around the cursor into words and tokens, without regard to any op's syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.parser.brackets import CLOSERS, body_end
from omp_acc_lsp.text.lines import line_start
from omp_acc_lsp.text.spans import Span

_LINE = re.compile(r"\ufeff?([ \t]*)[^\r\n]*")
# A name that is being typed before an arrow does not take its `-`.
_SUFFIX = r"(?:[\w$.]|-(?!>))*+"
# This matches the parts of a line. Group 1 is a word with its sigil, or a string, which may be unclosed.
_PART = re.compile(
    rf'//.*|(@?"(?:[^"\\]++|\\.?)*+"?|%{_SUFFIX}(?:#[0-9]*+)?|[\^!#]{_SUFFIX}|@[\w$.]*+|[\w$][\w$.]*+)', re.ASCII
)
_OP_NAME_SO_FAR = re.compile(r'"[\w$.]*')
_QUOTED_NAME = re.compile(r'@?"[\w$.]*"?')


class Line(NamedTuple):
    start: int
    end: int
    indentation: str


class Token(NamedTuple):
    text: str
    kind: str
    span: Span


def line_at(text: str, offset: int) -> Line:
    match = _LINE.match(text, line_start(text, offset))
    assert match is not None  # the pattern matches the empty string
    return Line(min(match.start(1), offset), match.end(), match[1])


def word_at(text: str, line: Line, offset: int) -> Span | None:
    """Returns the span that an item replaces. It is None in a comment, and in a string that names no op or symbol."""
    for part in _PART.finditer(text, line.start, line.end):
        start, end = part.span()
        if start > offset:
            break
        if end < offset or (start == offset and not part[1]):
            continue
        if not part[1]:
            return None
        if '"' in part[1]:
            return _quoted_word(text, Span(start, end), offset)
        if part[1][0] in "!#" and text.startswith("<", end):
            closed = body_end(text, end)
            end = closed if closed and closed <= line.end else end
        return Span(start, end)
    return Span(offset, offset)


def _quoted_word(text: str, string: Span, offset: int) -> Span | None:
    is_symbol = text[string.start] == "@"
    if not is_symbol and offset > string.start and not _OP_NAME_SO_FAR.fullmatch(text, string.start, offset):
        return None
    if re.fullmatch(f"@?{t.QUOTED}", text[slice(*string)]):
        return string
    name = _QUOTED_NAME.match(text, string.start)
    return Span(string.start, max(name.end() if name else 0, offset))


def partial_tokens(text: str, span: Span) -> list[Token]:
    """Tokenizes `span`. A group that does not close within it is split into its bracket and the tokens inside."""
    matches = t.TOKEN.finditer(text, *span) if span.start < span.end else ()
    return [Token(match[1], t.kind_of(match[1]), Span(*match.span(1))) for match in matches if match[1]]


def open_brackets(kinds: Sequence[str]) -> list[int]:
    opened: list[int] = []
    for index, kind in enumerate(kinds):
        if kind in CLOSERS:
            opened.append(index)
        elif opened and kind == CLOSERS[kinds[opened[-1]]]:
            opened.pop()
    return opened


def past_parentheses(kinds: Sequence[str]) -> Sequence[str]:
    """Returns what follows the parentheses that `kinds` starts with."""
    depth = 0
    for index, kind in enumerate(kinds):
        depth += (kind == "(") - (kind == ")")
        if depth == 0:
            return kinds[index + 1 :]
    return ()

"""Parses the pattern of a directive into text, regular expressions and variables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from omp_acc_lsp.lit.filecheck.numeric import NAME, TooLongError, line_block, numeric_block
from omp_acc_lsp.lit.filecheck.pieces import (
    LINE,
    Capture,
    Name,
    Numeric,
    Occurrence,
    Pattern,
    PatternError,
    Piece,
    Regex,
    Text,
    Use,
    names_in,
)
from omp_acc_lsp.lit.filecheck.regexes import validated
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span

# Of three brackets, the first is text.
_OPENER = re.compile(r"\{\{|\[\[(?!\[)")
_BRACKET = re.compile(r"\\.|[\[\]]")
_VARIABLE = re.compile(rf"({NAME})(?::(.*))?")
_LAST_GROUP = 9  # a regular expression cannot refer back to a later one


@lru_cache(100_000)
def parse_pattern(text: str, *, is_literal: bool = False) -> Pattern:
    if is_literal:
        return Pattern(text, (Text(Span(0, len(text)), text),))
    pieces: list[Piece] = []
    error = None
    try:
        for piece in _pieces(text):
            pieces.append(piece)
        _check_same_line_uses(pieces, text.rfind("|"))
    except PatternError as raised:
        error = raised.with_traceback(None)
    return Pattern(text, tuple(pieces), tuple(one for piece in pieces for one in _occurrences(piece)), error)


def _pieces(text: str) -> Iterator[Piece]:
    position = 0
    while opener := _OPENER.search(text, position):
        if opener.start() > position:
            yield Text(Span(position, opener.start()), text[position : opener.start()])
        piece = _regex(text, opener.start()) if opener[0] == "{{" else _block(text, opener.start())
        yield piece
        position = piece.span.end
    if position < len(text):
        yield Text(Span(position, len(text)), text[position:])


def _regex(text: str, start: int) -> Regex:
    if (end := text.find("}}", start)) < 0:
        raise PatternError(Span(start, len(text)), "`{{` starts a regular expression, but no `}}` ends it")
    span = Span(start, end + 2)
    return Regex(span, _valid(text[start + 2 : end], span))


def _valid(regex: str, span: Span) -> str:
    if error := validated(regex).error:
        raise PatternError(span, f"this regular expression is invalid: {error}")
    return regex


def _block(text: str, start: int) -> Piece:
    span = Span(start, _end_of_block(text, start))
    if text.startswith("#", start + 2):
        try:
            return numeric_block(text, span)
        except TooLongError:
            return Numeric(span, None, None, None)
    if text.startswith("@", start + 2):
        return line_block(text, span)
    if not (match := _VARIABLE.fullmatch(text, start + 2, span.end - 2)):
        written = quoted(text[start + 2 : span.end - 2].partition(":")[0])
        raise PatternError(span, f"`[[` starts a variable, but {written} is not the name of one")
    name = Name(Span(*match.span(1)), match[1])
    return Use(span, name) if match[2] is None else Capture(span, name, match[2] and _valid(match[2], span))


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start + 2):
        if bracket[0] == "]" and not depth:
            if text.startswith("]", bracket.end()):
                return bracket.end() + 1
            raise PatternError(Span(start, bracket.end()), "`[[` starts a variable, but only one `]` ends it")
        depth += (bracket[0] == "[") - (bracket[0] == "]")
    raise PatternError(Span(start, len(text)), "`[[` starts a variable, but no `]]` ends it")


def _occurrences(piece: Piece) -> Iterator[Occurrence]:
    if isinstance(piece, Capture | Use):
        yield Occurrence(piece.name, isinstance(piece, Capture), is_numeric=False)
    elif isinstance(piece, Numeric):
        for name in names_in(piece.expression):
            if name.text != LINE:
                yield Occurrence(name, is_definition=False, is_numeric=True)
        if piece.name:
            yield Occurrence(piece.name, is_definition=True, is_numeric=True)


def _check_same_line_uses(pieces: list[Piece], last_bar: int) -> None:
    """A string that is used on the line that defines it becomes a reference to a group, of which there are few."""
    groups = 0
    group_of: dict[str, int] = {}
    for piece in pieces:
        if isinstance(piece, Use) and group_of.get(piece.name.text, 0) > _LAST_GROUP:
            message = f"only the first {_LAST_GROUP} groups of a pattern can be used again on the same line"
            raise PatternError(piece.span, message)
        if isinstance(piece, Capture):
            group_of[piece.name.text] = groups + 1
            groups += 1 + validated(piece.regex).groups
        elif isinstance(piece, Regex):
            # FileCheck adds a group of its own if there is a `|` anywhere in the rest of the pattern.
            groups += validated(piece.regex).groups + (piece.span.start < last_bar)
        elif isinstance(piece, Numeric):
            groups += bool(piece.name)

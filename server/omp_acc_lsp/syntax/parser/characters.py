"""Finds what MLIR's lexer refuses in an op of any dialect: stray characters, and bad escapes in strings."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from omp_acc_lsp.syntax.limits import MAX_SYNTAX_ERRORS
from omp_acc_lsp.syntax.parser.brackets import body_end
from omp_acc_lsp.syntax.tokens import QUOTED, SUFFIX
from omp_acc_lsp.syntax.tree import ParseError
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span

_STRAY = r"[^\0\t\n\r -%(-:<-\[\]-_a-}]"
_STRAY_ASCII = re.findall(_STRAY, "".join(map(chr, range(128))).replace("\\", ""))
_ESCAPE = r'\\(?:["\\nt]|[0-9A-Fa-f]{2})'
# This matches up to the first stray character or invalid string, even in the body of a dialect's attribute.
_CLEAN = re.compile(rf'(?:[\0\t\n\r !#-%(-.0-:<-\[\]-_a-}}]++|"(?:[^"\\\n\f\v]++|{_ESCAPE})*+"|//.*|/)*+')
_PIECE = re.compile(rf'(?P<string>{QUOTED})|["].*|//.*|(?P<body>[!#]{SUFFIX}<)|(?P<stray>{_STRAY})(?P=stray)*')
_STRING = re.compile(QUOTED)
_IN_STRING = re.compile(rf"{_ESCAPE}|(\\.|[\f\v])")
# Unicode gives control characters no name.
_CONTROL_NAMES = {"\f": "form feed", "\v": "vertical tab", "\x1b": "escape", "\x85": "next line"}


def with_bad_characters(parse_errors: list[ParseError], text: str, within: Span | None = None) -> list[ParseError]:
    """Adds an error for each bad character of `text`, and sorts. It replaces any other error that starts there."""
    start, end = within or (0, len(text))
    found = [] if _is_clean(text[start:end]) else list(islice(_bad_characters(text, start, end), MAX_SYNTAX_ERRORS))
    explained = {parse_error.span.start for parse_error in found}
    found += [parse_error for parse_error in parse_errors if parse_error.span.start not in explained]
    return sorted(found, key=lambda parse_error: parse_error.span)


def _is_clean(text: str) -> bool:
    """Tests quickly for bad characters. In a compiler's output, only the lines with an escape need a closer look."""
    # Searching for each character by itself is quicker than one pass with a pattern.
    if not text.isascii() or any(map(text.__contains__, _STRAY_ASCII)):
        return _CLEAN.fullmatch(text) is not None
    end = 0
    while (escape := text.find("\\", end)) >= 0:
        start, end = line_around(text, escape)
        if not _CLEAN.fullmatch(text, start, end):
            return False
    return True


def _bad_characters(text: str, position: int, end: int) -> Iterator[ParseError]:
    has_closed_bodies = True
    while piece := _PIECE.search(text, position, end):
        position = piece.end()
        if piece["string"]:
            yield from _in_string(piece)
        elif piece["stray"]:
            yield _stray(piece)
        elif piece["body"] and has_closed_bodies:
            closed = body_end(text, position - 1)
            # An unclosed body has been reported, and searching for the end of each would take quadratic time.
            has_closed_bodies = closed is not None
            for string in _STRING.finditer(text, position, closed or position):
                yield from _in_string(string)
            position = closed or position


def _stray(run: re.Match[str]) -> ParseError:
    character = run["stray"]
    is_invisible = unicodedata.category(character) == "Cf"
    replacement = " " * len(run[0]) if character.isspace() else "" if is_invisible else None
    message = f"{_described(character)} is allowed only in a string or a comment"
    return ParseError(Span(*run.span()), message, replacement=replacement)


def _in_string(string: re.Match[str]) -> Iterator[ParseError]:
    for match in _IN_STRING.finditer(string.string, *string.span()):
        span, written = Span(*match.span()), match[1]
        if written in ("\f", "\v"):
            escape = f"\\{ord(written):02X}"
            yield ParseError(span, f"in a string, {_described(written)} must be written `{escape}`", replacement=escape)
        elif written:
            message = f'{quoted(written)} is not an escape; after `\\` comes `n`, `t`, `"`, `\\` or two hex digits'
            yield ParseError(span, message, replacement="\\0D" if written == "\\r" else f"\\{written}")


def _described(character: str) -> str:
    name = _CONTROL_NAMES.get(character) or unicodedata.name(character, "").lower()
    is_visible = character.isprintable() and character != "`"
    shown = quoted(character) if is_visible and character.isascii() else f"U+{ord(character):04X}"
    return f"the character {shown} ({name})" if name else f"the character {shown}"

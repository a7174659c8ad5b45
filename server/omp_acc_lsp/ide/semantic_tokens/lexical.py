"""Classifies text lexically: the inside of types and attributes, comments, and text that belongs to no op."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypeAlias

from omp_acc_lsp.ide.semantic_tokens.roles import DECLARED, Role
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.text.lines import skip_spaces

# A piece has a start, an end and a role. It is never empty, and never contains a line break.
Piece: TypeAlias = tuple[int, int, int]

# Flang writes derived types of 20 KB, again on every line. Their thousands of pieces would stall an editor.
_MAX_DETAILED_TYPE_LENGTH = 500
# Editors stop highlighting a line at about this column.
_MAX_LINE_WIDTH = 20_000
_HEAD_OF_LINE = re.compile(rf"([^\n]{{1,{_MAX_LINE_WIDTH}}}+)[^\n]*+")

_ATOM = re.compile(
    r"(?P<comment>//[^\r\n]*+)"
    r'|(?P<string>"(?>(?:[^"\\\r\n]++|\\[^\r\n]?)*)"?)'
    rf"|(?P<value>%{t.SUFFIX}(?:#[0-9]++)?)"
    rf"|(?P<symbol>{t.SYMBOL_NAME})"
    rf"|(?P<block>\^{t.SUFFIX})"
    rf"|(?P<named>[!#](?!-\}}){t.SUFFIX})"
    rf"|(?P<number>(?:(?!0x[0-9A-Fa-f]++\b)(?:[0-9]++|[?*])x)++|{t.NUMBER}|\?)"
    rf"|(?P<word>{t.NAME})"
    r"|->|(?<=\s)[<>]=|(?P<opener>[<{(\[])|(?P<closer>[>})\]])"
)
_ROLE_OF_ATOM = {
    "value": Role.VALUE,
    "symbol": Role.SYMBOL,
    "block": Role.BLOCK,
    "number": Role.NUMBER,
}
_NEXT_CHARACTER = re.compile(r"[ \t]*+(==|.?)")
_SHAPED_TYPES = ("memref", "tensor", "vector", "complex", "tuple")
_BUILTIN_ATTRIBUTES = frozenset(
    [*t.BUILTIN_WITH_ANGLES.split("|"), "distinct", "loc", "fused", "callsite", "at", "unknown"]
).difference(_SHAPED_TYPES)

# FileCheck's prefixes are the user's own, so any word in capitals counts, except for the usual ones such as TODO.
_DIRECTIVE = re.compile(
    r"(?<![^\s/])(?:(?!(?:TODO|FIXME|NOTE|XXX|NB)\b)[A-Z][A-Z0-9_-]++(?:\{LITERAL\})?:|omp-acc-lsp:"
    r"|(?P<expectation>expected-(?:error|warning|note|remark)(?:-re)?(?: *+@(?:[+-][0-9]++|[a-z]++))?))"
)
_WITHOUT_PATTERN = ("RUN:", "COM:", "DEFINE:", "REDEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "omp-acc-lsp:")


def pieces_of(text: str) -> list[Piece]:
    if len(text) > _MAX_DETAILED_TYPE_LENGTH and t.is_type(t.kind_of(text)) and text[-1] == ">" and "\n" not in text:
        return [(0, len(text), Role.TYPE)]
    pieces: list[Piece] = []
    for start, end, role in _atoms(text):
        if role == Role.TYPE and pieces and pieces[-1][1:] == (start, role):
            pieces[-1] = pieces[-1][0], end, role
        else:
            pieces.append((start, end, role))
    return pieces


def _matches(text: str) -> Iterator[re.Match[str]]:
    if len(text) <= _MAX_LINE_WIDTH:
        return _ATOM.finditer(text)
    return (match for line in _HEAD_OF_LINE.finditer(text) for match in _ATOM.finditer(text, *line.span(1)))


def _atoms(text: str) -> Iterator[Piece]:
    brackets = [("", False)]  # those that are open, each with whether it holds the parameters of a type
    role, previous = 0, ""
    for match in _matches(text):
        kind, atom, (start, end) = match.lastgroup, match[0], match.span()
        bracket, in_type = brackets[-1]
        if kind == "comment":
            yield from _comment(atom.rstrip(), start)
            continue
        if kind == "opener":
            if atom == "<":
                in_type = role == Role.TYPE
            brackets.append((atom, in_type))
            role = Role.TYPE if in_type and atom == "<" else 0
            # The word after `#acc<` completes the attribute's name.
            atom = "#<" if atom == "<" and previous.startswith("#") and "." not in previous else atom
        elif kind == "closer":
            role = Role.TYPE if in_type and atom == ">" and bracket == "<" else 0
            del brackets[max(len(brackets) - 1, 1) :]
        elif kind in ("string", "named", "word"):
            following = _next_character(text, end)
            if kind == "string":
                role = Role.KEY if following == "=" else Role.STRING
                end = start + len(atom.rstrip())
            elif kind == "named":
                role = _named_role(atom, following, is_outermost=not bracket)
            elif previous == "#<" and following != ">":
                role = Role.ATTRIBUTE
            else:
                is_entry = bracket == "{" and text[max(start - 80, 0) : start].rstrip()[-1:] in "{,"
                role = _word_role(atom, following, is_entry=is_entry, in_type=in_type)
        else:
            role = _ROLE_OF_ATOM.get(kind or "", 0)
        previous = atom
        if role:
            yield start, end, role


def _next_character(text: str, position: int) -> str:
    match = _NEXT_CHARACTER.match(text, position)
    return match[1] if match else ""


def _named_role(name: str, following: str, *, is_outermost: bool) -> int:
    if "." in name or following == "<":
        return Role.TYPE if name[0] == "!" else Role.ATTRIBUTE
    return Role.ALIAS + DECLARED if following == "=" and is_outermost else Role.ALIAS


def _word_role(word: str, following: str, *, is_entry: bool, in_type: bool) -> Role:
    if following == "=" or is_entry:
        return Role.KEY
    if in_type or t.is_type(word) or word in _SHAPED_TYPES:
        return Role.TYPE
    return Role.ATTRIBUTE if word in _BUILTIN_ATTRIBUTES else Role.CASE


def _comment(comment: str, start: int) -> Iterator[Piece]:
    found = _DIRECTIVE.search(comment)
    # A word in capitals in the middle of a sentence is no directive.
    if found is None or not (found["expectation"] or not comment[: found.start()].strip("/ \t")):
        yield start, start + len(comment), Role.COMMENT
        return
    yield start, start + found.start(), Role.COMMENT
    yield start + found.start(), start + found.end(), Role.DIRECTIVE
    position, origin = found.end(), skip_spaces(comment, found.end())
    if not found["expectation"] and found[0] not in _WITHOUT_PATTERN and origin < len(comment):
        from omp_acc_lsp.ide.filecheck.colours import pattern_roles  # here, so that only a test pays for it

        for first, end, role in pattern_roles(comment[origin:], "{" in found[0]):
            if position < origin + first:
                yield start + position, start + origin + first, Role.COMMENT
            yield start + origin + first, start + (position := origin + end), role
    if position < len(comment):
        yield start + position, start + len(comment), Role.COMMENT

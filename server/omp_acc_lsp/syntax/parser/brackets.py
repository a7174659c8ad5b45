"""Matches the brackets that the token pattern cannot: those that span lines or nest very deeply."""

from __future__ import annotations

import re

from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.syntax.tokens import BUILTIN_WITH_ANGLES, QUOTED, SUFFIX, TRIVIA, skip_trivia, token_at

CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}

_SIGNIFICANT = re.compile(rf'{QUOTED}|//.*|->|[!#]{SUFFIX}<|<{TRIVIA}=|[][(){{}}<>%"\n]')
_SIGNIFICANT_IN_BODY = re.compile(rf'{QUOTED}|->|[][(){{}}<>"\n]')
_STRING_OR_COMMENT = re.compile(rf'{QUOTED}|["].*|//.*')
_IS_DIALECT_NAME = re.compile(rf"[!#]{SUFFIX}").fullmatch
_OPENER_AFTER = {"loc": "("} | dict.fromkeys(BUILTIN_WITH_ANGLES.split("|"), "<")
# Free text may look like ops. With more such lines, the body is taken to be unclosed, which keeps the search short.
_MAX_OPS_IN_BODY = 8
_OP_ON_LINE = re.compile(r'[ \t]*+(?:%|"?\w++\.|return\b)').match


def opener_after(text: str, token: str, end: int) -> int | None:
    """Returns the offset of the bracket that continues `token`, which ends at `end`, if there is one."""
    if token in _OPENER_AFTER:
        position = skip_trivia(text, end)
        return position if text.startswith(_OPENER_AFTER[token], position) else None
    return end if text.startswith("<", end) and _IS_DIALECT_NAME(token) else None


def whole_token_end(text: str, start: int) -> int:
    token = token_at(text, start)
    end = start + len(token)
    opener = start if token == "<" else opener_after(text, token, end)
    return (opener is not None and (body_end if token[0] in "!#" else group_end)(text, opener)) or end


def body_end(text: str, start: int) -> int | None:
    """Returns the end of the body of a dialect's type or attribute.

    The body is free text in which only brackets and strings count: `//` starts no comment, and `%` no value.
    """
    expected: list[str] = []
    ops = 0
    for match in _SIGNIFICANT_IN_BODY.finditer(text, start):
        token = match[0]
        if token in CLOSERS:
            expected.append(CLOSERS[token])
        elif token == expected[-1]:
            expected.pop()
            if not expected:
                return match.end()
        elif token == "\n":
            ops += _OP_ON_LINE(text, match.end()) is not None
            if ops > _MAX_OPS_IN_BODY:
                return None
        elif len(token) == 1:
            return None
    return None


def group_end(text: str, start: int) -> int | None:
    """Returns the end of the group that opens at `start`, or None if a value or another op comes first."""
    expected = [CLOSERS[text[start]]]
    position, follows_comment = start + 1, False
    while match := _SIGNIFICANT.search(text, position):
        token, position = match[0], match.end()
        if token in CLOSERS:
            expected.append(CLOSERS[token])
        elif token == expected[-1]:
            expected.pop()
            if not expected:
                return position
        elif token in (")", "]", "}", "%", '"'):
            return None
        elif token[0] in "!#":
            if (end := body_end(text, position - 1)) is None:
                return None
            position = end
        elif token == "\n":
            # A key of a dictionary, or a named location, looks like an op.
            awaits_item = (
                text[max(match.start() - 200, start) : match.start()].rstrip()[-1:] in ",{([" or follows_comment
            )
            position = skip_trivia(text, position)
            is_name = expected[-1] == ")" and text.startswith('"', position)
            if lines.OP_START.match(text, position) and not (is_name or (awaits_item and _may_be_item(text, position))):
                return None
        follows_comment = token.startswith("//")
    return None


def _may_be_item(text: str, position: int) -> bool:
    return text[position] == '"' or lines.key_at(text, position) is not None


def any_braces_end(text: str, start: int) -> int:
    """Returns the end of the braces that open at `start`, whatever is inside, or else the end of the text."""
    depth = 0
    for match in re.compile(rf"{_STRING_OR_COMMENT.pattern}|[{{}}]").finditer(text, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0:
            return match.end()
    return len(text.rstrip())


def brace_balance(text: str) -> int:
    """Returns how many more braces are opened than closed."""
    not_code = "".join(_STRING_OR_COMMENT.findall(text))
    return text.count("{") - not_code.count("{") - text.count("}") + not_code.count("}")

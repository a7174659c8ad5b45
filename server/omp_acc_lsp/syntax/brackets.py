"""Matches the brackets that the token pattern cannot: those that span lines or nest very deeply."""

from __future__ import annotations

import re

from omp_acc_lsp.syntax import lines
from omp_acc_lsp.syntax.tokens import BUILTIN_WITH_ANGLES, QUOTED, SUFFIX, skip_trivia, token_at

CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}

_SIGNIFICANT = re.compile(rf'{QUOTED}|//.*|->|\s[<>]=|[][(){{}}<>%"\n]')
_STRING_OR_COMMENT = re.compile(rf'{QUOTED}|["].*|//.*')
_TAKES_ANGLES = re.compile(rf"[!#]{SUFFIX}|{BUILTIN_WITH_ANGLES}").fullmatch


def takes_group(token: str, following: str) -> bool:
    """Whether the bracket `following`, and all that is in it, is still a part of `token`."""
    return bool(_TAKES_ANGLES(token)) if following == "<" else following == "(" and token == "loc"


def whole_token_end(text: str, start: int) -> int:
    token = token_at(text, start)
    end = start + len(token)
    opener = start if token == "<" else end if takes_group(token, text[end : end + 1]) else None
    return (opener is not None and group_end(text, opener)) or end


def group_end(text: str, start: int) -> int | None:
    """Where the bracket at `start` is closed, unless a value or another op comes first."""
    expected: list[str] = []
    position, follows_comment = start, False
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
        elif token == "\n":
            # A key of a dictionary, or a named location, looks like an op.
            awaits_item = (
                text[max(match.start() - 200, start) : match.start()].rstrip()[-1:] in ",{([" or follows_comment
            )
            position = skip_trivia(text, position)
            if lines.OP_START.match(text, position) and not (awaits_item and _may_be_item(text, position)):
                return None
        follows_comment = token.startswith("//")
    return None


def _may_be_item(text: str, position: int) -> bool:
    return text[position] == '"' or lines.key_at(text, position) is not None


def any_braces_end(text: str, start: int) -> int:
    """Where the brace at `start` is closed, whatever is inside; else the end of the text."""
    depth = 0
    for match in re.compile(rf"{_STRING_OR_COMMENT.pattern}|[{{}}]").finditer(text, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0:
            return match.end()
    return len(text.rstrip())


def brace_balance(text: str) -> int:
    """How many more braces are opened than closed."""
    not_code = "".join(_STRING_OR_COMMENT.findall(text))
    return text.count("{") - not_code.count("{") - text.count("}") + not_code.count("}")

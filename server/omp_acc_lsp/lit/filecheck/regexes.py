"""Checks a regular expression as LLVM does, by POSIX's extended syntax."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from omp_acc_lsp.text.phrases import quoted

_CLASSES = ("alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit")
_MOST_REPEATS = 255
_REPEAT = re.compile(r"[*+?]|\{(?=[0-9])(?:([0-9]{1,9})(?:,([0-9]{0,9}))?\})?")
_WORD_BOUNDARY = re.compile(r"\[\[:[<>]:\]\]")
_SET_START = re.compile(r"\[\^?[\]-]?")
_CLASS = re.compile(r"\[:([A-Za-z]*)(:\])?")
_ELEMENT = r"\[\..*?\.\]|(?!\[\.)."
_RANGE = re.compile(rf"\[=.*?=\]|(?!\[=)({_ELEMENT})(?:-(?!\])({_ELEMENT}))?")


class Validated(NamedTuple):
    error: str = ""
    groups: int = 0


class _InvalidError(Exception):
    pass


@lru_cache(4096)
def validated(regex: str) -> Validated:
    try:
        return Validated(groups=_groups_in(regex))
    except _InvalidError as error:
        return Validated(str(error))


def _groups_in(regex: str) -> int:
    position = groups = 0
    open_groups: list[int] = []
    previous = "|"  # the last operator, `a` after an atom, or `*` after a repetition
    while position < len(regex):
        char = regex[position]
        if repeat := _REPEAT.match(regex, position):
            _check_repeat(repeat, previous)
            position, previous = repeat.end(), "*"
            continue
        position += 1
        if (char == "|" and previous in "|(") or (char == ")" and previous == "|" and open_groups):
            raise _InvalidError("an alternative is empty")
        if char == "(":
            groups += 1
            open_groups.append(groups)
        elif char == ")":
            if not open_groups:
                raise _InvalidError("this `)` closes nothing; `\\)` matches a parenthesis")
            open_groups.pop()
        elif char == "[":
            position = _end_of_set(regex, position - 1)
        elif char == "\\":
            if position == len(regex):
                raise _InvalidError("it ends with a backslash")
            if regex[position] in "123456789" and int(regex[position]) in (*open_groups, *range(groups + 1, 10)):
                raise _InvalidError(f"there is no group {regex[position]} to refer to")
            position += 1
        previous = char if char in "|(^" else "a"
    if open_groups:
        raise _InvalidError("a `(` is not closed; `\\(` matches a parenthesis")
    if previous == "|":
        raise _InvalidError("an alternative is empty" if regex else "it is empty")
    return groups


def _check_repeat(repeat: re.Match[str], previous: str) -> None:
    if previous == "*":
        raise _InvalidError(f"{quoted(repeat[0])} follows another repetition, and there are no lazy ones")
    if previous != "a":
        raise _InvalidError(f"{quoted(repeat[0])} has nothing to repeat")
    if repeat[0] == "{":
        raise _InvalidError("a count is not closed; before `}}`, put the repetition in parentheses")
    least = int(repeat[1] or 0)
    if not least <= int(repeat[2] or least) <= _MOST_REPEATS:
        raise _InvalidError(f"the counts of {quoted(repeat[0])} must rise, and be at most {_MOST_REPEATS}")


def _end_of_set(regex: str, position: int) -> int:
    if boundary := _WORD_BOUNDARY.match(regex, position):
        return boundary.end()
    position += len(next(_SET_START.finditer(regex, position))[0])
    while not regex.startswith(("]", "-]"), position):
        if named := _CLASS.match(regex, position):
            if not (named[1] in _CLASSES and named[2]):
                raise _InvalidError(f"{quoted(named[0])} is not a class of characters, such as `[:alpha:]`")
            position = named.end()
            continue
        if not (item := _RANGE.match(regex, position)):
            raise _InvalidError("a `[` is not closed; `\\[` matches a bracket")
        first, last = item[1] or "", item[2] or ""
        if first == "-":
            raise _InvalidError("a `-` between brackets must come first or last, or be part of a range")
        if len(first) == len(last) == 1 and (first + last).isascii() and first > last:
            raise _InvalidError(f"the range {quoted(item[0])} runs backwards")
        position = item.end()
    return regex.index("]", position) + 1

"""Tells C from Fortran, and replaces all that is not part of the directive with spaces, so that offsets are kept."""

from __future__ import annotations

import re

SENTINEL = r"(?:#[ \t]*pragma[ \t]+acc\b|(?i:[!c*]\$acc)\b)"

_SENTINEL = re.compile(rf"\s*{SENTINEL}")
_ONLY_C = re.compile(r"\[|->|&&|\|\||!=|\\\s*\n")
_ONLY_FORTRAN = re.compile(
    r"^\s*[A-Z]|[\w)]%[A-Za-z]|\([^)]*\w\s*\(|\.[A-Za-z]+\.(?![\w.]*\s*[,)])|(?i:\.(?:true|false|n?eqv|and|or)\.)|&\s*\n"
)
_C_TRIVIA = re.compile(r"\\(?=[ \t]*[\r\n])|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_FORTRAN_TRIVIA = re.compile(
    r"(?<=[\r\n])[ \t]*(?:[!c*]\$acc[&+]?[ \t]*&?|&)|&(?=[ \t]*(?:!|[\r\n]))|![^\r\n]*", re.IGNORECASE
)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def strip_directive(text: str) -> tuple[str, bool]:
    """Returns the text without its sentinel, continuation marks and comments, and whether it is Fortran."""
    if sentinel := _SENTINEL.match(text):
        text, is_fortran = _spaces(sentinel) + text[sentinel.end() :], "$" in sentinel[0]
    else:
        is_fortran = not _ONLY_C.search(text) and bool(_ONLY_FORTRAN.search(text))
        text = re.sub(r"(?i)\A\s*acc\b", _spaces, text)
    return (_FORTRAN_TRIVIA if is_fortran else _C_TRIVIA).sub(_spaces, text), is_fortran

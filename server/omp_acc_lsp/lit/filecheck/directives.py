"""Finds the directives that one run of FileCheck reads, wherever in a line they appear."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_letters, digits
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.options import Options
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import Pattern
from omp_acc_lsp.text.spans import Span

SUFFIXES = ("NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY")
# These are the kinds of the directives that FileCheck recognises and refuses.
JOINED_NOT, BAD_COUNT, UNDERSCORE = REFUSED_KINDS = "joined with NOT", "bad count", "underscore"

_WORD_CHARACTERS = frozenset(f"{ascii_letters}{digits}_-")
_MOST_REPEATS = 2**31 - 1
_JOINED = "(?:DAG|NEXT|SAME|EMPTY)"
_ENDING = re.compile(
    rf"(?:(?P<dash>[-_])(?:(?P<suffix>{'|'.join(SUFFIXES)})|COUNT-(?P<count>[0-9]{{1,20}})))?"
    r"(?P<literal>\{\s*LITERAL\s*(?:,\s*LITERAL\s*)*\})?:"
    rf"|[-_](?:(?P<joined>{_JOINED}-NOT:|NOT-{_JOINED}:)|COUNT-(?!0*[1-9][0-9]*\{{)[\w-]*:?)"
)


class Directive(NamedTuple):
    span: Span  # from its prefix to its colon
    prefix: str
    kind: str  # one of `SUFFIXES` or `REFUSED_KINDS`, `COUNT`, or empty for a plain one
    pattern_start: int  # the spans in `pattern` count from here
    pattern: Pattern
    repeats: int = 1  # the number after `COUNT-`
    is_literal: bool = False

    @property
    def pattern_span(self) -> Span:
        return Span(self.pattern_start, self.pattern_start + len(self.pattern.text))


def directives_in(text: str, options: Options, within: Span | None = None) -> list[Directive]:
    """Returns the directives in order. The first on a line has the rest of that line as its pattern."""
    keeps_blanks = {"strict-whitespace", "match-full-lines"} <= options.switches
    finder = _finder(options.prefixes, options.comment_prefixes)
    found = []
    position, end = within or (0, len(text))
    while match := finder.search(text, position, end):
        start, prefix = match.start(), match[1]
        position = match.end(1)
        if start and text[start - 1] in _WORD_CHARACTERS:
            continue
        if prefix in options.comment_prefixes:
            position = match.end() if match[2].startswith(":") else position
        elif reading := _read(match[2], keeps_blanks):
            length, kind, skipped, pattern, repeats, is_literal = reading
            span = Span(start, position + length)
            found.append(Directive(span, prefix, kind, position + skipped, pattern, repeats, is_literal))
            position = match.end()
    return found


def is_read(line: str, prefixes: tuple[str, ...], comment_prefixes: tuple[str, ...]) -> bool:
    """Returns whether a line starts with a directive, or with a prefix of comments."""
    match = _finder(prefixes, comment_prefixes).match(line)
    return bool(match and (match[2].startswith(":") if match[1] in comment_prefixes else _ENDING.match(match[2])))


@lru_cache(256)
def _finder(*groups: Iterable[str]) -> re.Pattern[str]:
    """Where one prefix starts another, FileCheck tries only the longest."""
    prefixes = sorted({prefix for group in groups for prefix in group if prefix}, key=len, reverse=True)
    return re.compile(rf"({'|'.join(map(re.escape, prefixes)) or '(?!)'})([^\r\n]*)")


@lru_cache(100_000)
def _read(rest: str, keeps_blanks: bool) -> tuple[int, str, int, Pattern, int, bool] | None:
    """Reads what follows a prefix on its line."""
    if not (ending := _ENDING.match(rest)):
        return None
    repeats, is_literal = int(ending["count"] or 1), bool(ending["literal"])
    if "_" in ending[0][:1]:
        kind = UNDERSCORE
    elif ending["joined"]:
        kind = JOINED_NOT
    elif ending[0].startswith("-COUNT"):
        kind = "COUNT" if ending["count"] and 0 < repeats <= _MOST_REPEATS else BAD_COUNT
    else:
        kind = ending["suffix"] or ""
    written = rest[ending.end() :]
    skipped = len(rest) - len(written if keeps_blanks else written.lstrip(" \t"))
    pattern = parse_pattern(written if keeps_blanks else written.strip(" \t"), is_literal=is_literal)
    return ending.end(), kind, skipped, pattern, repeats, is_literal

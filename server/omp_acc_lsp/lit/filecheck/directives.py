"""Finds the directives that one run of FileCheck reads, wherever in a line they appear."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.options import Options
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import Pattern
from omp_acc_lsp.text.spans import Span

SUFFIXES = ("NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY")
# These are the kinds of the directives that FileCheck recognises and refuses.
JOINED_NOT, BAD_COUNT, UNDERSCORE = REFUSED_KINDS = "joined with NOT", "bad count", "underscore"

_MOST_REPEATS = 2**31 - 1
_JOINED = "(?:DAG|NEXT|SAME|EMPTY)"
_ENDING = re.compile(
    rf"(?:(?P<dash>[-_])(?:(?P<suffix>{'|'.join(SUFFIXES)})|COUNT-(?P<count>[0-9]{{1,20}})))?"
    r"(?P<literal>\{[ \t]*LITERAL[ \t]*(?:,[ \t]*LITERAL[ \t]*)*\})?:"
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
    found = []
    for match in _finder(options.prefixes, options.comment_prefixes).finditer(text, *(within or ())):
        prefix, rest = match.group("prefix", "rest")
        if prefix not in options.comment_prefixes and (reading := _read(rest, keeps_blanks)):
            start, position = match.span("prefix")
            length, kind, skipped, pattern, repeats, is_literal = reading
            span = Span(start, position + length)
            found.append(Directive(span, prefix, kind, position + skipped, pattern, repeats, is_literal))
    return found


def is_read(text: str, prefixes: tuple[str, ...], comment_prefixes: tuple[str, ...]) -> bool:
    """Returns whether a text has a directive, or a prefix of comments."""
    return bool(_finder(prefixes, comment_prefixes).search(text))


@lru_cache(256)
def _finder(prefixes: tuple[str, ...], comment_prefixes: tuple[str, ...]) -> re.Pattern[str]:
    """A prefix must start a word. Where one prefix starts another, FileCheck tries only the longer."""
    known = sorted(filter(None, {*prefixes, *comment_prefixes}))
    choices = []
    for prefix in known:
        longer = (re.escape(one.removeprefix(prefix)) for one in known if one != prefix and one.startswith(prefix))
        conditions = [f"(?<![A-Za-z0-9_-]{re.escape(prefix)})", *(f"(?!{rest})" for rest in longer)]
        choices.append(re.escape(prefix) + "".join(conditions) + "(?=:)" * (prefix in comment_prefixes))
    return re.compile(rf"(?P<prefix>{'|'.join(choices) or '(?!)'})(?={_ENDING.pattern})(?P<rest>[^\r\n]*)")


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

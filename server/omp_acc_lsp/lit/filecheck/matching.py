"""Finds where a pattern matches in a tool's output, and which line is most like a pattern that does not.

It serves to keep and to explain checks. Whether a test passes is always left to the real FileCheck, so numeric
expressions match any number here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.pieces import Capture, Pattern, Regex, Text, Use
from omp_acc_lsp.text.spans import Span

_BLANKS = re.compile(r"[ \t]+")
_ANY_NUMBER = r"-?(0x)?[0-9a-fA-F]+"
_ANY_NAME = r"[%@#!^]?[-A-Za-z0-9_.$]+(#[0-9]+)?"
_REGEX_PART = re.compile(r"\[\[:[<>]:\]\]|\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*)\]|\\(.)")
_SET_PART = re.compile(r"\[:(\w+):\]|[\\\[\]&~|]")
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_MOST_SPANNED = 2000  # characters, for a regular expression that can match a line break


class Match(NamedTuple):
    span: Span
    captures: dict[str, Span]
    guesses: dict[str, Span]  # what stood in the place of each variable whose value was not given


class _Wildcard(NamedTuple):
    regex: re.Pattern[str]
    name: str = ""
    is_guess: bool = False


def canonical(text: str, switches: frozenset[str]) -> str:
    """Returns a text as FileCheck compares it."""
    return text if "strict-whitespace" in switches else _BLANKS.sub(" ", text)


@lru_cache(4096)
def _compiled(regex: str, flags: int) -> re.Pattern[str]:
    """Translates POSIX's syntax. There, a backslash is text between brackets, and quotes any letter elsewhere."""

    def in_set(part: re.Match[str]) -> str:
        return _CLASSES.get(part[1], "") if part[1] else f"\\{part[0]}"

    def translated(part: re.Match[str]) -> str:
        if part[3]:
            return part[0] if part[3] in "123456789" else re.escape(part[3])
        if part[2] is None:
            return r"\b"
        members = f"[{part[1]}{_SET_PART.sub(in_set, part[2])}]"
        return rf"(?:(?!\n){members})" if part[1] else members

    try:
        return re.compile(_REGEX_PART.sub(translated, regex), flags)
    except re.error:
        return re.compile(".*")


class Matcher:
    def __init__(self, text: str, switches: frozenset[str] = frozenset()) -> None:
        """`text` is canonical."""
        self.text = text
        self._switches = switches
        self._ignores_case = "ignore-case" in switches
        self._folded = self._fold(text)

    def search(self, pattern: Pattern, within: Span, values: Mapping[str, str]) -> Match | None:
        return next(self.matches(pattern, within, values), None)

    def matches(self, pattern: Pattern, within: Span, values: Mapping[str, str]) -> Iterator[Match]:
        """Yields the first match that starts on each line."""
        parts, text = list(self._parts(pattern, values)), self._folded
        spans_lines = any("[:space:]" in getattr(piece, "regex", "") for piece in pattern.pieces)
        literals = [part for part in parts if isinstance(part, str)]
        key = "" if spans_lines else max(literals, key=len, default="")
        position = within.start
        while parts and position <= within.end and (found := text.find(key, position, within.end)) >= 0:
            start, end = max(text.rfind("\n", 0, found) + 1, position), text.find("\n", found) % (len(text) + 1)
            limit = min(end + _MOST_SPANNED * spans_lines, within.end)
            if self._has_in_order(literals, start, limit) and (
                match := self._first(parts, range(start, min(end, limit) + 1), limit)
            ):
                yield match
            position = end + 1

    def _fold(self, text: str) -> str:
        return re.sub("[A-Z]+", lambda word: word[0].lower(), text) if self._ignores_case else text

    def _parts(self, pattern: Pattern, values: Mapping[str, str]) -> Iterator[str | _Wildcard]:
        flags = re.MULTILINE | (re.IGNORECASE if self._ignores_case else 0)
        defined: set[str] = set()
        if "match-full-lines" in self._switches:
            yield _Wildcard(_compiled("^ *", flags))
        for piece in pattern.pieces:
            if isinstance(piece, Text):
                yield self._fold(canonical(piece.text, self._switches))
            elif isinstance(piece, Regex):
                yield _Wildcard(_compiled(canonical(piece.regex, self._switches), flags))
            elif isinstance(piece, Capture):
                defined.add(piece.name.text)
                yield _Wildcard(_compiled(piece.regex, flags), piece.name.text)
            elif not isinstance(piece, Use):
                yield _Wildcard(_compiled(_ANY_NUMBER, flags))
            elif piece.name.text in defined:
                yield _Wildcard(_compiled(".*", flags), piece.name.text, is_guess=True)
            elif piece.name.text in values:
                yield self._fold(values[piece.name.text])
            else:
                yield _Wildcard(_compiled(_ANY_NAME, flags), piece.name.text, is_guess=True)
        if "match-full-lines" in self._switches:
            yield _Wildcard(_compiled(" *$", flags))

    def _has_in_order(self, literals: list[str], position: int, end: int) -> bool:
        for literal in literals:
            if (position := self._folded.find(literal, position, end)) < 0:
                return False
            position += len(literal)
        return True

    def _first(self, parts: list[str | _Wildcard], starts: range, limit: int) -> Match | None:
        """Backtracks, but tries each part at each place only once: `re` may never finish with many `.*`."""
        tried: set[tuple[int, int]] = set()
        first = parts[0]
        for start in starts:
            if isinstance(first, str) and not self._folded.startswith(first, start):
                continue
            pending = [(0, Match(Span(start, start), {}, {}))]
            while pending:
                index, match = pending.pop()
                if index == len(parts):
                    return match
                if (index, match.span.end) not in tried:
                    tried.add((index, match.span.end))
                    pending += ((index + 1, longer) for longer in self._extended(match, parts, index, limit))
        return None

    def _extended(self, match: Match, parts: list[str | _Wildcard], index: int, limit: int) -> Iterator[Match]:
        """Yields the ways to match one more part, the longest last."""
        (start, at), part, text = match.span, parts[index], self._folded
        if isinstance(part, str):
            if text.startswith(part, at, limit):
                yield match._replace(span=Span(start, at + len(part)))
            return
        if not (greedy := part.regex.match(text, at, limit)):
            return
        following = parts[index + 1] if index + 1 < len(parts) else ""
        known = (match.captures | match.guesses).get(part.name) if part.is_guess else None
        # Unlike POSIX, `re` takes the first alternative and not the longest.
        for end in range(at, (limit if "|" in part.regex.pattern else greedy.end()) + 1):
            if isinstance(following, str) and not text.startswith(following, end):
                continue
            if end != greedy.end() and (part.regex.pattern.endswith("$") or not part.regex.fullmatch(text, at, end)):
                continue
            named = {part.name: Span(at, end)} if part.name and not known else {}
            if not known or text[slice(*known)] == text[at:end]:
                captures, guesses = ({}, named) if part.is_guess else (named, {})
                yield Match(Span(start, end), match.captures | captures, match.guesses | guesses)


@lru_cache(20_000)
def _trigrams(text: str) -> frozenset[str]:
    words = (f" {word} " for word in re.findall(r"[\w.]+", text))
    return frozenset(word[index : index + 3] for word in words for index in range(len(word) - 2))


def likeness(pattern: Pattern, line: str, values: Mapping[str, str]) -> float:
    """Returns from 0 to 1, mostly by how much of the pattern's text the line has."""
    texts = (
        piece.text if isinstance(piece, Text) else values.get(piece.name.text, " ") if isinstance(piece, Use) else " "
        for piece in pattern.pieces
    )
    wanted, present = _trigrams("".join(texts)), _trigrams(line)
    common = len(wanted & present)
    return common and 0.85 * common / len(wanted) + 0.15 * common / len(present)

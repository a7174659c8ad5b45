"""Tells whether a comment that FileCheck passes over was meant as a directive, and as which."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.comments import is_prose, looks_like_pattern, meant_word
from omp_acc_lsp.lit.filecheck.directives import SUFFIXES, is_read
from omp_acc_lsp.lit.filecheck.options import DEFAULT_PREFIX

_HEAD = re.compile(
    r"(?P<name>[-\w]{1,80}+)(?P<modifier>[ \t]?[{(\[][ \t]*(?i:lit\w*)[ \t]*[})\]]?|\{\w+\}(?=:))?"
    r"(?P<late>(?: ?- ?|[ .])[A-Z0-9][-A-Z0-9]{0,20}+(?=[ \t]*:))?(?P<colon>[ \t]*[:;\uff1a]|[.,](?= ))?[ \t]*"
)
_SUFFIX = re.compile(rf"-(?:{'|'.join(SUFFIXES)}|COUNT-[0-9]+)$")
_COUNT = re.compile(r"([A-Z]+)-?([0-9]+)")
_CAPITALS = re.compile(r"[A-Z][A-Z0-9_-]*")
_START_OF_IR = re.compile(r"[%@^#!]\S|[a-z_]+\.[a-z_]|(?:call|define|store|br|ret) |(?:return|\})$")
_LITERAL = "LITERAL"
_LONGEST_COMMENT = 1000  # the rest tells nothing more

# These start remarks, or the directives of lit and of flang's own test scripts.
_OTHER_WORDS = frozenset(
    {"TODO", "FIXME", "NOTE", "NB", "XXX", "BUG", "HACK", "EXPECTED", "EXAMPLE", "INPUT", "OUTPUT", "BEFORE", "AFTER"}
    | {"RUN", "COM", "REQUIRES", "UNSUPPORTED", "XFAIL", "DEFINE", "REDEFINE", "ALLOW_RETRIES", "OPTIONS", "TEST"}
    | {"ERROR", "WARNING", "PORTABILITY", "BECAUSE", "DEF", "REF", "CASE", "SEE", "IMPORTANT"}
)
_ALSO_PREFIXES = ("BEFORE", "AFTER", "INPUT", "OUTPUT")
# With such a word in its prefix, a directive was turned off on purpose.
_TURNED_OFF = re.compile(r"(?:^|[-_])(?:TODO|FIXME|DISABLED?|SKIP(?:PED)?|OFF|COM|XFAIL|BROKEN)(?:[-_]|$)")


class Cause(Enum):
    TYPO = auto()
    NO_COLON = auto()
    OTHER_PREFIX = auto()


class Unread(NamedTuple):
    cause: Cause
    written: str  # up to the colon, or to what stands in its place
    meant: str | None = None  # with its colon
    prefix: str = ""  # if it is another one
    is_surely_check: bool = True  # otherwise it is one only if another line with its prefix is


class _Head(NamedTuple):
    written: str
    name: str  # its words, joined with `-`
    has_colon: bool
    is_literal: bool
    rest: str


@lru_cache(100_000)
def unread_directive(comment: str, prefixes: tuple[str, ...], comment_prefixes: tuple[str, ...]) -> Unread | None:
    """Returns the directive that a comment was meant as, if any. `comment` is the text after the comment mark."""
    if not (match := _HEAD.match(comment)) or is_read(match[0], prefixes, comment_prefixes):
        return None
    name = "-".join(filter(None, (match["name"].strip("-"), (match["late"] or "").strip(" .-"))))
    rest = comment[match.end() : _LONGEST_COMMENT].rstrip()
    is_prefix = name in prefixes or (name in _ALSO_PREFIXES and ("[[" in rest or "{{" in rest))
    if (name in _OTHER_WORDS and not is_prefix) or _TURNED_OFF.search(name):
        return None
    head = _Head(match[0].rstrip(), name, (match["colon"] or "").endswith(":"), bool(match["modifier"]), rest)
    if meant := _meant(head, prefixes):
        return _misspelt(head, *meant)
    if not head.has_colon:
        return None
    suffixes = (name.removeprefix(f"{prefix}-") for prefix in prefixes if name.startswith(f"{prefix}-"))
    if any(one.partition("-")[0] in (*SUFFIXES, "COUNT") or (one.islower() and not is_prose(rest)) for one in suffixes):
        return Unread(Cause.TYPO, head.written)
    return None if match["late"] else _with_other_prefix(head)


def _meant(head: _Head, prefixes: tuple[str, ...]) -> tuple[str, str] | None:
    """Returns the prefix and the ending that a head spells, with at most a typo in each."""
    name = head.name
    splits = [(prefix, len(prefix)) for prefix in prefixes if name.startswith(prefix)]
    for cut in reversed([match.start() for match in re.finditer(r"[-_]|$", name)]):
        prefix = meant_word(name[:cut], prefixes)
        # One that differs only in its number, such as `CHECK2`, is another prefix.
        if prefix and name[:cut].rstrip("0123456789") != prefix.rstrip("0123456789"):
            splits.append((prefix, cut))
    for prefix, cut in splits:
        if (ending := _meant_ending(name[cut:], is_literal=head.is_literal)) is not None:
            return prefix, ending
    return None


def _meant_ending(suffix: str, *, is_literal: bool) -> str | None:
    """Returns what should follow the prefix, such as `-NEXT` or `{LITERAL}`."""
    words = [word for word in re.split(r"[-_]", suffix.upper()) if word]
    others = [word for word in words if not meant_word(word, [_LITERAL])]
    joined, modifier = "-".join(others), f"{{{_LITERAL}}}" * (is_literal or others != words)
    if not joined:
        return modifier
    if (count := _COUNT.fullmatch(joined)) and meant_word(count[1], ["COUNT"]):
        return f"-COUNT-{count[2]}{modifier}"
    meant = meant_word(joined, SUFFIXES)
    return meant and f"-{meant}{modifier}"


def _misspelt(head: _Head, prefix: str, ending: str) -> Unread | None:
    """The less a comment looks like a directive, the more its rest must look like a pattern."""
    is_spelt_right = head.written.rstrip(";.,\uff1a") == prefix + ending
    is_in_capitals = head.name.isupper() or is_spelt_right
    is_short = bool(head.rest or ending == "-EMPTY") and not is_prose(head.rest)
    if head.has_colon:
        is_check = (
            looks_like_pattern(head.rest)
            or (is_in_capitals and bool(ending or is_short))
            or (bool(ending) and is_short)
        )
    elif ending:
        is_check = is_in_capitals and is_short
    else:
        is_check = is_spelt_right and looks_like_pattern(head.rest)
    cause = Cause.NO_COLON if is_spelt_right else Cause.TYPO
    return Unread(cause, head.written, f"{prefix}{ending}:") if is_check else None


def _with_other_prefix(head: _Head) -> Unread | None:
    prefix, rest = _SUFFIX.sub("", head.name), head.rest
    if not _CAPITALS.fullmatch(prefix) or prefix.startswith("RUN") or re.search(r"%s\b", rest):
        return None
    has_signs = DEFAULT_PREFIX in prefix or "[[" in rest or "{{" in rest or bool(_START_OF_IR.match(rest))
    is_sure = prefix != head.name or prefix == DEFAULT_PREFIX or (has_signs and not is_prose(rest))
    return Unread(Cause.OTHER_PREFIX, head.written, None, prefix, is_sure)

"""Tells a typo from what may be the syntax of a release whose table we do not have."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.shapes import Shape, Shapes

_SEPARATORS = (",", ":", "=", "->", "to")
_UNSEPARATED = re.compile(r"(?:[0-9?*)]|(?<!-)>) +(?!x )[\w?!]")
_MIN_TYPO_LENGTH = 5
_MAX_TYPO_LENGTH = 100


@lru_cache(1024)
def has_typo(shapes: Shapes, shape: Shape) -> bool:
    """Returns whether an op's syntax error is one in any release.

    That is so if brackets or counts do not match, or if one separator or one letter is all that is wrong.
    """
    failure = shapes.read_op(shape).failure
    if failure is None:
        return False
    if failure.message or t.JUNK in shape or any(shape.count(a) != shape.count(b) for a, b in ("()", "[]", "{}")):
        return True
    before, rest = shape[: failure.tokens.first], shape[failure.tokens.first :]
    mended = [(*before, kind, *rest) for kind in failure.expected if kind in _SEPARATORS]
    mended += [(*before, kind, *rest[1:]) for kind in failure.expected if rest and is_typo(rest[0], [kind])]
    if rest and rest[0] in _SEPARATORS:
        mended.append((*before, *rest[1:]))
    if before and before[-1] in _SEPARATORS:
        mended.append((*before[:-1], *rest))
    return any(not shapes.read_op(one).is_opaque for one in mended)


def has_typo_in_type(text: str) -> bool:
    """Returns whether a malformed type lacks a parenthesis, or the separator between two of its parts."""
    return text.count("(") != text.count(")") or _UNSEPARATED.search(text) is not None


def is_typo(word: str, known: Iterable[str]) -> bool:
    """Returns whether one letter that is added, dropped, changed or moved gives a known word."""
    return any(mistyped_as(word, known))


def mistyped_as(word: str, known: Iterable[str]) -> Iterator[str]:
    """Yields the known words of which `word` is a typo."""
    if len(word) <= _MAX_TYPO_LENGTH and (len(word) >= _MIN_TYPO_LENGTH or "." in word):
        own = _without_a_letter(word)
        yield from (one for one in known if abs(len(one) - len(word)) < 2 and own & _without_a_letter(one))


@lru_cache(2048)
def _without_a_letter(word: str) -> frozenset[str]:
    return frozenset({word, *(word[:index] + word[index + 1 :] for index in range(len(word)))})

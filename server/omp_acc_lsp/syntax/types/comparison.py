"""Follows aliases and compares types. Where two texts might mean one type, the result is unknown."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache

from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.syntax.types.model import MAX_TYPE_DEPTH, Type, parse_type

_MAX_EXPANSION = 200_000
_MAX_CACHED = 8192
_MAX_NESTED_ALIASES = 32

_ALIAS = re.compile(rf"{QUOTED}|(?:!|^#)[\w$-]++(?![.<])")  # an attribute's alias may name a type
# A parameter such as a number or a keyword can be written in one way only, unlike a layout or another attribute.
_HAS_ONE_FORM = re.compile(r"\w*|\?|\.\.\.").fullmatch


class Sameness(Enum):
    SAME = "same"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


class Types:
    """Parses and compares the types of one chunk, in which these aliases are defined."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = aliases
        self.parse = lru_cache(_MAX_CACHED)(self._parse)

    def compare(self, one: str | None, other: str | None) -> Sameness:
        if one is None or other is None:
            return Sameness.UNKNOWN
        return Sameness.SAME if one == other else compare(self.parse(one), self.parse(other))

    def same(self, one: str | None, other: str | None) -> bool:
        return self.compare(one, other) is Sameness.SAME

    def differ(self, one: str | None, other: str | None) -> bool:
        return one != other and self.compare(one, other) is Sameness.DIFFERENT

    def pointee(self, pointer: str | None) -> str | None:
        return self.parse(pointer).pointee.text or None

    def _parse(self, type_: str | None) -> Type:
        return parse_type(type_ and self.expanded(type_))

    def expanded(self, type_: str) -> str:
        """Replaces the aliases. It stops at a cycle or an explosion, which leaves the type unknown."""
        for _ in range(_MAX_NESTED_ALIASES if self._aliases else 0):
            budget = _MAX_EXPANSION

            def value_of(match: re.Match[str]) -> str:
                nonlocal budget
                value = self._aliases.get(match[0], match[0])
                budget -= len(value)
                return value if budget > 0 else match[0]

            previous, type_ = type_, _ALIAS.sub(value_of, type_)
            if type_ == previous or len(type_) > _MAX_EXPANSION:
                break
        return type_


def compare(first: Type, second: Type) -> Sameness:
    """Two types differ if they do at any level, and are the same if they are at every level."""
    result, pending = Sameness.SAME, [(first, second, 0)]
    while pending:
        one, other, depth = pending.pop()
        if one.text == other.text:
            continue
        level = _compare_outermost(one, other) if depth < MAX_TYPE_DEPTH else Sameness.UNKNOWN
        if level is Sameness.DIFFERENT:
            return level
        if level is Sameness.UNKNOWN:
            result = level
        elif one.identifier is None:
            pairs = zip(one.inner + one.results, other.inner + other.results, strict=True)
            pending += [(*pair, depth + 1) for pair in pairs]
    return result


def _compare_outermost(one: Type, other: Type) -> Sameness:
    if not (one.name and other.name):
        return Sameness.UNKNOWN
    if not (one.is_known or other.is_known):
        return Sameness.SAME if (one.name, one.parameters) == (other.name, other.parameters) else Sameness.UNKNOWN
    if (one.name, one.identifier) != (other.name, other.identifier):
        return Sameness.DIFFERENT
    if one.identifier is not None:  # a record or a named struct is identified by its name alone
        return Sameness.SAME
    if one.parameters != other.parameters:
        is_certain = all(map(_HAS_ONE_FORM, one.parameters + other.parameters))
        return Sameness.DIFFERENT if is_certain else Sameness.UNKNOWN
    outlines = {(type_.dimensions, len(type_.inner_texts), len(type_.result_texts)) for type_ in (one, other)}
    return Sameness.SAME if len(outlines) == 1 else Sameness.DIFFERENT

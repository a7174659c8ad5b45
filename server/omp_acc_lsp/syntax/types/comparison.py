"""Compares types, which are kept as text. Where two spellings might mean one type, the answer is unknown."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from enum import Enum
from functools import lru_cache

from omp_acc_lsp.syntax.tokens import QUOTED, integer_value, without_trivia
from omp_acc_lsp.syntax.types.model import Type, parse_type

_LONGEST_EXPANSION = 200_000
_MAX_KEPT = 8192
_MAX_NESTED_ALIASES = 32
_KNOWN_DIALECTS = ("llvm", "fir", "hlfir", "omp", "acc")

_ALIAS = re.compile(rf"{QUOTED}|(?:!|^#)[\w$-]++(?![.<])")  # an attribute's alias may stand for a type
_RECORD_BODY = re.compile(r"\{[^{}]*\}")
_FIELD_PIECE = re.compile(rf"{QUOTED}|[<>(),]")
_HEAD = re.compile(r"!?[\w.$]+|\(")
# Most of flang's types, which have only one spelling.
_PLAIN = re.compile(r"(?:!fir\.(?:ref|box|heap|ptr|array)<|[1-9][0-9]*+x|\?x)*+[if][1-9][0-9]*+>*+").fullmatch


def _in_decimal(number: re.Match[str]) -> str:
    """In `memref<0xf32>`, the number is `0`. In the body of an unknown dialect's type, it is only text."""
    is_shape = number.string.endswith(("memref<", "tensor<", "array<"), 0, number.start()) and "x" in number[0]
    return number[0] if is_shape or _MAY_VARY.search(number.string) else str(integer_value(number[0]))


# Applied in order, to a type without blanks.
_RESPELLINGS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(r"^!(\w+)<(\w.*)>$"), r"!\1.\2"),
    (re.compile(r"(?<!^)!llvm\."), ""),
    (re.compile(r"(?<=[<x])0+(?=[0-9]+x)"), ""),
    (re.compile(r"i0(?:(?<!\wi0)|(?<=\b[su]i0)|(?<=[0-9?*]xi0)|(?<=x[su]i0))0*(?=[0-9])"), "i"),
    (re.compile(r"0(?<=[<,]0)(?:x[0-9A-Fa-f]{1,16}|[0-9]{1,20})(?=[,>])"), _in_decimal),
    (re.compile(r"\bptr<0>"), "ptr"),
    (re.compile(r"(!fir\.char<[0-9]+),1>"), r"\1>"),
    (re.compile(r"^(memref<.*),0>$"), r"\1>"),
]
# Layouts, named structs, function types, unknown dialects and the like have further spellings.
_MAY_VARY = re.compile(rf'[#"]|->|affine_map|strided|^memref<.*:|\bvec<|!(?!(?:{"|".join(_KNOWN_DIALECTS)})\.)')


class Sameness(Enum):
    SAME = "same"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


class Types:
    """The types of one chunk, which has these aliases."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = aliases
        self.canonical = lru_cache(_MAX_KEPT)(self._canonical)
        self.parse = lru_cache(_MAX_KEPT)(self._parse)
        self.head = lru_cache(_MAX_KEPT)(self._known_head)

    def compare(self, one: str | None, other: str | None) -> Sameness:
        if one is None or other is None:
            return Sameness.UNKNOWN
        if one == other:
            return Sameness.SAME
        one, other = self.canonical(one), self.canonical(other)
        if one == other:
            return Sameness.SAME
        heads = _head(one), _head(other)
        if not all(heads):
            return Sameness.UNKNOWN
        if heads[0] != heads[1] and any(map(_is_known, heads)):
            return Sameness.DIFFERENT
        return Sameness.UNKNOWN if _MAY_VARY.search(one) or _MAY_VARY.search(other) else Sameness.DIFFERENT

    def differ(self, one: str | None, other: str | None) -> bool:
        return one != other and self.compare(one, other) is Sameness.DIFFERENT

    def _known_head(self, type_: str | None) -> str:
        """`!fir.ref` of `!fir.ref<i32>`. Empty if the type is unknown, or of a dialect that we do not know."""
        head = _head(self.canonical(type_)) if type_ else ""
        return head if _is_known(head) else ""

    def pointee(self, pointer: str | None) -> str | None:
        return self.parse(pointer).pointee.text or None

    def same(self, one: str | None, other: str | None) -> bool:
        return self.compare(one, other) is Sameness.SAME

    def _parse(self, type_: str | None) -> Type:
        return parse_type(type_ and self.expanded(type_))

    def expanded(self, type_: str) -> str:
        """With aliases replaced. Cycles and explosions are cut short, which leaves the type unknown."""
        for _ in range(_MAX_NESTED_ALIASES if self._aliases else 0):
            budget = _LONGEST_EXPANSION

            def value_of(match: re.Match[str]) -> str:
                nonlocal budget
                value = self._aliases.get(match[0], match[0])
                budget -= len(value)
                return value if budget > 0 else match[0]

            previous, type_ = type_, _ALIAS.sub(value_of, type_)
            if type_ == previous or len(type_) > _LONGEST_EXPANSION:
                break
        return type_

    def _canonical(self, type_: str) -> str:
        type_ = self.expanded(type_)
        if _PLAIN(type_):
            return type_
        type_ = without_trivia(type_)
        # A FIR record is identified by its name alone.
        for _ in range(64):
            type_, removed = _RECORD_BODY.subn("", type_) if "!fir.type<" in type_ else (type_, 0)
            if not removed:
                break
        for pattern, replacement in _RESPELLINGS:
            type_ = pattern.sub(replacement, type_)
        return type_


def _head(canonical: str) -> str:
    """Empty for an alias that could not be expanded."""
    match = _HEAD.match(canonical)
    return "" if match is None or (match[0][0] == "!" and "." not in match[0]) else match[0]


def _is_known(head: str) -> bool:
    return bool(head) and (head[0] != "!" or head[1:].partition(".")[0] in _KNOWN_DIALECTS)


def struct_fields(body: str) -> list[str]:
    """`body` is what an LLVM struct has in parentheses."""
    fields, depth, start = [], 0, 0
    for piece in _FIELD_PIECE.finditer(body):
        depth += (piece[0] in "<(") - (piece[0] in ">)")
        if piece[0] == "," and not depth:
            fields.append(body[start : piece.start()])
            start = piece.end()
    return [field.strip() for field in (*fields, body[start:])]

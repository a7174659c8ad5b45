"""Groups the ops that differ only in names, so that what follows from the rest is worked out once for all of them.

A compiler's output has many times fewer variants than ops. Sorting an op into one does not parse its attributes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.tree import REGION_TOKEN
from omp_acc_lsp.syntax.types.extents import without_extents

if TYPE_CHECKING:
    from omp_acc_lsp.ir.core import Op

_MAX_KEPT = 20_000
# Their ops ask at most whether two extents are equal. In others, such as llvm, an index has to be within an extent.
_WITH_FAMILIES = ("fir", "hlfir", "func", "omp", "acc")
_IGNORED_KINDS = (t.VALUE, t.BLOCK, t.LOCATION)
_KINDS_LIKE_TOKENS = (t.LONG_NUMBER, t.ITERATED_TYPE, *(f"{name}<>" for name in t.BUILTIN_WITH_ANGLES.split("|")))
_KINDS_WITH_NAMES = (t.SYMBOL, t.DICTIONARY, t.ANGLES)
# Between two strings there is always a comma or a space, so this cannot take the end of one for the start of another.
_NAME_STRING = re.compile(r'name = "[A-Za-z0-9_$.%():-]++')


@dataclass(slots=True, eq=False)
class Family:
    """The variants that differ only in the extents of their types, and have equal extents in the same places.

    The constants of one wide integer type are a family too.
    """

    is_readable: bool
    # Once an op has passed its local rules with operands of the types that it states, these rules remain.
    remaining_rules: Sequence[Any] | None = None


@dataclass(slots=True, eq=False)
class Variant:
    """The ops of one shape with the same types and attributes.

    They may differ in their regions and locations, in the names of values, blocks and symbols, and in the strings of
    attributes such as `uniq_name`, whose keys end in `name`.
    """

    family: Family
    stated_types: Sequence[str]  # those with a `!` or a body
    # For the types of the operands with which an op has passed its local rules, this has the rules that remain.
    remaining_rules: dict[tuple[str | None, ...], Sequence[Any]]


@dataclass(slots=True)
class _OfShape:
    pick: Callable[[tuple[str, ...]], tuple[str, ...]]  # gives the tokens that count as they are
    with_names: Sequence[int]  # the tokens that count without the names in them
    variants: dict[Hashable, Variant]
    families: dict[Hashable, Family]


class Variants:
    """The variants of one chunk."""

    def __init__(self, aliases: Iterable[str]) -> None:
        self._of_shapes: dict[OpLayout, _OfShape] = {}
        self._count = 0
        self._may_hide_extents = any(alias.startswith("!") for alias in aliases)
        # For each text of a declaration that was without findings, this has the checks that its copies need.
        self.passed_declarations: dict[str, list[Any]] = {}

    def assign(self, ops: Iterable[Op]) -> None:
        """Sets the `variant` of each op that has none yet."""
        if self._count > _MAX_KEPT:
            self._of_shapes, self._count = {}, 0
        of_shapes = self._of_shapes
        for op in ops:
            if op.variant is not None:
                continue
            layout, tokens = op.node.layout, op.node.tokens
            known = of_shapes.get(layout) or of_shapes.setdefault(layout, _of_shape(tokens))
            key = known.pick(tokens)
            for index in known.with_names:
                key += _without_names(tokens[index])
            if (variant := known.variants.get(key)) is None:
                variant = known.variants[key] = self._new_variant(op, key, known.families)
            op.variant = variant

    def _new_variant(self, op: Op, key: Sequence[str], families: dict[Hashable, Family]) -> Variant:
        self._count += 1
        types = [op.node.tokens[index] for index in op.node.layout.compound_type_tokens]
        if types and op.dialect in _WITH_FAMILIES and not self._may_hide_extents:
            pattern = _pattern_of_extents(key)
        elif _is_modest_constant(op, key):
            pattern = ()
        else:
            return Variant(Family(op.is_readable), types, {})
        return Variant(families.get(pattern) or families.setdefault(pattern, Family(op.is_readable)), types, {})


def _pattern_of_extents(key: Sequence[str]) -> Hashable:
    pattern: list[str | int] = []
    numbers: dict[str, int] = {}
    for text, extents in map(without_extents, key):
        pattern.append(text)
        for extent in extents:
            pattern.append(numbers.setdefault(extent, len(numbers)))
    return tuple(pattern)


def _is_modest_constant(op: Op, key: Sequence[str]) -> bool:
    """Returns whether the op only gives a number that surely fits its type, as an extent or a bound does."""
    is_number = op.name == "arith.constant" and len(key) == 1 and key[0].isdecimal() and len(key[0]) < 10
    return is_number and op.result_types in (["index"], ["i32"], ["i64"])


@lru_cache(256)
def _without_names(token: str) -> tuple[str, ...]:
    return (_NAME_STRING.sub('name = "\0', t.without_symbol_names(token)),)


def _of_shape(tokens: Sequence[str]) -> _OfShape:
    # Any other token is the same in all the ops of a shape.
    kinds = {
        index: kind
        for index, (token, kind) in enumerate(zip(tokens, t.kinds_of(tokens), strict=True))
        if (kind != token or kind in _KINDS_LIKE_TOKENS) and kind not in _IGNORED_KINDS and token is not REGION_TOKEN
    }
    with_names = [index for index, kind in kinds.items() if kind in _KINDS_WITH_NAMES]
    others = [index for index, kind in kinds.items() if kind not in _KINDS_WITH_NAMES]
    # With a single index, `itemgetter` gives no tuple, so that one is a slice.
    pick = (
        itemgetter(*others) if len(others) > 1 else itemgetter(slice(others[0], others[0] + 1) if others else slice(0))
    )
    return _OfShape(pick, with_names, {}, {})

"""Groups the ops that differ only in names, so that what follows from the rest is worked out once for all of them.

A compiler's output has many times fewer variants than ops. Sorting an op into one does not parse its attributes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.tree import REGION_TOKEN

if TYPE_CHECKING:
    from omp_acc_lsp.ir.core import Op

_MAX_KEPT = 20_000
_IGNORED_KINDS = (t.VALUE, t.BLOCK, t.LOCATION)
_KINDS_LIKE_TOKENS = (t.LONG_NUMBER, t.ITERATED_TYPE, *(f"{name}<>" for name in t.BUILTIN_WITH_ANGLES.split("|")))
_KINDS_WITH_NAMES = (t.SYMBOL, t.DICTIONARY, t.ANGLES)
# Between two strings there is always a comma or a space, so this cannot take the end of one for the start of another.
_without_names = re.compile(rf'(@){t.NAME}|(name = ")[\w$.%():-]++').split


@dataclass(slots=True, eq=False)
class Variant:
    """The ops of one shape with the same types and attributes.

    They may differ in their regions and locations, in the names of values, blocks and symbols, and in the strings of
    attributes such as `uniq_name`, whose keys end in `name`.
    """

    is_readable: bool
    # For the types of the operands with which an op has passed its local rules, this has the rules that remain.
    remaining_rules: dict[tuple[str | None, ...], Any] = field(default_factory=dict)


class _OfShape(NamedTuple):
    pick: Callable[[Sequence[str]], Hashable]  # gives the tokens that count as they are
    with_names: Sequence[int]  # the tokens that count without the names in them
    variants: dict[Hashable, Variant]


class Variants:
    """The variants of one chunk."""

    def __init__(self) -> None:
        self._of_shapes: dict[OpLayout, _OfShape] = {}
        self._count = 0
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
            pick, with_names, variants = of_shapes.get(layout) or of_shapes.setdefault(layout, _of_shape(tokens))
            key = pick(tokens)
            for index in with_names:
                key = key, *_without_names(tokens[index])
            if (variant := variants.get(key)) is None:
                variant = variants[key] = Variant(op.is_readable)
                self._count += 1
            op.variant = variant


def _of_shape(tokens: Sequence[str]) -> _OfShape:
    # Any other token is the same in all the ops of a shape.
    kinds = {
        index: kind
        for index, (token, kind) in enumerate(zip(tokens, t.kinds_of(tokens), strict=True))
        if (kind != token or kind in _KINDS_LIKE_TOKENS) and kind not in _IGNORED_KINDS and token is not REGION_TOKEN
    }
    with_names = [index for index, kind in kinds.items() if kind in _KINDS_WITH_NAMES]
    others = [index for index, kind in kinds.items() if kind not in _KINDS_WITH_NAMES]
    return _OfShape(itemgetter(*others) if others else len, with_names, {})

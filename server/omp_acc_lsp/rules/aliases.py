"""Aliases of types and attributes."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from omp_acc_lsp.model.fields import Context
from omp_acc_lsp.model.ir import Place
from omp_acc_lsp.model.module import Chunk
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.registry import chunk_rule, unit_rule
from omp_acc_lsp.rules.remedies import respell
from omp_acc_lsp.rules.scope import Scope
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted

# With a dot or a body it would be a dialect's own type or attribute.
_ALIAS = re.compile(r"[!#][\w$-]+").fullmatch
_NEIGHBOURS = 25

_sorted_aliases: WeakKeyDictionary[Context, list[str]] = WeakKeyDictionary()


@unit_rule("undefined-alias")
def undefined_alias(scope: Scope) -> Iterator[Finding]:
    """An omp or acc op uses a type alias that is not defined.

    ```diff
     !pointer = !llvm.ptr
     func.func @f(%x: !pointer) {
    -  omp.flush(%x : !poniter)
    +  omp.flush(%x : !pointer)
       return
     }
    ```
    """
    aliases = scope.unit.context.aliases
    undefined = {type_ for type_ in scope.unit.stated_types if type_ not in aliases and _ALIAS(type_)}
    for op in scope.unit.verified_ops if undefined else ():
        for index, token in enumerate(op.node.tokens):
            if token in undefined and op.is_readable:
                suggestion, place = nearest(token, _aliases_near(token, op.context)), op.token_place(index)
                message = f"there is no alias named {quoted(token)}{did_you_mean(suggestion)}"
                yield Finding(place, message, op.named_if_distant(place), respell(place, suggestion))


def _aliases_near(name: str, context: Context) -> list[str]:
    """In the alphabet. A file may have a hundred thousand, and as many slips."""
    if (names := _sorted_aliases.get(context)) is None:
        names = _sorted_aliases[context] = sorted(context.aliases)
    index = bisect_left(names, name)
    return names[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS]


@chunk_rule("redefined-alias")
def redefined_alias(chunk: Chunk) -> Iterator[Finding]:
    """Two aliases of a type or an attribute have one name.

    ```diff
     !counter = i32
    -!counter = i64
    +!wide_counter = i64
    ```
    """
    first: dict[str, Place] = {}
    has_repeats = sum(len(segment.aliases) for segment in chunk.alias_segments) > len(chunk.context.aliases)
    for segment in chunk.alias_segments if has_repeats else ():
        for alias in segment.aliases:
            place = Place(segment, alias.span)
            if first.setdefault(alias.name, place) != place:
                yield Finding(
                    place,
                    f"{quoted(alias.name)} is already defined",
                    [(first[alias.name], "first defined here")],
                )

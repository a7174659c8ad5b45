"""Aliases of types and attributes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from omp_acc_grammar.elements import FunctionType, walk
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, typo_fixes
from omp_acc_lsp.rules.rule import chunk_rule, parse_error_rule, unit_rule
from omp_acc_lsp.syntax.tokens import is_alias
from omp_acc_lsp.text.phrases import counted, did_you_mean, nearest, quoted
from omp_acc_lsp.text.spans import Span

_NEIGHBOURS = 25

_sorted_aliases: WeakKeyDictionary[ChunkContext, list[str]] = WeakKeyDictionary()


@unit_rule("undefined-alias")
def undefined_alias(context: CheckContext) -> Iterator[Finding]:
    """An op uses an alias that is not defined.

    ```diff
     !pointer = !llvm.ptr
     func.func @f(%x: !pointer) {
    -  omp.flush(%x : !poniter)
    +  omp.flush(%x : !pointer)
       return
     }
    ```
    """
    aliases = context.unit.context.aliases
    undefined = {type_ for type_ in context.unit.stated_types if type_ not in aliases and is_alias(type_)}
    for op in context.unit.checked_ops if undefined else ():
        for index, token in enumerate(op.node.tokens):
            if token in undefined and op.is_readable and index != op.node.layout.signature_alias:
                yield _undefined(token, op, op.token_place(index))


@parse_error_rule("undefined-alias")
def undefined_attribute_alias(context: CheckContext) -> Iterator[Finding]:
    for op in context.unit.unreadable_ops:
        for name, alias in op.fields.undefined_aliases:
            yield _undefined(alias, op, op.attribute_place(name))


@parse_error_rule("syntax-error")
def wrong_signature(context: CheckContext) -> Iterator[Finding]:
    for op in context.unit.link_errors.wrong_signatures:
        token = op.node.layout.signature_alias
        if token is None or (not op.is_generic and is_alias(op.node.tokens[token])):
            continue
        written, place = op.node.tokens[token], op.token_place(token)
        if signature := op.aliased_signature:
            values, types = counted(len(op.operands), "value"), counted(len(signature.inner_texts), "type")
            yield Finding(place, f"{values} but {types} in {quoted(written)}; each value needs one")
        elif not is_alias(op.context.attribute_reader.followed(written)) or written not in op.context.aliases:
            yield Finding(place, f"expected a function type, as in `(...) -> ...`, found {quoted(written)}")


@parse_error_rule("syntax-error")
def plain_type_as_signature(context: CheckContext) -> Iterator[Finding]:
    # A host op's syntax gives up at a dialect's type in the place of its function type, as that may be an alias.
    for op in context.unit.unreadable_ops:
        layout, tokens = op.node.layout, op.node.tokens
        if not (layout.is_opaque and layout.failure is None and op.definition) or op.definition.opaque_parts:
            continue
        has_signature = any(isinstance(one, FunctionType) for one in walk(op.definition.syntax or ()))
        if has_signature and tokens[-2:-1] == (":",) and context.types.parse(tokens[-1]).dialect:
            message = f"expected a function type, as in `(...) -> ...`, found {quoted(tokens[-1])}"
            yield Finding(op.token_place(len(tokens) - 1), message)


def _undefined(alias: str, op: Op, place: Place) -> Finding:
    suggestion = nearest(alias, _aliases_near(alias, op.context))
    if (start := place.text.rfind(alias)) >= 0:
        place = Place(place.segment, Span(start, start + len(alias)).shifted(place.span.start))
    message = f"there is no alias named {quoted(alias)}{did_you_mean(suggestion)}"
    return Finding(place, message, op.named_if_distant(place), typo_fixes(place, suggestion if start >= 0 else None))


def _aliases_near(name: str, context: ChunkContext) -> list[str]:
    """Returns the aliases next to `name` in alphabetical order. A file may have too many to compare them all."""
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

"""Completes a type with that of the value before the colon, or else with the likely ones."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from omp_acc_grammar import elements as el
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.items import LONGEST_DETAIL, MAX_NAMES, Kind, Offer
from omp_acc_lsp.ide.completion.names import aliases
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.values import type_named, visible_values
from omp_acc_lsp.ide.completion.words import open_brackets
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import Want
from omp_acc_lsp.text.phrases import shortened

_COMMON = ("i32", "i64", "index", "f32", "f64", "i1", "i8", "i16", "!llvm.ptr", "!acc.data_bounds_ty")
_MAX_NEARBY = 20
# These attributes hold the type that the op's variable points to.
_POINTEES = ("var_type", "varType", "element_type")


def _offer(type_: str, detail: str = "") -> Offer:
    return Offer(shortened(type_, LONGEST_DETAIL), Kind.TYPE, (type_,), detail)


def types(site: Site, want: Want | None) -> Iterator[Offer]:
    spelling = _value_before(site, want) if want else None
    if spelling and (known := type_named(site, spelling)):
        yield _offer(known, f"type of {spelling}")
        return
    context = site.chunk.context
    name = want.element.group if want and isinstance(want.element, el.Types) else ""
    group = want and (want.definition.operands.get(name) or want.definition.results.get(name))
    nearby = dict.fromkeys(value.type for value in islice(visible_values(site), MAX_NAMES))
    likely = [group.type] if group and group.type else [*_implied(site, want), *islice(nearby, _MAX_NEARBY), *_COMMON]
    for offer in (*map(_offer, filter(None, likely)), *aliases(site, "!")):
        if not group or legality.type_fits(offer.plain_text(), group, context.types):
            yield offer


def _implied(site: Site, want: Want | None) -> list[str | None]:
    """Returns the types that the first operand suggests, since a map, a data op or arithmetic gives a result of its
    type.
    """
    if want is None or not (want.definition.is_omp_or_acc or want.definition.same_type):
        return []
    start = site.op.node.layout.name_token if site.op else 0
    variable = next((token.text for token in site.before[start:] if token.kind == t.VALUE), None)
    type_ = type_named(site, variable) if variable else None
    if want.slot:
        return [site.chunk.context.types.pointee(type_)] if want.slot.name in _POINTEES else []
    return [type_]


def _value_before(site: Site, want: Want) -> str | None:
    """Returns the operand whose type is being completed."""
    written = site.kinds[want.first :]
    match want.element:
        case el.Types(group):
            depth = 0
        case el.FunctionType(group, _) if open_brackets(written) == [0]:
            depth = 1
        case _:
            return None
    untyped = site.trace.untyped
    operands = (
        sorted(i for one in untyped.values() for i in one) if group == el.ALL_OPERANDS else untyped.get(group, [])
    )
    position = nesting = 0
    for kind in written:
        nesting += (kind == "(") - (kind == ")")
        position += kind == "," and nesting == depth
    return site.before[operands[position]].text if position < len(operands) and nesting == depth else None

"""Completes a type with that of the value before the colon, or else with the likely ones."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from omp_acc_grammar import elements as el
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.items import MAX_DETAIL_LENGTH, MAX_NAMES, Completion, Kind
from omp_acc_lsp.ide.completion.names import aliases
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.type_names import type_names
from omp_acc_lsp.ide.completion.values import type_named, visible_values
from omp_acc_lsp.ide.completion.words import open_brackets
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import ExpectedToken
from omp_acc_lsp.text.phrases import shortened

_COMMON = ("i32", "i64", "index", "f32", "f64", "i1", "i8", "i16", "!llvm.ptr", "!acc.data_bounds_ty")
_MAX_NEARBY = 20
# These attributes hold the type that the op's variable points to.
_POINTEES = ("var_type", "varType", "element_type")


def _type_completion(type_: str, detail: str = "") -> Completion:
    return Completion(shortened(type_, MAX_DETAIL_LENGTH), Kind.TYPE, (type_,), detail)


def types(site: Site, expected: ExpectedToken | None) -> Iterator[Completion]:
    spelling = _value_before(site, expected) if expected else None
    if spelling and (known := type_named(site, spelling)):
        yield _type_completion(known, f"type of {spelling}")
        return
    context = site.chunk.context
    name = expected.element.group if expected and isinstance(expected.element, el.Types) else ""
    group = expected and (expected.definition.operands.get(name) or expected.definition.results.get(name))
    nearby = dict.fromkeys(value.type for value in islice(visible_values(site), MAX_NAMES))
    likely = (
        [group.type] if group and group.type else [*_implied(site, expected), *islice(nearby, _MAX_NEARBY), *_COMMON]
    )
    for completion in (*map(_type_completion, filter(None, likely)), *aliases(site, "!")):
        if not group or legality.type_fits(completion.plain_text(), group, context.types):
            yield completion
    # Without the sigil, the names would bury the likely types.
    yield from type_names(site) if site.typed and not (group and group.type) else ()


def _implied(site: Site, expected: ExpectedToken | None) -> list[str | None]:
    """Returns the types that the first operand suggests, since a map, a data op or arithmetic gives a result of its
    type.
    """
    if expected is None or not (expected.definition.is_omp_or_acc or expected.definition.same_type):
        return []
    start = site.op.node.layout.name_token if site.op else 0
    variable = next((token.text for token in site.before[start:] if token.kind == t.VALUE), None)
    type_ = type_named(site, variable) if variable else None
    if expected.slot:
        return [site.chunk.context.types.pointee(type_)] if expected.slot.name in _POINTEES else []
    return [type_]


def _value_before(site: Site, expected: ExpectedToken) -> str | None:
    """Returns the operand whose type is being completed."""
    written = site.kinds[expected.first :]
    match expected.element:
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

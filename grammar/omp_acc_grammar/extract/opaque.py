"""Decides which parts of an op are opaque, so that something new in ODS costs only that part."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.extract.records import UNKNOWN

_BRACKETS = [[el.Literal("("), el.Literal(")")], [el.Literal("["), el.Literal("]")]]


def with_unknown_constraints(op: Definition, attributes: Mapping[str, Definition]) -> Definition:
    """Lists the constraints of `op` that nothing can check. `attributes` are those of the omp and acc dialects."""

    def is_known(slot: AttributeSlot) -> bool:
        if slot.kind == "dialect":
            return slot.detail in attributes and attributes[slot.detail].syntax is not None
        return slot.kind not in ("keyword", "property") and (slot.kind != "dense" or bool(slot.detail))

    groups = [name for name, group in (*op.operands.items(), *op.results.items()) if group.constraint == UNKNOWN]
    slots = {name: slot._replace(kind=UNKNOWN, detail="") for name, slot in op.attributes.items() if not is_known(slot)}
    # An op of another dialect has no name here.
    lacks_parent = "" in (*op.parents, *op.ancestors)
    parts = [f"the constraint on `{name}`" for name in (*groups, *slots)] + ["its parent ops"] * lacks_parent
    op = replace(op, parents=(), ancestors=()) if lacks_parent else op
    return replace(op, attributes={**op.attributes, **slots}, opaque_parts=tuple(parts))


def without_unknown_kinds(op: Definition) -> Definition:
    """Lets an operand, a result or an attribute whose constraint is unknown be anything."""
    operands, results = (
        {name: one._replace(constraint="") if one.constraint == UNKNOWN else one for name, one in groups.items()}
        for groups in (op.operands, op.results)
    )
    slots = {name: one._replace(kind="any") if one.kind == UNKNOWN else one for name, one in op.attributes.items()}
    return replace(op, operands=operands, results=results, attributes=slots)


def fits(syntax: el.Syntax, definition: Definition, operands: Iterable[str] = ()) -> bool:
    """Tells whether syntax from `custom.formats` still suits the fields that ODS has, and mentions all `operands`."""
    unread = set(operands) & definition.operands.keys()
    for element in el.walk(syntax):
        match element:
            case el.Operands(group) | el.Types(group):
                if group in definition.attributes and definition.is_omp_or_acc:
                    return False
                unread.discard(group)
            case el.AttributeValue(name) | el.ImpliedAttribute(name) | el.Counted(name) if name != "_":
                if not definition.is_omp_or_acc:
                    continue  # the parser of a host op also makes attributes that ODS does not list
                slot = definition.attributes.get(name)
                is_case = isinstance(element, el.AttributeValue) and element.spelling == "case"
                if slot is None or slot.kind == UNKNOWN or (is_case and slot.kind != "dialect"):
                    return False
    return not unread


def with_enclosures(sequence: Sequence[el.Element]) -> el.Syntax:
    """Widens each opaque element to the brackets around it, since only those show where it ends."""
    found = list(sequence)
    for index, element in enumerate(found):
        is_loose = any(isinstance(inner, el.Opaque) and not inner.is_enclosed for inner in el.walk((element,)))
        if is_loose and (brackets := _brackets_around(found, index)):
            start, end = brackets
            inside = list(el.walk(tuple(found[start + 1 : end])))
            if not any(isinstance(inner, el.Region | el.Argument) for inner in inside):
                fields = dict.fromkeys(name for inner in inside for name in _fields(inner))
                return with_enclosures([*found[: start + 1], el.Opaque(tuple(fields), is_enclosed=True), *found[end:]])
    return tuple(found)


def _brackets_around(sequence: Sequence[el.Element], index: int) -> tuple[int, int] | None:
    opened: list[int] = []
    for position, element in enumerate(sequence):
        if isinstance(element, el.Literal) and element.text in ("(", "["):
            opened.append(position)
        elif opened and isinstance(element, el.Literal) and [sequence[opened[-1]], element] in _BRACKETS:
            start = opened.pop()
            if start < index < position:
                return start, position
    return None


def _fields(element: el.Element) -> tuple[str, ...]:
    match element:
        case el.Opaque(names):
            return names
        case el.Operands(name) | el.AttributeValue(name) | el.ImpliedAttribute(name) | el.Counted(name):
            return (name,)
    return ()

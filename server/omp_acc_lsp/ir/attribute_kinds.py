"""Tells whether an attribute is of the kind that its op's definition requires."""

from __future__ import annotations

from omp_acc_grammar.definitions import AttributeSlot
from omp_acc_lsp.syntax.attribute import Attribute

_KIND_OF_SLOT = {"symbol_name": "string", "flat_symbol": "symbol", "dialect": "enum"}


def fits(attribute: Attribute, slot: AttributeSlot, depth: int = 0) -> bool:
    if attribute.kind == "alias":
        return slot.kind == "any"  # it could not be followed, and may be a location
    if depth < slot.depth:
        return attribute.kind == "array" and all(fits(item, slot, depth + 1) for item in attribute.items)
    match slot.kind:
        case "any":
            return True
        case "dialect" | "dense":
            return attribute.type == slot.detail and (attribute.kind == "dense") == (slot.kind == "dense")
        case "integer":
            # Without a type, an integer is an `i64`.
            return attribute.kind == "integer" and (attribute.type or "i64") == slot.detail
        case "bool":
            return attribute.kind == "bool" or (attribute.kind, attribute.type) == ("integer", "i1")
        case "flat_symbol":
            return attribute.kind == "symbol" and "::@" not in attribute.text
        case "symbol_name" if attribute.kind == "symbol":
            return not attribute.key  # only the custom form writes a name with `@`
    return attribute.kind == _KIND_OF_SLOT.get(slot.kind, slot.kind)

"""Prints an attribute, as it is written in a dictionary or in a clause."""

from __future__ import annotations

from collections.abc import Mapping

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.attribute import Attribute


def string(content: str) -> str:
    return f'"{content}"' if t.is_word(content) else t.symbol_token(content)[1:]


def dictionary(entries: Mapping[str, str]) -> str:
    """Prints a dictionary with sorted keys, as LLVM does. Returns an empty string if there are no entries."""
    keyed = ((key if t.is_word(key) else string(key), value) for key, value in sorted(entries.items()))
    return "{" + ", ".join(f"{key} = {value}" if value else key for key, value in keyed) + "}" if entries else ""


def in_full(value: Attribute, table: Table, *, is_item: bool = False) -> str:
    """Prints an attribute as it appears in a dictionary. This covers the kinds that a clause can hold."""
    match value.kind:
        case "unit":
            return "unit" if is_item else ""
        case "string":
            return string(value.text)
        case "integer":
            type_ = value.type or "i64"
            return value.text if is_item and type_ == "i64" else f"{value.text} : {type_}"
        case "array":
            return f"[{', '.join(in_full(item, table, is_item=True) for item in value.items)}]"
        case "dense":
            items = ", ".join(item.text for item in value.items)
            return f"array<{value.type}{': ' * bool(items)}{items}>"
        case "enum":
            dialect, _, name = value.type.partition(".")
            body = _body(value, table.attributes[value.type])
            return f"#{value.type}{body}" if body[0] == "<" else f"#{dialect}<{name}{' ' * body[0].isalpha()}{body}>"
        case "struct" if value.type == "acc.par_dims":
            return f"#acc<par_dims[{', '.join(item.text for array in value.items for item in array.items)}]>"
    return value.text


def in_clause(value: Attribute, slot: AttributeSlot, spelling: str, table: Table) -> str:
    """Prints an attribute as it appears in a clause. `spelling` comes from the syntax tree's `AttributeValue`."""
    if spelling == "full" or value.kind in ("unit", "array", "dense"):
        return in_full(value, table)
    if value.kind == "string":
        return t.symbol_token(value.text) if slot.kind == "symbol_name" else string(value.text)
    return _body(value, table.attributes[value.type]) if value.kind == "enum" and spelling == "short" else value.text


def default_of(slot: AttributeSlot, table: Table) -> str | None:
    """Returns the value that LLVM gives an op which is written without the attribute."""
    if not slot.default or slot.kind == "unit":
        return None
    kind = "enum" if slot.kind == "dialect" else slot.kind
    return in_full(Attribute(kind, slot.default, slot.detail), table)


def _body(value: Attribute, enum: Definition) -> str:
    cases = value.text.replace("|", enum.separator)
    parts = (element.text if isinstance(element, el.Literal) else cases for element in enum.syntax or ())
    return "".join(" = " if part == "=" else part for part in parts)

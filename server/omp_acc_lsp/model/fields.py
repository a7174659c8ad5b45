"""Sorts an op's operands into groups and gathers its attributes, from either form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.model.types import Types
from omp_acc_lsp.syntax.attribute import Attribute, MalformedAttributeError
from omp_acc_lsp.syntax.dialect_attributes import AttributeReader
from omp_acc_lsp.syntax.reading import Tokens
from omp_acc_lsp.syntax.tree import Node
from omp_acc_lsp.text.spans import Span

SEGMENT_SIZES = "operandSegmentSizes"
_OLD_SEGMENT_SIZES = "operand_segment_sizes"


class Context:
    """All that the meaning of an op depends on outside its own segment, symbols apart."""

    def __init__(self, table: Table, aliases: Mapping[str, str]) -> None:
        self.table = table
        self.aliases = aliases
        self.types = Types(aliases)
        self.attribute_reader = AttributeReader(table.release, aliases.get)


class Malformed(NamedTuple):
    """An attribute that cannot be read. `span` is within the first of `tokens`, if it is known."""

    tokens: Tokens
    span: Span | None
    message: str


@dataclass(slots=True)
class Fields:
    groups: Mapping[str, list[int]] = field(default_factory=dict)  # indices into the op's operands
    attributes: dict[str, Attribute] = field(default_factory=dict)
    dictionary_of: dict[str, int] = field(default_factory=dict)  # the token that has each keyed attribute
    malformed: tuple[Malformed, ...] = ()
    has_groups: bool = False  # false if a generic op's operands do not divide as its definition wants
    is_complete: bool = False


def read_fields(node: Node, definition: Definition | None, context: Context) -> Fields:
    reading, fields = node.reading, Fields()
    for name, parts in reading.attributes.items():
        if reading.is_generic:
            _read_dictionary(node, parts[0].tokens.first, fields, context)
            continue
        slot = (definition and definition.attributes.get(name)) or AttributeSlot(name)
        try:
            fields.attributes[name] = context.attribute_reader.from_parts(slot, parts, node.tokens)
        except MalformedAttributeError as error:
            tokens = Tokens(parts[0].tokens.first, parts[-1].tokens.stop)
            fields.malformed += (Malformed(tokens, None, error.message),)
    for token in reading.dictionaries:
        _read_dictionary(node, token, fields, context)
    if definition is not None and not reading.is_opaque:
        groups = _generic_groups(node, definition, fields) if reading.is_generic else reading.groups
        fields.groups, fields.has_groups = groups or {}, groups is not None
        fields.is_complete = fields.has_groups and not fields.malformed
    return fields


def _read_dictionary(node: Node, token: int, fields: Fields, context: Context) -> None:
    text, here = node.tokens[token], Tokens(token, token + 1)
    try:
        # Blanks take the place of the angle brackets around properties, so that offsets stay right.
        dictionary = context.attribute_reader.parse(f" {text[1:-1]} " if text[0] == "<" else text)
    except MalformedAttributeError as error:
        fields.malformed += (Malformed(here, error.span, error.message),)
        return
    if dictionary.kind not in ("dictionary", "alias"):
        fields.malformed += (Malformed(here, None, "expected a dictionary of properties, as in `<{...}>`"),)
    for item in dictionary.items:
        key = SEGMENT_SIZES if item.key == _OLD_SEGMENT_SIZES else item.key
        fields.attributes[key] = item
        fields.dictionary_of[key] = token


def _generic_groups(node: Node, definition: Definition, fields: Fields) -> dict[str, list[int]] | None:
    total = len(node.reading.operands)
    if "AttrSizedOperandSegments" not in definition.traits:
        sizes = definition.group_sizes(total)
        return None if sizes is None else definition.grouped(sizes)
    stated = fields.attributes.get(SEGMENT_SIZES)
    if stated is None:
        sizes = [0] * len(definition.operands)
    elif stated.kind == "dense" and stated.type == "i32":
        sizes = [-1 if item.integer is None else item.integer for item in stated.items]
    else:
        return None
    fits = len(sizes) == len(definition.operands) and sum(sizes) == total and min(sizes) >= 0
    return definition.grouped(sizes) if fits else None

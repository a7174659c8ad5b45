"""Sorts an op's operands into groups and gathers its attributes, from either form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.model.attribute_kinds import fits
from omp_acc_lsp.model.type_syntax import slip_in
from omp_acc_lsp.model.types import Types
from omp_acc_lsp.syntax.attribute import Attribute, MalformedAttributeError
from omp_acc_lsp.syntax.cursor import joined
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
        self.type_slip = lru_cache(4096)(lambda type_: slip_in(self.types.canonical(type_), table.types))


class Malformed(NamedTuple):
    """An attribute that cannot be read. `span` is within the first of `tokens`, if it is known."""

    tokens: Tokens
    span: Span | None
    message: str
    replacement: str | None = None  # a guess at what the whole place should be


@dataclass(slots=True)
class Fields:
    groups: Mapping[str, list[int]] = field(default_factory=dict)  # indices into the op's operands
    attributes: dict[str, Attribute] = field(default_factory=dict)
    dictionary_of: dict[str, int] = field(default_factory=dict)  # the token that has each keyed attribute
    malformed: tuple[Malformed, ...] = ()
    misfits: tuple[str, ...] = ()  # the attributes of an omp or acc op that are of the wrong kind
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
            replacement = error.corrected(joined(node.tokens[slice(*tokens)])) if len(parts) == 1 else None
            fields.malformed += (Malformed(tokens, None, error.message, replacement),)
    for token in reading.dictionaries:
        _read_dictionary(node, token, fields, context)
    if definition is not None and not reading.is_opaque:
        groups = (
            _generic_groups(node, definition, fields)
            if reading.is_generic
            else _custom_groups(node, definition, fields)
        )
        fields.groups, fields.has_groups = groups or {}, groups is not None
        if definition.is_verified:
            _sort_out_misfits(node, definition, fields)
        fields.is_complete = fields.has_groups and not fields.malformed and not fields.misfits
    return fields


def _read_dictionary(node: Node, token: int, fields: Fields, context: Context) -> None:
    text, here = node.tokens[token], Tokens(token, token + 1)
    try:
        dictionary = context.attribute_reader.parse_dictionary(text)
    except MalformedAttributeError as error:
        fields.malformed += (Malformed(here, error.span, error.message, error.replacement),)
        return
    if dictionary.kind not in ("dictionary", "alias"):
        fields.malformed += (Malformed(here, None, "expected a dictionary of properties, as in `<{...}>`"),)
    for item in dictionary.items:
        key = SEGMENT_SIZES if item.key == _OLD_SEGMENT_SIZES else item.key
        fields.attributes[key] = item
        fields.dictionary_of[key] = token


def _sort_out_misfits(node: Node, definition: Definition, fields: Fields) -> None:
    slots = definition.attributes
    for name in [name for name, value in fields.attributes.items() if name in slots and not fits(value, slots[name])]:
        # Beside properties, LLVM drops a plain attribute that is of the wrong kind.
        if "properties" in node.reading.attributes and fields.dictionary_of[name] in node.reading.dictionaries:
            del fields.attributes[name], fields.dictionary_of[name]
        else:
            fields.misfits += (name,)


def _custom_groups(node: Node, definition: Definition, fields: Fields) -> dict[str, list[int]] | None:
    written = node.reading.groups
    stated = fields.attributes.get(SEGMENT_SIZES)
    if (
        not stated
        or len(stated.items) != len(definition.operands)
        or "AttrSizedOperandSegments" not in definition.traits
    ):
        return written
    # For LLVM, the right number of sizes in the attribute dictionary overrules the clauses.
    order = [index for name in definition.operands for index in written.get(name, ())]
    groups = _generic_groups(node, definition, fields)
    return groups and {name: [order[position] for position in positions] for name, positions in groups.items()}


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

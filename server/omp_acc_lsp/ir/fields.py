"""Sorts an op's operands into groups and collects its attributes, from the custom or the generic form."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.differences import Differences
from omp_acc_grammar.registry import Registry
from omp_acc_grammar.unfamiliar import GuardedFields
from omp_acc_lsp.ir.attribute_kinds import fits
from omp_acc_lsp.ir.variants import Variants
from omp_acc_lsp.syntax.attribute import Attribute, MalformedAttributeError
from omp_acc_lsp.syntax.formats.cursor import joined
from omp_acc_lsp.syntax.formats.dialect_attributes import AttributeReader
from omp_acc_lsp.syntax.formats.layout import Failure, OpLayout, Tokens
from omp_acc_lsp.syntax.tree import Node
from omp_acc_lsp.syntax.types.comparison import Types
from omp_acc_lsp.syntax.types.validation import syntax_error_in

SEGMENT_SIZES = "operandSegmentSizes"
_OLD_SEGMENT_SIZES = "operand_segment_sizes"
# `bind(...)` has symbols and strings. Its syntax takes an alias for a symbol, and cannot see that it is a string.
_BOUND_SYMBOLS = "bindIdName"
_MAX_KEPT = 4096
_NO_GROUPS: Mapping[str, list[int]] = {}


class ChunkContext:
    """Everything outside an op's own segment that its meaning depends on, except symbols."""

    def __init__(self, registry: Registry, aliases: Mapping[str, str]) -> None:
        self.registry = registry
        self.table = table = registry.table
        self.aliases = aliases
        self.types = Types(aliases)
        self.attribute_reader = AttributeReader(registry, aliases.get)
        self.type_error = lru_cache(_MAX_KEPT)(lambda type_: syntax_error_in(self.types.expanded(type_), table.types))
        self.variants = Variants(aliases)
        self.known_fields: dict[tuple[OpLayout, Hashable], Fields] = {}
        self.clause_attribute = lru_cache(_MAX_KEPT)(partial(_clause_attribute, self.attribute_reader))
        self.dictionary = lru_cache(_MAX_KEPT)(partial(_dictionary, self.attribute_reader))


@dataclass(slots=True)
class Fields:
    groups: Mapping[str, list[int]] = field(default_factory=dict)  # indices into the op's operands
    attributes: dict[str, Attribute] = field(default_factory=dict)
    dictionary_of: dict[str, int] = field(default_factory=dict)  # the token that has each keyed attribute
    malformed: tuple[Failure, ...] = ()  # the attributes that cannot be parsed
    mistyped_attributes: tuple[str, ...] = ()  # the attributes of an omp or acc op that are of the wrong kind
    undefined_aliases: tuple[tuple[str, str], ...] = ()  # pairs of an attribute's name and an alias in it
    has_groups: bool = False  # false if a generic op's operands do not divide as its definition wants
    is_complete: bool = False
    lacks_opaque_part: bool = False  # it would be complete but for a part whose syntax or meaning is unknown


def read_fields(node: Node, definition: Definition | None, context: ChunkContext) -> Fields:
    """Returns the fields of an op. Ops that differ only in their values and types share the result."""
    key = node.layout, node.layout.attribute_tokens(node.tokens)
    if (fields := context.known_fields.get(key)) is None:
        if len(context.known_fields) >= _MAX_KEPT:
            context.known_fields.clear()
        fields = context.known_fields[key] = _read_fields(node, definition, context)
    return fields


def _read_fields(node: Node, definition: Definition | None, context: ChunkContext) -> Fields:
    layout, tokens = node.layout, node.tokens
    fields = Fields(_NO_GROUPS, {}, {})
    attributes, may_be_mistyped, is_known = fields.attributes, False, True
    for name, parts in layout.attributes.items():
        if layout.is_generic:
            may_be_mistyped |= _read_dictionary(node, parts[0].tokens.first, definition, fields, context)
            continue
        first, stop = parts[0].tokens.first, parts[-1].tokens.stop
        try:
            # A list has values and types between its items, so it rarely repeats and is not worth caching.
            read = context.clause_attribute if len(parts) == 1 else context.clause_attribute.__wrapped__
            attributes[name], does_fit = read(layout, name, tokens[first:stop])
            may_be_mistyped |= not does_fit
        except MalformedAttributeError as error:
            replacement = error.corrected(joined(tokens[first:stop])) if len(parts) == 1 else None
            fields.malformed += (Failure(Tokens(first, stop), message=error.message, replacement=replacement),)
    for token in layout.dictionaries:
        may_be_mistyped |= _read_dictionary(node, token, definition, fields, context)
    if definition is not None and not layout.is_opaque:
        groups = (_generic_groups if layout.is_generic else _custom_groups)(node, definition, fields)
        fields.groups, fields.has_groups = groups or fields.groups, groups is not None
        if may_be_mistyped and definition.is_omp_or_acc:
            is_known = _note_mistyped_attributes(node, definition, fields, context)
        fields.is_complete = fields.has_groups and is_known and not fields.malformed and not fields.mistyped_attributes
        if fields.is_complete and (layout.has_opaque_part or _may_have_unknown_arguments(definition, fields)):
            fields.is_complete, fields.lacks_opaque_part = False, True
    if definition is not None and context.registry.differences:
        _guard(fields, definition.name, context.registry.differences)
    return fields


def _may_have_unknown_arguments(definition: Definition, fields: Fields) -> bool:
    """Returns whether the generic form has operands for an opaque clause that may define block arguments."""
    elements = el.walk(definition.syntax or ()) if definition.opaque_parts and definition.argument_groups else ()
    opaque = (element for element in elements if isinstance(element, el.Opaque) and not element.is_enclosed)
    return any(fields.groups.get(name) for names, _ in opaque for name in names)


def _guard(fields: Fields, op_name: str, differences: Differences) -> None:
    """Keeps hand-written code from reading the fields that were lost, and those that hold a new case of an enum."""
    with_new_case = (
        name
        for name, value in fields.attributes.items()
        for one in (value, *value.items)
        if one.kind == "enum" and differences.added_cases.get(one.type, frozenset()) & set(one.text.split("|"))
    )
    if unfamiliar := differences.lost_fields.get(op_name, frozenset()).union(with_new_case):
        fields.groups = GuardedFields(fields.groups, op_name, unfamiliar)
        fields.attributes = GuardedFields(fields.attributes, op_name, unfamiliar)


def _clause_attribute(
    reader: AttributeReader, layout: OpLayout, name: str, tokens: Sequence[str]
) -> tuple[Attribute, bool]:
    """Returns an attribute and whether it fits its slot. `tokens` run from its first part to its last."""
    parts = layout.attributes[name]
    slot = (layout.definition and layout.definition.attributes.get(name)) or AttributeSlot(name)
    attribute = reader.from_parts(slot, parts, tokens, parts[0].tokens.first)
    return attribute, fits(attribute, slot)


def _dictionary(reader: AttributeReader, text: str, definition: Definition | None) -> tuple[Attribute, bool]:
    """Returns a dictionary and whether each of its items fits its slot."""
    dictionary, slots = reader.parse_dictionary(text), definition.attributes if definition else {}
    return dictionary, all(fits(item, slots[item.key]) for item in dictionary.items if item.key in slots)


def _read_dictionary(
    node: Node, token: int, definition: Definition | None, fields: Fields, context: ChunkContext
) -> bool:
    """Returns whether an item is not of the kind that its slot wants."""
    try:
        dictionary, does_fit = context.dictionary(node.tokens[token], definition)
    except MalformedAttributeError as error:
        fields.malformed += (Failure(Tokens(token, token + 1), (), error.message, error.span, error.replacement),)
        return False
    if dictionary.kind not in ("dictionary", "alias"):
        message = "expected a dictionary of properties, as in `<{...}>`"
        fields.malformed += (Failure(Tokens(token, token + 1), message=message),)
    for item in dictionary.items:
        key = SEGMENT_SIZES if item.key == _OLD_SEGMENT_SIZES else item.key
        fields.attributes[key] = item
        fields.dictionary_of[key] = token
    return not does_fit


def _note_mistyped_attributes(node: Node, definition: Definition, fields: Fields, context: ChunkContext) -> bool:
    """Returns false if an attribute is unknown, because an alias in it could not be followed."""
    slots, is_known = definition.attributes, True
    for name in [name for name, value in fields.attributes.items() if name in slots and not fits(value, slots[name])]:
        value = fields.attributes[name]
        if aliases := [one.text for one in (value, *value.items) if one.kind == "alias"]:
            is_known = False
            fields.undefined_aliases += tuple((name, alias) for alias in aliases if alias not in context.aliases)
        elif name == _BOUND_SYMBOLS and name not in fields.dictionary_of:
            is_known = False
        # Beside properties, LLVM drops a plain attribute that is of the wrong kind.
        elif "properties" in node.layout.attributes and fields.dictionary_of[name] in node.layout.dictionaries:
            del fields.attributes[name], fields.dictionary_of[name]
        else:
            fields.mistyped_attributes += (name,)
    return is_known


def _custom_groups(node: Node, definition: Definition, fields: Fields) -> dict[str, list[int]] | None:
    written = node.layout.groups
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
    total = len(node.layout.operands)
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

"""Prints an op in generic or in custom form."""

from __future__ import annotations

from omp_acc_grammar.unfamiliar import stop_if_guarded
from omp_acc_lsp.ir.attribute_kinds import fits
from omp_acc_lsp.ir.binding.binder import bind
from omp_acc_lsp.ir.fields import SEGMENT_SIZES, ChunkContext
from omp_acc_lsp.ir.printing import attributes, quirks
from omp_acc_lsp.ir.printing.data import OpData, Printed, label
from omp_acc_lsp.ir.printing.extraction import data_of
from omp_acc_lsp.ir.printing.search import DICTIONARY, EMPTY_REGION, KEYWORD_DICTIONARY, Search, function_type
from omp_acc_lsp.ir.printing.spacing import spaced
from omp_acc_lsp.syntax.attribute import Attribute, MalformedAttributeError
from omp_acc_lsp.syntax.formats.shapes import shapes_of
from omp_acc_lsp.syntax.parser.segments import parse
from omp_acc_lsp.syntax.types.comparison import Sameness


def generic_form(op: OpData, context: ChunkContext) -> Printed:
    """Prints the generic form, including the attributes that LLVM would fill in."""
    _guard(op, context)
    definition = context.table.ops[op.name]
    groups = [op.operands.get(name, ()) for name in definition.operands]
    properties = _defaults(op, context) | {
        name: text for name, text in op.attributes.items() if name in definition.attributes
    }
    if "AttrSizedOperandSegments" in definition.traits:
        properties[SEGMENT_SIZES] = f"array<i32: {', '.join(str(len(group)) for group in groups)}>"
    operands = [value for group in groups for value in group]
    pieces = [f'"{op.name}"({", ".join(value.name for value in operands)})']
    pieces[-1] += f" <{attributes.dictionary(properties)}>" if properties else ""
    for index, name in enumerate(definition.regions):
        pieces[-1] += (", " if index else " (") + ("" if name in op.regions else EMPTY_REGION)
        pieces += [""] * (name in op.regions)
    others = attributes.dictionary({name: text for name, text in op.attributes.items() if name not in properties})
    pieces[-1] += f"{')' * bool(definition.regions)}{' ' * bool(others)}{others}"
    pieces[-1] += f" : {function_type([value.type for value in operands], op.result_types)}"
    return Printed(tuple(pieces), tuple(name for name in definition.regions if name in op.regions))


def custom_form(op: OpData, context: ChunkContext) -> Printed | None:
    """Prints the custom form. Returns None if LLVM would not parse any custom form into exactly this op."""
    _guard(op, context)
    try:
        stated = _stated(op, context)
        printed = _print(op, stated, context)
        return printed if printed and _reads_back(printed, op, stated, context) else None
    except MalformedAttributeError:
        return None


def _guard(op: OpData, context: ChunkContext) -> None:
    """Stops hand-written code that builds an op, or a field of one, that the user's tree has lost."""
    if differences := context.registry.differences:
        if op.name in differences.removed_ops:
            stop_if_guarded(op.name)
        for name in differences.lost_fields.get(op.name, ()):
            if op.operands.get(name) or name in op.attributes or name in op.regions:
                stop_if_guarded(op.name, name)


def _defaults(op: OpData, context: ChunkContext) -> dict[str, str]:
    slots = context.table.ops[op.name].attributes
    found = {name: attributes.default_of(slot, context.table) for name, slot in slots.items()}
    return {name: text for name, text in found.items() if text and name not in quirks.UNSET_BY_DEFAULT}


def _stated(op: OpData, context: ChunkContext) -> dict[str, Attribute]:
    """Returns the attributes that the custom form must write out, because they are neither defaults nor derived."""
    implied = _defaults(op, context)
    values = {name: _value(text, context) for name, text in op.attributes.items()}
    derived = quirks.derived_var_type(op, context.types)
    if context.types.compare(op.attributes.get(quirks.VAR_TYPE), derived) is Sameness.SAME:
        del values[quirks.VAR_TYPE]
    return {name: v for name, v in values.items() if name not in implied or v != _value(implied[name], context)}


def _value(text: str, context: ChunkContext) -> Attribute:
    """Parses an attribute into a normal form, so that different ways to write one value compare equal."""

    def plain(value: Attribute) -> Attribute:
        if value.kind == "integer" and value.type == "i1":
            return Attribute("bool", "true" if value.integer else "false")
        if value.kind == "integer" and value.integer is not None:
            return Attribute("integer", str(value.integer), value.type or "i64")
        return Attribute(value.kind, value.text, value.type, tuple(map(plain, value.items)), value.key)

    return plain(context.attribute_reader.parse(text or "unit"))


def _print(op: OpData, stated: dict[str, Attribute], context: ChunkContext) -> Printed | None:
    definition = context.table.ops[op.name]
    slots = definition.attributes
    own = {
        name: value
        for name, value in stated.items()
        if name in slots and fits(value, slots[name]) and not quirks.is_dropped_from_clause(name, value)
    }
    found = Search(op, definition, context.table, own, quirks.unsuitable_keywords(op, context.types)).run()
    if found is None or (tokens := quirks.readable(op, found[0])) is None:
        return None
    _, progress, held = found
    empty = quirks.filled_in(definition, held, tokens)
    held |= {name for name, text in empty.items() if stated.get(name) == _value(text, context)}
    rest = attributes.dictionary({name: op.attributes[name] for name in stated if name not in held})
    dictionaries = {DICTIONARY: rest, KEYWORD_DICTIONARY: rest and f"attributes {rest}"}
    filled = [op.name, *filter(None, (dictionaries.get(token, token) for token in tokens))]
    return Printed(tuple(spaced(filled)), progress.regions, bool(progress.arguments))


def _reads_back(printed: Printed, op: OpData, stated: dict[str, Attribute], context: ChunkContext) -> bool:
    """Returns whether the text parses into `op` again. The search ignores what the syntax infers, such as types."""
    labels = {name: "" if printed.names_arguments else label("^entry", found) for name, found in op.regions.items()}
    text = printed.text({name: f"{{\n{labels[name]}\n  omp.terminator\n}}" for name in op.regions})
    segments = parse(text, shapes_of(context.registry))
    if len(segments) != 1 or segments[0].node is None or segments[0].parse_errors:
        return False
    read = data_of(bind(segments, context).roots[0])
    empty = dict.fromkeys(quirks.EMPTY_IF_ABSENT, _value("[]", context))
    if read is None or empty | _stated(read, context) != empty | stated:
        return False
    (values, types), (wanted_values, wanted_types) = _values_of(read), _values_of(op)
    return values == wanted_values and all(map(context.types.same, types, wanted_types))


def _values_of(op: OpData) -> tuple[object, list[str]]:
    """Returns the values without their types, and the types, which may be the same without being equal as text."""
    operands = [(name, value) for name in sorted(op.operands) for value in op.operands[name]]
    arguments = [(name, value) for name in sorted(op.regions) for value in op.regions[name]]
    untyped = [(name, value._replace(type="")) for name, value in operands + arguments]
    types = [*(value.type for _, value in operands + arguments), *op.result_types]
    return (untyped, sorted(op.regions), len(types)), types

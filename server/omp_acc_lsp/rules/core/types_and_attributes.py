"""Checks the inside of types and attributes, which the parser takes as single tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_grammar.table import dialect_of
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, typo_fixes
from omp_acc_lsp.rules.rule import chunk_rule, is_any_op, op_rule, unit_rule
from omp_acc_lsp.syntax.attribute import MalformedAttributeError
from omp_acc_lsp.syntax.attribute_parser import parse_attribute
from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.syntax.types.validation import is_unknown_name
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted

_OWN_ATTRIBUTE = re.compile(r"[#{ ](?:omp|acc)[.<]")


@unit_rule("malformed-type")
def malformed_type(context: CheckContext) -> Iterator[Finding]:
    """A type's dialect has no type of this name, or a builtin, llvm or FIR type has a syntax error inside.

    ```diff
    -omp.private {type = private} @pair : !llvm.struct<(i32, f23)>
    +omp.private {type = private} @pair : !llvm.struct<(i32, f32)>
    ```
    """
    type_error = context.unit.context.type_error
    errors = {type_: error for type_ in context.unit.stated_types if (error := type_error(type_))}
    nodes = [(op, op.node) for op in context.unit.checked_ops if op.is_readable] if errors else []
    nodes += [(op, block.label) for op, _ in nodes for region in op.regions for block in region.blocks if block.label]
    for op, node in nodes:
        for index in (index for index, token in enumerate(node.tokens) if token in errors):
            # If the value has another type, `mistyped-value` gives the better message, except for an unknown name.
            if is_unknown_name(errors[node.tokens[index]], op.context.table.types) or not any(
                use.op is op
                and use.stated_type == node.tokens[index]
                and context.types.differ(use.type, use.stated_type)
                for use in context.unit.link_errors.other_type_text
            ):
                place = Place(op.segment, node.span_of(op.segment.text, Tokens(index, index + 1)))
                yield _type_finding(op, place, errors[node.tokens[index]])


@op_rule("malformed-type", is_any_op, only_if=lambda layout: layout.is_generic or layout.dictionaries, is_local=True)
def malformed_type_attribute(op: Op, context: CheckContext) -> Iterator[Finding]:
    for name in op.fields.dictionary_of:
        attribute = op.attributes[name]
        if attribute.kind == "type" and (error := op.context.type_error(attribute.text)):
            yield _type_finding(op, op.attribute_place(name), error)


@op_rule("operand-type", lambda definition: definition.is_omp_or_acc, is_local=True)
def token_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    # Before LLVM 23 there is no such type. Since then, even an op that takes any type does not take this one.
    if "token" in op.node.tokens and op.definition:
        attributes = [attribute.text for attribute in op.attributes.values() if attribute.kind == "type"]
        declared = op.definition.operands.items()
        # `operand_type` reports an operand that has a narrower constraint.
        uses = [use for name, group in declared if not (group.type or group.constraint) for use in op.group(name)]
        if "token" in (*attributes, *(use.stated_type for use in uses)):
            yield Finding(op.place, f"{quoted(op.name)} cannot work on the type `token`")


def has_unknown_name(type_: str, context: CheckContext) -> bool:
    """Returns whether a type is certain to name one that does not exist, so that nothing more need be said of it."""
    error = context.unit.context.type_error(type_)
    is_exact = error is not None and dialect_of(error[1:]) in context.registry.exact_dialects
    return is_exact and is_unknown_name(error or "", context.registry.table.types)


def _type_finding(op: Op, place: Place, error: str) -> Finding:
    if not is_unknown_name(error, op.context.table.types):
        return Finding(place, f"{quoted(error)} in this type is not well formed", op.named_if_distant(place))
    suggestion = nearest(error, (f"!{name}" for name in op.context.table.types))
    # The name is not in the text if it is behind an alias, or without its prefix as in `!llvm.array<4 x byte<8>>`.
    corrected, count = re.subn(rf"{re.escape(error)}(?![\w$.-])", suggestion or "", place.text)
    fixes = typo_fixes(place, corrected if suggestion and count else None)
    return Finding(
        place, f"there is no type {quoted(error)}{did_you_mean(suggestion)}", op.named_if_distant(place), fixes
    )


def _own_attributes(op: Op) -> Iterator[Finding]:
    """Parses the dictionaries of a module, and those of an op without a table that have omp or acc attributes."""
    for index in op.node.layout.dictionaries:
        if op.name == "builtin.module" or _OWN_ATTRIBUTE.search(op.node.tokens[index]):
            yield from dictionary_errors(op, index)


def dictionary_errors(op: Op, token: int) -> Iterator[Finding]:
    try:
        op.context.attribute_reader.parse_dictionary(op.node.tokens[token])
    except MalformedAttributeError as error:
        place = op.place_within(token, error.span)
        yield Finding(place, error.message, op.named_if_distant(place), typo_fixes(place, error.replacement))


@unit_rule("syntax-error")
def attributes_of_host_ops(context: CheckContext) -> Iterator[Finding]:
    for op in (*context.unit.unknown_ops, *context.unit.unreadable_ops):
        if op.definition is None or (op.node.layout.is_opaque and not op.definition.is_omp_or_acc):
            yield from _own_attributes(op)


@chunk_rule("syntax-error")
def attributes_of_modules(chunk: Chunk) -> Iterator[Finding]:
    for module in chunk.modules:
        for op in filter(None, (module.op, module.end)):
            yield from list(_own_attributes(op)) or _data_layout(op)


def _data_layout(module: Op) -> Iterator[Finding]:
    """Parses the pairs of `#dlti.dl_spec<key = value, ...>`, which read as an array once each `=` is a comma."""
    layout = module.attributes.get("dlti.dl_spec")
    if layout is None or layout.type != "dlti.dl_spec" or not layout.text.startswith("<"):
        return
    place = module.attribute_place("dlti.dl_spec")
    try:
        items = parse_attribute(f"[{layout.text[1:-1].replace('=', ',')}]").items
    except MalformedAttributeError as error:
        start = place.text.rfind(layout.text)
        span = error.span.shifted(place.span.start + start) if start >= 0 else place.span
        yield Finding(Place(place.segment, span), f"in the data layout: {error.message}")
        return
    are_pairs = len(items) == 2 * layout.text.count("=")
    keys = [item.text for item in items[::2] if item.kind == "type" and are_pairs]
    for index, key in enumerate(keys):
        if wrong := module.context.type_error(key):
            yield _type_finding(module, place, wrong)._replace(fixes=())
        elif key in keys[:index]:
            yield Finding(place, f"the data layout describes {quoted(key)} twice")

"""Turns an op of a document into the printer's input."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.ir.printing import attributes, quirks
from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.attribute import Attribute

_KEY = re.compile(rf"(?:{t.QUOTED}|[^\s=]+)\s*=?\s*")
_LINE_BREAK = re.compile(rf"({t.QUOTED})|(?:[^\S\n]*+(?://.*+)?\n)++\s*+")


def data_of(op: Op) -> OpData | None:
    """Returns None unless `op` is an omp or acc op and everything that LLVM derives from its text is known."""
    definition, layout = op.definition, op.node.layout
    if definition is None or not definition.is_omp_or_acc or not op.is_readable or _has_stray_parts(op):
        return None
    if layout.skipped_clauses:
        return None
    operands: dict[str, Sequence[Typed]] = {
        group: [Typed(use.spelling, _one_line(use.stated_type or use.type)) for use in uses]
        for group in definition.operands
        if (uses := op.group(group))
    }
    regions = {region.name: list(map(_argument, region.arguments)) for region in op.regions if region.blocks}
    result_types = list(map(_one_line, op.result_types))
    if not all([*result_types, *(value.type for part in (*operands.values(), *regions.values()) for value in part)]):
        return None
    written = {
        name: _text(op, name, value)
        for name, value in op.attributes.items()
        if name != SEGMENT_SIZES and (name in op.fields.dictionary_of or not quirks.is_dropped_from_clause(name, value))
    }
    data = OpData(op.name, operands, result_types, written, regions)
    if op.is_generic:
        return data
    if quirks.forgets_device_types(data, layout.attributes):
        return None
    implied = quirks.filled_in(definition, layout.attributes, op.node.tokens)
    if quirks.VAR_TYPE in definition.attributes and quirks.VAR_TYPE not in written:
        if (derived := quirks.derived_var_type(data, op.context.types)) is None:
            return None
        implied[quirks.VAR_TYPE] = _one_line(derived)
    return replace(data, attributes=implied | written)


def _has_stray_parts(op: Op) -> bool:
    """Returns whether the generic form has parts that the op does not define. LLVM drops an unknown property."""
    definition, layout = op.definition, op.node.layout
    assert definition is not None
    properties = {name for name, token in op.fields.dictionary_of.items() if token not in layout.dictionaries}
    return op.is_generic and (
        bool(layout.successors)
        or len(op.regions) != len(definition.regions)
        or not properties <= {*definition.attributes, SEGMENT_SIZES}
    )


def _argument(value: Value) -> Typed:
    """Returns a block argument with its `loc(...)`, which follows its name or the type after that."""
    tokens, location = value.node.tokens, ""
    depth = 0
    for index in range(value.token + 1, len(tokens)):
        token = tokens[index]
        depth += (token == "(") - (token == ")")
        is_shared_type = token == ":" and value.node is value.owner.node and tokens[value.token - 1] == "->"
        if depth < 0 or (depth == 0 and token in (",", "in")) or is_shared_type:
            break
        if t.kind_of(token) == t.LOCATION:
            location = token
            break
    return Typed(value.name, _one_line(value.type), _one_line(location))


def _text(op: Op, name: str, value: Attribute) -> str:
    if name in op.fields.dictionary_of:
        entry = op.node.tokens[op.fields.dictionary_of[name]][slice(*value.span)]
        return _KEY.sub("", _one_line(entry), count=1)
    assert op.definition is not None
    if value.kind == "symbol" and op.definition.attributes[name].kind == "symbol_name":
        value = Attribute("string", t.symbol_path(value.text)[0])
    return _one_line(attributes.in_full(value, op.context.table))


def _one_line(text: str | None) -> str:
    """Joins the lines of a text, and drops their comments."""
    return _LINE_BREAK.sub(lambda match: match[1] or " ", text) if text and "\n" in text else text or ""

"""Ports the clauses whose syntax has changed, and the operand groups of the generic form."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.ir.printing.extraction import data_of
from omp_acc_lsp.porting.rewriter import Rewriter
from omp_acc_lsp.rewrite.editing import Change, append
from omp_acc_lsp.rewrite.op_text import reprinted
from omp_acc_lsp.rules.fixes.token_lists import TokenView
from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.text.spans import Span

_MAP_FLAGS = {"attach_none": ("attach_never",), "ref_ptr_ptee": ("ref_ptr", "ref_ptee")}
_OLD_MAP_FLAG = re.compile(rf"//.*|\b({'|'.join(_MAP_FLAGS)})\b")
_BY_DEVICE_TYPE = ("asyncOperandsDeviceType", "waitOperandsDeviceType", "asyncOnly", "waitOnly")


def _inside_clause(op: Op, keyword: str) -> Tokens | None:
    """Returns the tokens between the parentheses of a clause, if the op has it and is in custom form."""
    found = (tokens for name, tokens in op.node.layout.clauses if name == keyword and not op.is_generic)
    return next((Tokens(first + 2, stop - 1) for first, stop in found), None)


def type_linear_steps(op: Op, rewriter: Rewriter) -> None:
    """Rewrites `linear(%v = %s : T)` as `linear(%v : T = %s : i32)`."""
    if inside := _inside_clause(op, "linear"):
        written = TokenView(op)
        for (first, stop), variable in zip(written.items(inside), op.group("linear_vars"), strict=True):
            rewriter.change(append(variable.place, f" : {variable.stated_type}"))
            rewriter.change(Change(written.place(first + len(("%v", "=", "%s", ":")), stop), "i32"))


def type_allocator(op: Op, rewriter: Rewriter) -> None:
    if not op.is_generic and (allocator := op.operand("allocator")):
        rewriter.change(append(allocator.place, " : i64"))


def split_map_types(op: Op, rewriter: Rewriter) -> None:
    """Gives both `var_ptr` and `var_ptr_ptr` the one `var_type` that the map had."""
    if not (mapped_type := type_attribute(op, "var_type")):
        return
    if "var_type" in op.fields.dictionary_of:
        rewriter.remove_attribute(op, "var_type")
        rewriter.set_attribute(op, "var_ptr_type", mapped_type)
    if inside := _inside_clause(op, "var_ptr_ptr"):
        rewriter.change(append(op.tokens_place(inside), f", {mapped_type}" if op.operand("var_ptr_ptr") else ""))
    elif op.operand("var_ptr_ptr"):
        rewriter.set_attribute(op, "var_ptr_ptr_type", mapped_type)


def rename_map_flags(op: Op, rewriter: Rewriter) -> None:
    inside = _inside_clause(op, "map_clauses")
    place = op.tokens_place(inside) if inside else op.attribute_place("map_type")
    for match in _OLD_MAP_FLAG.finditer(place.text):
        if match[1]:
            word = Place(op.segment, Span(*match.span()).shifted(place.span.start))
            if inside:  # LLVM skips a word that it does not know here
                rewriter.optional_changes.append(Change(word, ", ".join(_MAP_FLAGS[match[1]])))
            else:
                rewriter.change(Change(word, "|".join(_MAP_FLAGS[match[1]])))


def drop_device_types(op: Op, rewriter: Rewriter) -> None:
    """Ports `async` and `wait` of an `acc.kernel_environment`, unless they are for particular device types."""
    data = data_of(op)
    if data is None or any([item.text for item in op.items(name)] not in ([], ["none"]) for name in _BY_DEVICE_TYPE):
        return
    if not (op.is_generic or "wait" in op.node.tokens or "async" in op.node.tokens):
        return
    waited = list(data.operands.get("waitOperands", ()))
    devnums = sum(item.text == "true" for item in op.items("hasWaitDevnum"))
    operands = {
        "dataClauseOperands": data.operands.get("dataClauseOperands", ()),
        "asyncOperand": data.operands.get("asyncOperands", ()),
        "waitDevnum": waited[:devnums],
        "waitOperands": waited[devnums:],
    }
    assert op.definition is not None
    attributes = {name: text for name, text in data.attributes.items() if name not in op.definition.attributes}
    attributes |= {name: "" for name in ("asyncOnly", "waitOnly") if op.items(name)}
    ported = replace(data, operands={name: one for name, one in operands.items() if one}, attributes=attributes)
    rewriter.change(*reprinted(replace(op, context=rewriter.context), ported))


def resize_segments(op: Op, renamed_groups: Mapping[str, str], rewriter: Rewriter) -> None:
    """Gives an op in generic form a size for each operand group of the new release."""
    new = rewriter.definition_of(op)
    if not (op.is_generic and op.definition and new and "AttrSizedOperandSegments" in new.traits):
        return
    added = rewriter.added_operands.get(op, Counter())
    is_unchanged = len(new.operands) in (len(op.definition.operands), len(op.items(SEGMENT_SIZES)))
    if (is_unchanged and not added.total()) or not (op.operands or added.total() or SEGMENT_SIZES in op.attributes):
        return
    sizes = added + Counter({name: len(op.group(name)) for name in op.definition.operands})
    by_new_name = {name if name in new.operands else renamed_groups.get(name): size for name, size in sizes.items()}
    if by_new_name.keys() <= new.operands.keys():
        listed = ", ".join(str(by_new_name.get(name, 0)) for name in new.operands)
        rewriter.set_attribute(op, SEGMENT_SIZES, f"array<i32: {listed}>")

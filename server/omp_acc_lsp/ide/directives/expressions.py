"""Writes an operand as the source would: by name, by value or as a short expression, or else by its SSA name."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.dialects.host.arithmetic import INTEGER_COMPARISONS, predicate_of
from omp_acc_lsp.dialects.host.components import designated_component
from omp_acc_lsp.dialects.host.constants import LITERALS
from omp_acc_lsp.dialects.host.source_names import boxed_name, outermost, source_name, stated_name, variable_operand
from omp_acc_lsp.ide.directives.directive import Clause
from omp_acc_lsp.ir.core import Op, Use

_MAX_DEPTH = 8
_MAX_LENGTH = 60
_CASTS = ("fir.convert", "fir.load", "fir.embox", "hlfir.no_reassoc", "arith.index_cast", "llvm.sext", "llvm.trunc")
_RELATIONS = {"eq": "==", "ne": "/=", "slt": "<", "sle": "<=", "sgt": ">", "sge": ">="}
_OPERATORS = {
    **dict.fromkeys(("arith.addi", "llvm.add"), "+"),
    **dict.fromkeys(("arith.subi", "llvm.sub"), "-"),
    **dict.fromkeys(("arith.muli", "llvm.mul"), "*"),
    **dict.fromkeys(("arith.divsi", "llvm.sdiv"), "/"),
}
_LOGICAL_OPERATORS = {"arith.andi": ".and.", "llvm.and": ".and.", "arith.ori": ".or.", "llvm.or": ".or."}
_PRECEDENCE = {".or.": 1, ".and.": 2, **dict.fromkeys(_RELATIONS.values(), 3), "+": 4, "-": 4, "*": 5, "/": 5}
_PRIMARY = 6
_BOUNDS_GROUPS = {
    "omp.map.bounds": ("lower_bound", "upper_bound", "extent", "start_idx"),
    "acc.bounds": ("lowerbound", "upperbound", "extent", "startIdx"),
}


class _Term(NamedTuple):
    text: str
    precedence: int = _PRIMARY

    def within(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


def source_text(use: Use) -> str:
    term = _term(use, _MAX_DEPTH)
    return term.text if term else boxed_name(use) or outermost(use).spelling


def source_texts(op: Op, group: str) -> tuple[str, ...]:
    return tuple(map(source_text, op.group(group)))


def operand_clauses(op: Op, keywords: dict[str, str]) -> list[Clause]:
    """Returns a clause that lists the operands for each group in `keywords` that has any."""
    return [Clause(keyword, source_texts(op, group)) for group, keyword in keywords.items() if op.operand(group)]


def data_item(data_op: Op) -> str:
    """Returns the variable or array section of an `omp.map.info` or an acc data op."""
    if name := stated_name(data_op):
        return name
    variable = variable_operand(data_op) or data_op.operand("accVar")
    if variable is None:
        return "?"
    if variable.defining_op and (name := stated_name(variable.defining_op)):
        return name
    sections = [_section(use.defining_op) for use in data_op.group("bounds")]
    return source_text(variable) + (f"({', '.join(sections)})" if sections and all(sections) else "")


def _term(use: Use, depth: int) -> _Term | None:
    """Returns the expression that computes a value, or None unless each of its leaves has a name or is a constant."""
    if name := source_name(use.value):
        return _Term(name)
    op = outermost(use).defining_op
    if op is None or depth == 0:
        return None
    if op.name in LITERALS:
        return _constant(op)
    if op.name in _CASTS and op.operands:
        return _term(Use(op, 0), depth - 1)
    if op.name == "hlfir.designate":
        return _designator(op, depth - 1)
    operator = _operator(op)
    left = _term(Use(op, 0), depth - 1) if operator and len(op.operands) == 2 else None
    right = left and _term(Use(op, 1), depth - 1)
    if left is None or right is None or len(left.text + right.text) > _MAX_LENGTH:
        return None
    precedence = _PRECEDENCE[operator]
    return _Term(f"{left.within(precedence)} {operator} {right.within(precedence + 1)}", precedence)


def _operator(op: Op) -> str:
    if op.name in INTEGER_COMPARISONS:
        return _RELATIONS.get(predicate_of(op), "")
    is_logical = bool(op.results) and op.results[0].type == "i1"
    return (_LOGICAL_OPERATORS if is_logical else _OPERATORS).get(op.name, "")


def _constant(op: Op) -> _Term | None:
    value = op.attributes.get("value")
    if value is None or value.kind not in ("bool", "integer", "float"):
        return None
    if value.kind == "bool" or value.type == "i1":
        return _Term(".false." if value.text in ("false", "0") else ".true.")
    return _Term(value.text, _PRECEDENCE["-"] if value.text.startswith("-") else _PRIMARY)


def _designator(op: Op, depth: int) -> _Term | None:
    """Returns the component, element or section that an `hlfir.designate` selects."""
    base, indices = op.operand("memref"), op.group("indices")
    if base is None or op.group("substring") or {"real", "imag"} & set(op.node.tokens) or len(indices) > 9:
        return None
    terms = [_term(use, min(depth, 4)) for use in (base, *indices)]
    texts = [term.text for term in terms if term]
    if len(texts) < len(terms) or "complex_part" in op.attributes:
        return None
    component = designated_component(op)
    text, rest, subscripts = texts[0] + (component and f"%{component}"), texts[1:], []
    for is_triplet in _triplets(op, indices):
        parts, rest = (rest[:3], rest[3:]) if is_triplet else (rest[:1], rest[1:])
        subscripts.append(":".join(parts[:2] if parts[2:] == ["1"] else parts))
    return _Term(text + (f"({', '.join(subscripts)})" if subscripts else ""))


def _triplets(op: Op, indices: list[Use]) -> list[bool]:
    """Returns for each subscript whether it is a triplet, which takes three operands."""
    if op.is_generic:
        return [item.text == "true" for item in op.items("is_triplet")]
    tokens, found, position = op.node.tokens, [], 0
    while position < len(indices):
        after = op.node.layout.operands[indices[position].position].token + 1
        found.append(tokens[after : after + 1] == (":",))
        position += 3 if found[-1] else 1
    return found


def _section(bounds: Op | None) -> str:
    """Writes bounds as an array section. Bounds count from zero, and a section from the start index, by default 1."""
    if bounds is None or bounds.name not in _BOUNDS_GROUPS or not bounds.is_readable:
        return ""
    lower, upper, extent, start = (source_texts(bounds, group) for group in _BOUNDS_GROUPS[bounds.name])
    first = (*lower, *(start or ("1",)))
    last = (*upper, *(start or ("1",))) if upper else (*first, *extent, "-1") if extent else ()
    return f"{_sum(first)}:{_sum(last) if last else ''}"


def _sum(terms: tuple[str, ...]) -> str:
    parts = [part for term in terms for part in re.sub(r" - ([0-9]+)$", r" + -\1", term).rsplit(" + ", 1)]
    numbers = [part for part in parts if re.fullmatch("-?[0-9]{1,18}", part)]
    total, rest = sum(map(int, numbers)), " + ".join(part for part in parts if part not in numbers)
    if not rest:
        return str(total)
    return f"{rest} {'+' if total > 0 else '-'} {abs(total)}" if total else rest

"""Writes arithmetic on integers and booleans, and folds it where the operands are constant."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import NamedTuple

from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.syntax.types.model import parse_type

Integer = int | Typed

_INDEX_BITS = 1000


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


class _Operator(NamedTuple):
    name_hint: str
    op: str
    fold: Callable[[int, int], int]


_ARITHMETIC = {
    "+": _Operator("sum", "addi", operator.add),
    "-": _Operator("difference", "subi", operator.sub),
    "*": _Operator("product", "muli", operator.mul),
    "/": _Operator("quotient", "divsi", _quotient),
    "%": _Operator("remainder", "remsi", lambda left, right: left - right * _quotient(left, right)),
    "<<": _Operator("shifted", "shli", lambda left, right: left << (right & 63)),
    ">>": _Operator("shifted", "shrsi", lambda left, right: left >> (right & 63)),
    "&": _Operator("bits", "andi", operator.and_),
    "|": _Operator("bits", "ori", operator.or_),
    "^": _Operator("bits", "xori", operator.xor),
    "min": _Operator("least", "minsi", min),
    "max": _Operator("greatest", "maxsi", max),
}
_RELATIONS = {
    sign: _Operator("holds", f"cmpi {predicate},", getattr(operator, predicate.removeprefix("s")))
    for sign, predicate in {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}.items()
}
CONNECTIVES = {
    "&&": _Operator("both", "andi", operator.and_),
    "||": _Operator("either", "ori", operator.or_),
    ".eqv.": _Operator("same", "cmpi eq,", operator.eq),
    ".neqv.": _Operator("differs", "xori", operator.xor),
}


def is_integer(type_: str) -> bool:
    """Returns whether the type is an integer, an index or a Fortran logical."""
    return _bits(type_) > 1 or type_ == "i1" or _is_logical(type_)


def _is_logical(type_: str) -> bool:
    return parse_type(type_).name == "!fir.logical"


def _bits(type_: str) -> int:
    """Returns the width of a type. `index` counts as the widest, so that the others are converted to it."""
    parsed = parse_type(type_)
    width = parsed.width if parsed.is_signless_integer else None
    return _INDEX_BITS if type_ == "index" else width if width and width < _INDEX_BITS else 1


def natural_type(value: Integer) -> str:
    if isinstance(value, int):
        return "i32" if -(2**31) <= value < 2**31 else "i64"
    return value.type if _bits(value.type) >= 32 else "i32"


def converted(builder: Builder, value: Integer, type_: str) -> Typed:
    """Converts a value to another integer type. A conversion to `i1` tests for nonzero."""
    if isinstance(value, int):
        if not _is_logical(type_):
            return builder.constant(value, type_)
        value = builder.constant(value, "i1")
    name, own = value.name, value.type
    if own == type_:
        return value
    name_hint = f"{name}_{'logical' if _is_logical(type_) else type_}"
    if _is_logical(own) or _is_logical(type_):
        return builder.define(name_hint, f"fir.convert {name} : ({own}) -> {type_}", type_)
    if type_ == "i1":
        return builder.define(name_hint, f"arith.cmpi ne, {name}, {builder.constant(0, own).name} : {own}", type_)
    if "index" in (own, type_):
        op = "index_castui" if own == "i1" else "index_cast"
    else:
        op = "extui" if own == "i1" else "extsi" if _bits(own) < _bits(type_) else "trunci"
    return builder.define(name_hint, f"arith.{op} {name} : {own} to {type_}", type_)


def combined(builder: Builder, sign: str, left: Integer, right: Integer) -> Integer:
    name_hint, op, fold = CONNECTIVES.get(sign) or _RELATIONS.get(sign) or _ARITHMETIC[sign]
    if isinstance(left, int) and isinstance(right, int):
        folded = fold(bool(left), bool(right)) if sign in CONNECTIVES else fold(left, right)
        return (folded + 2**63) % 2**64 - 2**63
    if sign == "-" and right == 0:
        return left
    type_ = "i1" if sign in CONNECTIVES else max(natural_type(left), natural_type(right), key=_bits)
    operands = ", ".join(converted(builder, value, type_).name for value in (left, right))
    return builder.define(name_hint, f"arith.{op} {operands} : {type_}", "i1" if sign in _RELATIONS else type_)

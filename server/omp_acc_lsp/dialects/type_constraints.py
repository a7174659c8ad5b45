"""The types that satisfy each of the type constraints of the omp and acc ops."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from omp_acc_lsp.syntax.types.model import Type


class _Constraint(NamedTuple):
    title: str
    has: Callable[[Type], bool]


def _is_named(name: str, type_: Type) -> bool:
    return type_.name == name


def _is_acc_pointer(type_: Type) -> bool:
    return type_.is_pointer or type_.name == "!acc.private_type"


_POINTER = _Constraint("a pointer or a ranked memref", lambda type_: type_.is_pointer)
TYPE_FAMILIES = {
    "integer": _Constraint("an integer", lambda type_: type_.is_integer),
    "integer_or_index": _Constraint("an integer or an index", lambda type_: type_.is_integer_or_index),
    "omp_pointer": _POINTER,
    "acc_pointer": _Constraint(_POINTER.title, _is_acc_pointer),
    "acc_variable": _Constraint(
        "a pointer, a ranked memref or a FIR box", lambda type_: _is_acc_pointer(type_) or type_.is_box
    ),
    "signless_integer": _Constraint("a signless integer", lambda type_: type_.is_signless_integer),
    "memref": _Constraint("a ranked memref", lambda type_: type_.name == "memref"),
    "number": _Constraint(
        "an integer, a float or a complex number",
        lambda type_: type_.is_integer or type_.is_float or type_.name in ("complex", "tf32"),
    ),
    **{
        name: _Constraint(f"an `{name}`", partial(_is_named, name))
        for name in ("!omp.iterated", "!omp.affinity_entry_ty", "!acc.private_type")
    },
}

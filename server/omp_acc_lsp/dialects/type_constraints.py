"""The types that satisfy each of the type constraints of the omp and acc ops."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from omp_acc_lsp.syntax.types.model import Type


class _Constraint(NamedTuple):
    title: str
    has: Callable[[Type], bool]


_POINTER = _Constraint("a pointer or a ranked memref", lambda type_: type_.is_pointer)
TYPE_FAMILIES = {
    "integer": _Constraint("an integer", lambda type_: type_.is_integer),
    "integer_or_index": _Constraint("an integer or an index", lambda type_: type_.is_integer_or_index),
    "omp_pointer": _POINTER,
    "acc_pointer": _POINTER,
    "acc_variable": _Constraint(
        "a pointer, a ranked memref or a FIR box", lambda type_: type_.is_pointer or type_.is_box
    ),
}

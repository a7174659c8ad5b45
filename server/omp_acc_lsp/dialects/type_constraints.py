"""The types that satisfy each of the type constraints in the tables."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.syntax.types.parser import FUNCTION
from omp_acc_lsp.text.phrases import listed


class _Constraint(NamedTuple):
    title: str
    has: Callable[[Type], bool]
    is_ranked: bool = True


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
        lambda type_: type_.is_integer or type_.is_float or type_.name == "complex",
    ),
    **{
        name: _Constraint(f"an `{name}`", partial(_is_named, name))
        for name in ("!omp.iterated", "!omp.affinity_entry_ty", "!acc.private_type")
    },
}

# The constraints of host ops also have these kinds of types, and the names of types.
_KINDS = {
    "float": _Constraint("a float", lambda type_: type_.is_float),
    "any_memref": _Constraint("a memref", partial(_is_named, "memref")),
    "function": _Constraint("a function", partial(_is_named, FUNCTION)),
    "llvm_type": _Constraint(
        "a type that LLVM has",
        lambda type_: (
            not (
                type_.dialect in ("fir", "hlfir")
                or type_.name in ("index", "memref", "tensor", "complex", "tuple", FUNCTION)
            )
        ),
    ),
}
_ELEMENTWISE = "elementwise"  # a vector or a tensor of the other kinds
_CONTAINERS = ("vector", "tensor", "!llvm.vec")


@cache
def family_of(constraint: str) -> _Constraint | None:
    """Returns the types that a group's `constraint` allows, or None if it allows all."""
    if not constraint or constraint in TYPE_FAMILIES:
        return TYPE_FAMILIES.get(constraint)
    names = constraint.split("|")
    kinds = [
        _KINDS.get(name) or TYPE_FAMILIES.get(name) or _Constraint(f"`{name}`", partial(_is_named, name))
        for name in names
        if name != _ELEMENTWISE and (name != "signless_integer" or "integer" not in names)
    ]

    def has(type_: Type) -> bool:
        if _ELEMENTWISE in names and type_.name in _CONTAINERS:
            return not (kinds and type_.element.is_known) or any(kind.has(type_.element) for kind in kinds)
        return any(kind.has(type_) for kind in kinds)

    return _Constraint(listed([kind.title for kind in kinds]) or "a vector", has, is_ranked=False)

"""What the types of FIR and HLFIR say about a Fortran entity."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.syntax.types.model import Type, parse_type

CHARACTER, RECORD, EXPRESSION, SHIFT = "!fir.char", "!fir.type", "!hlfir.expr", "!fir.shift"


class Entity(NamedTuple):
    """A variable or a value, whatever reference, box or expression holds it."""

    element: Type
    extents: tuple[str, ...]  # each a number or `?`; a single `*` stands for an assumed rank

    @property
    def rank(self) -> int | None:
        return None if "*" in self.extents else len(self.extents)


def entity_of(type_: Type) -> Entity:
    held = unboxed(dereferenced(type_))
    if held.name == "!fir.boxchar":
        return Entity(parse_type(f"{CHARACTER}<{held.parameters[0]},?>"), ())
    return Entity(held.element, held.dimensions) if held.name in ("!fir.array", EXPRESSION) else Entity(held, ())


def dereferenced(type_: Type) -> Type:
    """Returns what a FIR pointer points to, or else the type itself."""
    return type_.element if type_.is_fir_pointer else type_


def unboxed(type_: Type) -> Type:
    """Returns what a box describes, or else the type itself."""
    return dereferenced(type_.element) if type_.is_box else type_


def scalar_of(type_: Type) -> Type:
    """Returns the element of a FIR array, or else the type itself."""
    return type_.element if type_.name == "!fir.array" else type_


def is_box_address(type_: Type) -> bool:
    return type_.is_fir_pointer and type_.element.is_box


def is_polymorphic(type_: Type) -> bool:
    """Returns whether it is a `class(...)` or a `type(*)` entity."""
    held = dereferenced(type_)
    return held.name == "!fir.class" or (held.is_box and entity_of(held).element.name == "none")


def is_integer(type_: Type) -> bool:
    return type_.is_integer_or_index or type_.name in ("!fir.int", "!fir.unsigned")


def is_numeric(type_: Type) -> bool:
    return is_integer(type_) or type_.is_float or type_.name == "complex"


def is_logical(type_: Type) -> bool:
    return type_.name == "!fir.logical"


def length_parameters(element: Type) -> int:
    """Returns how many length parameters the type has, whether or not it states their values."""
    if element.name == RECORD:
        return sum(parameter != "packed" for parameter in element.parameters)
    return int(element.name == CHARACTER)


def unknown_lengths(element: Type) -> int:
    """Returns how many length parameters are known only at run time."""
    return length_parameters(element) if element.has_dynamic_size else 0


def rank_of(shape: Type) -> int:
    """Returns the rank of a `!fir.shape`, `!fir.shapeshift`, `!fir.shift` or `!fir.slice`."""
    return int(shape.parameters[0]) if shape.parameters and shape.parameters[0].isdecimal() else 0


def component_of(record: Type, name: str) -> Type:
    return record.member(record.member_names.index(name) if name in record.member_names else None)

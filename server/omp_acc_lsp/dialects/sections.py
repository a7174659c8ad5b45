"""The section of an array that the bounds of an `omp.map.info` or of an acc data op select."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.dialects.host.constants import CONVERSIONS, number_of
from omp_acc_lsp.dialects.host.memory import sources, variable_of
from omp_acc_lsp.dialects.omp.maps import mapped_type
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.syntax.types.model import Type

# The operand groups of the first and the last index.
ENDS = {"omp.map.bounds": ("lower_bound", "upper_bound"), "acc.bounds": ("lowerbound", "upperbound")}
_SIGNS = {"arith.addi": 1, "llvm.add": 1, "arith.subi": -1, "llvm.sub": -1}


class Overrun(NamedTuple):
    bounds: Op
    outside: int  # the first or last index of the section, counted from 0
    size: int  # of the array in that dimension


def overruns(op: Op) -> list[Overrun]:
    """Returns the dimensions in which a section with constant bounds leaves an array of constant shape."""
    bounds = [use.defining_op for use in op.group("bounds")]
    variable = op.operand("var_ptr") or op.operand("var") or op.operand("varPtr")
    # Behind a pointer the type is that of one element.
    if not bounds or variable is None or op.operand("var_ptr_ptr") or op.operand("varPtrPtr"):
        return []
    type_ = op.context.types.parse(variable.type)
    if type_.name == "memref":
        # Producers disagree about which end of a memref's shape comes first, so both readings must fail.
        return [*_outside(bounds, type_.shape[::-1])] if any(_outside(bounds, type_.shape)) else []
    if not type_.is_opaque_pointer:
        return [*_outside(bounds, array_shape(type_.element))]
    stated = op.context.types.parse(mapped_type(op) or type_attribute(op, "varType"))
    return [*_outside(bounds, array_shape(stated) if stated.is_array else _allocated_shape(variable, stated))]


def array_shape(type_: Type) -> list[int | None]:
    """Returns the sizes in the order of bounds, innermost first. It is empty unless that order is certain."""
    *arrays, element = type_.layers
    # An array of bytes may be one string of many.
    if element.name == "i8" or not all(array.is_array for array in arrays):
        return []
    # The text of a FIR array has the innermost dimension first, and that of an llvm array last.
    return [size for array in reversed(arrays) for size in array.shape]


def _allocated_shape(address: Use, element: Type) -> list[int | None]:
    """Returns the number of elements of an `llvm.alloca` that is mapped as a run of `element`."""
    variable = variable_of(address.value)
    alloca = variable.op if variable else None
    if alloca is None or alloca.name != "llvm.alloca" or not alloca.operands:
        return []
    types, count = alloca.context.types, number_of(alloca.operands[0])
    item = types.parse(type_attribute(alloca, "elem_type"))
    if count == 1 and item.is_array and types.same(item.element.text, element.text):
        return [*item.shape]
    return [count] if isinstance(count, int) and types.same(item.text, element.text) else []


def _outside(bounds: Sequence[Op | None], sizes: Sequence[int | None]) -> Iterator[Overrun]:
    for op, size in zip(bounds, sizes, strict=True) if len(bounds) == len(sizes) else ():
        if op and size is not None and (ends := constant_ends(op)):
            first, last = ends
            if first <= last and not 0 <= first <= last < size:
                yield Overrun(op, first if first < 0 else last, size)


def constant_ends(bounds: Op) -> tuple[int, int] | None:
    """Returns the first and the last index, if both are constants."""
    if bounds.name not in ENDS or not bounds.is_readable:
        return None
    lower, upper = map(bounds.operand, ENDS[bounds.name])
    first, last = _integer(lower) if lower else 0, _integer(upper)
    if not upper and first is not None and (extent := _integer(bounds.operand("extent"))) is not None:
        last = first + extent - 1
    return None if first is None or last is None else (first, last)


def bounds_with_needed_extent(map_info: Op) -> list[Op]:
    """If the map's type is that of one element, translation finds the section by the extents of all but the last."""
    inner = [bounds for use in map_info.group("bounds")[:-1] if (bounds := use.defining_op) and bounds.name in ENDS]
    type_ = map_info.context.types.parse(mapped_type(map_info) if inner else None)
    return [bounds for bounds in inner if bounds.is_readable] if type_.width or type_.members else []


def _integer(use: Use | None, depth: int = 3) -> int | None:
    """Evaluates sums and differences too, which is how frontends rebase the indices of the source."""
    op = sources(use.value, CONVERSIONS)[-1].op if use and use.value else None
    if op and op.name in _SIGNS and len(op.operands) == 2 and depth:
        left, right = (_integer(operand, depth - 1) for operand in op.uses)
        return None if left is None or right is None else left + _SIGNS[op.name] * right
    number = number_of(use.value) if use else None
    return number if isinstance(number, int) else None

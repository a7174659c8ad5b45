"""The section of an array that the `omp.map.bounds` of a map select."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.dialects.omp.maps import mapped_type
from omp_acc_lsp.ir.core import Op


class Overrun(NamedTuple):
    bounds: Op
    outside: int  # the first or last index of the section, counted from 0
    size: int  # of the array in that dimension


def overruns(map_info: Op) -> Iterator[Overrun]:
    """Yields the dimensions in which a section with constant bounds leaves an array of constant shape."""
    *arrays, element = map_info.context.types.parse(mapped_type(map_info)).layers
    bounds = [use.defining_op for use in map_info.group("bounds")]
    # Bounds start at the innermost dimension, which the text of a FIR array has first, and that of an llvm array last.
    sizes = [size for array in reversed(arrays) for size in array.shape]
    # Behind a pointer the type is that of one element, and an array of bytes may be one string of many.
    is_whole = not map_info.operand("var_ptr_ptr") and element.name != "i8" and all(each.is_array for each in arrays)
    if not is_whole or len(sizes) != len(bounds):
        return
    for op, size in zip(bounds, sizes, strict=True):
        if op is None or size is None:
            continue
        lower, upper, extent = (_number(op, group) for group in ("lower_bound", "upper_bound", "extent"))
        first = lower if op.operand("lower_bound") else 0
        if not op.operand("upper_bound") and first is not None and extent is not None:
            upper = first + extent - 1
        if first is not None and upper is not None and first <= upper and not 0 <= first <= upper < size:
            yield Overrun(op, first if first < 0 else upper, size)


def _number(bounds: Op, group: str) -> int | None:
    use = bounds.operand(group)
    number = number_of(use.value) if use else None
    return number if isinstance(number, int) else None

"""The number of bytes that a value of a type takes in memory, on the usual 64-bit targets."""

from __future__ import annotations

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from omp_acc_lsp.syntax.types.model import MAX_TYPE_DEPTH, Type

_WORD = 8


class _Layout(NamedTuple):
    size: int
    alignment: int


def size_in_bytes(type_: Type) -> int | None:
    """Returns the size with its padding, or None if the type does not tell. A box counts as its descriptor alone."""
    layout = _layout(type_, 0)
    return layout.size if layout else None


def _layout(type_: Type, depth: int) -> _Layout | None:
    if depth > MAX_TYPE_DEPTH or type_.has_dynamic_size:
        return None
    if width := type_.width:
        return _scalar(width)
    if type_.name == "index" or type_.is_opaque_pointer or (type_.is_fir_pointer and not type_.pointee.is_unranked):
        return _Layout(_WORD, _WORD)
    if type_.is_box:
        return _descriptor(type_)
    if type_.members:
        return _aggregate((_layout(member, depth + 1) for member in type_.members), "packed" in type_.parameters)
    count = prod(extent or 0 for extent in type_.shape)
    if type_.name == "vector" and (width := type_.element.width):
        return _scalar(width * count)
    if (type_.is_array or type_.name == "complex") and (item := _layout(type_.element, depth + 1)):
        return _Layout(item.size * (count if type_.is_array else 2), item.alignment)
    numbers = [int(number) for number in type_.parameters if number.isdecimal() and len(number) < 19]
    if type_.name in ("!fir.char", "!fir.logical", "!fir.int") and numbers and numbers[0]:
        return _Layout(prod(numbers), numbers[0])  # the kind is the size of one item
    return None


def _scalar(bits: int) -> _Layout:
    size = 1 << (max(bits - 1, 0) // 8).bit_length()
    return _Layout(size, min(size, 16))


def _descriptor(box: Type) -> _Layout | None:
    """A descriptor has a header of three words, three more for each dimension, and two for a derived type."""
    layers = box.layers
    if any(layer.is_unranked for layer in layers):
        return None
    has_addendum = box.name == "!fir.class" or layers[-1].name in ("!fir.type", "none")
    rank = sum(len(layer.dimensions) for layer in layers)
    return _Layout(_WORD * (3 + 3 * rank + 2 * has_addendum), _WORD)


def _aggregate(members: Iterable[_Layout | None], is_packed: bool) -> _Layout | None:
    size, alignment = 0, 1
    for member in members:
        if member is None:
            return None
        if not is_packed:
            size += -size % member.alignment
            alignment = max(alignment, member.alignment)
        size += member.size
    return _Layout(size + -size % alignment, alignment)

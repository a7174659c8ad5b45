"""What a construct asks for one variable, and how two such pieces of memory lie to each other."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from omp_acc_lsp.dialects.host.fir_types import CHARACTER, entity_of
from omp_acc_lsp.dialects.sections import ENDS
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address, Subscripts, type_of
from omp_acc_lsp.dialects.transfers.evaluation import Evaluator
from omp_acc_lsp.dialects.transfers.polynomials import ONE, ZERO, Polynomial, is_at_most, is_below, product
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.syntax.types.sizes import size_in_bytes


class Kind(Enum):
    MAPPED = auto()  # the runtime counts the references to it
    NO_CREATE = auto()  # it is used on the device only if it is there
    BY_VALUE = auto()  # it is an argument of the kernel
    FIRSTPRIVATE = auto()  # the kernel gets a copy of its own, whatever is on the device
    DEVICE_ADDRESS = auto()
    ATTACHED = auto()  # only a pointer on the device changes


class Range(NamedTuple):
    """The first and the last index of a section, counted from 0."""

    first: Polynomial
    last: Polynomial


class Storage(NamedTuple):
    address: Address
    section: tuple[Range | None, ...] = ()  # None stands for a whole dimension, and no entry for the whole variable
    device: Polynomial | None = None  # None stands for the default device


class Item(NamedTuple):
    source: Op  # the map or the data op; for a variable without one, the construct
    variable: Use
    name: str  # with its section; empty if the frontend has not recorded one
    storage: Storage
    size: Polynomial | None  # in bytes
    kind: Kind = Kind.MAPPED
    # Any of `to`, `from`, `always_to`, `always_from`, `present`, `delete`, `ompx_hold`, `zero` and `implicit`.
    flags: frozenset[str] = frozenset()
    descriptor_size: int = 0  # of the descriptor that is copied to the device even if the data is there
    remarks: tuple[str, ...] = ()


class Overlap(Enum):
    NONE = auto()
    UNKNOWN = auto()
    PARTIAL = auto()  # some of it is certainly held, and some certainly not
    HELD = auto()  # all of it is held, unless the program is wrong


def overlap(held: Storage, wanted: Storage) -> Overlap:
    """Returns how much of `wanted` lies in `held`."""
    if held.device != wanted.device:
        is_other = held.device and wanted.device and (held.device - wanted.device).constant
        is_apart = is_other or overlap(held._replace(device=wanted.device), wanted) is Overlap.NONE
        return Overlap.NONE if is_apart else Overlap.UNKNOWN
    if held.address.is_apart_from(wanted.address):
        return Overlap.NONE
    paths = held.address.path, wanted.address.path
    if paths[0].count(POINTEE) != paths[1].count(POINTEE):
        return Overlap.NONE
    for one, other in zip(*paths, strict=False):
        if one != other:
            return Overlap.NONE if _are_different_elements(one, other) else Overlap.UNKNOWN
    if len(paths[0]) != len(paths[1]):
        outer, result = (held, Overlap.HELD) if len(paths[0]) < len(paths[1]) else (wanted, Overlap.PARTIAL)
        return Overlap.UNKNOWN if outer.section else result
    if held.section and wanted.section and len(held.section) != len(wanted.section):
        return Overlap.UNKNOWN
    found = [_overlap_of_ranges(*pair) for pair in zip(held.section, wanted.section, strict=False)]
    return min(found, key=lambda one: one.value, default=Overlap.HELD)


def _are_different_elements(one: object, other: object) -> bool:
    if not (isinstance(one, Subscripts) and isinstance(other, Subscripts)) or one.op_name != other.op_name:
        return False
    return len(one.indices) == len(other.indices) < 3 and any(
        isinstance(left, Polynomial) and isinstance(right, Polynomial) and (left - right).constant
        for left, right in zip(one.indices, other.indices, strict=True)
    )


def _overlap_of_ranges(held: Range | None, wanted: Range | None) -> Overlap:
    if held is None or wanted is None:
        return Overlap.HELD
    if is_below(held.last, wanted.first) or is_below(wanted.last, held.first):
        return Overlap.NONE
    starts_inside, ends_inside = is_at_most(held.first, wanted.first), is_at_most(wanted.last, held.last)
    intersects = (
        (starts_inside and ends_inside)
        or held.first == wanted.first
        or held.last == wanted.last
        or (is_at_most(held.first, wanted.last) and is_at_most(wanted.first, held.last))
    )
    if not intersects:
        return Overlap.UNKNOWN
    return Overlap.PARTIAL if is_below(wanted.first, held.first) or is_below(held.last, wanted.last) else Overlap.HELD


def ranges_of(source: Op, evaluator: Evaluator) -> list[Range] | None:
    """Returns the bounds of a map or a data op, or None if they cannot be read."""
    ranges = []
    for bounds in (use.defining_op for use in source.group("bounds")):
        if bounds is None or bounds.name not in ENDS or not bounds.is_readable:
            return None
        uses = map(bounds.operand, (*ENDS[bounds.name], "extent"))
        lower, upper, extent = (use and evaluator.number(use) for use in uses)
        first = lower or ZERO
        if (last := upper or (extent and first + extent - ONE)) is None:
            return None
        ranges.append(Range(first, last))
    return ranges


def section_of(ranges: Sequence[Range], array: Value, at: Op, evaluator: Evaluator) -> tuple[Range | None, ...]:
    def is_whole(index: int, one: Range) -> bool:
        length = one.last + ONE
        is_extent = any(Polynomial.of(part) == length and part.inquiry for part in length.unknowns)
        return one.first == ZERO and (is_extent or length == evaluator.dimension(array, at, index))

    section = tuple(None if is_whole(index, one) else one for index, one in enumerate(ranges))
    return section if any(section) else ()


def element_count(ranges: Sequence[Range]) -> Polynomial | None:
    return product(ZERO if is_below(one.last, one.first) else one.last - one.first + ONE for one in ranges)


def constant_size(type_: Type) -> Polynomial | None:
    size = size_in_bytes(type_)
    return None if size is None else Polynomial.of(size)


def element_size(element: Type, array: Value, evaluator: Evaluator) -> Polynomial | None:
    if element.name == CHARACTER and element.has_dynamic_size and element.parameters[0] in ("1", "2", "4"):
        return Polynomial.of(int(element.parameters[0])) * evaluator.inquiry(evaluator.addresses.of(array), "len({})")
    # The type of a polymorphic variable may be an extension of the declared one.
    return None if any(layer.name == "!fir.class" for layer in type_of(array).layers) else constant_size(element)


def whole_size(variable: Value, at: Op, evaluator: Evaluator) -> Polynomial | None:
    """Returns the size of all the data behind a FIR address, a descriptor or a memref."""
    type_ = type_of(variable)
    element, extents = (type_.element, type_.dimensions) if type_.name == "memref" else entity_of(type_)
    if "*" in extents or type_.is_opaque_pointer:
        return None
    lengths = [evaluator.dimension(variable, at, index) for index in range(len(extents))]
    # The last extent of an assumed-size array is -1 or undefined.
    if any(is_below(length, ZERO) or is_undefined(length) for length in lengths):
        return None
    return product([element_size(element, variable, evaluator), *lengths])


def is_undefined(number: Polynomial) -> bool:
    sources = (one.key.op for one in number.unknowns if isinstance(one.key, Value))
    return any(op and op.name in ("fir.undefined", "fir.assumed_size_extent", "llvm.mlir.undef") for op in sources)

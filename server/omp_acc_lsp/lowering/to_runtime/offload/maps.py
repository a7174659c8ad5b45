"""Reads the maps of a construct, and applies its `use_device` and `has_device_addr` clauses to them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from omp_acc_lsp.dialects.omp.maps import MapType
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.lowering.mappers.entries import Entry, entry_of, global_at, outermost
from omp_acc_lsp.lowering.rewriter import CannotRewriteError, UnsupportedError
from omp_acc_lsp.lowering.to_runtime.table import description
from omp_acc_lsp.syntax.types.sizes import size_in_bytes
from omp_acc_lsp.text.phrases import quoted

MAPS = "map_vars"
USE_DEVICE = ("use_device_addr_vars", "use_device_ptr_vars")
HAS_DEVICE = "has_device_addr_vars"


# A section is moved as one run of bytes, so its strides and first index say nothing to the runtime.
description("omp.map.bounds", "lower_bound", "upper_bound", "extent", "stride", "stride_in_bytes", "start_idx")
description(
    "omp.map.info",
    *("var_ptr", "var_type", "var_ptr_ptr", "var_ptr_ptr_type", "bounds", "name"),
    *("map_type", "map_capture_type", "mapper_id", "members", "members_index", "partial_map"),
)


def has_devices(module: Module) -> bool:
    """Returns whether the module has offload targets. If not, the offload runtime is not linked in."""
    triples = module.attribute("omp.target_triples")
    return triples is not None and bool(triples.items)


def variable_of(map_: Use) -> Use:
    """Returns the host variable of a map, which is what its block argument means on the host."""
    source = map_.defining_op
    variable = source.operand("var_ptr") if source and source.name == "omp.map.info" else None
    if variable is None:
        raise UnsupportedError(map_.op, f"{quoted(map_.spelling)} is not an `omp.map.info`", map_.place)
    return variable


def maps_of(op: Op, module: Module) -> list[Entry]:
    """Returns an op's maps in the order in which the runtime gets them, without those that are members of another."""

    def read(group: str) -> list[Entry]:
        return [_checked(use, module) for use in op.group(group)]

    queried = [read(group) for group in USE_DEVICE]
    wanted = {identity(entry, module) for entries in queried for entry in entries}
    mapped = read(MAPS)
    known = {identity(entry, module) for entry in mapped}

    def with_return_param(entry: Entry) -> Entry:
        is_queried = identity(entry, module) in wanted
        return entry._replace(flags=entry.flags | MapType.RETURN_PARAM) if is_queried else entry

    unmapped = [entry for entries in queried for entry in outermost(entries) if identity(entry, module) not in known]
    return [
        *_changed(outermost(mapped), with_return_param),
        *_changed(unmapped, _only_queried),
        *_changed(outermost(read(HAS_DEVICE)), _already_on_device),
    ]


def identity(entry: Entry, module: Module) -> Op | Value | None:
    """Returns a key that is the same for two maps of one variable."""
    return global_at(entry.address, module) or entry.address.value


def _changed(entries: Sequence[Entry], change: Callable[[Entry], Entry]) -> list[Entry]:
    """Applies `change` to entries and members. A member keeps its map type unless it replaces its record."""

    def of_member(member: Entry, record: Entry) -> Entry:
        return change(member) if record.maps_only_one_member else change(member)._replace(flags=member.flags)

    return [
        change(entry)._replace(members=[(position, of_member(member, entry)) for position, member in entry.members])
        for entry in entries
    ]


def _only_queried(entry: Entry) -> Entry:
    return entry._replace(flags=MapType.RETURN_PARAM, mapper=None, device_global=None, extent="nothing")


def _already_on_device(entry: Entry) -> Entry:
    """Adapts a map whose address is already the device's. A descriptor, marked `always`, is still on the host."""
    entry = entry._replace(device_global=None, extent="type")
    if MapType.ALWAYS in entry.flags:
        return entry
    return entry._replace(flags=entry.flags if MapType.TARGET_PARAM in entry.flags else MapType.LITERAL, mapper=None)


def _checked(use: Use, module: Module) -> Entry:
    try:
        entry = entry_of(use, module)
        for each in entry.with_members:
            _check_capture(each, is_in_record=bool(entry.members))
    except CannotRewriteError as error:
        raise UnsupportedError(use.op, str(error), use.place) from None
    return entry


def _check_capture(entry: Entry, *, is_in_record: bool) -> None:
    name = quoted(entry.op.results[0].spelling)
    if entry.capture not in ("ByRef", "ByCopy"):
        raise CannotRewriteError(
            f"{name} is captured as {quoted(entry.capture)}, which is not lowered to runtime calls"
        )
    if entry.is_literal and (is_in_record or entry.is_pointer):
        raise CannotRewriteError(
            f"{name} is captured `ByCopy`, so it can neither be behind a pointer nor have a record"
        )
    size = size_in_bytes(entry.op.context.types.parse(entry.type)) if entry.is_literal else 0
    if size is None or size > 8:
        raise CannotRewriteError(f"{name} is captured `ByCopy`, but {quoted(entry.type)} may not fit in a pointer")

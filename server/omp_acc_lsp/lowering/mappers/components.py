"""Computes the components of map entries: the pieces of memory that the runtime is told about."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from omp_acc_grammar.behaviours import Translates
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.dialects.omp.maps import MapType
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.lowering.llvm_text import Body
from omp_acc_lsp.lowering.mappers.entries import Entry
from omp_acc_lsp.lowering.runtime import MEMBER_OF_SHIFT, PTR

# What the entry for a whole record keeps of its map type, if another mapper is to see it.
_INHERITED = MapType.TO | MapType.FROM | MapType.ALWAYS | MapType.CLOSE | MapType.PRESENT | MapType.OMPX_HOLD


class Component(NamedTuple):
    """The arguments of one call of the runtime, or of another mapper."""

    entry: Entry
    what: str
    base: str
    begin: str
    size: str
    flags: MapType
    member_of: int = 0  # the number of its parent among the element's components, from 1
    mapper: Op | None = None

    @property
    def map_type(self) -> int:
        return int(self.flags) | self.member_of << MEMBER_OF_SHIFT

    @property
    def in_words(self) -> str:
        title = ascii(self.entry.name)[1:-1] or ("its data" if self.entry.is_pointer else "an unnamed map")
        parent = f", member of component {self.member_of}" if self.member_of else ""
        return f"{self.what} {title}: {self.flags.in_words}{parent}".lstrip()


def name_hint_of(entry: Entry) -> str:
    """Returns the base for the names of an entry's values."""
    return ".".join(re.findall(r"[A-Za-z]\w*", entry.name, re.ASCII)[:4]) or "map"


class Components:
    """Yields components, and writes the code for each just before it is yielded.

    `operand_name` gives an operand's name in `body`. `construct` names the op that the maps are for, if that is known.
    """

    def __init__(self, body: Body, operand_name: Callable[[Use], str], registry: Registry, construct: str = "") -> None:
        self._body = body
        self._operand_name = operand_name
        self._globals_are_special = not registry.holds(Translates.DEVICE_GLOBALS_ARE_ORDINARY_MAPS)
        self._mappers_inherit = not registry.holds(Translates.MAPPERS_IGNORE_THEIR_USER)
        self._maps_records_whole = registry.holds(Translates.RECORDS_ARE_MAPPED_WHOLE)
        self._construct = construct
        self._begins: dict[Op, str] = {}

    def of(self, entries: Sequence[Entry]) -> Iterator[Component]:
        count = 0
        for entry in entries:
            for component in self._of_entry(entry, count + 1):
                count += 1
                yield component

    def _of_entry(self, entry: Entry, number: int) -> Iterator[Component]:
        if not entry.members:
            yield self._as_parameter(self._alone(entry, self._base(entry)))
        elif entry.maps_only_one_member:
            yield self._as_parameter(self._alone(entry.members[0][1], self._base(entry)))
        else:
            parts = self._record(entry)
            yield self._as_parameter(next(parts))
            yield from (part._replace(member_of=_parent_number(part, entry, number)) for part in parts)

    def _alone(self, entry: Entry, base: str) -> Component:
        flags = entry.flags | (MapType.PTR_AND_OBJ if entry.is_attached else 0)
        flags |= MapType.LITERAL if entry.capture == "ByCopy" and not entry.is_attached else 0
        return Component(entry, "", base, self._begin(entry), self._size(entry), flags, mapper=entry.mapper)

    def _as_parameter(self, first: Component) -> Component:
        """Marks a component as a kernel parameter, unless the device has the variable as a global."""
        if self._construct != "omp.target" or (
            first.entry.device_global and (self._globals_are_special or not first.what)
        ):
            return first
        return first._replace(flags=first.flags | MapType.TARGET_PARAM)

    # ---- A record with members

    def _record(self, entry: Entry) -> Iterator[Component]:
        """Yields a component that allocates all that is mapped of a record, and then its members."""
        base, name_hint = self._base(entry), name_hint_of(entry)
        ordered = _outermost_members(entry)
        first, last = (ordered[0], ordered[-1]) if entry.is_partial else (entry, entry)
        begin = self._begin(first)
        end = self._body.element(f"{name_hint}.end", self._begin(last), ["1"], last.type)
        size = self._body.distance(f"{name_hint}.bytes", begin, end)
        flags = entry.flags & _INHERITED if entry.mapper and self._mappers_inherit else MapType(0)
        yield Component(entry, "room for", base, begin, size, flags, mapper=entry.mapper)
        is_whole = MapType.CLOSE in entry.flags or self._construct == "omp.target_update" or self._maps_records_whole
        if not entry.is_partial and is_whole:
            whole = entry.mapper if self._mappers_inherit else None
            yield Component(entry, "all of", base, begin, self._size(entry), entry.flags, mapper=whole)
        elif not entry.is_partial:
            yield from self._gaps(entry, ordered, end)
        for _, member in entry.members:
            yield from self._member(member._replace(flags=member.flags & ~MapType.TARGET_PARAM), entry)

    def _gaps(self, entry: Entry, members: Sequence[Entry], end: str) -> Iterator[Component]:
        """Yields the bytes between the members, to which the record's own map type applies."""
        base, low, name_hint = self._base(entry), self._begin(entry), f"{name_hint_of(entry)}.gap"
        for member in members:
            size = self._body.distance(f"{name_hint}.bytes", low, self._address(member))
            yield Component(entry, "the bytes before a member of", base, low, size, entry.flags, mapper=entry.mapper)
            low = self._body.element(name_hint, self._address(member), ["1"], PTR if member.is_pointer else member.type)
        size = self._body.distance(f"{name_hint}.bytes", low, end)
        yield Component(entry, "the bytes after the members of", base, low, size, entry.flags, mapper=entry.mapper)

    def _member(self, member: Entry, record: Entry) -> Iterator[Component]:
        parent = self._base(record)
        if not member.is_pointer:
            yield self._alone(member, parent)
            return
        body, pointer, name_hint = self._body, self._address(member), name_hint_of(member)
        yield Component(member, "the pointer to", parent, pointer, body.size_of("pointer", PTR), member.flags)
        data = self._alone(member, pointer)
        is_null = body.compare(f"{name_hint}.is_null", "eq", data.begin, body.null(), PTR)
        size = body.select(f"{name_hint}.bytes", is_null, body.constant(0), data.size)
        yield data._replace(size=size, flags=data.flags if self._attaches_in(record) else member.flags)

    def _attaches_in(self, record: Entry) -> bool:
        """Returns whether member pointers are attached. A device global keeps its own in an update or a data region."""
        is_resident = record.device_global is not None and not record.device_global.is_linked
        return not (
            is_resident and self._globals_are_special and self._construct in ("omp.target_update", "omp.target_data")
        )

    # ---- One entry

    def _address(self, entry: Entry) -> str:
        return self._operand_name(entry.address)

    def _base(self, entry: Entry) -> str:
        if entry.device_global and entry.device_global.reference:
            return self._body.address_of(f"{name_hint_of(entry)}.reference", entry.device_global.reference)
        return self._begin(entry) if entry.is_literal else self._address(entry)

    def _bound(self, bounds: Op, group: str) -> str | None:
        use = bounds.operand(group)
        return self._operand_name(use) if use else None

    def _begin(self, entry: Entry) -> str:
        """Returns the address of the first byte that is mapped."""
        if entry.op not in self._begins:
            begin, name_hint = self._address(entry), name_hint_of(entry)
            if entry.is_pointer:
                begin = self._body.load(f"{name_hint}.data", begin, PTR)
            if entry.is_literal:
                begin = self._literal(entry)
            elif entry.bounds:
                begin = self._body.element(f"{name_hint}.begin", begin, self._first_indices(entry), entry.type)
            self._begins[entry.op] = begin
        return self._begins[entry.op]

    def _literal(self, entry: Entry) -> str:
        """Returns a pointer whose bytes are those of the variable's value."""
        body, name_hint = self._body, name_hint_of(entry)
        slot = body.slot(f"{name_hint}.bits", PTR)
        body.store(body.null(), slot, PTR)
        if entry.bounds:  # a short string, whose type is that of one character
            size = body.intrinsic(f"{name_hint}.bytes", "umin", self._size(entry), body.constant(8))
            first = body.element(f"{name_hint}.begin", self._address(entry), self._first_indices(entry), entry.type)
            body.add(
                f'"llvm.intr.memcpy"({slot}, {first}, {size}) <{{isVolatile = false}}> : ({PTR}, {PTR}, i64) -> ()'
            )
        else:
            body.store(body.load(f"{name_hint}.value", self._address(entry), entry.type), slot, entry.type)
        return body.load(f"{name_hint}.literal", slot, PTR)

    def _first_indices(self, entry: Entry) -> list[str]:
        body, name_hint, outermost_first = self._body, f"{name_hint_of(entry)}.offset", entry.bounds[::-1]
        lower = [self._bound(bounds, "lower_bound") or body.constant(0) for bounds in outermost_first]
        if entry.array_shape[0]:
            return ["0", *lower]
        offset = lower[0]
        for bounds, index in zip(outermost_first[1:], lower[1:], strict=True):
            rows = body.arithmetic(name_hint, "mul", offset, self._bound(bounds, "extent") or "")
            offset = body.arithmetic(name_hint, "add", rows, index)
        return [offset]

    def _size(self, entry: Entry) -> str:
        body, name_hint = self._body, name_hint_of(entry)
        if entry.extent == "nothing":
            return body.constant(0)
        if entry.extent == "type" or not entry.bounds:
            return body.size_of(name_hint, entry.type)
        size = body.size_of(f"{name_hint}.item", entry.array_shape[1])
        for bounds in entry.bounds:
            size = body.arithmetic(f"{name_hint}.bytes", "mul", size, self._length(bounds, f"{name_hint}.length"))
        return size

    def _length(self, bounds: Op, name_hint: str) -> str:
        """Returns the number of elements in one dimension. Both bounds are inclusive."""
        lower, upper = self._bound(bounds, "lower_bound"), self._bound(bounds, "upper_bound")
        if upper is None:
            return self._bound(bounds, "extent") or ""  # the verifier wants one of the two
        last = self._body.arithmetic(f"{name_hint}.less_1", "sub", upper, lower) if lower else upper
        return self._body.arithmetic(name_hint, "add", last, self._body.constant(1))


def _parent_number(part: Component, record: Entry, number: int) -> int:
    """Returns the member-of field. A component that only attaches has no parent; on a member, LLVM sets all bits."""
    if MapType.ATTACH not in part.flags:
        return number
    return 0 if part.entry is record else 0xFFFF


def _outermost_members(entry: Entry) -> list[Entry]:
    """Returns the members in memory order, without those that lie inside another."""
    kept: list[tuple[tuple[int, ...], Entry]] = []
    for position, member in sorted(entry.members, key=lambda pair: pair[0]):
        if not kept or position[: len(kept[-1][0])] != kept[-1][0]:
            kept.append((position, member))
    return [member for _, member in kept]

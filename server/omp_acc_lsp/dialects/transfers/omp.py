"""Reads the maps of an omp construct: one item for a descriptor and its data, and one for each map of a mapper."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from omp_acc_lsp.dialects.host.fir_types import CHARACTER, entity_of, is_box_address
from omp_acc_lsp.dialects.host.source_names import stated_name
from omp_acc_lsp.dialects.omp.maps import iterated_item, map_flags, mapped_type, with_members
from omp_acc_lsp.dialects.transfers import items
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address, Subscripts, type_of
from omp_acc_lsp.dialects.transfers.evaluation import Evaluator
from omp_acc_lsp.dialects.transfers.items import Item, Kind, Range, Storage
from omp_acc_lsp.dialects.transfers.polynomials import ONE, ZERO, Polynomial, product
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import attribute_text, type_attribute
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.syntax.types.sizes import size_in_bytes

_MAX_EXPANSIONS = 200  # mappers that each use the next twice would otherwise take exponential time
_DIRECTIONS = frozenset({"to", "from"})
_DEVICE_GROUPS = ("has_device_addr_vars", "is_device_ptr_vars")


def omp_items(construct: Op, evaluator: Evaluator, scope: SymbolScope) -> Iterator[Item]:
    reader, maps = _Reader(evaluator, scope, (), []), construct.group("map_vars")
    private = {
        maps[one.integer or 0].defining_op for one in construct.items("private_maps") if _is_in(one.integer, maps)
    }
    for item in reader.items(maps):
        is_private = item.source in private and item.kind is Kind.MAPPED
        yield item._replace(remarks=(*item.remarks, "mapped for a private copy")) if is_private else item
    for item in reader.items([use for use in map(iterated_item, construct.group("map_iterated")) if use]):
        yield item._replace(size=None, remarks=(*item.remarks, "once for each step of an iterator"))
    for item in reader.items([use for group in _DEVICE_GROUPS for use in construct.group(group)]):
        yield item._replace(kind=Kind.DEVICE_ADDRESS)


def _is_in(index: int | None, uses: Sequence[Use]) -> bool:
    return index is not None and 0 <= index < len(uses)


class _Reader:
    def __init__(self, evaluator: Evaluator, scope: SymbolScope, mappers: tuple[Op, ...], expanded: list[Op]) -> None:
        self._evaluator = evaluator
        self._scope = scope
        self._mappers = mappers  # those that are being expanded
        self._expanded = expanded

    def items(self, uses: Sequence[Use]) -> Iterator[Item]:
        address_of = self._evaluator.addresses.of
        maps = {op: (use, use.value) for op in with_members(uses) if (use := op.operand("var_ptr")) and use.value}
        pointers = {op for op in maps if op.operand("var_ptr_ptr")}
        described = {address_of(maps[op][1]) for op in pointers}
        descriptors = {address_of(value): op for op, (_, value) in reversed(maps.items()) if op not in pointers}
        for op, (use, variable) in maps.items():
            flags, descriptor = map_flags(op), descriptors.get(address_of(variable))
            is_shell = attribute_text(op, "partial_map") == "true" and op.group("members")
            is_descriptor = op not in pointers and address_of(variable) in described
            if is_shell or is_descriptor or ("attach" in flags and not flags & _DIRECTIONS):
                continue
            named = descriptor if op in pointers and descriptor else op
            item = self._item(op, named, use, variable)
            # Flang passes the extents of arrays in temporaries.
            if not (item.kind is Kind.BY_VALUE and "implicit" in flags and "name" in op.attributes and not item.name):
                yield from self._through_mapper(item, op, named)

    def _item(self, op: Op, named: Op, use: Use, variable: Value) -> Item:
        evaluator, flags = self._evaluator, map_flags(op)
        pointer = op.operand("var_ptr_ptr")
        address = evaluator.addresses.of(pointer.value if pointer and pointer.value else variable)
        is_boxed = is_box_address(type_of(variable)) and "ref_ptr" not in flags
        address = evaluator.resolved(address.then(POINTEE) if pointer or is_boxed else address, op)
        name, ranges = stated_name(named) or stated_name(op), items.ranges_of(op, evaluator)
        is_whole = not name.endswith((")", "]")) if name else "implicit" in flags
        if is_whole and named is op and not is_boxed and ranges:
            is_whole = _may_cover(ranges, op)  # only flang puts the section in the name
        section = () if is_whole else items.section_of(ranges or (), variable, op, evaluator)
        if not name and not section:
            name = evaluator.addresses.name(address)
        is_copied = named is not op and {"always", "to"} <= map_flags(named)
        return Item(
            named,
            use,
            name,
            Storage(address, section),
            None if ranges is None else self._size(op, variable, ranges, is_boxed=is_boxed),
            _kind(op),
            flags | {f"always_{one}" for one in _DIRECTIONS if "always" in flags},
            (size_in_bytes(op.context.types.parse(mapped_type(named))) or 0) * is_copied,
            ("the stride is ignored",) * _has_stride(name),
        )

    def _size(self, op: Op, variable: Value, ranges: list[Range], *, is_boxed: bool) -> Polynomial | None:
        stated = op.context.types.parse(type_attribute(op, "var_ptr_ptr_type") or mapped_type(op))
        if not ranges:
            is_dynamic = is_boxed or type_of(variable).name == "memref" or type_of(variable).element.has_dynamic_size
            return items.whole_size(variable, op, self._evaluator) if is_dynamic else items.constant_size(stated)
        element = stated.element if stated.name in ("memref", "tensor") else stated.layers[-1]
        if element.name == CHARACTER and len(ranges) > len(entity_of(type_of(variable)).extents):
            element = op.context.types.parse(f"{CHARACTER}<{''.join(element.parameters[:1])}>")  # a range is the length
        count = items.element_count(ranges)
        if count is None or items.is_undefined(count):
            return None
        return product([items.element_size(element, variable, self._evaluator), count])

    def _through_mapper(self, item: Item, op: Op, named: Op) -> Iterator[Item]:
        symbol = attribute_text(op, "mapper_id") or attribute_text(named, "mapper_id")
        if not symbol.startswith("@"):
            yield item
            return
        mapper = self._scope.lookup(symbol_path(symbol), op)
        body = mapper.children if mapper and mapper.name == "omp.declare_mapper" else []
        if not (mapper and body and body[-1].name == "omp.declare_mapper.info" and mapper.regions[0].arguments):
            yield item._replace(size=None, remarks=("its mapper cannot be read",))
        elif mapper in self._mappers:
            yield item._replace(size=None, remarks=("its mapper is recursive, so all that it leads to is mapped too",))
        elif len(self._expanded) >= _MAX_EXPANSIONS or len(self._mappers) > 16:
            yield item._replace(size=None, remarks=("there are too many mappers to expand",))
        else:
            self._expanded.append(mapper)
            ranges = items.ranges_of(op, self._evaluator)
            yield from self._members(item, mapper, None if ranges is None else items.element_count(ranges))

    def _members(self, outer: Item, mapper: Op, count: Polynomial | None) -> Iterator[Item]:
        evaluator, argument = Evaluator(mapper), mapper.regions[0].arguments[0]
        own = re.compile(rf"(?<![\w%]){re.escape(evaluator.addresses.name(Address(argument)))}(?=%)")
        name = evaluator.addresses.names[argument] = outer.name or outer.variable.spelling
        reader = _Reader(evaluator, self._scope, (*self._mappers, mapper), self._expanded)
        base, section, _ = outer.storage
        for member in reader.items(mapper.children[-1].group("map_vars")):
            address = member.storage.address
            storage = member.storage
            if address.root is argument:
                elements = [Subscripts("section", tuple(end for one in section if one for end in one))] * bool(section)
                inner = Storage(base.then(*elements, *address.path), storage.section)
                storage = inner if address.path else outer.storage
            is_uniform = count == ONE or (member.size is not None and member.size.constant is not None)
            # Only what both the construct and the mapper ask for is copied.
            flags = member.flags - (_DIRECTIONS - outer.flags) - {"implicit"} | outer.flags & {"implicit", "present"}
            yield member._replace(
                source=outer.source,
                variable=outer.variable,
                name=_member_name(name, own, member, evaluator) if address.root is argument else member.name,
                storage=storage,
                size=product([member.size, count]) if is_uniform else None,
                flags=flags,
                descriptor_size=member.descriptor_size if "to" in outer.flags else 0,
                remarks=tuple(dict.fromkeys(("through a mapper", *member.remarks))),
            )


def _member_name(outer: str, own: re.Pattern[str], member: Item, evaluator: Evaluator) -> str:
    """Replaces the mapper's `own` name for its variable by the name of what it maps."""
    address = member.storage.address
    if member.name.startswith(f"{outer}%") or not address.path:
        return member.name if address.path else outer
    if "%" in member.name[1:]:
        return f"{outer}%" + own.sub(lambda _: outer, member.name[1:].partition("%")[2])
    return evaluator.addresses.name(address) or f"{outer}%{member.name or f'<member {address.path[0]}>'}"


def _may_cover(ranges: list[Range], op: Op) -> bool:
    """Returns whether the bounds may be those of the whole variable."""
    stated, count = op.context.types.parse(mapped_type(op)), items.element_count(ranges)
    size = product([count, items.constant_size(stated.layers[-1])]) if stated else None
    is_other_size = size is not None and size.constant is not None and size != items.constant_size(stated)
    return not is_other_size and all(one.first == ZERO for one in ranges)


def _kind(op: Op) -> Kind:
    flags = map_flags(op)
    if "is_device_ptr" in flags:
        return Kind.DEVICE_ADDRESS
    if "literal" in flags or (attribute_text(op, "map_capture_type") == "ByCopy" and not op.operand("var_ptr_ptr")):
        return Kind.BY_VALUE
    return Kind.FIRSTPRIVATE if "private" in flags else Kind.MAPPED


def _has_stride(name: str) -> bool:
    subscripts = name.rpartition("(")[2].rstrip(")").split(",")
    return any(one.count(":") == 2 and one.rpartition(":")[2].strip() != "1" for one in subscripts)

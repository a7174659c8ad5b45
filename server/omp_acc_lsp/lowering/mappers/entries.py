"""Reads map entries, and checks that they can be lowered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.omp.declare_target import mark_of
from omp_acc_lsp.dialects.omp.maps import MapType, map_flags, mapped_type
from omp_acc_lsp.ir.changed_ops import new_fields_in
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import attribute_text, type_attribute
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.lowering.llvm_text import is_llvm_type
from omp_acc_lsp.lowering.rewriter import CannotRewriteError
from omp_acc_lsp.lowering.runtime import MAPPER_PARAMETERS, PTR, Function
from omp_acc_lsp.syntax.tokens import symbol_path, symbol_token
from omp_acc_lsp.text.phrases import quoted

DESCRIPTIONS = ("omp.map.info", "omp.map.bounds", "omp.declare_mapper.info")

_REFERENCE_PARTS = {"ref_ptr", "ref_ptee", "ref_ptr_ptee"}
# LLVM 22 reads these, and hands none of them to the runtime. 23 has `attach_never` for `attach_none`.
_WITHOUT_EFFECT = {"storage", *_REFERENCE_PARTS, "attach_always", "attach_none", "attach_never", "attach_auto"}
_DEVICE_POINTER = "is_device_ptr"


class DeviceGlobal(NamedTuple):
    """A declare-target variable, which the device has already."""

    variable: Op
    is_linked: bool  # the device has only a pointer to it
    reference: str | None  # the symbol of the host's pointer, which the runtime pairs with the device's


class Entry(NamedTuple):
    """An `omp.map.info`."""

    op: Op
    flags: MapType
    mapper: Op | None
    members: list[tuple[tuple[int, ...], Entry]]  # each after its position in the parent
    device_global: DeviceGlobal | None = None
    # This determines its size. The bounds do not count if only a device address is passed or queried.
    extent: Literal["section", "type", "nothing"] = "section"

    @property
    def name(self) -> str:
        return attribute_text(self.op, "name")

    @property
    def type(self) -> str:
        """The type of its data. Since LLVM 23, data behind a pointer has a type of its own."""
        return type_attribute(self.op, "var_ptr_ptr_type") or mapped_type(self.op) or ""

    @property
    def is_pointer(self) -> bool:
        """Whether the data is behind a pointer, which is to be attached to it on the device."""
        return self.op.operand("var_ptr_ptr") is not None

    @property
    def is_attached(self) -> bool:
        """Whether the device reaches the data through a pointer, which the runtime is to set."""
        return self.is_pointer or (self.device_global is not None and self.device_global.is_linked)

    @property
    def capture(self) -> str:
        return attribute_text(self.op, "map_capture_type") or "ByRef"

    @property
    def is_literal(self) -> bool:
        """Whether its value is passed instead of an address."""
        return self.capture == "ByCopy" and self.device_global is None

    @property
    def with_members(self) -> list[Entry]:
        return [self, *(member for _, member in self.members)]

    @property
    def address(self) -> Use:
        return (self.op.group("var_ptr_ptr") or self.op.group("var_ptr"))[0]

    @property
    def bounds(self) -> list[Op]:
        """Its `omp.map.bounds` ops, with the innermost dimension first."""
        return [use.defining_op for use in self.op.group("bounds") if use.defining_op]

    @property
    def is_partial(self) -> bool:
        return attribute_text(self.op, "partial_map") == "true"

    @property
    def maps_only_one_member(self) -> bool:
        """Whether only one member of the record is mapped, in which case the record needs no component."""
        return self.is_partial and len(self.members) == 1

    @property
    def array_shape(self) -> tuple[int, str]:
        """The number of dimensions of its type, and the type of an element."""
        layers = self.op.context.types.parse(self.type).layers
        return len(layers) - 1, layers[-1].text


def function_of(mapper: Op) -> Function:
    """Returns a mapper's function. It has the name that LLVM's translation looks for and passes to the runtime."""
    return Function(symbol_token(f".omp_mapper.{declared_name(mapper)}"), MAPPER_PARAMETERS)


def entries_of(mapper: Op, module: Module) -> list[Entry]:
    """Returns the mapper's entries that are not members of another, or raises `CannotRewriteError`."""
    types, body = mapper.context.types, mapper.region("body")
    last = [op.name for op in body.blocks[0].ops[-1:]] if body else []
    if body is None or not mapper.is_readable or last != ["omp.declare_mapper.info"]:
        raise CannotRewriteError("it does not end in `omp.declare_mapper.info`")
    for op in (op for op in body.blocks[0].ops if op.name in DESCRIPTIONS):
        if not op.is_readable or op.node.layout.skipped_clauses or new_fields_in(op):
            raise CannotRewriteError(f"its {quoted(op.name)} has a clause that the pass does not know")
    is_llvm = is_llvm_type(mapper.attributes["type"].text, types)
    if not is_llvm or any(types.differ(argument.type, PTR) for argument in body.arguments):
        raise CannotRewriteError("it must be in the llvm dialect, to which `tco --emit-final-mlir` converts FIR")
    if len(body.arguments) != 1:
        raise CannotRewriteError("its region must have one argument, the address of the variable")
    for op in (inner for outer in body.blocks[0].ops if outer.name not in DESCRIPTIONS for inner in outer.walk()):
        if any(use.defining_op and use.defining_op.name in DESCRIPTIONS for use in op.uses):
            raise CannotRewriteError(f"{quoted(op.name)} uses a map or its bounds as a value")
        if op.dialect == "omp":
            raise CannotRewriteError(f"it has {quoted(op.name)} among its ops")
    listed = [entry_of(use, module) for use in body.blocks[0].ops[-1].group("map_vars")]
    for entry in (each for outer in listed for each in outer.with_members):
        name = quoted(entry.op.results[0].spelling)
        if entry.capture != "ByRef":
            raise CannotRewriteError(f"{name} is not captured `ByRef`, so it has no address to hand over")
        if entry.device_global:
            raise CannotRewriteError(f"{name} maps a declare-target global, which has a reference of its own")
        if _DEVICE_POINTER in map_flags(entry.op):
            raise CannotRewriteError(f"{quoted(_DEVICE_POINTER)} has no meaning in a mapper")
    return outermost(listed)


def mappers_in(entries: Sequence[Entry]) -> Iterator[Op]:
    return (each.mapper for entry in entries for each in entry.with_members if each.mapper)


def outermost(listed: Sequence[Entry]) -> list[Entry]:
    """Returns the entries that are not members of another."""
    members = {member.op for entry in listed for _, member in entry.members}
    return [entry for entry in listed if entry.op not in members]


def entry_of(use: Use, module: Module, depth: int = 0) -> Entry:
    """Reads the map that `use` names, or raises `CannotRewriteError`."""
    op = use.defining_op
    if op is None or op.name != "omp.map.info" or not op.is_readable:
        raise CannotRewriteError(f"{quoted(use.spelling)} is not an `omp.map.info`")
    # LLVM looks no deeper than the members of a listed map. flang lists all levels there.
    members = [] if depth else [entry_of(member, module, depth + 1) for member in op.group("members")]
    positions = [tuple(index.integer or 0 for index in item.items) for item in op.items("members_index")]
    if len(positions) < len(members):
        raise CannotRewriteError(f"{quoted(use.spelling)} does not say where each of its members lies")
    entry = Entry(op, _flags(op), _nested_mapper(op, module), list(zip(positions, members, strict=False)))
    types = op.context.types
    if types.differ(entry.address.type, PTR) or not is_llvm_type(entry.type, types):
        raise CannotRewriteError(f"{quoted(use.spelling)} must map a type of the llvm dialect through a plain `{PTR}`")
    _check_bounds(entry, use.spelling)
    return entry._replace(device_global=_device_global(entry.address, module))


def _flags(op: Op) -> MapType:
    flags, keywords = MapType(0), map_flags(op)
    if "attach" in keywords and keywords & _REFERENCE_PARTS and "var_ptr_ptr_type" in op.attributes:
        # Lowered as in 22, it would become a parameter of the kernel and a second map of the data.
        raise CannotRewriteError("`attach` with `ref_ptr` or `ref_ptee` only attaches a pointer, which is not lowered")
    if _DEVICE_POINTER in keywords:
        flags = MapType.TARGET_PARAM | (MapType.LITERAL if len(keywords) == 1 else 0)
    for keyword in keywords - _WITHOUT_EFFECT - {_DEVICE_POINTER}:
        if keyword.upper() not in MapType.__members__:
            raise CannotRewriteError(f"the runtime has no bit for the map type {quoted(keyword)}")
        flags |= MapType[keyword.upper()]
    return flags


def _nested_mapper(op: Op, module: Module) -> Op | None:
    symbol = op.attributes.get("mapper_id")
    mapper = symbol and module.table.lookup(symbol_path(symbol.text))
    if symbol and (not mapper or mapper.name != "omp.declare_mapper"):
        raise CannotRewriteError(f"{quoted(symbol.text)} is not a mapper of this module")
    return mapper or None


def global_at(address: Use, module: Module) -> Op | None:
    source = address.defining_op
    symbol = source.attributes.get("global_name") if source and source.name == "llvm.mlir.addressof" else None
    return module.table.lookup(symbol_path(symbol.text)) if symbol else None


def _device_global(address: Use, module: Module) -> DeviceGlobal | None:
    variable = global_at(address, module)
    mark = mark_of(variable) if variable else None
    if variable is None or mark is None:
        return None
    requires = module.attribute("omp.requires")
    shares_memory = requires is not None and "unified_shared_memory" in requires.text
    if mark.capture_clause == "link" or (mark.capture_clause == "to" and shares_memory):
        reference = symbol_token(f"{declared_name(variable)}_decl_tgt_ref_ptr")
        return DeviceGlobal(variable, mark.capture_clause == "link", reference)
    if variable.context.registry.holds(Translates.DEVICE_GLOBALS_ARE_ORDINARY_MAPS):
        return None
    return DeviceGlobal(variable, False, None)


def _check_bounds(entry: Entry, name: str) -> None:
    bounds, rank = entry.bounds, entry.array_shape[0]
    if len(bounds) != len(entry.op.group("bounds")) or any(op.name != "omp.map.bounds" for op in bounds):
        raise CannotRewriteError(f"the bounds of {quoted(name)} do not come from `omp.map.bounds`")
    if 0 < rank < len(bounds):
        raise CannotRewriteError(f"{quoted(name)} has more bounds than its type has dimensions")
    for dimension, op in enumerate(bounds):
        if any(op.context.types.differ(use.type, "i64") for use in op.uses):
            raise CannotRewriteError(f"the bounds of {quoted(name)} must be of type `i64`")
        if not rank and dimension < len(bounds) - 1 and not op.group("extent"):
            raise CannotRewriteError(
                f"the inner bounds of {quoted(name)} need an `extent`, to find where its section starts"
            )

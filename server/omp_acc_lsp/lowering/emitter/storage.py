"""Describes a variable's storage, and writes the ops that access its parts in the memref, llvm and FIR dialects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.integers import Integer, converted
from omp_acc_lsp.rewrite.variables import Variable
from omp_acc_lsp.syntax.types.comparison import Types
from omp_acc_lsp.syntax.types.model import parse_type


class Storage(NamedTuple):
    """A variable's address and shape. A plain SSA value has no address, and so no dialect."""

    value: Typed
    dialect: str = ""
    held: str = ""  # what the pointer points to; of a memref, one item
    element: str = ""  # the type without its descriptor and its dimensions
    extents: tuple[Integer | None, ...] = ()  # innermost first; None for one that the type does not tell
    starts: tuple[Integer, ...] = ()  # the first index of each dimension, where a declaration tells

    @property
    def is_descriptor(self) -> bool:
        return parse_type(self.value.type).is_box

    @property
    def has_descriptor(self) -> bool:
        return self.is_descriptor or parse_type(self.held).is_box

    @property
    def variable(self) -> Variable:
        sizes = ("?" if size is None else str(size) for size in reversed(self.extents))
        return Variable(self.dialect, self.value.type, self.held, tuple(sizes) if self.dialect == "memref" else ())


class Dimension(NamedTuple):
    start: Integer
    extent: Integer | None
    byte_stride: Typed | None = None


def storage_of(value: Typed, types: Types, held: str = "") -> Storage:
    """Describes a variable by its type. `held` is used only for an opaque pointer."""
    type_ = types.parse(value.type)
    if type_.is_opaque_pointer:
        layers = types.parse(held).layers
        return Storage(value, "llvm", held, layers[-1].text, tuple(size for one in layers[::-1] for size in one.shape))
    held = type_.element.text
    if type_.name == "memref":
        return Storage(value, "memref", held, held, type_.shape[::-1])
    expanded = Typed(value.name, type_.text)
    if not (type_.is_fir_pointer or type_.is_box):
        return Storage(expanded, element=type_.text)
    data = next((layer for layer in type_.layers if layer.is_array), type_.layers[-1])
    element, extents = (data.element, data.shape) if data.is_array and not data.is_unranked else (data, ())
    return Storage(expanded if type_.is_box else value, "fir", held, element.text, extents)


def descriptor_of(builder: Builder, storage: Storage) -> Typed:
    """Loads a variable's descriptor. If there is none to load, this returns the variable's own value."""
    name = storage.value.name
    if not parse_type(storage.held).is_box:
        return storage.value
    return builder.define(f"{name}_box", storage.variable.load(name), storage.held)


def dimension_of(builder: Builder, storage: Storage, number: int, start: int, *, wants_extent: bool) -> Dimension:
    """Returns the bounds of one dimension. `start` is the language's default first index."""
    name, type_ = storage.value[:2]
    extent = storage.extents[number] if number < len(storage.extents) else None
    first = storage.starts[number] if start and number < len(storage.starts) else start
    if storage.has_descriptor:
        box, axis = descriptor_of(builder, storage), builder.constant(number, "index")
        text = f"fir.box_dims {box.name}, {axis.name} : ({box.type}, index) -> (index, index, index)"
        dims = builder.define(f"{name}_dims", text, "index", results=3).name
        lower, size, stride = (Typed(f"{dims}#{result}", "index") for result in range(3))
        # Only the descriptor of a pointer or an allocatable has its true lower bounds.
        has_bounds = start == 1 and parse_type(box.type).element.is_fir_pointer
        return Dimension(lower if has_bounds else first, size if extent is None else extent, stride)
    if extent is None and wants_extent and storage.dialect == "memref":
        axis = builder.constant(len(storage.extents) - 1 - number, "index")
        extent = builder.define(f"{name}_size", f"memref.dim {name}, {axis.name} : {type_}", "index")
    return Dimension(first, extent)


def _coordinate(builder: Builder, storage: Storage, name_hint: str, steps: Sequence[Typed], held: str) -> Storage:
    operands, result = [descriptor_of(builder, storage), *steps], f"!fir.ref<{held}>"
    names, types = (", ".join(operand[part] for operand in operands) for part in (0, 1))
    address = builder.define(name_hint, f"fir.coordinate_of {names} : ({types}) -> {result}", result)
    return storage_of(address, builder.context.types)


def _offset(builder: Builder, storage: Storage, name_hint: str, steps: Sequence[Typed | int], held: str) -> Storage:
    name, type_ = storage.value[:2]
    path = ", ".join(str(step) if isinstance(step, int) else step.name for step in steps)
    types = ", ".join([type_, *(step.type for step in steps if not isinstance(step, int))])
    address = builder.define(
        name_hint, f"llvm.getelementptr {name}[{path}] : ({types}) -> {type_}, {storage.held}", type_
    )
    return storage_of(address, builder.context.types, held)


def field_of(builder: Builder, storage: Storage, name: str, fields: dict[str, str]) -> Storage:
    name_hint = f"{storage.value.name}_{name}"
    if storage.dialect == "llvm":
        return _offset(builder, storage, name_hint, [0, list(fields).index(name)], fields[name])
    step = builder.define(f"{name}_field", f"fir.field_index {name}, {storage.element}", "!fir.field")
    return _coordinate(builder, storage, name_hint, [step], fields[name])


def element_of(builder: Builder, storage: Storage, offsets: Sequence[Integer]) -> Storage:
    """Returns the element at 0-based `offsets`, innermost first. A memref's element has no address, so it is loaded."""
    name_hint = f"{storage.value.name}_item"
    if storage.dialect == "llvm":
        steps = [converted(builder, offset, "i64") for offset in reversed(offsets)]
        return _offset(builder, storage, name_hint, [0, *steps] if storage.extents else steps, storage.element)
    if storage.dialect == "fir":
        steps = [converted(builder, offset, "index") for offset in offsets]
        return _coordinate(builder, storage, name_hint, steps, storage.element)
    value = builder.define(
        name_hint, storage.variable.load(storage.value.name, _indices(builder, offsets)), storage.element
    )
    return storage_of(value, builder.context.types)


def _indices(builder: Builder, offsets: Sequence[Integer]) -> list[str]:
    return [converted(builder, offset, "index").name for offset in reversed(offsets)]


def load(builder: Builder, scalar: Storage) -> Typed:
    if not scalar.dialect:
        return scalar.value
    name_hint = f"{scalar.value.name}_value"
    if scalar.has_descriptor:
        box = descriptor_of(builder, scalar)
        inside, volatile = parse_type(box.type).element, ", volatile" * parse_type(box.type).is_volatile
        type_ = inside.text if inside.is_fir_pointer else f"!fir.ref<{inside.text}{volatile}>"
        address = builder.define(f"{box.name}_address", f"fir.box_addr {box.name} : ({box.type}) -> {type_}", type_)
        scalar = storage_of(address, builder.context.types)
    return builder.define(name_hint, scalar.variable.load(scalar.value.name), scalar.element)


def store(builder: Builder, value: Typed, storage: Storage, offsets: Sequence[Integer]) -> None:
    if offsets and storage.dialect != "memref":
        storage, offsets = element_of(builder, storage, offsets), ()
    builder.add(storage.variable.store(value.name, storage.value.name, _indices(builder, offsets)))

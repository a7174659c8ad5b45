"""Where a variable is, and the ops that reach its parts in the memref, llvm and FIR dialects."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.integers import Integer, converted
from omp_acc_lsp.rewrite.variables import Variable
from omp_acc_lsp.syntax.types.comparison import Types

_MEMREF = re.compile(r"memref<((?:[0-9?*]+x)*)(.*)>", re.DOTALL)
_FIR_WRAPPER = re.compile(r"!fir\.(ref|ptr|heap|box|class)<(.*)>", re.DOTALL)
_FIR_ARRAY = re.compile(r"!fir\.array<((?:[0-9?]+x)+)(.*)>", re.DOTALL)
_FIR_RECORD = re.compile(r"!fir\.type<[^{]*\{(.*)\}>", re.DOTALL)
_LLVM_ARRAY = re.compile(r"(?:!llvm\.)?array<\s*([0-9]+)\s*x\s*(.*)>", re.DOTALL)
_DESCRIPTORS = ("!fir.box<", "!fir.class<")


class Storage(NamedTuple):
    """A variable. One that is a plain value, and has no address, has no dialect."""

    value: Typed
    dialect: str = ""
    held: str = ""  # what the pointer points to; of a memref, one item
    element: str = ""  # the type without its descriptor and its dimensions
    extents: tuple[Integer | None, ...] = ()  # innermost first; None for one that the type does not tell
    starts: tuple[Integer, ...] = ()  # the first index of each dimension, where a declaration tells

    @property
    def is_descriptor(self) -> bool:
        return self.value.type.startswith(_DESCRIPTORS)

    @property
    def has_descriptor(self) -> bool:
        return self.is_descriptor or self.held.startswith(_DESCRIPTORS)

    @property
    def variable(self) -> Variable:
        sizes = ("?" if size is None else str(size) for size in reversed(self.extents))
        return Variable(self.dialect, self.value.type, self.held, tuple(sizes) if self.dialect == "memref" else ())


class Dimension(NamedTuple):
    start: Integer
    extent: Integer | None
    byte_stride: Typed | None = None


def _items(text: str) -> list[str]:
    """Split at the commas that no bracket encloses."""
    items, depth, start = [], 0, 0
    for mark in re.finditer(r"->|[<>(){}\[\],]", text):
        depth += (mark[0] in "<({[") - (mark[0] in ">)}]")
        if mark[0] == "," and not depth:
            items.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*items, text[start:].strip()]


def _sizes(shape: str) -> tuple[int | None, ...]:
    return tuple(int(size) if size.isdecimal() and len(size) < 19 else None for size in shape.split("x")[:-1])


def storage_of(value: Typed, types: Types, held: str = "") -> Storage:
    """`held` counts only for an opaque pointer."""
    type_ = types.expanded(value.type)
    if types.head(type_) == "!llvm.ptr":
        element, extents = types.expanded(held), list[int]()
        while array := _LLVM_ARRAY.fullmatch(element):
            element, extents = array[2], [int(array[1]), *extents]
        element = f"!llvm.{element}" if element.startswith(("ptr", "struct")) else element
        return Storage(value, "llvm", held, element, tuple(extents))
    if memref := _MEMREF.fullmatch(type_):
        element = _items(memref[2])[0]
        return Storage(value, "memref", element, element, _sizes(memref[1])[::-1])
    if not (wrapper := _FIR_WRAPPER.fullmatch(type_)):
        return Storage(Typed(value.name, type_), element=type_)
    if type_.startswith(_DESCRIPTORS):
        value = Typed(value.name, type_)
    held = element = _items(wrapper[2])[0]
    while wrapper := _FIR_WRAPPER.fullmatch(element):
        element = _items(wrapper[2])[0]
    array = _FIR_ARRAY.fullmatch(element)
    return Storage(value, "fir", held, array[2] if array else element, _sizes(array[1]) if array else ())


def record_fields(type_: str) -> dict[str, str]:
    record = _FIR_RECORD.fullmatch(type_)
    pairs = (item.partition(":") for item in _items(record[1])) if record else ()
    return {name.strip(): field_type.strip() for name, _, field_type in pairs}


def descriptor_of(builder: Builder, storage: Storage) -> Typed:
    """Or the address itself, if there is no descriptor to load."""
    name, type_ = storage.value[:2]
    if not storage.held.startswith(_DESCRIPTORS):
        return storage.value
    return builder.define(f"{name}_box", f"fir.load {name} : {type_}", storage.held)


def dimension_of(builder: Builder, storage: Storage, number: int, start: int, *, wants_extent: bool) -> Dimension:
    """`start` is the language's first index."""
    name, type_ = storage.value[:2]
    extent = storage.extents[number] if number < len(storage.extents) else None
    first = storage.starts[number] if start and number < len(storage.starts) else start
    if storage.has_descriptor:
        box, axis = descriptor_of(builder, storage), builder.constant(number, "index")
        text = f"fir.box_dims {box.name}, {axis.name} : ({box.type}, index) -> (index, index, index)"
        dims = builder.define(f"{name}_dims", text, "index", results=3).name
        lower, size, stride = (Typed(f"{dims}#{result}", "index") for result in range(3))
        # Only the descriptor of a pointer or an allocatable has its true lower bounds.
        has_bounds = start == 1 and box.type.partition("<")[2].startswith(("!fir.ptr<", "!fir.heap<"))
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
    """`offsets` count from 0, innermost first. Of a memref this gives the element's value, as it has no address."""
    name_hint = f"{storage.value.name}_item"
    if storage.dialect == "llvm":
        steps = [converted(builder, offset, "i64") for offset in reversed(offsets)]
        return _offset(builder, storage, name_hint, [0, *steps] if storage.extents else steps, storage.element)
    if storage.dialect == "fir":
        steps = [converted(builder, offset, "index") for offset in offsets]
        return _coordinate(builder, storage, name_hint, steps, storage.element)
    value = builder.define(name_hint, f"memref.load {_item(builder, storage, offsets)}", storage.element)
    return storage_of(value, builder.context.types)


def _item(builder: Builder, memref: Storage, offsets: Sequence[Integer]) -> str:
    indices = ", ".join(converted(builder, offset, "index").name for offset in reversed(offsets))
    return f"{memref.value.name}[{indices}] : {memref.value.type}"


def load(builder: Builder, scalar: Storage) -> Typed:
    if not scalar.dialect:
        return scalar.value
    name_hint = f"{scalar.value.name}_value"
    if scalar.has_descriptor:
        box = descriptor_of(builder, scalar)
        inside = box.type.partition("<")[2][:-1]
        type_ = inside if _FIR_WRAPPER.fullmatch(inside) else f"!fir.ref<{inside}>"
        address = builder.define(f"{box.name}_address", f"fir.box_addr {box.name} : ({box.type}) -> {type_}", type_)
        scalar = storage_of(address, builder.context.types)
    return builder.define(name_hint, scalar.variable.load("", scalar.value.name).removeprefix(" = "), scalar.element)


def store(builder: Builder, value: Typed, storage: Storage, offsets: Sequence[Integer]) -> None:
    if storage.dialect == "memref":
        line = f"memref.store {value.name}, {_item(builder, storage, offsets)}"
    else:
        scalar = element_of(builder, storage, offsets) if offsets else storage
        line = scalar.variable.store(value.name, scalar.value.name)
    builder.lines.append(line)

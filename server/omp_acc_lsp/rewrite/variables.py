"""Finds what a pointer points to, and writes the ops that allocate, load, store and copy it in its own dialect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.dialects.host.memory import accessed_type
from omp_acc_lsp.dialects.host.source_names import passed_by
from omp_acc_lsp.dialects.host.stored_types import global_type
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.syntax.types.comparison import Types
from omp_acc_lsp.syntax.types.model import parse_type

ASSUMED_TYPE = "i32"

_MAX_HOPS = 8
_MAX_USES = 50
_LOADS = {
    "llvm": "llvm.load {address} : {pointer} -> {held}",
    "fir": "fir.load {address} : {pointer}",
    "memref": "memref.load {address}[{indices}] : {pointer}",
}
_ALLOCAS = {
    "llvm": "llvm.alloca {sizes} x {held} : (i64) -> {pointer}",
    "fir": "fir.alloca {held}{comma}{sizes}",
    "memref": "memref.alloca({sizes}) : {pointer}",
}
_STORES = {
    "llvm": "llvm.store {value}, {address} : {held}, {pointer}",
    "fir": "fir.store {value} to {address} : {pointer}",
    "memref": "memref.store {value}, {address}[{indices}] : {pointer}",
}


class Variable(NamedTuple):
    dialect: str
    pointer: str
    held: str  # the pointee type; for a memref, the type of one element
    dimensions: tuple[str, ...] = ()  # only for a memref
    is_assumed: bool = False  # whether `held` is only a guess

    def load(self, address: str, indices: Sequence[str] = ()) -> str:
        """Returns the op without the name of its result. Only a memref takes `indices`."""
        return _LOADS[self.dialect].format(address=address, indices=", ".join(indices), **self._asdict())

    def store(self, value: str, address: str, indices: Sequence[str] = ()) -> str:
        return _STORES[self.dialect].format(value=value, address=address, indices=", ".join(indices), **self._asdict())

    def alloca(self, *sizes: str) -> str:
        """Returns the op without the name of its result. It takes the dynamic extents, or in `llvm` an `i64` count."""
        return _ALLOCAS[self.dialect].format(sizes=", ".join(sizes), comma=", " * bool(sizes), **self._asdict())

    def map(self, result: str, address: str) -> str:
        variable = f"var_ptr({address} : {self.pointer}, {self.held})"
        return f"{result} = omp.map.info {variable} map_clauses(tofrom) capture(ByRef) -> {self.pointer}"

    @property
    def is_descriptor(self) -> bool:
        return parse_type(self.held).is_box

    @property
    def has_unknown_size(self) -> bool:
        return parse_type(self.held).has_dynamic_size or "*" in self.dimensions

    def allocate(self, result: str, mold: str, *, memref_on_heap: bool = False) -> list[str] | None:
        """Returns lines that allocate a variable with the shape of `mold`, or None if that is not possible."""
        if self.has_unknown_size or (self.dialect == "fir" and parse_type(self.pointer).name != "!fir.ref"):
            return None
        if parse_type(self.pointer).is_volatile:
            cast = f"{result} = fir.volatile_cast %plain : (!fir.ref<{self.held}>) -> {self.pointer}"
            return [f"%plain = {self.alloca()}", cast]
        if self.dialect == "llvm":
            return ["%one = llvm.mlir.constant(1 : i64) : i64", f"{result} = {self.alloca('%one')}"]
        dynamic = [number for number, size in enumerate(self.dimensions) if size == "?"]
        lines = []
        for number in dynamic:
            lines.append(f"%axis{number} = arith.constant {number} : index")
            lines.append(f"%size{number} = memref.dim {mold}, %axis{number} : {self.pointer}")
        alloca = self.alloca(*(f"%size{number}" for number in dynamic))
        return [*lines, f"{result} = {alloca.replace('memref.alloca', 'memref.alloc') if memref_on_heap else alloca}"]

    def copy(self, source: str, destination: str) -> list[str] | None:
        if self.dimensions:
            return [f"memref.copy {source}, {destination} : {self.pointer} to {self.pointer}"]
        if self.has_unknown_size:
            return None
        # Storing a descriptor would share its data, which is right only for a Fortran pointer.
        owner = parse_type(self.held).element.name
        if self.is_descriptor and owner != "!fir.ptr":
            realloc = " realloc" * (owner == "!fir.heap")
            assignment = f"hlfir.assign %value to {destination}{realloc} : {self.held}, {self.pointer}"
            return [f"%value = {self.load(source)}", assignment]
        return [f"%value = {self.load(source)}", self.store("%value", destination)]


def llvm_variable(held: str, pointer: str = "!llvm.ptr") -> Variable:
    return Variable("llvm", pointer, held)


def variable_behind(pointer: str | None, held: str | None, types: Types) -> Variable | None:
    """Describes the variable behind a pointer type. `held` is used only for an opaque pointer."""
    type_ = types.parse(pointer)
    if pointer and type_.is_opaque_pointer:
        return Variable("llvm", pointer, held or ASSUMED_TYPE, is_assumed=held is None)
    if not pointer or not type_.pointee or type_.layout:
        return None
    return Variable(type_.dialect or "memref", pointer, type_.pointee.text, type_.dimensions)


def variable_of(value: Value, scope: SymbolScope, *aliases: Value) -> Variable | None:
    """Describes the variable that `value` points to. `aliases`, such as a clause's argument, point to the same type."""
    is_opaque = scope.types.parse(value.type).is_opaque_pointer
    held = next(filter(None, _evidence(value, aliases, scope)), None) if is_opaque else None
    return variable_behind(value.type, held, scope.types)


def allocated_type(alloca: Op) -> str | None:
    """Returns the type that an alloca allocates, or None if its size is known only at run time."""
    if alloca.name != "llvm.alloca":
        pointer = alloca.results[0].type if alloca.results and not alloca.operands else None
        return pointer if alloca.name == "memref.alloca" else alloca.context.types.pointee(pointer)
    item, size = _type_attribute(alloca, "elem_type"), alloca.uses[0].defining_op if alloca.operands else None
    constant = size.attributes.get("value") if size else None
    if item is None or constant is None or constant.integer is None:
        return None
    return item if constant.integer == 1 else f"!llvm.array<{constant.integer} x {item}>"


def _evidence(value: Value, aliases: tuple[Value, ...], scope: SymbolScope) -> Iterator[str | None]:
    """Yields clues to the pointee type. Definitions come before uses, which may access only a part."""
    chain = [value]
    while len(chain) < _MAX_HOPS and (outer := passed_by(chain[-1])) and outer.value:
        chain.append(outer.value)
    yield from (_defined_type(link.op, scope) for link in chain if link.op)
    for pointer in (*aliases, *chain):
        for use in scope.unit.uses_of(pointer)[:_MAX_USES]:
            yield _accessed_type(use.op, use.position)


def _type_attribute(op: Op, *names: str) -> str | None:
    return next((op.attributes[name].text for name in names if name in op.attributes), None)


def _defined_type(op: Op, scope: SymbolScope) -> str | None:
    if op.name == "llvm.alloca":
        return allocated_type(op)
    if op.name == "llvm.mlir.addressof":
        return global_type(op, scope)
    return _type_attribute(op, "var_type", "var_ptr_type", "varType")


def _accessed_type(op: Op, position: int) -> str | None:
    if op.name in ("llvm.load", "llvm.store"):
        return accessed_type(Use(op, position))
    return _type_attribute(op, "var_type", "var_ptr_type", "varType", "elem_type") if position == 0 else None

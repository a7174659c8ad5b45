"""The type of the variable behind a pointer. For an `!llvm.ptr`, it is inferred from where the pointer comes from."""

from __future__ import annotations

from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.dialects.host.memory import base_of, global_path, variable_of
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.dialects.omp.maps import mapped_type
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.syntax.types.comparison import Types

_MAX_NESTED_CLAUSES = 16


def stored_type(pointer: Value | None, scope: SymbolScope) -> str | None:
    if pointer and not scope.types.parse(pointer.type).is_opaque_pointer:
        return scope.types.pointee(pointer.type)
    origin = _origin(pointer, scope)
    return _type_made_by(origin, scope) if origin else None


def item_type(pointer: Value | None, scope: SymbolScope) -> str | None:
    """Like `stored_type`, for an access to one item: the address of an array's element gives that element's type."""
    origin = None if (found := stored_type(pointer, scope)) else _origin(pointer, scope)
    if origin is None or origin.name not in ("llvm.alloca", "llvm.getelementptr"):
        return found
    type_ = scope.types.parse(type_attribute(origin, "elem_type"))
    for step in origin.items("rawConstantIndices")[1:]:
        type_ = type_.element if type_.is_array else type_.member(step.integer)
    # An offset in bytes says nothing of what is there.
    return type_.text if type_ and type_.layers[-1].name != "i8" else None


def _origin(pointer: Value | None, scope: SymbolScope) -> Op | None:
    for _ in range(_MAX_NESTED_CLAUSES):
        pointer = variable_of(pointer)
        if pointer is None or pointer.op:
            break
        entry = entry_of(pointer)
        pointer = entry.operand.value if entry else None
    return pointer.op if pointer and pointer.op and not is_in_bytes(pointer, scope) else None


def is_in_bytes(pointer: Value, scope: SymbolScope) -> bool:
    """Returns whether it points into an array of bytes, which several variables may share, as in a common block."""
    base = base_of(pointer)
    whole = _type_made_by(base.op, scope) if base and base.op and base.op.dialect == "llvm" else None
    return [layer.name for layer in scope.types.parse(whole).layers[1:]] == ["i8"]


def _type_made_by(op: Op, scope: SymbolScope) -> str | None:
    match op.name:
        case "llvm.alloca" if op.operands and number_of(op.operands[0]) == 1:
            return type_attribute(op, "elem_type")
        case "omp.map.info" if not op.group("bounds") and not op.operand("var_ptr_ptr"):
            return mapped_type(op)
        case "llvm.mlir.addressof":
            return global_type(op, scope)
        case "llvm.getelementptr":
            return _field_type(op, scope.types)
    return None


def _field_type(address: Op, types: Types) -> str | None:
    """Returns the type of a struct's field. An array index gives None, since it may be the start of a section."""
    type_, path = types.parse(type_attribute(address, "elem_type")), address.items("rawConstantIndices")[1:]
    for step in path:
        type_ = type_.member(step.integer)
    return type_.text if type_ and path else None


def allocated_type(declaration: Op, region_name: str, scope: SymbolScope) -> str | None:
    """Returns the type of the variable that a region of a declaration allocates and yields."""
    region = declaration.region(region_name)
    last = region.blocks[0].ops[-1] if region and len(region.blocks) == 1 and region.blocks[0].ops else None
    made = variable_of(last.operands[0]) if last and last.operands else None
    return _type_made_by(made.op, scope) if made and made.op and made.op.name == "llvm.alloca" else None


def global_type(address: Op, scope: SymbolScope) -> str | None:
    """Returns the type of the global whose address an `llvm.mlir.addressof` takes."""
    path = global_path(address)
    found = scope.lookup(path, address) if path else None
    return type_attribute(found, "global_type") if found else None

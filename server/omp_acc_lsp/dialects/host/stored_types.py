"""The type of the variable behind a pointer. An `!llvm.ptr` does not say, so we look at where it comes from."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.dialects.host.memory import base_of, global_path, variable_of
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.syntax.types.comparison import Sameness, Types, struct_fields

_SCALAR = re.compile(r"[su]?i([0-9]+)|b?f([0-9]+)")
_LLVM_ARRAY = re.compile(r"!llvm\.array<([0-9]+)x(.*)>")
_LLVM_STRUCT = re.compile(rf"!llvm\.struct<(?:({QUOTED}),?)?(?:(?:packed)?\((.*)\))?>")
_FIR_WRAPPER = re.compile(r"!fir\.(?:(?:ref|ptr|heap|box|class)<|array<(?:[0-9?*]+[x:])+)(.*)>")
_MAX_NESTED_CLAUSES = 16


def is_opaque(pointer: str | None, types: Types) -> bool:
    return types.head(pointer) == "!llvm.ptr"


def is_pointer(type_: str | None, types: Types) -> bool:
    return is_opaque(type_, types) or types.head(type_) in ("!fir.ref", "!fir.ptr", "!fir.heap", "memref")


def scalar_bits(type_: str | None, types: Types) -> int | None:
    match = _SCALAR.fullmatch(types.canonical(type_)) if type_ else None
    return int(match[1] or match[2]) if match else None


def differ(one: str | None, other: str | None, types: Types) -> bool:
    """Like `Types.differ`, but it also tells structs apart by their names."""
    if one is None or other is None:
        return False
    sameness = types.compare(one, other)
    if sameness is not Sameness.UNKNOWN:
        return sameness is Sameness.DIFFERENT
    first, second = (_LLVM_STRUCT.fullmatch(types.canonical(type_)) for type_ in (one, other))
    return bool(first and second and first[1] and second[1] and first[1] != second[1])


def layers(type_: str, types: Types) -> list[str]:
    """A type, then what is within each of its arrays, descriptors and references."""
    found = [types.canonical(type_)]
    while match := _FIR_WRAPPER.fullmatch(found[-1]) or _LLVM_ARRAY.fullmatch(found[-1]):
        found.append(_qualified(match.groups()[-1]))
    return found


def fields_of(struct: str, types: Types) -> list[str] | None:
    match = _LLVM_STRUCT.fullmatch(types.canonical(struct))
    if match is None or not match[2]:
        return None
    return [_qualified(field) for field in struct_fields(match[2])]


def _qualified(inner: str) -> str:
    """Within an LLVM type, others drop their prefix."""
    return f"!llvm.{inner}" if inner.startswith(("struct<", "array<", "ptr")) else inner


def stored_type(pointer: Value | None, scope: SymbolScope) -> str | None:
    if pointer is None:
        return None
    if not is_opaque(pointer.type, scope.types):
        return scope.types.pointee(pointer.type)
    for _ in range(_MAX_NESTED_CLAUSES):
        pointer = variable_of(pointer)
        if pointer is None or pointer.op:
            break
        entry = entry_of(pointer)
        pointer = entry.operand.value if entry else None
    return _type_made_by(pointer.op, scope) if pointer and pointer.op and not is_in_bytes(pointer, scope) else None


def is_in_bytes(pointer: Value, scope: SymbolScope) -> bool:
    """Whether it points into an array of bytes, which several variables may share, as in a common block."""
    base = base_of(pointer)
    whole = _type_made_by(base.op, scope) if base and base.op and base.op.dialect == "llvm" else None
    return whole is not None and layers(whole, scope.types)[1:] == ["i8"]


def _type_made_by(op: Op, scope: SymbolScope) -> str | None:
    match op.name:
        case "llvm.alloca" if op.operands and number_of(op.operands[0]) == 1:
            return type_attribute(op, "elem_type")
        case "omp.map.info" if not op.group("bounds") and not op.operand("var_ptr_ptr"):
            return type_attribute(op, "var_type")
        case "llvm.mlir.addressof":
            return global_type(op, scope)
        case "llvm.getelementptr":
            return _field_type(op, scope.types)
    return None


def _field_type(address: Op, types: Types) -> str | None:
    """Only a path through structs says what is there: the address of an element may be that of a section."""
    type_, path = type_attribute(address, "elem_type"), address.items("rawConstantIndices")[1:]
    for step in path:
        fields = fields_of(type_, types) if type_ else None
        if fields is None or step.integer is None or not 0 <= step.integer < len(fields):
            return None
        type_ = fields[step.integer]
    return type_ if path else None


def allocated_type(declaration: Op, region_name: str, scope: SymbolScope) -> str | None:
    """Of the variable that a region of a declaration allocates and yields."""
    region = declaration.region(region_name)
    last = region.blocks[0].ops[-1] if region and len(region.blocks) == 1 and region.blocks[0].ops else None
    made = variable_of(last.operands[0]) if last and last.operands else None
    return _type_made_by(made.op, scope) if made and made.op and made.op.name == "llvm.alloca" else None


def global_type(address: Op, scope: SymbolScope) -> str | None:
    """Returns the type of the global whose address an `llvm.mlir.addressof` takes."""
    path = global_path(address)
    found = scope.lookup(path, address) if path else None
    return type_attribute(found, "global_type") if found else None

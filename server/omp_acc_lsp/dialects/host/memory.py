"""Which variable an address belongs to, and which ops read or write it.

Host ops are recognized by name and their operands by position, since parsing their attributes is slow.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.atomics import atomic_ops
from omp_acc_lsp.dialects.host.functions import CALLS, callee_of
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.tokens import symbol_path

DECLARES = frozenset({"hlfir.declare", "fir.declare"})
ALLOCAS = frozenset({"llvm.alloca", "fir.alloca", "memref.alloca"})
ALLOCATIONS = ALLOCAS | {"fir.allocmem", "memref.alloc"}
# The ops that take the address of a global, each with the attribute that names the global.
GLOBAL_ADDRESSES = {"llvm.mlir.addressof": "global_name", "fir.address_of": "symbol", "memref.get_global": "name"}
LOADS = frozenset({"llvm.load", "fir.load", "memref.load", "affine.load"})
STORES = frozenset({"llvm.store", "fir.store", "memref.store", "affine.store", "hlfir.assign"})
COPIES = ("llvm.intr.memcpy", "llvm.intr.memmove")

# The result of these ops refers to the whole of what their first operand points to.
VIEWS = DECLARES | {
    *("fir.convert", "fir.volatile_cast", "fir.embox", "fir.emboxchar", "fir.unboxchar", "fir.rebox", "fir.box_addr"),
    *("llvm.bitcast", "llvm.addrspacecast", "memref.cast", "memref.memory_space_cast"),
    "builtin.unrealized_conversion_cast",
}
# The result of these ops refers to all or a part of what their first operand points to.
ADDRESSING = VIEWS | {
    *("hlfir.designate", "hlfir.parent_comp", "fir.coordinate_of", "fir.array_coor", "llvm.getelementptr"),
    *("memref.subview", "memref.view", "memref.reinterpret_cast"),
}
_THROUGH_POINTERS = ADDRESSING | LOADS | {"llvm.extractvalue"}


class _Roles(NamedTuple):
    """The operands that an op writes and reads, by position or, for an omp or acc op, by group."""

    target: int | str | None = None
    source: int | str | None = None  # the address or the value that is read


_ROLES = {
    **dict.fromkeys(LOADS, _Roles(source=0)),
    **dict.fromkeys((*STORES, "fir.copy", "memref.copy", "memref.atomic_rmw"), _Roles(1, 0)),
    **dict.fromkeys(("llvm.intr.memcpy", "llvm.intr.memcpy.inline", "llvm.intr.memmove"), _Roles(0, 1)),
    **dict.fromkeys(("llvm.intr.memset", "llvm.atomicrmw", "llvm.cmpxchg"), _Roles(target=0)),
    **dict.fromkeys(atomic_ops("read"), _Roles("v", "x")),
    **dict.fromkeys(atomic_ops("write"), _Roles("x", "expr")),
    **dict.fromkeys(atomic_ops("update"), _Roles(target="x")),
}


def _use(op: Op, role: int | str | None) -> Use | None:
    if isinstance(role, str):
        return op.operand(role)
    return Use(op, role) if role is not None and role < len(op.operands) else None


def target_of(op: Op) -> Use | None:
    """Returns the address that `op` writes to."""
    return _use(op, _ROLES[op.name].target) if op.name in _ROLES else None


def source_of(op: Op) -> Use | None:
    return _use(op, _ROLES[op.name].source) if op.name in _ROLES else None


def is_write(use: Use) -> bool:
    return target_of(use.op) == use


def is_read(use: Use) -> bool:
    """Returns whether the op reads from this address. Storing an address does not, but `hlfir.assign` copies."""
    return source_of(use.op) == use and (use.op.name == "hlfir.assign" or use.op.name not in STORES)


def global_path(op: Op) -> tuple[str, ...] | None:
    """Returns the symbol whose address `op` takes."""
    name = op.attributes.get(GLOBAL_ADDRESSES[op.name]) if op.name in GLOBAL_ADDRESSES else None
    return symbol_path(name.text) if name and name.kind == "symbol" else None


def is_runtime_call(op: Op) -> bool:
    """Returns whether `op` calls the Fortran runtime or an LLVM intrinsic, and so not the user's code."""
    callee = callee_of(op)
    return callee is not None and callee[-1].startswith(("_Fortran", "llvm."))


def is_user_call(op: Op) -> bool:
    return op.name in CALLS and not is_runtime_call(op)


def sources(value: Value, through: frozenset[str]) -> list[Value]:
    """Returns `value` and the values that the ops in `through` derive it from, nearest first. It stops at a cycle."""
    chain = {value: None}
    while (op := value.op) and op.name in through and op.operands and op.operands[0] and op.operands[0] not in chain:
        value = op.operands[0]
        chain[value] = None
    return list(chain)


def variable_of(value: Value | None) -> Value | None:
    """Returns the value that all the views of one variable derive from."""
    return value and sources(value, VIEWS)[-1]


def base_of(value: Value | None) -> Value | None:
    """Returns the variable that an address points into."""
    return value and sources(value, ADDRESSING)[-1]


def owner_of(value: Value | None) -> Value | None:
    """Returns the variable that a value was loaded from, or whose descriptor leads to an address."""
    return value and sources(value, _THROUGH_POINTERS)[-1]


def final_uses(value: Value, unit: Unit, through: frozenset[str] = ADDRESSING) -> Iterator[Use]:
    """Yields the uses of an address and of those derived from it, except the uses that only derive another."""
    pending, seen = [value], {value}
    while pending:
        for use in unit.uses_of(pending.pop()):
            if use.position or use.op.name not in through:
                yield use
                continue
            # The second result of `fir.unboxchar` is a length.
            results = use.op.results[:1] if use.op.name == "fir.unboxchar" else use.op.results
            pending += (result for result in results if result not in seen)
            seen.update(results)


def accessed_type(use: Use) -> str | None:
    """Returns the type that an `llvm.load` or an `llvm.store` accesses through this address."""
    if use.op.name == "llvm.load" and use.op.results:
        return use.op.results[0].type
    return Use(use.op, 0).type if use.op.name == "llvm.store" and use.position == 1 else None


def has_side_effect(op: Op) -> bool:
    """Returns whether a host op is known to read, write or allocate memory, or to call a function."""
    return op.name in _ROLES or op.name in ALLOCATIONS or op.name in CALLS

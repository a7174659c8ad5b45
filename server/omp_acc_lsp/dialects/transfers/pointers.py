"""The ops that give a pointer or a descriptor other data."""

from __future__ import annotations

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.functions import callee_of
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address
from omp_acc_lsp.dialects.transfers.contents import Contents
from omp_acc_lsp.ir.core import Op, Value

POINTER_STORES = ("fir.store", "llvm.store", "llvm.intr.memcpy")
_ASSOCIATING_CALLS = ("_FortranAAllocatableAllocate", "_FortranAAllocatableDeallocate", "_FortranAPointer")


def associated_by(op: Op, contents: Contents) -> Address | None:
    """Returns the pointer or the descriptor that the op may give other data."""
    if op.name in POINTER_STORES:
        target = memory.target_of(op)
    else:
        target = op.uses[0] if (callee_of(op) or ("",))[-1].startswith(_ASSOCIATING_CALLS) and op.operands else None
    return contents.addresses.of(target.value) if target and target.value else None


def stores_new_data(store: Op, data: Address, contents: Contents) -> bool:
    """Returns whether the pointer to the data becomes null, or the result of a call such as `malloc`."""
    pointer = contents.written(store, Address(data.root, data.path[: data.path.index(POINTEE)]))
    root = contents.addresses.of(pointer).root if isinstance(pointer, Value) else None
    return isinstance(root, Value) and root.op is not None and root.op.name in ("llvm.call", "llvm.mlir.zero")

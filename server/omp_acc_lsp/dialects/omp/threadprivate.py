"""The global behind an `omp.threadprivate`, and the accesses that go to it instead of a thread's own copy."""

from __future__ import annotations

from omp_acc_lsp.dialects.host.memory import (
    LOADS,
    base_of,
    global_path,
    is_read,
    is_user_call,
    is_write,
    owner_of,
    source_of,
    target_of,
)
from omp_acc_lsp.dialects.omp.teams import is_first_thread_only
from omp_acc_lsp.ir.core import Op, Use


def global_behind(address: Use | None) -> tuple[str, ...] | None:
    """Returns the global that an address points into. A thread's own copy points into none."""
    base = base_of(address.value) if address else None
    return global_path(base.op) if base and base.op else None


def threadprivate_global(op: Op) -> tuple[str, ...] | None:
    return global_behind(op.operand("sym_addr")) if op.name == "omp.threadprivate" else None


def bypassing_access(op: Op, variables: frozenset[tuple[str, ...]]) -> Use | None:
    """Returns the address through which `op` accesses the first thread's copy of one of the threadprivate `variables`.

    That is right for the first thread, and it is how `copyin` reads.
    """
    target, source = target_of(op), source_of(op)
    uses = op.uses if is_user_call(op) else [target, source if source and is_read(source) else None]
    found = next((use for use in uses if global_behind(use) in variables), None)
    if found is None or is_first_thread_only(op):
        return None
    return found if found == target or not _copies_in(op, global_behind(found)) else None


def may_be_meant(access: Use) -> bool:
    """Returns whether it only reads the global, in a function that also has the thread's own copy."""
    return not is_write(access) and global_behind(access) in map(threadprivate_global, access.op.top_level.walk())


def _copies_in(op: Op, variable: tuple[str, ...] | None) -> bool:
    """Returns whether `op` or, for a load, a later op takes both what is read and the thread's own copy."""
    users = [op]
    if op.name in LOADS:
        users = [
            other
            for other in op.block.ops
            if any(owner_of(value) is owner_of(op.operands[0]) for value in other.operands)
        ]
    owners = (owner_of(value) for user in users for value in user.operands)
    return any(owner and owner.op and threadprivate_global(owner.op) == variable for owner in owners)

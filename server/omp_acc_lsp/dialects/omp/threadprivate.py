"""The global behind an `omp.threadprivate`, and the accesses that go to it instead of a thread's own copy."""

from __future__ import annotations

from omp_acc_lsp.dialects.host.memory import LOADS, base_of, global_path, source_of, target_of
from omp_acc_lsp.ir.core import Op, Use


def global_behind(address: Use | None) -> tuple[str, ...] | None:
    """Returns the global that an address points into. A thread's own copy points into none."""
    base = base_of(address.value) if address else None
    return global_path(base.op) if base and base.op else None


def threadprivate_global(op: Op) -> tuple[str, ...] | None:
    return global_behind(op.operand("sym_addr")) if op.name == "omp.threadprivate" else None


def bypassing_access(op: Op, variables: frozenset[tuple[str, ...]]) -> Use | None:
    """Returns the address through which `op` accesses the first thread's copy of one of the threadprivate `variables`.

    A function that also has the thread's own copy may read it, since that is how `copyin` is written.
    """
    if global_behind(target := target_of(op)) in variables:
        return target
    source = source_of(op) if op.name in LOADS or op.name.endswith(("memcpy", "memmove", "atomic.read")) else None
    variable = global_behind(source)
    is_bypassed = variable in variables and variable not in map(threadprivate_global, op.top_level.walk())
    return source if is_bypassed else None

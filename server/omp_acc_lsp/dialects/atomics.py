"""The atomic ops, which omp and acc share."""

from __future__ import annotations

# The pairs of atomic ops that a capture may hold, in order.
CAPTURES = (("update", "read"), ("read", "update"), ("read", "write"))
FORBIDDEN_ORDERS = {
    "omp.atomic.read": ("acq_rel", "release"),
    "omp.atomic.write": ("acq_rel", "acquire"),
    "omp.atomic.update": ("acq_rel", "acquire"),
}
_FORBIDDEN_SINCE_5_1: dict[str, tuple[str, ...]] = {"omp.atomic.read": ("release",), "omp.atomic.write": ("acquire",)}


def atomic_ops(kind: str) -> tuple[str, str]:
    """Returns the names that an atomic `read`, `write`, `update` or `capture` has in the two dialects."""
    return f"omp.atomic.{kind}", f"acc.atomic.{kind}"


def forbidden_orders(op_name: str, openmp_version: int) -> tuple[str, ...]:
    return (_FORBIDDEN_SINCE_5_1 if openmp_version >= 51 else FORBIDDEN_ORDERS).get(op_name, ())

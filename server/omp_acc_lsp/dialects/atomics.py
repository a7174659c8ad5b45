"""The atomic ops, which omp and acc share."""

from __future__ import annotations

# The pairs of atomic ops that a capture may hold, in order.
CAPTURES = (("update", "read"), ("read", "update"), ("read", "write"))
FORBIDDEN_ORDERS = {
    "omp.atomic.read": ("acq_rel", "release"),
    "omp.atomic.write": ("acq_rel", "acquire"),
    "omp.atomic.update": ("acq_rel", "acquire"),
}


def atomic_ops(kind: str) -> tuple[str, str]:
    """Returns the names that an atomic `read`, `write`, `update` or `capture` has in the two dialects."""
    return f"omp.atomic.{kind}", f"acc.atomic.{kind}"

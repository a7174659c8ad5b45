"""Finds the ops whose checks an edit inside their unit may have changed.

It is the inverse of what `rules/context.py` allows a check to read directly, so the two must change together.
"""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.unit import Revision, Unit


def affected_ops(revisions: Sequence[Revision], unit: Unit) -> set[Op]:
    omp_acc_ops = unit.context.table.omp_acc_ops
    changed = [op for revision in revisions for op in revision.changed]
    touched = [op for revision in revisions for op in revision.lost_dependents]

    # First come the changed ops, the ops that are computed from them, and everything inside those.
    made: set[Op] = set()
    while changed:
        if (op := changed.pop()) not in made:
            made.add(op)
            changed += (user for result in op.results for user in unit.users_of(result))
            changed += op.children

    # Then come the ops around those, and the ops that are tied to them by the results of omp and acc ops.
    affected: set[Op] = set()
    touched += made
    while touched:
        if (op := touched.pop()) in affected:
            continue
        affected.add(op)
        touched += filter(None, [op.parent])
        touched += (value.op for value in op.operands if value and value.op and value.op.name in omp_acc_ops)
        if op.name in omp_acc_ops:
            touched += (user for result in op.results for user in unit.users_of(result))
    return affected

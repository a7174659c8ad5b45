"""The references that keep a piece of storage on the device.

A reference is named by the op that took it. A function stands for whatever its callers hold, a call for whatever the
callee may have taken, and a global for the directive that declares it on the device.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from omp_acc_lsp.dialects.transfers.constructs import ROLES, STRUCTURED, Role
from omp_acc_lsp.ir.core import Op

_MAX_CASES = 24


class Reference(NamedTuple):
    op: Op
    is_held: bool = False  # no `exit data` can release it: OpenACC's structured count, and `ompx_hold`
    is_repeated: bool = False  # it stands for one or more


References = tuple[Reference, ...]
Cases = frozenset[References]  # one for each way to get to an op
ABSENT: Cases = frozenset({()})


def taken(references: References, new: Reference) -> References:
    if all(one.op is not new.op for one in references):
        return (*references, new)
    return tuple(one._replace(is_repeated=True) if one.op is new.op else one for one in references)


def released(references: References, construct: Op, *, is_deleted: bool, is_optional: bool) -> list[References]:
    """Returns what can remain after the end of a construct, or after an `exit data`."""
    dynamic = [one for one in references if not one.is_held]
    if is_deleted:
        return [tuple(one for one in references if one.is_held)]
    if construct.name == "acc.declare_exit":
        candidates = [one for one in references if one.op.name == "acc.declare_enter"] or dynamic
    elif ROLES[construct.name] is Role.EXIT:
        # The count is the same whichever goes, so a region keeps its own for its end.
        candidates = [one for one in dynamic if ROLES.get(one.op.name) not in STRUCTURED] or dynamic
    else:
        own = [one for one in references if one.op is construct]
        candidates = own or ([] if is_optional or construct.dialect == "acc" else dynamic)
    if not candidates:
        return [references]
    last = candidates[-1]
    return [tuple(one for one in references if one != last), *[references] * last.is_repeated]


def bounded(cases: Iterable[References]) -> Cases:
    """Keeps the cases few. The shortest say whether data may move, and the longest whether it may stay."""
    distinct = frozenset(cases)
    if len(distinct) <= _MAX_CASES:
        return distinct
    ordered = sorted(distinct, key=lambda case: (len(case), [(one.op.node.start, *one[1:]) for one in case]))
    longest = tuple(one._replace(is_repeated=True) for one in ordered[-1])
    return frozenset([*ordered[: _MAX_CASES - 1], longest])

"""Finds the ops that together are one combined or composite construct."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS
from omp_acc_lsp.dialects.host.source_names import source_name
from omp_acc_lsp.dialects.omp.constructs import COMBINED, combinable_children
from omp_acc_lsp.ir.core import Op

_LEAVES = {
    "omp": "target teams distribute parallel simd loop taskloop sections workshare workdistribute masked master",
    "acc": "parallel kernels serial loop",
}
LEAF_NAMES = {
    "omp.wsloop": "do",
    "omp.loop_nest": "",
    "omp.taskloop.context": "taskloop",
    "omp.taskloop.wrapper": "",
    **{f"{dialect}.{name}": name for dialect, names in _LEAVES.items() for name in names.split()},
}
# This lists the constructs that may follow each leaf construct in a directive's name.
_FOLLOWERS = {
    f"omp.{outer}": {f"omp.{name}" for name in inner.split()}
    for outer, inner in {
        "target": "teams parallel simd",
        "teams": "distribute parallel loop workdistribute",
        "parallel": "distribute wsloop loop sections workshare masked master",
        "masked": "taskloop taskloop.context",
        "master": "taskloop taskloop.context",
        "distribute": "wsloop simd loop_nest",
        "wsloop": "simd loop_nest",
        "taskloop": "simd loop_nest",
        "taskloop.context": "taskloop.wrapper",
        "taskloop.wrapper": "simd loop_nest",
        "simd": "loop_nest",
        "loop": "loop_nest",
    }.items()
}
_STORES = ("fir.store", "llvm.store", "memref.store")
_ACTS_DESPITE_ITS_RESULT = re.compile("call|invoke|dispatch|atomic|cmpxchg|asm").search


def nest_of(op: Op) -> list[Op]:
    """Returns the ops of the construct, outermost first.

    Before LLVM 23, OpenMP ops do not record that they were combined, so those that could have been combined are
    treated as one.
    """
    while op.parent and _continuation(op.parent) is op:
        op = op.parent
    nest = [op]
    while inner := _continuation(nest[-1]):
        nest.append(inner)
    return nest


def nest_name(nest: list[Op]) -> str:
    # The `omp.parallel` of `distribute parallel do` is outside the `omp.distribute`.
    name = " ".join(filter(None, (LEAF_NAMES.get(op.name) for op in nest)))
    return name.replace("parallel distribute", "distribute parallel")


def combined_name(op: Op) -> str:
    """Returns the name of the combined or composite directive of which `op` is the outermost op, if there is one."""
    if op.name not in LEAF_NAMES:
        return ""
    nest = nest_of(op)
    name = nest_name(nest)
    return name if nest[0] is op and " " in name else ""


def _continuation(outer: Op) -> Op | None:
    if outer.name in COMPUTE_CONSTRUCTS and outer.is_readable and "combined" in outer.attributes:
        loops = (op for op in outer.children if op.name == "acc.loop")
        return next((loop for loop in loops if "combined" in loop.attributes and loop.is_readable), None)
    if outer.name not in _FOLLOWERS or not outer.is_readable:
        return None
    inner = _only_construct(outer)
    if inner is None or inner.name not in _FOLLOWERS[outer.name] or not inner.is_readable:
        return None
    if outer.name == "omp.parallel" and "nowait" in inner.attributes:
        return None  # a combined construct ends in the barrier of its `parallel`, and takes no `nowait`
    if inner.name == "omp.parallel":
        distributes = (leaf := _only_construct(inner)) is not None and leaf.name == "omp.distribute"
        return inner if distributes == (outer.name == "omp.teams") else None
    return inner


def _only_construct(outer: Op) -> Op | None:
    """Returns the one op in `outer` that does something, if all others only prepare its operands."""
    if COMBINED in outer.attributes and len(children := combinable_children(outer)) == 1:
        return children[0]
    found = None
    for op in outer.children:
        if not _is_preparation(op):
            if found or op.name not in LEAF_NAMES:
                return None
            found = op
    return found


def _is_preparation(op: Op) -> bool:
    if op.regions or op.definition is None or _ACTS_DESPITE_ITS_RESULT(op.name):
        return False
    if op.name in _STORES and len(op.operands) > 1 and (address := op.operands[1]):
        # A store to a temporary that was made for a clause does not count.
        return bool(address.op and address.op.name.endswith(".alloca")) and not source_name(address) and _is_box(op)
    return bool(op.results) or op.name in ("omp.terminator", "cf.br", "llvm.br")


def _is_box(store: Op) -> bool:
    value = store.operands[0]
    return store.context.types.parse(value.type if value else None).is_box

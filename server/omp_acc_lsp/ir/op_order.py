"""The order in which ops run."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.dominance import reachable_from


def is_inside(op: Op, outer: Op) -> bool:
    return op.segment is outer.segment and outer.node.start < op.node.start < outer.node.end


def precedes(first: Op, second: Op) -> bool:
    """Returns whether `second` can run after `first`, and can run before it only through a structured loop."""
    around_second = {op.block.region: op for op in (second, *second.ancestors())}
    one = next((op for op in (first, *first.ancestors()) if op.block.region in around_second), None)
    if one is None:
        return False
    other = around_second[one.block.region]
    if one.block is not other.block:
        return other.block in reachable_from(one.block) and one.block not in reachable_from(other.block)
    if one.segment is other.segment:
        return one.node.start < other.node.start
    return one in one.block.ops and other in one.block.ops[one.block.ops.index(one) :]


def is_conditional(op: Op, outer: Op) -> bool:
    """Returns whether a branch, or a host op with a region, lies between `outer` and `op`."""
    for inner in (op, *op.ancestors()):
        if inner is outer:
            break
        region = inner.block.region
        if region and (inner.block is not region.blocks[0] or region.op.dialect not in ("omp", "acc")):
            return True
    return False

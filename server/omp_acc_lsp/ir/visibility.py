"""Finds the values that an op may use at a given point."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.ir.core import Block, Op, Region, Value
from omp_acc_lsp.ir.dominance import Dominance


class InsertionPoint(NamedTuple):
    """A point between the ops of a block. At module level it has no region, and in an empty region it has no block."""

    region: Region | None = None
    block: Block | None = None
    passed: int = 0  # the number of ops of the block that come before it

    @staticmethod
    def before(op: Op) -> InsertionPoint:
        return InsertionPoint(op.block.region, op.block, op.block.ops.index(op))

    @property
    def ancestors(self) -> list[Op]:
        return [self.region.op, *self.region.op.ancestors()] if self.region else []


def visible_values(point: InsertionPoint) -> Iterator[Value]:
    """Yields the values that dominate `point`, nearest first. It stops at an op that is isolated from above."""
    region, block, passed = point
    while True:
        for other in _dominators(block) if block else ():
            for op in reversed(other.ops[:passed] if other is block else other.ops):
                yield from op.results
            yield from other.arguments
        if region is None or region.op.has_trait("IsIsolatedFromAbove"):
            return
        region, block, passed = InsertionPoint.before(region.op)


def _dominators(block: Block) -> list[Block]:
    if block.region is None or not block.region.blocks or block is block.region.blocks[0]:
        return [block]
    blocks, dominance = block.region.blocks, Dominance(block.region)
    if not dominance.is_reachable(block):
        # The branch to it is still to be written. Only the entry block dominates it wherever that branch goes.
        return [block, blocks[0]]
    return [block, *(other for other in reversed(blocks) if other is not block and dominance.dominates(other, block))]

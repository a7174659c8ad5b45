"""Finds the sequential loop around a construct, whether it is an op or a cycle of blocks."""

from __future__ import annotations

from collections import defaultdict

from omp_acc_lsp.dialects.transfers.constructs import ROLES, SEQUENTIAL_LOOPS, Role
from omp_acc_lsp.ir.core import Block, Op
from omp_acc_lsp.ir.dominance import reachable_from


class Loops:
    def __init__(self) -> None:
        self._cycles: dict[Block, frozenset[Op]] = {}

    def around(self, construct: Op) -> frozenset[Op]:
        """Returns the outermost ops of the nearest loop, unless something else than a data region lies between."""
        if any(op.dialect in ("omp", "acc") and ROLES.get(op.name) is not Role.REGION for op in construct.ancestors()):
            return frozenset()  # other threads may use the data meanwhile
        for op in (construct, *construct.ancestors()):
            if op is not construct and ROLES.get(op.name) is not Role.REGION:
                return frozenset(op.children if op.name in SEQUENTIAL_LOOPS else ())
            if op.block not in self._cycles:
                cycle = _cycle_through(op.block)
                body = frozenset(inner for block in _with_exits(cycle) for inner in block.ops)
                self._cycles.update(dict.fromkeys(cycle or [op.block], body))
            if body := self._cycles[op.block]:
                return body
        return frozenset()


def _cycle_through(start: Block) -> set[Block]:
    predecessors: dict[Block, set[Block]] = defaultdict(set)
    for block in reachable_from(start):
        for successor in block.successors:
            predecessors[successor].add(block)
    cycle, pending = set[Block](), [start]
    while pending:
        more = predecessors[pending.pop()] - cycle
        cycle |= more
        pending += more
    return cycle


def _with_exits(cycle: set[Block]) -> set[Block]:
    """Adds the blocks before the ways out of a loop meet. In the source, those before an `exit` are in the loop."""
    exits = {successor for block in cycle for successor in block.successors} - cycle
    ways = [reachable_from(block) | {block} for block in exits]
    returning = [way for way in ways if any(op.name.endswith(".return") for block in way for op in block.ops[-1:])]
    return cycle.union(*ways) - set.intersection(*returning or ways or [set()])

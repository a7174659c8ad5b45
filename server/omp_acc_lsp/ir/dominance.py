"""Dominance and reachability between the blocks of a region."""

from __future__ import annotations

from collections import defaultdict

from omp_acc_lsp.ir.core import Block, Region


class Dominance:
    """The dominator tree of a region, computed by the iterative algorithm of Cooper, Harvey and Kennedy."""

    def __init__(self, region: Region) -> None:
        order = _postorder(region.blocks[0])
        self._rank = {block: rank for rank, block in enumerate(order)}
        predecessors: dict[Block, list[Block]] = defaultdict(list)
        # Later blocks come first, so that finding the common dominator of many predecessors is one walk up the tree.
        for block in order:
            for successor in block.successors:
                predecessors[successor].append(block)
        self._immediate = {order[-1]: order[-1]}
        changed = True
        while changed:
            changed = False
            for block in reversed(order[:-1]):
                first, *others = (other for other in predecessors[block] if other in self._immediate)
                for other in others:
                    first = self._common(first, other)
                changed |= self._immediate.get(block) is not first
                self._immediate[block] = first
        # The blocks are numbered in preorder, so that those which a block dominates form a range.
        sizes = dict.fromkeys(order, 1)
        for block in order[:-1]:
            sizes[self._immediate[block]] += sizes[block]
        self._ranges = {order[-1]: range(len(order))}
        unused = {order[-1]: 1}
        for block in reversed(order[:-1]):
            start = unused[self._immediate[block]]
            self._ranges[block] = range(start, start + sizes[block])
            unused[self._immediate[block]], unused[block] = start + sizes[block], start + 1

    def _common(self, one: Block, other: Block) -> Block:
        while one is not other:
            if self._rank[one] < self._rank[other]:
                one = self._immediate[one]
            else:
                other = self._immediate[other]
        return one

    def is_reachable(self, block: Block) -> bool:
        return block in self._rank

    def dominates(self, one: Block, other: Block) -> bool:
        """Returns whether `one` dominates `other`. Every block dominates an unreachable one."""
        if not self.is_reachable(other):
            return True
        return self.is_reachable(one) and self._ranges[other].start in self._ranges[one]


def reachable_from(block: Block) -> set[Block]:
    """Returns the blocks that can run after `block`. It is among them only if it is in a loop."""
    found: set[Block] = set()
    pending = list(block.successors)
    while pending:
        if (reached := pending.pop()) not in found:
            found.add(reached)
            pending += reached.successors
    return found


def _postorder(entry: Block) -> list[Block]:
    order, seen = [], {entry}
    stack = [(entry, iter(entry.successors))]
    while stack:
        successors = stack[-1][1]
        successor = next((other for other in successors if other not in seen), None)
        if successor is None:
            order.append(stack.pop()[0])
        else:
            seen.add(successor)
            stack.append((successor, iter(successor.successors)))
    return order

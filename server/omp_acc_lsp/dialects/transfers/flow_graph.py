"""The control flow of a function on the host, through its blocks and its regions alike."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from omp_acc_lsp.dialects.transfers.constructs import ROLES, Role
from omp_acc_lsp.ir.core import Op

_CHOICES = ("fir.if", "scf.if", "affine.if", "scf.index_switch")
_RUN_ONCE = frozenset(
    {
        *(name for name, role in ROLES.items() if role is Role.REGION),
        *("scf.execute_region", "memref.alloca_scope", "acc.host_data"),
        *(f"omp.{name}" for name in ("parallel", "single", "master", "masked", "critical", "task", "taskgroup")),
    }
)


@dataclass(eq=False)
class Node:
    """Ops that run one after another. An op whose regions run on the host is the last of its node."""

    closes: Op | None = None  # the op whose regions have just ended
    ops: list[Op] = field(default_factory=list)
    predecessors: list[Node] = field(default_factory=list)
    successors: list[Node] = field(default_factory=list)


def _link(source: Node, targets: Iterable[Node]) -> None:
    for target in targets:
        source.successors.append(target)
        target.predecessors.append(source)


class FlowGraph:
    """The regions of an unknown op may run any number of times, in any order. A kernel is one op."""

    def __init__(self, function: Op) -> None:
        self.entry = Node()
        self._positions: dict[Op, tuple[Node, int]] = {}
        self._pending = [(function, self.entry, Node())]
        while self._pending:
            op, before, after = self._pending.pop()
            self._add_regions(op, before, after, is_once=op is function or op.name in _RUN_ONCE)

    def _add_regions(self, op: Op, before: Node, after: Node, *, is_once: bool) -> None:
        starts = {block: Node() for region in op.regions for block in region.blocks}
        entries = [starts[region.blocks[0]] for region in op.regions if region.blocks]
        is_choice = op.name in _CHOICES
        may_be_skipped = not entries or not (is_once or (is_choice and len(entries) > 1))
        _link(before, [*entries, *[after] * may_be_skipped])
        for block, start in starts.items():
            last = self._add_ops(block.ops, start)
            if block.successors:
                _link(last, (starts[successor] for successor in block.successors if successor in starts))
            else:
                _link(last, [after] if is_once or is_choice else [after, *entries])

    def _add_ops(self, ops: Iterable[Op], node: Node) -> Node:
        for op in ops:
            self._positions[op] = node, len(node.ops)
            node.ops.append(op)
            if op.regions and ROLES.get(op.name) is not Role.KERNEL:
                self._pending.append((op, node, node := Node(closes=op)))
        return node

    def in_order(self) -> list[Node]:
        """Returns the nodes that can be reached, in reverse postorder."""
        order, seen, stack = [], {self.entry}, [(self.entry, iter(self.entry.successors))]
        while stack:
            if successor := next((one for one in stack[-1][1] if one not in seen), None):
                seen.add(successor)
                stack.append((successor, iter(successor.successors)))
            else:
                order.append(stack.pop()[0])
        return order[::-1]

    def is_on_host(self, op: Op) -> bool:
        return op in self._positions

    def position(self, op: Op) -> tuple[Node, int]:
        """Returns the node and the index of an op, or of the kernel that it is in."""
        if op in self._positions:
            return self._positions[op]
        return next((self._positions[outer] for outer in op.ancestors() if outer in self._positions), (self.entry, 0))

    def latest(self, candidates: Iterable[Op], op: Op) -> frozenset[Op | None]:
        """Returns the candidates that can be the last to run before `op`, and None if it can be that none has run."""
        start, index = self.position(op)
        placed = sorted(((*self.position(one), one) for one in candidates), key=lambda entry: entry[1])
        if earlier := [one for node, at, one in placed if node is start and at < index]:
            return frozenset(earlier[-1:])
        last = {node: one for node, _, one in placed}
        found: set[Op | None] = set()
        pending, seen = [start], set()
        while pending and last:
            node = pending.pop()
            if node is self.entry:
                found.add(None)
            for other in node.predecessors:
                if other in last:
                    found.add(last[other])
                elif other not in seen:
                    seen.add(other)
                    pending.append(other)
        return frozenset(found or {None})

"""Builds and links a unit, either from its segments or by updating its previous version with reparsed ops."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from weakref import ref

from omp_acc_lsp.ir.binding.builder import Builder
from omp_acc_lsp.ir.binding.linker import Linker
from omp_acc_lsp.ir.core import Block, Op, Value
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.unit import Revision, Unit
from omp_acc_lsp.syntax.parser.reparsing import ReparsedOps
from omp_acc_lsp.syntax.tree import Node, Segment
from omp_acc_lsp.text.spans import Span

# Looking for more names than this takes longer than linking every op again.
_MAX_WATCHED = 20
# Verification is incremental only if there were at most this many edits since the last one.
_MAX_REVISIONS = 16


def bind(segments: Sequence[Segment], context: ChunkContext) -> Unit:
    builder, block = Builder(context), Block(None)
    for segment in segments:
        block.ops += builder.ops_of([segment.node] if segment.node else [], segment, block)
    return Unit(context, block.ops, builder.ops, Linker().link(block))


def rebind(earlier: Unit, segment: Segment, reparsed: ReparsedOps) -> Unit:
    """Replaces the reparsed ops of `earlier` in place, and returns the new unit. `earlier` must not be read again."""
    root = earlier.roots[0]
    path = [root]
    for node in reparsed.path[1:]:
        path.append(next(op for region in path[-1].regions for op in region.ops if op.node is node))
    block = next(
        block
        for region in path[-1].regions
        for block, written in zip(region.blocks, region.node.blocks, strict=False)
        if written is reparsed.block
    )
    assert block.region is not None
    builder = Builder(earlier.context)
    removed = block.ops[reparsed.first : reparsed.first + reparsed.removed]
    added = builder.ops_of(reparsed.block.ops[reparsed.first : reparsed.first + reparsed.added], segment, block)
    block.ops[reparsed.first : reparsed.first + reparsed.removed] = added
    gone = [inner for op in removed for inner in op.walk()]
    ops = list(earlier.ops)
    first = ops.index(gone[0]) if gone else _position_of(added[0].node, ops) if added else 0
    ops[first : first + len(gone)] = builder.ops
    for op in ops:
        op.segment = segment

    has_same_branches = _branches(removed) == _branches(added)
    with_errors = [op for op in earlier.link_errors.ops() if op.segment is segment]
    stale = {*path, *builder.ops, *with_errors, *(outer for op in with_errors for outer in op.ancestors())}
    names = {result.name for op in (*removed, *added) for result in op.results}
    relinker = _Relinker(segment.text, stale if has_same_branches else set(ops), names, block.region.node.span)
    unit = Unit(earlier.context, root.block.ops, ops, relinker.link(root.block))
    if has_same_branches:
        changed = {op: before for op, before in relinker.operands_before.items() if [*before] != [*op.operands]}
        left = [value for operands in (*changed.values(), *(op.operands for op in gone)) for value in operands if value]
        latest = Revision(ref(earlier), [*builder.ops, *changed], [path[-1], *(v.op for v in left if v.op)])
        # An op that an edit has removed is still in its old segment.
        unit.revisions = [
            Revision(before, *([op for op in own if op.segment is segment] for own in lists))
            for before, *lists in (latest, *earlier.revisions[: _MAX_REVISIONS - 1])
        ]
    return unit


def _position_of(node: Node, ops: Sequence[Op]) -> int:
    return bisect_left(ops, node.start, key=lambda op: op.node.start)


def _branches(ops: Iterable[Op]) -> list[str]:
    return [op.node.tokens[token] for op in ops for token in op.node.layout.successors]


class _Relinker(Linker):
    """Links a unit again after an edit.

    It skips each op that linked without an error, unless its text has a name that may now refer to another value.
    """

    def __init__(self, text: str, stale: set[Op], redefined: set[str], reach: Span) -> None:
        """`redefined` holds the names whose definitions have changed. They are in scope no further than `reach`."""
        super().__init__()
        self._text = text
        self._stale = stale
        self._redefined = redefined
        self._reach = reach
        self.operands_before: dict[Op, Sequence[Value | None]] = {}

    def _link_ops(self, ops: Sequence[Op], block: Block) -> None:
        scope, stale = self._scope, self._stale
        mention = self._next_mention(block, ops[0].node.start) if ops else 0
        for op in ops:
            if op.node.end <= mention and op not in stale:
                for value in op.results:
                    if not value.number:
                        scope[value.name] = value
                continue
            if op.regions and op.node.layout.is_opaque:
                stale.update(op.walk())  # its arguments are guessed anew
            self.operands_before[op], scope_misses = op.operands, len(self._errors.scope_misses)
            super()._link_ops([op], block)
            if mention < op.node.end or len(self._errors.scope_misses) > scope_misses:
                mention = self._next_mention(block, op.node.end)

    def _next_mention(self, block: Block, start: int) -> int:
        """Returns the offset of the next name that was redefined, or that is still waiting for its definition."""
        end = block.ops[-1].node.end
        redefined = self._redefined if self._reach.start <= start and end <= self._reach.end else ()
        if len(self._waiting) + len(redefined) > _MAX_WATCHED:
            return start
        names = "|".join(map(re.escape, sorted({*self._waiting, *redefined})))
        match = re.compile(rf"(?:{names})(?![0-9])").search(self._text, start, end) if names else None
        return match.start() if match else end

"""Goes between offsets and ops, for many of them at once."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence

from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Span


def start_of(snapshot: Snapshot, segment: Segment) -> int:
    return snapshot.span_of(Place(segment, Span(0, 0))).start


def ops_under(root: Op, unit: Unit) -> Sequence[Op]:
    """As `root.walk()`, and mostly without the walk."""
    return unit.ops if len(unit.roots) == 1 else list(root.walk())


def op_finder(snapshot: Snapshot) -> Callable[[int], Op | None]:
    """Finds the innermost op that has the character at an offset. It is quickest with offsets in order."""
    segment_span = Span(0, 0)
    ops: Sequence[Op] = ()

    def op_at(offset: int) -> Op | None:
        nonlocal segment_span, ops
        if not segment_span.start <= offset < segment_span.end:
            if (place := snapshot.place_at(offset)) is None:
                return None
            start, home = offset - place.span.start, snapshot.chunk_at(offset).homes.get(place.segment)
            segment_span, ops = Span(start, start + len(place.segment.text)), ops_under(*home[1:]) if home else ()
        inside = offset - segment_span.start
        index = bisect_right(ops, inside, key=lambda op: op.node.start)
        op = ops[index - 1] if index else None
        while op is not None and op.node.end <= inside:
            op = op.parent
        return op

    return op_at

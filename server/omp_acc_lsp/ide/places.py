"""Goes between offsets and ops, for many of them at once. One at a time, each would cost the length of its op."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from omp_acc_lsp.model.ir import Op, Place, Use
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.model.unit import Unit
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


def spans_of_tokens(snapshot: Snapshot, tokens: Iterable[tuple[Op, int]]) -> Iterator[Span]:
    """Quickest with the tokens of an op together."""
    latest = None
    for op, index in tokens:
        if op is not latest:
            latest, passed, rest = op, list[Span](), op.node.token_spans(op.segment.text)
        passed += islice(rest, max(index + 1 - len(passed), 0))
        yield snapshot.span_of(Place(op.segment, passed[index]))


def spans_of_uses(snapshot: Snapshot, uses: Iterable[Use]) -> Iterator[Span]:
    return spans_of_tokens(snapshot, ((op, op.node.reading.operands[position].token) for op, position in uses))

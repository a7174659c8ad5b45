"""Applies the table of rewrites. Each top-level op is read again with the old registry, so a file may mix releases."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.binding.binder import bind
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.ir.value_names import VALUE_NAME
from omp_acc_lsp.porting.clauses import resize_segments
from omp_acc_lsp.porting.releases import Rewrite, Step, steps_to
from omp_acc_lsp.porting.rewriter import Rewriter
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.syntax.formats.shapes import shapes_of
from omp_acc_lsp.syntax.parser.segments import parse
from omp_acc_lsp.syntax.tokens import STRING_OR_COMMENT
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Edit, Span


class Port(NamedTuple):
    """The edits for one segment. Offsets count from the start of the text."""

    edits: Sequence[Edit]
    optional_edits: Sequence[Edit]  # of text that the new release accepts, but reads differently
    ops: Sequence[Span]  # each op that `edits` port, up to its first region


def porters(snapshot: Snapshot, registry: Registry) -> Iterator[Porter]:
    """Yields a porter for each step that leads to `registry`. The text needs the edits of one before the next."""
    return (Porter(snapshot, *step) for step in steps_to(registry))


class Porter:
    def __init__(self, snapshot: Snapshot, step: Step, old: Registry, new: Registry) -> None:
        self.old_registry, self.registry = old, new
        self._snapshot = snapshot
        self._step = step
        self._rewrites, self._resized = _plan(step.rewrites, old, new)
        self._old_type = re.compile(
            rf"{STRING_OR_COMMENT}|(?:{'|'.join(map(re.escape, step.renamed_types))})(?![\w$.-])"
        )
        self._context = cache(lambda chunk, registry: ChunkContext(registry, chunk.context.aliases))
        self._names = cache(_names_in)

    def port(self, segment: Segment, is_wanted: Callable[[int], bool]) -> Port:
        """Ports the ops of a segment for whose offset `is_wanted` holds."""
        start = self._snapshot.start_of(segment)
        chunk = self._snapshot.chunk_at(start)
        port = self._port_ops(segment, chunk, lambda offset: is_wanted(start + offset))
        edits, optional = ([Edit(span.shifted(start), text) for span, text in part] for part in port[:2])
        ops = [span.shifted(start) for span in port.ops]
        for span, text in self._renamed_types(segment):
            if is_wanted(start + span.start) and not any(one.start <= span.start < one.end for one, _ in port.edits):
                edits.append(Edit(span.shifted(start), text))
                ops.append(span.shifted(start))
        return Port(edits, optional, ops)

    def _renamed_types(self, segment: Segment) -> Iterator[Edit]:
        types = self._step.renamed_types
        for match in self._old_type.finditer(segment.text) if any(old in segment.text for old in types) else ():
            if match[0] in types:
                yield Edit(Span(*match.span()), types[match[0]])

    def _port_ops(self, segment: Segment, chunk: Chunk, is_wanted: Callable[[int], bool]) -> Port:
        if segment.kind != "op":
            return Port((), (), ())
        module, root, unit = chunk.op_segments[segment]
        context = self._context(chunk, self.registry)
        is_affected = any(map(self._may_change, unit.ops_under(root)))
        old = _read(segment, self._context(chunk, self.old_registry)) if is_affected else None
        if old is None:
            return Port((), (), ())
        new_ops = cache(partial(_ops_by_offset, segment, context))
        _adopt_ported_ops(old, new_ops)
        rewriter, ported = Rewriter(old, module, context, partial(self._names, chunk)), []
        for op in old.ops:
            if self._may_change(op) and op.context is old.context and op.is_readable and is_wanted(op.node.start):
                before = rewriter.count
                self._port_op(op, rewriter, new_ops)
                if rewriter.count > before:
                    ported.append(Span(op.node.start, op.regions[0].node.span.start if op.regions else op.node.end))
        optional = [Edit(place.span, text) for place, text in rewriter.optional_changes]
        return Port(list(rewriter.edits()), optional, ported)

    def _may_change(self, op: Op) -> bool:
        return op.name in self._rewrites or (op.name in self._resized and op.is_generic)

    def _port_op(self, op: Op, rewriter: Rewriter, new_ops: Callable[[], dict[int, Op]]) -> None:
        for rewrite in self._rewrites.get(op.name, ()):
            if rewrite.replaces_op:
                if not _is_readable(new_ops().get(op.node.start)):
                    rewrite.apply(op, rewriter)
                return
            rewrite.apply(op, rewriter)
        resize_segments(op, self._step.renamed_groups, rewriter)


def _plan(rewrites: Sequence[Rewrite], old: Registry, new: Registry) -> tuple[dict[str, list[Rewrite]], set[str]]:
    """Returns the rewrites that apply to each op, and the ops whose number of operand groups has changed."""
    by_op = defaultdict(list)
    for rewrite in rewrites:
        for name in rewrite.ops.split() if new.has(*rewrite.new_part) else ():
            by_op[name].append(rewrite)
    common = old.table.omp_acc_ops & new.table.omp_acc_ops
    return by_op, {name for name in common if len(old.table.ops[name].operands) != len(new.table.ops[name].operands)}


def _read(segment: Segment, context: ChunkContext) -> Unit | None:
    """Returns a private copy of a top-level op, as the registry of `context` reads it."""
    segments = parse(segment.text, shapes_of(context.registry))
    return bind(segments, context) if [one.kind for one in segments] == ["op"] else None


def _ops_by_offset(segment: Segment, context: ChunkContext) -> dict[int, Op]:
    unit = _read(segment, context)
    return {op.node.start: op for op in unit.ops} if unit else {}


def _is_readable(op: Op | None) -> bool:
    return op is not None and op.is_readable


def _adopt_ported_ops(unit: Unit, new_ops: Callable[[], dict[int, Op]]) -> None:
    """Gives each op that only the new release reads that meaning, so that the ops around it can still be ported."""
    for op in (*unit.unreadable_ops, *(op for op in unit.unknown_ops if op.is_erroneous)):
        if (new := new_ops().get(op.node.start)) and new.is_readable:
            op.node, op.definition, op.context, op._fields = new.node, new.definition, new.context, new.fields
            op.operands, op.variant = [None] * len(new.operands), None


def _names_in(chunk: Chunk) -> FreshNames:
    return FreshNames(name for segment in chunk.segments for name in VALUE_NAME.findall(segment.text))

"""Builds inlay hints, which show what a reader would otherwise have to count or look up."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.host.flang_names import declared_by
from omp_acc_lsp.dialects.host.source_names import source_name
from omp_acc_lsp.dialects.omp.clauses import ClauseEntry, clause_entries, clause_ranges
from omp_acc_lsp.dialects.omp.maps import defining_map
from omp_acc_lsp.dialects.transfers.constructs import ROLES, function_of
from omp_acc_lsp.ide.directives.nests import combined_name
from omp_acc_lsp.ide.directives.omp_maps import descriptor_of
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.syntax.tree import Node
from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.text.spans import Span

_DISTANT_LINES = 20
_MAX_LABEL_LENGTH = 60


class Hint(NamedTuple):
    offset: int
    label: str
    leads: bool  # true if the hint describes the text after it, and false if the text before it


def inlay_hints(snapshot: Snapshot, span: Span, kinds: Collection[str]) -> list[Hint]:
    """Returns the hints in `span`, in the order of the text. `kinds` selects among `KINDS`."""
    finders = [finder for kind, finder in _FINDERS.items() if kind in kinds]
    hints = []
    for start, root in _roots_touching(snapshot, span) if kinds else ():
        inside = span.shifted(-start)
        ops = list(_ops_touching(root, inside))
        found = [hint for op in ops for finder in finders for hint in finder(op)]
        found += _transfer_totals(ops, inside, snapshot) if _TRANSFERS in kinds else ()
        hints += [
            Hint(start + offset, shortened(label, _MAX_LABEL_LENGTH), leads)
            for offset, label, leads in found
            if inside.start <= offset <= inside.end
        ]
    return sorted(hints)


def _roots_touching(snapshot: Snapshot, span: Span) -> Iterator[tuple[int, Op]]:
    """Yields the top-level ops that touch `span`, each with the start of its segment."""
    start = snapshot.start_of
    first = max(bisect_left(snapshot.segments, span.start, key=start) - 1, 0)
    for segment in snapshot.segments[first : bisect_right(snapshot.segments, span.end, key=start)]:
        if entry := snapshot.chunk_at(start(segment)).op_segments.get(segment):
            _, root, _ = entry
            yield start(segment), root


def _ops_touching(root: Op, span: Span) -> Iterator[Op]:
    waiting = [root]
    while waiting:
        op = waiting.pop()
        yield op
        for ops in (block.ops for region in op.regions for block in region.blocks) if op.regions else ():
            first = bisect_left(ops, span.start, key=lambda inner: inner.node.end)
            waiting += ops[first : bisect_right(ops, span.end, key=lambda inner: inner.node.start)]


def _clause_arguments(op: Op) -> Iterator[tuple[Value, Span, ClauseEntry, Use]]:
    if op.dialect != "omp" or not op.regions or not op.is_readable:
        return
    spans: dict[Node, list[Span]] = {}
    for argument, entry in zip(op.regions[0].arguments, clause_entries(op), strict=False):
        if argument.node not in spans:
            spans[argument.node] = list(argument.node.token_spans(op.segment.text))
        yield argument, spans[argument.node][argument.token], entry, entry.operand


def _block_arguments(op: Op) -> Iterator[Hint]:
    """Shows, before an argument in a block's label, the clause and operand that the custom form would have there."""
    for argument, span, entry, operand in _clause_arguments(op):
        if argument.node is not op.node:
            yield Hint(span.start, f"{entry.clause.keyword} {operand.spelling} ->", leads=True)


def _mapped_variables(op: Op) -> Iterator[Hint]:
    groups = {clause.group: clause.op.group(clause.group) for clause in clause_ranges(op)}
    for _, span, entry, operand in _clause_arguments(op):
        if source := defining_map(operand):
            descriptor = descriptor_of(source, groups[entry.clause.group])
            if name := source_name(descriptor.results[0] if descriptor else operand.value):
                yield Hint(span.end, f"(data of {name})" if descriptor else f"({name})", leads=False)


def _segment_sizes(op: Op) -> Iterator[Hint]:
    """Names the group of each segment size. Only groups with operands are named, since most of a dozen have none."""
    if not any(SEGMENT_SIZES in token for token in op.node.tokens) or op.definition is None:
        return
    sizes, token = op.items(SEGMENT_SIZES), op.fields.dictionary_of.get(SEGMENT_SIZES)
    if token is None or len(sizes) != len(op.definition.operands):
        return
    start, dictionary = op.token_place(token).span.start, op.node.tokens[token]
    for group, size in zip(op.definition.operands, sizes, strict=True):
        # Sizes that an alias supplies are written elsewhere.
        if size.integer and dictionary[slice(*size.span)] == size.text:
            yield Hint(start + size.span.start, f"{group}:", leads=True)


def _transfer_totals(ops: list[Op], span: Span, snapshot: Snapshot) -> Iterator[Hint]:
    """Shows the totals after the construct's name, since its line is often too long for its end to be seen."""
    constructs = [op for op in ops if op.name in ROLES and op.place.span.touches(span)]
    for function in dict.fromkeys(map(function_of, constructs)):
        from omp_acc_lsp.ide.transfers import tables_of  # most files do not need it

        for table in tables_of(function, snapshot):
            yield Hint(table.construct.place.span.end, table.totals, leads=False)


def _closing_braces(op: Op) -> Iterator[Hint]:
    text = op.segment.text
    for region in op.regions:
        start, end = region.node.span
        is_closed = region.node.is_whole and text.endswith("}", 0, end)
        if is_closed and text.count("\n", start, end) >= _DISTANT_LINES and (label := _title(op)):
            has_several = op.definition and len(op.definition.regions) > 1 and region.keyword
            yield Hint(end, f"{region.keyword} of {label}" if has_several else label, leads=False)


def _title(op: Op) -> str:
    if (symbol := symbols.declared_name(op)) is not None:
        name = declared_by(op)
        return symbol_token(symbol) if name is None or name.is_generated else f"{name.noun} {name.name}".rstrip()
    if op.definition is None or not op.definition.is_omp_or_acc:
        return ""
    directive = combined_name(op)
    return f"{op.name} ({directive})" if directive else op.name


# The keys are the names that the settings use.
_FINDERS: dict[str, Callable[[Op], Iterator[Hint]]] = {
    "blockArguments": _block_arguments,
    "segmentSizes": _segment_sizes,
    "mappedVariables": _mapped_variables,
    "closingBraces": _closing_braces,
}
_TRANSFERS = "transfers"
KINDS = (*_FINDERS, _TRANSFERS)

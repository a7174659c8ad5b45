"""Converts an omp or acc op between custom and generic form. The ops in its regions stay as they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op, Place, Region
from omp_acc_lsp.ir.printing.data import OpData, Printed, label
from omp_acc_lsp.ir.printing.extraction import data_of
from omp_acc_lsp.ir.printing.forms import custom_form, generic_form
from omp_acc_lsp.ir.printing.gaps import gaps_around_regions
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rewrite import editing
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rewrite.fresh_names import free_label
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.parser.lines import BARE_OPS
from omp_acc_lsp.syntax.separation import separated
from omp_acc_lsp.text.lines import line_break_at, skip_spaces
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Edit, Span


class Conversion(NamedTuple):
    title: str
    edits: list[Edit]


def conversion_at(snapshot: Snapshot, offset: int) -> Conversion | None:
    """Converts the op whose own text contains the cursor, or starts after the whitespace that contains it."""
    offset = skip_spaces(snapshot.text, offset)
    op = snapshot.op_at(offset)
    if op is None:
        return None
    position = offset - snapshot.start_of(op.segment)
    for start, end in (region.span for region in op.node.regions):
        if position < end - 1 and op.segment.text.find("\n", start, position) >= 0:
            return None
    return conversion_of(snapshot, op)


def conversion_of(snapshot: Snapshot, op: Op) -> Conversion | None:
    """Returns None if the op has a syntax error, or if the other form cannot express the same op to LLVM."""
    # Empty braces have a block in the custom form of such an op, and none in the generic form.
    if op.has_trait("SingleBlock") and not all(region.blocks for region in op.regions):
        return None
    data = data_of(op) if all(region.is_whole for region in op.node.regions) else None
    printed = data and (custom_form if op.is_generic else generic_form)(data, op.context)
    regions = [region for region in op.regions if region.blocks]
    if data is None or printed is None or printed.regions != tuple(region.name for region in regions):
        return None
    inside = _into_custom(op, regions, printed) if op.is_generic else _into_generic(op, regions, data)
    changes = _around(op, printed, list(inside))
    line_break = line_break_at(snapshot.text, snapshot.span_of(op.whole_place).start)
    edits = [Edit(snapshot.span_of(place), text.replace("\n", line_break)) for place, text in changes]
    title = f"Convert {quoted(op.name)} to {'custom' if op.is_generic else 'generic'} form"
    return Conversion(title, separated(snapshot.text, edits))


def _around(op: Op, printed: Printed, inside: list[Change]) -> list[Change]:
    """Adds the changes between the regions to `inside`. Comments in the replaced text are moved above the op."""
    node, text = op.node, op.segment.text
    gaps = gaps_around_regions(op)
    new_line = "\n" + editing.indentation(op.whole_place)
    lost = sorted([*gaps, *(change.place for change in inside)], key=lambda place: place.span)
    comments = [found.rstrip() + new_line for place in lost for found in t.comments_in(place.text)]
    first, *others = (piece.replace("\n", new_line) for piece in printed.pieces)
    head = "".join([*comments, text[node.start : gaps[0].span.start], first])
    start = Change(Place(op.segment, Span(node.start, gaps[0].span.end)), head)
    return [start, *map(Change, gaps[1:], others), *inside]


def _into_generic(op: Op, regions: Sequence[Region], data: OpData) -> Iterator[Change]:
    assert op.definition is not None
    for region in regions:
        if region.arguments and region.blocks[0].label is None:
            line = editing.indentation(op.whole_place) + label(free_label(region), data.regions[region.name])
            yield editing.insert_inside(region.place, region.place, [line])
        last = region.blocks[-1]
        is_ended = bool(last.ops) and last.ops[-1].has_trait("IsTerminator")
        if (terminator := op.definition.implicit_terminator) and not is_ended:
            yield editing.insert_at_end(last, [terminator])


def _into_custom(op: Op, regions: Sequence[Region], printed: Printed) -> Iterator[Change]:
    assert op.definition is not None
    for region in regions:
        entry, last = region.blocks[0], region.blocks[-1]
        if printed.names_arguments and entry.label:
            yield editing.remove_op(replace(op, node=entry.label))  # a label is removed like an op
        if len(last.ops) > 1 and last.ops[-1].name == op.definition.implicit_terminator and _is_plain(last.ops[-1]):
            yield editing.remove_op(last.ops[-1])
    yield from _qualified_names(op)


def _is_plain(terminator: Op) -> bool:
    return terminator.node.tokens[1:] in ((), ("(", ")", ":", "(", ")", "->", "(", ")"))


def _qualified_names(op: Op) -> Iterator[Change]:
    """Adds the dialect to ops such as `call`, which may omit it inside a generic op but not inside a custom one."""
    for inner in op.children:
        if inner.is_generic:
            yield from _qualified_names(inner)
        elif inner.node.tokens[inner.node.layout.name_token] in BARE_OPS:
            yield Change(inner.place, inner.name)

"""Rewrites the ops that LLVM prints and cannot read back into the generic form, which it can read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.dialects.omp.clauses import entry_of, maps_a_descriptor
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.printing.data import label
from omp_acc_lsp.ir.printing.extraction import data_of
from omp_acc_lsp.ir.printing.forms import generic_form
from omp_acc_lsp.ir.printing.gaps import gaps_around_regions
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rewrite.fresh_names import free_label
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.spans import Edit, Span, apply_edits


def readable_by_llvm(text: str) -> str:
    """Keeps the number of every line. Only a compiler's output is rewritten; elsewhere such an op is an error."""
    analysis = Analysis(text)
    snapshot = analysis.snapshot
    ops: dict[Op, None] = {}
    types: dict[Value, str] = {}
    for diagnostic in analysis.diagnostics:
        if diagnostic.severity is not Severity.INFO or (op := snapshot.op_at(diagnostic.span.start)) is None:
            continue
        if diagnostic.code == "unreadable-clause":
            ops[op] = None
        elif diagnostic.code == "mistyped-value":
            # The custom form gives a block argument the type of its map, where flang gave it that of the descriptor.
            for use in op.uses:
                entry = use.value and entry_of(use.value)
                if use.value and use.stated_type and entry and maps_a_descriptor(entry):
                    ops[use.value.owner], types[use.value] = None, use.stated_type
    return apply_edits(text, [edit for op in ops for edit in _into_generic_form(op, types, snapshot)])


def _into_generic_form(op: Op, types: Mapping[Value, str], snapshot: Snapshot) -> Iterator[Edit]:
    if (data := data_of(op)) is None:
        return
    regions = [region for region in op.regions if region.blocks]
    arguments = {
        region.name: [
            typed._replace(type=types.get(value, typed.type))
            for value, typed in zip(region.arguments, data.regions[region.name], strict=True)
        ]
        for region in regions
    }
    printed = generic_form(replace(data, regions=arguments), op.context)
    if printed.regions != tuple(arguments):
        return
    for gap, piece in zip(gaps_around_regions(op), printed.pieces, strict=True):
        yield Edit(snapshot.span_of(gap), piece.replace("\n", " ") + "\n" * gap.text.count("\n"))
    for region in regions:
        if region.arguments and region.blocks[0].label is None:
            inside = snapshot.span_of(region.place).end
            yield Edit(Span(inside, inside), f" {label(free_label(region), arguments[region.name])}")

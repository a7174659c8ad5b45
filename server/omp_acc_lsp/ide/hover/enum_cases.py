"""Builds the hover text for a case of an enum, such as a map type."""

from __future__ import annotations

from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.descriptions import describe_case
from omp_acc_lsp.ide.hover.names import word_at
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.spans import Span


def case_at(snapshot: Snapshot, offset: int) -> tuple[Span, str] | None:
    op, span = snapshot.op_at(offset), word_at(snapshot.text, offset)
    if op is None or span is None or op.definition is None or not op.definition.has_decoded_attributes:
        return None
    word = snapshot.text[slice(*span)]
    for name, slot in op.definition.attributes.items():
        description = describe_case(slot.detail, word) if name in op.attributes else ""
        if description and snapshot.span_of(op.attribute_place(name)).touches(span):
            return span, md.paragraphs(f"{md.code(word)} of {md.code(f'#{slot.detail}')}", description)
    return None

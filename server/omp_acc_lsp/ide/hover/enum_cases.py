"""Builds the hover text for a case of an enum, such as a map type, or for a keyword of a host op."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.descriptions import describe_case, describe_clause
from omp_acc_lsp.ide.descriptions.host_enums import enum_at
from omp_acc_lsp.ide.hover.names import word_at
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.text.spans import Span


def case_at(snapshot: Snapshot, offset: int) -> tuple[Span, str] | None:
    op, span = snapshot.op_at(offset), word_at(snapshot.text, offset)
    if op is None or span is None or op.definition is None:
        return None
    word = snapshot.text[slice(*span)]
    if (host := enum_at(snapshot.text, span.start)) and word in host.cases:
        return span, md.paragraphs(f"{md.code(word)} ({host.noun})", host.cases[word])
    if not op.definition.is_omp_or_acc:
        description = describe_clause(op.definition, word) if word in op.node.tokens else ""
        return (span, md.paragraphs(f"{md.code(word)} of {md.code(op.name)}", description)) if description else None
    for name, slot in op.definition.attributes.items():
        for enum in (slot.detail, *_enums_in(op.attributes[name])) if name in op.attributes else ():
            description = describe_case(enum, word)
            if description and snapshot.span_of(op.attribute_place(name)).touches(span):
                return span, md.paragraphs(f"{md.code(word)} of {md.code(f'#{enum}')}", description)
    return None


def _enums_in(attribute: Attribute) -> Iterator[str]:
    """Yields the enums of the items at any depth, which the op's definition does not always state."""
    for item in attribute.items:
        yield from [item.type] if item.kind == "enum" else _enums_in(item)

"""Builds the hover text for a FIR or HLFIR type."""

from __future__ import annotations

import re

from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.hover.fortran_types import derived_type, in_fortran
from omp_acc_lsp.ide.short_types import abbreviated
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Span

_PART = re.compile(rf'{QUOTED}|".*|//.*|->|(?P<name>!(?:hl)?fir\.\w++)(?P<body><)?|[<>({{}})]')
_MAX_LINE_LENGTH = 1_000_000


def describe_type(type_: Type) -> str:
    meaning = in_fortran(type_)
    return meaning and md.paragraphs(meaning, derived_type(type_))


def type_at(snapshot: Snapshot, offset: int) -> tuple[Span, str] | None:
    span = _type_around(snapshot.text, offset)
    if span is None:
        return None
    text = snapshot.text[slice(*span)]
    description = describe_type(snapshot.chunk_at(offset).context.types.parse(text))
    return (span, md.paragraphs(md.code_block(abbreviated(text)), description)) if description else None


def _type_around(text: str, offset: int) -> Span | None:
    """Returns the whole type at `offset`, since a layer such as the `!fir.heap` in a box means something else alone.

    The type of a component or of a procedure's argument is a whole type too.
    """
    line = line_around(text, offset)
    opened: list[re.Match[str]] = []
    for part in _PART.finditer(text, line.start, min(line.end, line.start + _MAX_LINE_LENGTH)):
        first = part
        if part["body"] or part[0] in ("<", "(", "{"):
            opened.append(part)
            continue
        if part[0] in (">", ")", "}") and opened:
            first = opened.pop()
        is_layer = bool(opened and opened[-1]["name"])
        if first["name"] and not is_layer and first.start() <= offset <= part.end():
            return Span(first.start(), part.end())
    return None

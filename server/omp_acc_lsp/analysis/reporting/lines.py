"""Relates the lines of a document to its ops."""

from __future__ import annotations

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.syntax.tokens import has_code
from omp_acc_lsp.text.lines import indentation_at


def op_on(line: int, analysis: Analysis) -> Op | None:
    """Returns the innermost op that contains the first token of a line."""
    if line < 0:
        return None
    text = analysis.buffer.line(line)
    start = analysis.buffer.line_span(line).start + len(indentation_at(text))
    return analysis.snapshot.op_at(start) if has_code(text) else None


def line_of_op_at(offset: int, analysis: Analysis) -> int:
    """Returns the line with the name of the op around `offset`, which may itself be in a clause further down."""
    op = analysis.snapshot.op_at(offset)
    return analysis.buffer.line_of(analysis.snapshot.span_of(op.place).start if op else offset)

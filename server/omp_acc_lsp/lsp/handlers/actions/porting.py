"""Code actions that port one op, or the whole file, to a later LLVM release."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from lsprotocol import types as lsp

from omp_acc_lsp.analysis.reporting.porting import PORTED_ERRORS, can_port, destination, port_op
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.rules.findings import Diagnostic, QuickFix, Severity

KIND = "source.port"
_MAX_OPS = 3  # of a selection, since porting one reads its whole function again


def _rejected_ops(document: Document, diagnostics: Sequence[Diagnostic]) -> dict[Op, Diagnostic]:
    errors = (one for one in diagnostics if one.code in PORTED_ERRORS and one.severity is not Severity.HINT)
    return {op: error for error in errors if (op := document.analysis.snapshot.op_at(error.span.start))}


def quick_fixes(document: Document, diagnostics: Sequence[Diagnostic]) -> Iterator[tuple[QuickFix, Diagnostic]]:
    for op, error in islice(_rejected_ops(document, diagnostics).items(), _MAX_OPS):
        if fix := port_op(document.analysis, op):
            yield fix, error


def has_errors_to_port(document: Document) -> bool:
    analysis = document.analysis
    segments = dict.fromkeys(op.segment for op in _rejected_ops(document, document.diagnostics))
    return destination(analysis) is analysis.release.registry and can_port(analysis, segments)


def file_action(document: Document, kind: str = KIND) -> lsp.CodeAction:
    """Returns the action without its edit, which is computed once it is chosen."""
    return lsp.CodeAction(title=f"Port this file to {destination(document.analysis).name}", kind=kind)


def actions(document: Document, _: lsp.Range) -> Iterator[lsp.CodeAction]:
    analysis = document.analysis
    is_old = destination(analysis) is not analysis.release.registry
    if can_port(analysis, analysis.snapshot.segments) if is_old else has_errors_to_port(document):
        yield file_action(document)

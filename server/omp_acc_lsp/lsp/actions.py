"""Code actions: quick fixes and previews."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from omp_acc_lsp.lsp import previews
from omp_acc_lsp.lsp.diagnostics import to_protocol
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session

_QUICK_FIX = lsp.CodeActionKind.QuickFix.value


def _quick_fixes(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    span = document.span(where)
    for diagnostic in document.analysis.diagnostics:
        for fix in diagnostic.fixes if diagnostic.span.touches(span) else ():
            yield lsp.CodeAction(
                title=fix.title,
                kind=_QUICK_FIX,
                diagnostics=[to_protocol(diagnostic, document)],
                is_preferred=fix.is_safe,
                edit=document.workspace_edit(fix.edits),
            )


_SOURCES = {_QUICK_FIX: _quick_fixes, previews.KIND: previews.actions}


def register(session: Session) -> None:
    @session.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(code_action_kinds=list(_SOURCES)))
    def on_code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        document = session.documents.get(params.text_document.uri)
        wanted = [getattr(kind, "value", kind) for kind in params.context.only or [""]]
        return [
            action
            for kind, source in _SOURCES.items()
            if document and any(not prefix or f"{kind}.".startswith(f"{prefix}.") for prefix in wanted)
            for action in source(document, params.range)
        ]

"""Rename and formatting."""

from __future__ import annotations

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.ide.formatting import Style, formatting_edits
from omp_acc_lsp.ide.rename import RenameError, name_at, rename
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session


class _RefusalError(JsonRpcException):
    """An answer for the user, and no fault of the server."""

    CODE = lsp.LSPErrorCodes.RequestFailed.value


def _formatted(
    document: Document | None, options: lsp.FormattingOptions, where: lsp.Range | None
) -> list[lsp.TextEdit]:
    if document is None:
        return []
    style, within = Style(options.tab_size, options.insert_spaces), document.span(where) if where else None
    edits = formatting_edits(document.analysis.snapshot, style, within)
    return [lsp.TextEdit(range=document.range(span), new_text=text) for span, text in edits]


def register(session: Session) -> None:
    @session.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
    def on_prepare_rename(params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder | None:
        document = session.documents.get(params.text_document.uri)
        name = name_at(document.analysis.snapshot, document.offset(params.position)) if document else None
        if document is None or name is None:
            return None
        return lsp.PrepareRenamePlaceholder(range=document.range(name.span), placeholder=name.text)

    @session.feature(lsp.TEXT_DOCUMENT_RENAME)
    def on_rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
        document = session.documents.get(params.text_document.uri)
        if document is None:
            return None
        try:
            edits = rename(document.analysis.snapshot, document.offset(params.position), params.new_name)
        except RenameError as refusal:
            raise _RefusalError(str(refusal)) from None
        return document.workspace_edit(edits)

    @session.feature(lsp.TEXT_DOCUMENT_FORMATTING)
    def on_formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        return _formatted(session.documents.get(params.text_document.uri), params.options, None)

    @session.feature(lsp.TEXT_DOCUMENT_RANGE_FORMATTING)
    def on_range_formatting(params: lsp.DocumentRangeFormattingParams) -> list[lsp.TextEdit]:
        return _formatted(session.documents.get(params.text_document.uri), params.options, params.range)

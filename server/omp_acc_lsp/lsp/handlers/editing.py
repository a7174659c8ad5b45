"""Rename and formatting."""

from __future__ import annotations

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.ide.formatting import Style, formatting_edits
from omp_acc_lsp.ide.rename import RenameError, name_at, rename
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session


class RefusalError(JsonRpcException):
    """A refusal that is shown to the user. It is not an internal error."""

    CODE = lsp.LSPErrorCodes.RequestFailed.value


def _formatted(document: Document, options: lsp.FormattingOptions, where: lsp.Range | None) -> list[lsp.TextEdit]:
    style, within = Style(options.tab_size, options.insert_spaces), document.span(where) if where else None
    return document.text_edits(formatting_edits(document.analysis.snapshot, style, within))


def register(session: Session) -> None:
    @session.document_feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
    def on_prepare_rename(document: Document, params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder | None:
        name = name_at(document.analysis.snapshot, document.offset(params.position))
        return name and lsp.PrepareRenamePlaceholder(range=document.range(name.span), placeholder=name.text)

    @session.document_feature(lsp.TEXT_DOCUMENT_RENAME)
    def on_rename(document: Document, params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
        try:
            edits = rename(document.analysis.snapshot, document.offset(params.position), params.new_name)
        except RenameError as refusal:
            raise RefusalError(str(refusal)) from None
        return document.workspace_edit(edits)

    @session.document_feature(lsp.TEXT_DOCUMENT_FORMATTING, if_closed=[])
    def on_formatting(document: Document, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        return _formatted(document, params.options, None)

    @session.document_feature(lsp.TEXT_DOCUMENT_RANGE_FORMATTING, if_closed=[])
    def on_range_formatting(document: Document, params: lsp.DocumentRangeFormattingParams) -> list[lsp.TextEdit]:
        return _formatted(document, params.options, params.range)

"""Completion and signature help."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.completion.items import Completions, Kind
from omp_acc_lsp.ide.signature import Signature, signature
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.markup import documentation
from omp_acc_lsp.lsp.session import Session

_ITEM = "text_document.completion.completion_item"
_SIGNATURE = "text_document.signature_help.signature_information"

# These are all in the protocol's first version, which every client knows.
_KINDS = {
    Kind.OP: lsp.CompletionItemKind.Function,
    Kind.CONSTRUCT: lsp.CompletionItemKind.Snippet,
    Kind.CLAUSE: lsp.CompletionItemKind.Keyword,
    Kind.KEYWORD: lsp.CompletionItemKind.Keyword,
    Kind.CASE: lsp.CompletionItemKind.Enum,
    Kind.VALUE: lsp.CompletionItemKind.Variable,
    Kind.TYPE: lsp.CompletionItemKind.Class,
    Kind.SYMBOL: lsp.CompletionItemKind.Reference,
    Kind.BLOCK: lsp.CompletionItemKind.Module,
    Kind.ALIAS: lsp.CompletionItemKind.Value,
    Kind.ATTRIBUTE: lsp.CompletionItemKind.Property,
}


def items_for_client(found: Completions, document: Document, session: Session) -> list[lsp.CompletionItem]:
    has_snippets = session.capability(f"{_ITEM}.snippet_support")
    formats = f"{_ITEM}.documentation_format"
    modes = session.capability(f"{_ITEM}.insert_text_mode_support.value_set") or ()
    has_label_details = session.capability(f"{_ITEM}.label_details_support")
    replaced = document.range(found.span)
    items = []
    for rank, completion in enumerate(found.items):
        # An editor indents the lines of a snippet itself; those of plain text are indented here.
        is_snippet = has_snippets and completion.has_placeholders
        text = completion.snippet() if is_snippet else completion.plain_text(found.line_break)
        mode = lsp.InsertTextMode.AdjustIndentation if is_snippet else lsp.InsertTextMode.AsIs
        beside, detail = None, completion.detail
        if completion.source_name and has_label_details:
            beside = lsp.CompletionItemLabelDetails(detail=f" {completion.source_name}", description=detail or None)
        elif completion.source_name:
            detail = " : ".join(filter(None, (completion.source_name, detail)))
        items.append(
            lsp.CompletionItem(
                label=completion.label,
                kind=_KINDS[completion.kind],
                label_details=beside,
                detail=detail or None,
                documentation=documentation(completion.documentation, session, formats),
                sort_text=f"{rank:04}",
                filter_text=completion.filter_text or completion.label,
                insert_text_format=lsp.InsertTextFormat.Snippet if is_snippet else None,
                insert_text_mode=mode if "\n" in text and mode in modes else None,
                text_edit=lsp.TextEdit(range=replaced, new_text=text),
                additional_text_edits=document.text_edits(completion.other_edits) or None,
            )
        )
    return items


def _help(found: Signature, session: Session) -> lsp.SignatureHelp:
    formats = f"{_SIGNATURE}.documentation_format"
    # Clients count offsets in a label in different units, which agree on ASCII.
    label = found.label.replace("…", "...")
    has_offsets = session.capability(f"{_SIGNATURE}.parameter_information.label_offset_support")
    parameters = []
    for span, markdown in found.parameters:
        start, end = (offset + 2 * found.label.count("…", 0, offset) for offset in span)
        parameters.append(
            lsp.ParameterInformation(
                label=(start, end) if has_offsets else label[start:end],
                documentation=documentation(markdown, session, formats),
            )
        )
    information = lsp.SignatureInformation(
        label=label,
        documentation=documentation(found.documentation, session, formats),
        # With no active parameter a client would mark the first, so then it is given none to mark.
        parameters=[] if found.active is None else parameters,
    )
    return lsp.SignatureHelp(signatures=[information], active_signature=0, active_parameter=found.active)


def register(session: Session) -> None:
    @session.document_feature(lsp.TEXT_DOCUMENT_COMPLETION)
    def on_completion(document: Document, params: lsp.CompletionParams) -> lsp.CompletionList | None:
        # A document past the size limits is not parsed for completion either.
        if not document.analysis.snapshot.is_read:
            return None
        found = complete(document.analysis.snapshot, document.offset(params.position))
        return lsp.CompletionList(is_incomplete=found.is_incomplete, items=items_for_client(found, document, session))

    @session.document_feature(lsp.TEXT_DOCUMENT_SIGNATURE_HELP)
    def on_signature_help(document: Document, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
        if not document.analysis.snapshot.is_read:
            return None
        found = signature(document.analysis.snapshot, document.offset(params.position))
        return _help(found, session) if found else None

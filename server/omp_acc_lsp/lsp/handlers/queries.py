"""Hover, definition, references and the outline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types as lsp

from omp_acc_lsp.ide import navigation
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.outline import Item, outline
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.markup import markup
from omp_acc_lsp.lsp.handlers.source_files import definition_at
from omp_acc_lsp.lsp.handlers.symbol_kinds import protocol_kind
from omp_acc_lsp.lsp.handlers.tools.run_hover import with_run_results
from omp_acc_lsp.lsp.session import Session


def _nested(items: Sequence[Item], document: Document) -> list[lsp.DocumentSymbol]:
    document.checkpoint()
    return [
        lsp.DocumentSymbol(
            name=item.name,
            detail=item.detail or None,
            kind=protocol_kind(item.kind),
            range=document.range(item.span),
            selection_range=document.range(item.name_span),
            children=_nested(item.children, document),
        )
        for item in items
    ]


def _flat(items: Sequence[Item], document: Document, container: str | None) -> Iterator[lsp.SymbolInformation]:
    document.checkpoint()
    for item in items:
        location = document.location(item.span)
        yield lsp.SymbolInformation(
            name=item.name, kind=protocol_kind(item.kind), location=location, container_name=container
        )
        yield from _flat(item.children, document, item.name)


def outline_for_client(
    items: Sequence[Item], document: Document, session: Session
) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    if session.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
        return _nested(items, document)
    return list(_flat(items, document, None))


def register(session: Session) -> None:
    @session.document_feature(lsp.TEXT_DOCUMENT_HOVER)
    def on_hover(document: Document, params: lsp.HoverParams) -> lsp.Hover | None:
        offset = document.offset(params.position)
        found = hover(document.snapshot_at(offset), offset)
        found = with_run_results(found, document, offset)
        if found is None:
            return None
        contents = markup(found.markdown, session, "text_document.hover.content_format")
        return lsp.Hover(contents=contents, range=document.range(found.span))

    @session.document_feature(lsp.TEXT_DOCUMENT_DEFINITION)
    def on_definition(document: Document, params: lsp.DefinitionParams) -> lsp.Location | list[lsp.Location] | None:
        return definition_at(document, document.offset(params.position))

    @session.document_feature(lsp.TEXT_DOCUMENT_REFERENCES, if_closed=[])
    def on_references(document: Document, params: lsp.ReferenceParams) -> list[lsp.Location]:
        offset, with_definition = document.offset(params.position), params.context.include_declaration
        spans = navigation.references(document.analysis.snapshot, offset, with_definition=with_definition)
        return list(map(document.location, spans))

    @session.document_feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, if_closed=[])
    def on_outline(
        document: Document, params: lsp.DocumentSymbolParams
    ) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
        return outline_for_client(outline(document.analysis.snapshot), document, session)

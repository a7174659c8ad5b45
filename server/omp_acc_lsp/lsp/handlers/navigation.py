"""Declaration, highlights and the call hierarchy."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.dialects.host import flang_names
from omp_acc_lsp.ide import calls, navigation
from omp_acc_lsp.ide.hover.symbols import symbol_kind
from omp_acc_lsp.ide.symbol_index import Declaration, declarations
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.source_files import definition_at
from omp_acc_lsp.lsp.handlers.symbol_kinds import protocol_kind
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.syntax.tokens import symbol_token


def _item(declaration: Declaration, document: Document) -> lsp.CallHierarchyItem:
    snapshot, decoded = document.analysis.snapshot, flang_names.declared_by(declaration.op)
    return lsp.CallHierarchyItem(
        name=symbol_token(declaration.name),
        kind=protocol_kind(declaration.kind),
        detail=decoded.in_words() if decoded else symbol_kind(declaration.op),
        uri=document.uri,
        range=document.range(snapshot.span_of(declaration.op.whole_place)),
        selection_range=document.range(snapshot.span_of(declaration.place)),
    )


def _op_of(item: lsp.CallHierarchyItem, document: Document) -> Op | None:
    """Finds the nearest declaration with the item's name, since the text may be edited while the tree is open."""
    snapshot, offset = document.analysis.snapshot, document.offset(item.selection_range.start)
    here = calls.hierarchy_item(snapshot, offset)
    if here and symbol_token(here.name) == item.name:
        return here.op
    named = [each for each in declarations(snapshot) if symbol_token(each.name) == item.name]
    return min(named, key=lambda each: abs(snapshot.span_of(each.place).start - offset)).op if named else None


def register(session: Session) -> None:
    @session.document_feature(lsp.TEXT_DOCUMENT_DECLARATION)
    def on_declaration(document: Document, params: lsp.DeclarationParams) -> lsp.Location | list[lsp.Location] | None:
        offset = document.offset(params.position)
        operand = navigation.clause_operand(document.analysis.snapshot, offset)
        return document.location(operand) if operand else definition_at(document, offset)

    @session.document_feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, if_closed=[])
    def on_highlight(document: Document, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
        kinds = lsp.DocumentHighlightKind
        return [
            lsp.DocumentHighlight(range=document.range(span), kind=kinds.Write if is_write else kinds.Read)
            for span, is_write in navigation.highlights(document.analysis.snapshot, document.offset(params.position))
        ]

    @session.document_feature(lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
    def on_prepare(document: Document, params: lsp.CallHierarchyPrepareParams) -> list[lsp.CallHierarchyItem] | None:
        found = calls.hierarchy_item(document.analysis.snapshot, document.offset(params.position))
        return [_item(found, document)] if found else None

    @session.document_feature(lsp.CALL_HIERARCHY_INCOMING_CALLS, if_closed=[])
    def on_incoming(
        document: Document, params: lsp.CallHierarchyIncomingCallsParams
    ) -> list[lsp.CallHierarchyIncomingCall]:
        if (op := _op_of(params.item, document)) is None:
            return []
        return [
            lsp.CallHierarchyIncomingCall(from_=_item(caller, document), from_ranges=list(map(document.range, sites)))
            for caller, sites in calls.incoming_calls(document.analysis.snapshot, op)
        ]

    @session.document_feature(lsp.CALL_HIERARCHY_OUTGOING_CALLS, if_closed=[])
    def on_outgoing(
        document: Document, params: lsp.CallHierarchyOutgoingCallsParams
    ) -> list[lsp.CallHierarchyOutgoingCall]:
        if (op := _op_of(params.item, document)) is None:
            return []
        return [
            lsp.CallHierarchyOutgoingCall(to=_item(callee, document), from_ranges=list(map(document.range, sites)))
            for callee, sites in calls.outgoing_calls(document.analysis.snapshot, op)
        ]

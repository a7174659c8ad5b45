"""Gives a code action the form that the client understands: with its edit, to be resolved, or as a command."""

from __future__ import annotations

from typing import NamedTuple, get_type_hints

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.server.messages import APPLY_ACTION
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.text.spans import Span

_CAPABILITIES = "text_document.code_action"


class ActionId(NamedTuple):
    """Identifies an action that was offered. The client sends it back when the user chooses the action."""

    uri: str
    revision: str
    start: int
    end: int
    kind: str
    number: int  # among the actions of its kind
    title: str
    line: int = 0  # in a dump, this says which section the offsets are in

    @staticmethod
    def of(document: Document, where: lsp.Range, action: lsp.CodeAction, number: int) -> ActionId:
        start, end = document.span(where)
        kind, line = str(action.kind), where.start.line
        return ActionId(document.uri, _revision(document), start, end, kind, number, action.title, line)

    @staticmethod
    def read(data: object) -> ActionId:
        if isinstance(data, dict) and {name: type(value) for name, value in data.items()} == get_type_hints(ActionId):
            return ActionId(**data)
        raise JsonRpcInvalidParams("expected a code action as this server has offered it")

    def is_current(self, document: Document) -> bool:
        return self.revision == _revision(document) and 0 <= self.start <= self.end <= len(document.buffer.text)

    def range_in(self, document: Document) -> lsp.Range:
        return document.range(Span(self.start, self.end))


def _revision(document: Document) -> str:
    """Includes a hash of the text, since the version starts again when a document is closed and reopened."""
    return f"{document.version}:{hash(document.buffer.text)}"


def can_defer(session: Session, document: Document) -> bool:
    """Returns whether an edit may wait until its action is chosen. In a small file it is computed at once."""
    by_command = document.is_large and session.capability("workspace.apply_edit")
    return bool(by_command) or _can_resolve(session) or not _takes_literals(session)


def _can_resolve(session: Session) -> bool:
    properties = session.capability(f"{_CAPABILITIES}.resolve_support.properties") or ()
    return (
        _takes_literals(session) and "edit" in properties and bool(session.capability(f"{_CAPABILITIES}.data_support"))
    )


def _takes_literals(session: Session) -> bool:
    return session.capability(f"{_CAPABILITIES}.code_action_literal_support") is not None


def for_client(session: Session, action: lsp.CodeAction, action_id: ActionId) -> lsp.CodeAction | lsp.Command:
    """An action that has neither an edit nor a command gets its edit when it is chosen."""
    command = action.command or lsp.Command(title=action.title, command=APPLY_ACTION, arguments=[action_id._asdict()])
    if not _takes_literals(session):
        return command
    if not session.capability(f"{_CAPABILITIES}.is_preferred_support"):
        action.is_preferred = None
    if not (action.edit or action.command or action.disabled):
        action.data, action.command = (action_id._asdict(), None) if _can_resolve(session) else (None, command)
    return action


def versioned(session: Session, document: Document, edit: lsp.WorkspaceEdit) -> lsp.WorkspaceEdit:
    """Ties the edit to the document's version if the client can check that, so that it refuses a late one."""
    if not (edit.changes and session.capability("workspace.workspace_edit.document_changes")):
        return edit
    identifier = lsp.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
    change = lsp.TextDocumentEdit(text_document=identifier, edits=edit.changes[document.uri])
    return lsp.WorkspaceEdit(document_changes=[change])

"""Stores the latest previews of each document, and applies one of them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from random import randrange
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.actions.forms import versioned
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.preview.background import in_background
from omp_acc_lsp.preview.chain import Chain, RefusalError
from omp_acc_lsp.preview.steps import Request
from omp_acc_lsp.text.differences import edits_between

_MAX_STORED = 16
_STALE = "The document has changed since this preview was made. Preview it again."
_RESTARTED = "The server has been restarted since this preview was made. Preview it again."
_CONFIRM = "Apply"


class StoredPreview(NamedTuple):
    id: int
    title: str
    passes: Sequence[object]
    version: int
    original: str
    text: str
    refusal: str | None  # why it cannot be applied
    warning: str | None  # what applying it would lose, which the user must confirm
    is_translation: bool
    is_in_file: bool  # the server has shown it as a file, so code actions extend and apply it

    def is_current(self, document: Document) -> bool:
        return (self.version, self.original) == (document.version, document.buffer.text)


# A preview may stay on screen through a restart, so its id must not name one of the next process. LSP has 31 bits.
_FIRST_ID = randrange(1, 2**30)
ids = count(_FIRST_ID)
_stored: WeakKeyDictionary[Document, list[StoredPreview]] = WeakKeyDictionary()


def store(document: Document, preview: StoredPreview) -> None:
    _stored[document] = [*current_previews(document), preview][-_MAX_STORED:]


def current_previews(document: Document) -> list[StoredPreview]:
    """Returns the previews of the document's current text, oldest first."""
    return [preview for preview in _stored.get(document, ()) if preview.is_current(document)]


def stored_preview(document: Document, id_: int | None) -> StoredPreview | None:
    """Returns the preview with that id, or without an id the latest."""
    return next((each for each in reversed(current_previews(document)) if id_ in (None, each.id)), None)


def reason_not_to_apply(session: Session, request: Request, chain: Chain) -> str | None:
    if request.is_translation:
        return "LLVM IR cannot take the place of an MLIR module."
    if chain.text == chain.baseline:
        return "This preview changes nothing."
    return None if session.capability("workspace.apply_edit") else "The editor does not take edits from the server."


async def _is_confirmed(session: Session, document: Document, preview: StoredPreview, warning: str) -> bool:
    choices = [lsp.MessageActionItem(title=title) for title in (_CONFIRM, "Cancel")]
    params = lsp.ShowMessageRequestParams(type=lsp.MessageType.Warning, message=warning, actions=choices)
    try:
        answer = await session.window_show_message_request_async(params)
    except JsonRpcException:  # the client cannot ask
        _stored[document] = [each._replace(warning=None) if each is preview else each for each in _stored[document]]
        raise RefusalError(f"{warning} Apply it once more to go ahead.") from None
    return answer is not None and answer.title == _CONFIRM


async def apply(session: Session, document: Document, id_: int | None) -> bool:
    """Applies a preview as one undoable edit. Returns False if the user declines. Raises `RefusalError`."""
    preview = stored_preview(document, id_)
    if preview is None:
        is_of_this_process = id_ is None or _FIRST_ID <= id_ < next(ids)
        raise RefusalError(_STALE if is_of_this_process else _RESTARTED)
    if preview.refusal:
        raise RefusalError(preview.refusal)
    if preview.warning and not await _is_confirmed(session, document, preview, preview.warning):
        return False
    edits = await in_background(edits_between, preview.original, preview.text)
    if session.documents.get(document.uri) is not document or not preview.is_current(document):
        raise RefusalError(_STALE)

    edit = versioned(session, document, document.workspace_edit(edits))
    params = lsp.ApplyWorkspaceEditParams(label=f"Apply {preview.title}", edit=edit)
    try:
        answer = await session.workspace_apply_edit_async(params)
    except JsonRpcException as error:
        answer = lsp.ApplyWorkspaceEditResult(applied=False, failure_reason=error.message)
    if not answer.applied:
        raise RefusalError(f"The editor did not take the edit: {answer.failure_reason or 'it gave no reason'}")
    return True

"""The code action that expands an OpenACC directive in a comment."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from omp_acc_lsp.lowering.emitter.expansion import expansion_at
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session

KIND = "refactor.inline.directive"


def actions(session: Session, document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    analysis = document.analysis
    expansion = expansion_at(analysis.snapshot, analysis.buffer, document.span(where).start)
    if expansion is None:
        return
    title, edits, obstacle = expansion
    if edits:
        yield lsp.CodeAction(title=title, kind=KIND, edit=document.workspace_edit(edits))
    elif session.capability("text_document.code_action.disabled_support"):
        yield lsp.CodeAction(title=title, kind=KIND, disabled=lsp.CodeActionDisabled(reason=obstacle))
    else:
        # An empty edit, since an action must have an edit or a command.
        yield lsp.CodeAction(
            title=f"Cannot expand the directive: {obstacle}", kind=KIND, edit=lsp.WorkspaceEdit(changes={})
        )

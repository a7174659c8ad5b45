"""The code action that expands an OpenACC directive in a comment."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from omp_acc_lsp.lowering.emitter.frontend.comments import comment_at
from omp_acc_lsp.lsp.document import Document

KIND = "refactor.inline.directive"


def actions(document: Document, where: lsp.Range, *, may_be_disabled: bool) -> Iterator[lsp.CodeAction]:
    analysis, offset = document.analysis, document.span(where).start
    if comment_at(analysis.buffer, offset) is None:
        return
    # The emitter is slow to import, and seldom needed.
    from omp_acc_lsp.lowering.emitter.expansion import expansion_at

    expansion = expansion_at(analysis.snapshot, analysis.buffer, offset)
    if expansion is None:
        return
    title, edits, reason = expansion
    if edits:
        yield lsp.CodeAction(title=title, kind=KIND, edit=document.workspace_edit(edits))
    elif may_be_disabled:
        yield lsp.CodeAction(title=title, kind=KIND, disabled=lsp.CodeActionDisabled(reason=reason))
    else:
        # An empty edit, since an action must have an edit or a command.
        yield lsp.CodeAction(
            title=f"Cannot expand the directive: {reason}", kind=KIND, edit=lsp.WorkspaceEdit(changes={})
        )

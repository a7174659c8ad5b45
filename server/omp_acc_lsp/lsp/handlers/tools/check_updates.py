"""The code action that writes the CHECK lines of one function, and its command, which can do a whole test too."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.command_arguments import document_and_fields, optional
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_for
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.lsp.uris import name_of
from omp_acc_lsp.text.differences import edits_between
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.toolchain.errors import ToolError

COMMAND = f"{NAME}.updateChecks"
KIND = "refactor.rewrite.checks"


def actions(session: Session, document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Yields an action for the function at the cursor. Nothing runs until the action is chosen."""
    is_test = document.is_whole_file and document.analysis.script.is_test and document.buffer.has("FileCheck")
    if not (is_test and toolchain_for(session, document).find("FileCheck")):
        return
    from omp_acc_lsp.toolchain.update_checks.sources import function_at

    if function := function_at(document.analysis, where.start.line, is_fortran=document.is_fortran):
        title = f"Update the CHECK lines of {quoted(function.name)}"
        arguments = [{"uri": document.uri, "line": where.start.line}]
        yield lsp.CodeAction(title=title, kind=KIND, command=lsp.Command(title, COMMAND, arguments=arguments))


async def _update(session: Session, document: Document, line: int | None, *, checks_all: bool) -> tuple[bool, str]:
    """Returns whether the text has changed, and what to tell the user. Raises `ToolError`."""
    from omp_acc_lsp.lsp.handlers.actions.forms import versioned
    from omp_acc_lsp.toolchain.update_checks.update import Test, update_checks

    if not session.capability("workspace.apply_edit"):
        raise ToolError("the editor does not take edits from the server")
    buffer = document.buffer
    text = buffer.text.removeprefix("\ufeff")
    test = Test(text, name_of(document.uri), document.is_fortran, toolchain_for(session, document))
    updated = await update_checks(test, checks_all=checks_all, line=line)
    if session.documents.get(document.uri) is not document or document.buffer is not buffer:
        raise ToolError("the document has changed meanwhile")
    if updated.text == text:
        return False, "The CHECK lines are up to date."
    edits = edits_between(buffer.text, buffer.text.removesuffix(text) + updated.text)
    edit = versioned(session, document, document.workspace_edit(edits))
    try:
        answer = await session.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit, "Update the CHECK lines"))
    except JsonRpcException as error:
        answer = lsp.ApplyWorkspaceEditResult(applied=False, failure_reason=error.message)
    if not answer.applied:
        raise ToolError(f"the editor did not take the edit: {answer.failure_reason or 'it gave no reason'}")
    return True, "; ".join(["The CHECK lines are updated", *updated.notes]) + "."


def register(session: Session) -> None:
    @session.command(COMMAND)
    async def update(*arguments: Any) -> dict[str, Any]:
        document, fields = document_and_fields(session, arguments)
        line, checks_all = optional(fields, "line", int), bool(optional(fields, "all", bool))
        try:
            is_changed, summary = await _update(session, document, line, checks_all=checks_all)
            kind = lsp.MessageType.Info
        except ToolError as error:
            kind, is_changed, summary = lsp.MessageType.Warning, False, f"The CHECK lines were not updated: {error}"
        session.show_message(kind, summary)
        return {"changed": is_changed, "summary": summary}

"""The code action and the command that show all the transfers of a function."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp

from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.dialects.transfers.constructs import ROLES, function_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.command_arguments import document_and_fields, optional
from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles
from omp_acc_lsp.lsp.server.messages import SHOW_TRANSFERS
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.lsp.uris import name_of, path_of
from omp_acc_lsp.preview.functions import op_on_line

KIND = "refactor.transfers"
_TITLE = "Show what this function moves between host and device"


def _op_at(document: Document, line: int) -> Op | None:
    snapshot = document.analysis.snapshot
    return op_on_line(snapshot, snapshot.buffer.line_span(min(line, snapshot.buffer.line_count - 1)).start)


def actions(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Yields an action on the first line of a construct that can move data, and on that of its function."""
    snapshot = document.analysis.snapshot
    op = op_on_line(snapshot, document.offset(where.start)) if document.is_whole_file else None
    if op is None or (op.name not in ROLES and op.name not in FUNCTIONS):
        return
    is_on_first_line = document.position(snapshot.span_of(op.whole_place).start).line == where.start.line
    if is_on_first_line and any(inner.name in ROLES for inner in op.walk()):
        command = lsp.Command(_TITLE, SHOW_TRANSFERS, arguments=[{"uri": document.uri, "line": where.start.line}])
        yield lsp.CodeAction(title=_TITLE, kind=KIND, command=command)


def register(session: Session) -> None:
    files = ShownFiles(session)

    @session.command(SHOW_TRANSFERS)
    def show_transfers(*arguments: Any) -> dict[str, str]:
        from omp_acc_lsp.ide.transfers import as_text, tables_of

        document, fields = document_and_fields(session, arguments)
        op = _op_at(document, optional(fields, "line", int) or 0) if document.is_whole_file else None
        tables = tables_of(function_of(op), document.analysis.snapshot) if op else ()
        text = as_text(tables, str(path_of(document.uri) or name_of(document.uri)))
        if text:
            files.show_without_waiting("transfers.log", text)
        else:
            session.show_message(lsp.MessageType.Info, "No construct in this function maps a variable.")
        return {"text": text}

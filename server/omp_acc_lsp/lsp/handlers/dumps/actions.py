"""The code actions that extract a function, and that follow an op through a dump."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.server.messages import DUMP_DIFF, DUMP_HISTORY, DUMP_STEP, EXTRACT
from omp_acc_lsp.preview.functions import op_on_line
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import shortened

EXTRACT_KIND = "refactor.extract.module"
HISTORY_KIND = "source.history"

_IN_DUMP: list[tuple[str, str, dict[str, bool]]] = [
    ("Show what this pass changed", DUMP_DIFF, {}),
    ("Show the history of this op or symbol", DUMP_HISTORY, {}),
    ("Go to the previous state that differs", DUMP_STEP, {"forward": False}),
    ("Go to the next state that differs", DUMP_STEP, {"forward": True}),
]


def _action(title: str, kind: str, command: str, document: Document, at: lsp.Position, **more: bool) -> lsp.CodeAction:
    argument = {"uri": document.uri, "line": at.line, "character": at.character, **more}
    return lsp.CodeAction(title=title, kind=kind, command=lsp.Command(title, command, arguments=[argument]))


def extractions(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Yields an action on the first line of a function that has a body."""
    snapshot = document.analysis.snapshot
    op = op_on_line(snapshot, document.offset(where.start))
    if op is None or symbols.KIND_DECLARED_BY.get(op.name) is not symbols.FUNCTION:
        return
    is_on_first_line = document.position(snapshot.span_of(op.whole_place).start).line == where.start.line
    if is_on_first_line and any(region.blocks for region in op.regions) and (name := symbols.declared_name(op)):
        title = f"Extract {shortened(symbol_token(name))} as a module"
        yield _action(title, EXTRACT_KIND, EXTRACT, document, where.start)


def in_dump(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    for title, command, more in () if document.is_whole_file else _IN_DUMP:
        yield _action(title, HISTORY_KIND, command, document, where.start, **more)

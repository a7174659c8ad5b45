"""Code lenses that run a `RUN` line, or that count and list the uses of a declaration."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from omp_acc_lsp.ide.symbol_index import use_counts, uses_at
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.tools import check_updates, lit_runs
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.text.phrases import counted

# The editor implements this command. It takes a document's URI, a position and the locations to show.
SHOW_REFERENCES = "omp-acc-lsp.showReferences"


def _command(uri: str, position: lsp.Position, count: int, locations: list[lsp.Location]) -> lsp.Command:
    title = counted(count, "use") if count else "no uses"
    return lsp.Command(title=title, command=SHOW_REFERENCES, arguments=[uri, position, locations])


def _use_lenses(document: Document) -> Iterator[lsp.CodeLens]:
    for span, count in use_counts(document.analysis.snapshot):
        document.checkpoint()
        lens = lsp.CodeLens(range=document.range(span))
        # An editor resolves only a lens that has no command.
        if count:
            lens.data = {"uri": document.uri, "version": document.version, "uses": count}
        else:
            lens.command = _command(document.uri, lens.range.start, 0, [])
        yield lens


def _resolved(session: Session, lens: lsp.CodeLens) -> lsp.CodeLens:
    match lens.data:
        case {"uri": str(uri), "version": version, "uses": int(count)}:
            document, locations = session.documents.get(uri), []
            # After an edit the lens may be on something else. It keeps its count until it is replaced.
            if document is not None and document.version == version:
                spans = uses_at(document.analysis.snapshot, document.offset(lens.range.start))
                locations = list(map(document.location, spans))
            lens.command = _command(uri, lens.range.start, count, locations)
    return lens


def register(session: Session) -> None:
    lit_runs.register(session)
    check_updates.register(session)

    @session.document_feature(lsp.TEXT_DOCUMENT_CODE_LENS, if_closed=[])
    def on_lenses(document: Document, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
        runs = lit_runs.lenses(session, document) if session.is_enabled("codeLens.runLines") else ()
        return [*runs, *(_use_lenses(document) if session.is_enabled("codeLens.uses") else ())]

    @session.feature(lsp.CODE_LENS_RESOLVE)
    def on_resolve(lens: lsp.CodeLens) -> lsp.CodeLens:
        return _resolved(session, lens)

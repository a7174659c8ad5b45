"""A code lens on each declaration that counts its uses, and lists them when it is clicked."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from omp_acc_lsp.ide.symbol_index import use_counts, uses_at
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.text.phrases import counted

# The editor carries this out, with a document's URI, a position and the locations to show.
SHOW_REFERENCES = "omp-acc-lsp.showReferences"


def _command(uri: str, position: lsp.Position, count: int, locations: list[lsp.Location]) -> lsp.Command:
    title = counted(count, "use") if count else "no uses"
    return lsp.Command(title=title, command=SHOW_REFERENCES, arguments=[uri, position, locations])


def lenses(_: Session, document: Document) -> Iterator[lsp.CodeLens]:
    for span, count in use_counts(document.analysis.snapshot):
        document.checkpoint()
        lens = lsp.CodeLens(range=document.range(span))
        # An editor resolves only a lens that has no command.
        if count:
            lens.data = {"uri": document.uri, "version": document.version, "uses": count}
        else:
            lens.command = _command(document.uri, lens.range.start, 0, [])
        yield lens


def resolved(session: Session, lens: lsp.CodeLens) -> lsp.CodeLens:
    match lens.data:
        case {"uri": str(uri), "version": version, "uses": int(count)}:
            document, locations = session.documents.get(uri), []
            # After an edit the lens may stand on something else. It keeps its count until it is replaced.
            if document is not None and document.version == version:
                spans = uses_at(document.analysis.snapshot, document.offset(lens.range.start))
                locations = list(map(document.location, spans))
            lens.command = _command(uri, lens.range.start, count, locations)
    return lens

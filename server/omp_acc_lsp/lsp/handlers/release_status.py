"""Tells a client that asks for it which LLVM release each document is checked as, and why."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from omp_acc_lsp.analysis.reporting.settings import FILE_NAME
from omp_acc_lsp.dialects.releases import stated_in
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_folder
from omp_acc_lsp.lsp.session import NAME, Session

METHOD = f"{NAME}/release"

_REASONS = {
    "flag": "the server was started with --llvm",
    "editor": f"the editor's setting {NAME}.llvm says so",
    "file": f"{FILE_NAME} says so",
    "producer": "the module shows which compiler wrote it",
    "syntax": "the syntax of {op} points to it",
    "default": "nothing in the file points to another release",
}
_TABLES_NOTES = {
    "toolchain": "; the tables are from the ODS files of {folder}",
    "reading": "; the ODS files of {folder} are still being read",
    "failed": "; the ODS files of your LLVM could not be read, so bundled tables serve",
}


def _source(document: Document) -> str:
    if document.settings.release != "auto":
        return document.release_source
    if document.analysis.release.evidence:
        return "syntax"
    return "producer" if stated_in(document.buffer) else "default"


def _status(document: Document, session: Session) -> dict[str, object]:
    release, source = document.analysis.release, _source(document)
    reason = _REASONS[source].format(op=release.evidence and release.evidence.name)
    tables = "toolchain" if release.registry.is_from_tree else session.tables_state
    return {
        "uri": document.uri,
        "release": release.number,
        "standsInFor": release.unsupported_release or None,
        "source": source,
        "reason": reason + _TABLES_NOTES.get(tables, "").format(folder=toolchain_folder(session)),
        "tables": tables,
    }


class ReleaseStatus:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._last_sent: WeakKeyDictionary[Document, dict[str, object]] = WeakKeyDictionary()

    def update(self, document: Document) -> None:
        if document.is_fortran and not document.analysis.script.is_test:
            return
        if self._session.supports_extension("releaseStatus") and (
            status := _status(document, self._session)
        ) != self._last_sent.get(document):
            self._last_sent[document] = status
            self._session.protocol.notify(METHOD, status)

"""Keeps documents in step with the client, and gives it their diagnostics."""

from __future__ import annotations

import asyncio

from lsprotocol import types as lsp

from omp_acc_lsp.lsp import configuration
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.release_status import ReleaseStatus
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.rules.analysis import Analysis
from omp_acc_lsp.rules.findings import Diagnostic, Severity

# Long enough for the next change of a burst to arrive, and too short to be felt.
_QUIET_SECONDS = 0.002
# More would only slow the editor down.
_MOST_SHOWN = 2000

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.INFO: lsp.DiagnosticSeverity.Information,
    Severity.HINT: lsp.DiagnosticSeverity.Hint,
}
_TAGS = {"unused-declaration": [lsp.DiagnosticTag.Unnecessary]}


def to_protocol(diagnostic: Diagnostic, document: Document) -> lsp.Diagnostic:
    related = [
        lsp.DiagnosticRelatedInformation(location=document.location(span), message=message)
        for span, message in diagnostic.related
    ]
    return lsp.Diagnostic(
        range=document.range(diagnostic.span),
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source=NAME,
        message=diagnostic.message,
        related_information=related or None,
        tags=_TAGS.get(diagnostic.code),
    )


def _all_of(document: Document) -> list[lsp.Diagnostic]:
    found = document.diagnostics
    if len(found) > _MOST_SHOWN:
        found = sorted(found, key=lambda diagnostic: _SEVERITIES[diagnostic.severity])[:_MOST_SHOWN]
    return [to_protocol(diagnostic, document) for diagnostic in found]


class _Publisher:
    """Pushes diagnostics to a client that does not pull them, and the release to one that asks for it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._releases = ReleaseStatus(session)
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def schedule(self, uri: str) -> None:
        if timer := self._timers.get(uri):
            timer.cancel()
        self._timers[uri] = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._publish, uri)

    def renew(self, documents: list[Document]) -> None:
        """For a change that the client cannot know of, and so would not pull."""
        for document in documents:
            self.schedule(document.uri)
        if self._session.capability("workspace.diagnostics.refresh_support"):
            self._session.workspace_diagnostic_refresh(None)

    def _publish(self, uri: str) -> None:
        del self._timers[uri]
        document = self._session.documents.get(uri)
        if document:
            self._releases.update(document)
        if self._session.capability("text_document.diagnostic") is not None:
            return
        found, version = (_all_of(document), document.version) if document else ([], None)
        params = lsp.PublishDiagnosticsParams(uri=uri, version=version, diagnostics=found)
        self._session.text_document_publish_diagnostics(params)


def register(session: Session) -> None:
    publisher = _Publisher(session)
    settings = configuration.Configuration(session, publisher.renew)
    configuration.register(session, settings)

    @session.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        session.documents[item.uri] = Document(item.uri, item.version, Analysis(item.text), session.position_encoding)
        settings.reload(opened=session.documents[item.uri])
        publisher.schedule(item.uri)

    @session.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if document := session.documents.get(params.text_document.uri):
            document.change(params.text_document.version, params.content_changes)
            publisher.schedule(document.uri)

    @session.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        if session.documents.pop(params.text_document.uri, None):
            publisher.schedule(params.text_document.uri)

    options = lsp.DiagnosticOptions(identifier=NAME, inter_file_dependencies=False, workspace_diagnostics=False)

    @session.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, options)
    def pull(params: lsp.DocumentDiagnosticParams) -> lsp.RelatedFullDocumentDiagnosticReport:
        document = session.documents.get(params.text_document.uri)
        return lsp.RelatedFullDocumentDiagnosticReport(items=_all_of(document) if document else [])

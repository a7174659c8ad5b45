"""Keeps documents in step with the client, and gives it their diagnostics."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types as lsp

from omp_acc_lsp.lsp import configuration
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.release_status import ReleaseStatus
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.lsp.tool_checks import ToolChecks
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


def to_protocol(diagnostic: Diagnostic, document: Document, source: str = NAME) -> lsp.Diagnostic:
    related = [
        lsp.DiagnosticRelatedInformation(location=document.location(span), message=message)
        for span, message in diagnostic.related
    ]
    return lsp.Diagnostic(
        range=document.range(diagnostic.span),
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source=source,
        message=diagnostic.message,
        related_information=related or None,
        tags=_TAGS.get(diagnostic.code),
    )


def _our_own(document: Document) -> list[lsp.Diagnostic]:
    found = document.diagnostics
    if len(found) > _MOST_SHOWN:
        found = sorted(found, key=lambda diagnostic: _SEVERITIES[diagnostic.severity])[:_MOST_SHOWN]
    return [to_protocol(diagnostic, document) for diagnostic in found]


@contextmanager
def _without_collection() -> Iterator[None]:
    """What an analysis allocates stays alive, so collecting garbage can wait until the client has its answer."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class _Publisher:
    """Pushes diagnostics to a client that does not pull them, and the release to one that asks for it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._releases = ReleaseStatus(session)
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._pushed_aside: set[str] = set()  # the documents of a pulling client that have the tool's diagnostics
        self.checks = ToolChecks(session, self.renew)

    def pulled(self, document: Document) -> list[lsp.Diagnostic]:
        return _our_own(document) + (self._of_tool(document) if self._can_refresh else [])

    @property
    def _can_refresh(self) -> bool:
        return bool(self._session.capability("workspace.diagnostics.refresh_support"))

    def _of_tool(self, document: Document) -> list[lsp.Diagnostic]:
        found = self.checks.found_in(document)[:_MOST_SHOWN]
        return [to_protocol(diagnostic, document, str(tool)) for tool, diagnostic in found]

    def schedule(self, uri: str) -> None:
        if timer := self._timers.get(uri):
            timer.cancel()
        self._timers[uri] = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._publish, uri)

    def renew(self, documents: list[Document]) -> None:
        """For a change that the client cannot know of, and so would not pull."""
        for document in documents:
            self.schedule(document.uri)
        if self._can_refresh:
            self._session.workspace_diagnostic_refresh(None)

    @_without_collection()
    def _publish(self, uri: str) -> None:
        del self._timers[uri]
        document = self._session.documents.get(uri)
        if document:
            self._releases.update(document)
        found, version = (self._of_tool(document), document.version) if document else ([], None)
        if self._session.capability("text_document.diagnostic") is None:
            found = (_our_own(document) if document else []) + found
        elif self._can_refresh or not (found or uri in self._pushed_aside):
            return
        # A client that cannot be told to pull again would next do so after an edit, when the tool's are stale.
        elif found:
            self._pushed_aside.add(uri)
        else:
            self._pushed_aside.remove(uri)
        params = lsp.PublishDiagnosticsParams(uri=uri, version=version, diagnostics=found)
        self._session.text_document_publish_diagnostics(params)


def register(session: Session) -> None:
    publisher = _Publisher(session)
    settings = configuration.Configuration(session, publisher.checks, publisher.renew)
    configuration.register(session, settings)

    @session.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        publisher.checks.drop(item.uri)
        session.documents[item.uri] = Document(item.uri, item.version, Analysis(item.text), session.position_encoding)
        settings.reload(opened=session.documents[item.uri])
        publisher.schedule(item.uri)

    @session.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if document := session.documents.get(params.text_document.uri):
            document.change(params.text_document.version, params.content_changes)
            publisher.checks.drop(document.uri)
            publisher.schedule(document.uri)

    @session.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        settings.reload()  # even a client that watches files does so only inside its workspace
        if document := session.documents.get(params.text_document.uri):
            publisher.checks.start(document)

    @session.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        if session.documents.pop(params.text_document.uri, None):
            publisher.checks.drop(params.text_document.uri)
            publisher.schedule(params.text_document.uri)

    options = lsp.DiagnosticOptions(identifier=NAME, inter_file_dependencies=False, workspace_diagnostics=False)

    @session.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, options)
    def pull(params: lsp.DocumentDiagnosticParams) -> lsp.RelatedFullDocumentDiagnosticReport:
        document = session.documents.get(params.text_document.uri)
        return lsp.RelatedFullDocumentDiagnosticReport(items=publisher.pulled(document) if document else [])

"""Keeps documents in step with the client, and gives it their diagnostics."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

from lsprotocol import types as lsp

from omp_acc_lsp.analysis.reporting.shown import MAX_SHOWN
from omp_acc_lsp.dumps.detection import HEAD_LENGTH, is_dump
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.release_status import ReleaseStatus
from omp_acc_lsp.lsp.handlers.tools import run_results
from omp_acc_lsp.lsp.handlers.tools.checks import ToolChecks
from omp_acc_lsp.lsp.server import configuration
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.syntax.suffixes import is_fortran_file
from omp_acc_lsp.text.spans import Span

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.INFO: lsp.DiagnosticSeverity.Information,
    Severity.HINT: lsp.DiagnosticSeverity.Hint,
}
_TAGS = {"unused-declaration": lsp.DiagnosticTag.Unnecessary}


class DiagnosticSupport(NamedTuple):
    """The optional parts of a diagnostic that a client has declared."""

    related_information: bool
    tags: frozenset[int]

    @staticmethod
    def of(session: Session) -> DiagnosticSupport:
        # Since version 3.18 of the protocol, a client may also declare them for the diagnostics that it pulls.
        groups = ("text_document.publish_diagnostics", "text_document.diagnostic")
        return DiagnosticSupport(
            any(session.capability(f"{group}.related_information") for group in groups),
            frozenset(tag for group in groups for tag in session.capability(f"{group}.tag_support.value_set") or ()),
        )


def _range(span: Span, document: Document) -> dict[str, Any]:
    (line, character), (end_line, end_character) = map(document.line_and_character, span)
    return {"start": {"line": line, "character": character}, "end": {"line": end_line, "character": end_character}}


def to_protocol(
    diagnostic: Diagnostic, document: Document, support: DiagnosticSupport, source: str = NAME
) -> lsp.Diagnostic:
    """Returns plain JSON, since thousands may be sent at a keystroke and lsprotocol's classes are slower."""
    fields: dict[str, Any] = {
        "range": _range(diagnostic.span, document),
        "severity": _SEVERITIES[diagnostic.severity],
        "code": diagnostic.code,
        "source": source,
        "message": diagnostic.message,
    }
    if diagnostic.related and support.related_information:
        fields["relatedInformation"] = [
            {"location": {"uri": document.uri, "range": _range(span, document)}, "message": message}
            for span, message in diagnostic.related
        ]
    if (tag := _TAGS.get(diagnostic.code)) in support.tags:
        fields["tags"] = [tag]
    return cast(lsp.Diagnostic, fields)


class _Publisher:
    """Pushes diagnostics to a client that does not pull them, and the release to one that asks for it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._releases = ReleaseStatus(session)
        self._with_pushed_diagnostics: set[str] = set()  # URIs, for a client that otherwise pulls
        self.checks = ToolChecks(session, self.republish)

    def pulled(self, document: Document) -> list[lsp.Diagnostic]:
        return self._own_diagnostics(document) + (self._tool_diagnostics(document) if self._can_refresh else [])

    @property
    def _can_refresh(self) -> bool:
        return bool(self._session.capability("workspace.diagnostics.refresh_support"))

    def _own_diagnostics(self, document: Document) -> list[lsp.Diagnostic]:
        support = DiagnosticSupport.of(self._session)
        return [to_protocol(diagnostic, document, support) for diagnostic in document.diagnostics]

    def _tool_diagnostics(self, document: Document) -> list[lsp.Diagnostic]:
        found = [(str(tool), diagnostic) for tool, diagnostic in self.checks.found_in(document)]
        if results := run_results.current_results(document):
            found += ((run_results.SOURCE, diagnostic) for diagnostic in results.diagnostics())
        support = DiagnosticSupport.of(self._session)
        return [to_protocol(diagnostic, document, support, source) for source, diagnostic in found[:MAX_SHOWN]]

    def republish(self, documents: list[Document]) -> None:
        """Publishes after a change that the client cannot know of, and so would not pull."""
        for document in documents:
            self._session.scheduler.republish(document.uri)
        if self._can_refresh:
            self._session.workspace_diagnostic_refresh(None)

    def publish(self, uri: str) -> None:
        document = self._session.documents.get(uri)
        if document and not document.has_internal_error:
            self._releases.update(document.part_at(None))
        # A pull of a large dump is answered with the first findings, so the client must be told of the later ones.
        if document and document.is_dump and document.is_large and document.diagnostics and self._can_refresh:
            self._session.workspace_diagnostic_refresh(None)
        found = self._tool_diagnostics(document) if document else []
        if self._session.capability("text_document.diagnostic") is None:
            found = (self._own_diagnostics(document) if document else []) + found
        elif self._can_refresh or not (found or uri in self._with_pushed_diagnostics):
            return
        # A client that cannot be told to pull again would next do so after an edit, when the tool's are stale.
        elif found:
            self._with_pushed_diagnostics.add(uri)
        else:
            self._with_pushed_diagnostics.remove(uri)
        params = {"uri": uri, "diagnostics": found} | ({"version": document.version} if document else {})
        self._session.protocol.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def _has_changed_kind(document: Document) -> bool:
    """Returns whether an edit has made a dump of a module, as when a log gets its first header, or the reverse."""
    may_be_dump = document.is_dump or not document.is_large or document.buffer.has("IR Dump ")
    if document.is_fortran or not may_be_dump:
        return False
    return is_dump(document.buffer.slice(0, min(HEAD_LENGTH, document.buffer.length))) != document.is_dump


def register(session: Session) -> None:
    publisher = _Publisher(session)
    session.scheduler.publish, session.republish = publisher.publish, publisher.republish
    settings = configuration.Configuration(session, publisher.checks, publisher.republish)
    configuration.register(session, settings)

    def open_(uri: str, version: int, text: str, *, is_fortran: bool = False) -> None:
        if not is_fortran and is_dump(text):
            from omp_acc_lsp.lsp.handlers.dumps.document import DumpDocument

            session.documents[uri] = DumpDocument(uri, version, text, session)
        else:
            session.documents[uri] = Document(uri, version, text, session.position_encoding, is_fortran=is_fortran)
        settings.reload(opened=session.documents[uri])

    @session.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        publisher.checks.drop(item.uri)
        is_fortran = "fortran" in item.language_id.lower() or is_fortran_file(item.uri)
        open_(item.uri, item.version, item.text, is_fortran=is_fortran)

    @session.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if document := session.documents.get(params.text_document.uri):
            document.change(params.text_document.version, params.content_changes)
            publisher.checks.drop(document.uri)
            if _has_changed_kind(document):
                open_(document.uri, document.version, document.buffer.text)

    @session.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        settings.reload()  # even a client that watches files does so only inside its workspace
        if document := session.documents.get(params.text_document.uri):
            publisher.checks.start(document)

    @session.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        if session.documents.pop(params.text_document.uri, None):
            publisher.checks.drop(params.text_document.uri)

    options = lsp.DiagnosticOptions(identifier=NAME, inter_file_dependencies=False, workspace_diagnostics=False)

    @session.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, options)
    def pull(params: lsp.DocumentDiagnosticParams) -> lsp.RelatedFullDocumentDiagnosticReport:
        document = session.documents.get(params.text_document.uri)
        return lsp.RelatedFullDocumentDiagnosticReport(items=publisher.pulled(document) if document else [])

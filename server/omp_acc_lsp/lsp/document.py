"""An open document, and the one place where offsets and the protocol's positions are converted."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from threading import current_thread, main_thread
from typing import Any, Literal, NamedTuple

from lsprotocol import types as lsp

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lsp.server.messages import Message
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span

_log = logging.getLogger(__name__)

# A smaller document is analysed, even from scratch, before the others would feel a delay.
LARGE_CHARACTERS = 100_000

_INTERNAL_ERROR = "this text was not checked, because of a bug in the server"
NOT_CHECKED = [Diagnostic(Span(0, 0), Severity.WARNING, "internal-error", _INTERNAL_ERROR)]

# For each position encoding, its codec and the bytes in one of its units.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def width(text: str, encoding: str) -> int:
    """Returns the number of columns that a text takes in a position encoding."""
    codec, unit = _CODECS[encoding]
    return len(text.encode(codec, "replace")) // unit


ReleaseSource = Literal["flag", "editor", "file"]
DocumentHandler = Callable[["Document", Any], object]


class _Findings(NamedTuple):
    settings: Settings  # the main thread may set others while a worker analyses
    diagnostics: list[Diagnostic] | None


def _no_checkpoint() -> None:
    """Work on the main thread is never interrupted, since no message can arrive during it."""


class Document:
    yields_to_background = False  # whether requests such as the outline go before the check of a large document
    is_dump = False
    # A section of a dump is given to handlers as a document of its own, which starts on a later line of the file.
    is_whole_file = True
    first_line = 0

    def __init__(self, uri: str, version: int, text: str, encoding: str, *, is_fortran: bool = False) -> None:
        self.uri = uri
        self.is_fortran = is_fortran
        self.version = version
        self.encoding = encoding
        self.settings = Settings()
        self.release_source: ReleaseSource = "file"  # who has set `settings.release`
        self.job: Future[bool] | None = None  # set while a worker has the document
        self.checkpoint: Callable[[], None] = _no_checkpoint  # long work calls it regularly; it raises to interrupt
        self.fraction_analysed = 0.0
        self._analysis = Analysis(text, is_fortran=is_fortran)
        self._findings: _Findings | None = None

    @property
    def buffer(self) -> Buffer:
        return self._analysis.buffer

    @property
    def is_large(self) -> bool:
        return self.buffer.length >= LARGE_CHARACTERS

    @property
    def analysis(self) -> Analysis:
        """The analysis is up to date for a handler. A coroutine that resumes later may wait here for a worker."""
        self.wait_for_worker()
        return self._analysis

    def wait_for_worker(self) -> None:
        if self.job and current_thread() is main_thread():
            wait([self.job])

    def part_at(self, line: int | None) -> Document:
        """Returns what is analysed for a line, or for the last request. In a dump that is one section."""
        return self

    def answer(self, method: str, handler: DocumentHandler, params: Any) -> object:
        """Calls the handler of a request. A dump calls it for the sections that the request is about."""
        return handler(self, params)

    def detach_worker(self) -> None:
        self.job, self.checkpoint = None, _no_checkpoint

    def is_analysed(self, *, with_diagnostics: bool = True) -> bool:
        """Returns whether the snapshot, and if asked the diagnostics too, are those of the current text."""
        found = self._findings
        return (
            found is not None
            and found.settings is self.settings
            and not (with_diagnostics and found.diagnostics is None)
        )

    def is_ready_for(self, message: Message) -> bool:
        """Returns whether a request's handler can run without `analyse`. A worker asks this at each checkpoint."""
        if message.may_use_excerpt and self._prefers_excerpt:
            return True
        return self.is_analysed(with_diagnostics=message.needs_diagnostics)

    @property
    def _prefers_excerpt(self) -> bool:
        return self.is_large and self._analysis.was_never_read

    def snapshot_at(self, offset: int) -> Snapshot:
        """Returns a snapshot that has all that a request about the name at `offset` needs."""
        if self._prefers_excerpt:
            self.analysis.choose_release(self.settings.release)
            if excerpt := self.analysis.excerpt_at(offset):
                return excerpt
            self.analyse(with_diagnostics=False)
        return self.analysis.snapshot

    def analyse(self, *, with_diagnostics: bool = True) -> None:
        analysis, settings = self.analysis, self.settings
        if self.is_analysed(with_diagnostics=with_diagnostics):
            return
        self._progress(0.0)
        analysis.on_progress = self._progress
        try:
            analysis.choose_release(settings.release)
            _ = analysis.snapshot
            self._findings = _Findings(settings, None)
            if with_diagnostics:
                self._findings = _Findings(settings, shown(analysis, settings))
        except Exception:
            _log.exception("the analysis failed")
            # The exception may have left it inconsistent.
            self._analysis = Analysis(self.buffer.text, settings.release, is_fortran=self.is_fortran)
            self._findings = _Findings(settings, NOT_CHECKED)
        finally:
            analysis.on_progress = None

    @property
    def diagnostics(self) -> list[Diagnostic]:
        self.analyse()
        return (self._findings and self._findings.diagnostics) or []

    @property
    def has_internal_error(self) -> bool:
        """Whether the analysis of this text raised an exception."""
        return self.diagnostics is NOT_CHECKED

    def _progress(self, fraction: float) -> None:
        self.fraction_analysed = fraction
        self.checkpoint()

    def configure(self, settings: Settings, release_source: ReleaseSource) -> bool:
        """Sets the settings, and returns whether they have changed."""
        if (settings, release_source) == (self.settings, self.release_source):
            return False
        self.settings, self.release_source = settings, release_source
        if not self.job:
            self._analysis.choose_release(settings.release)
        return True

    def change(self, version: int, changes: Iterable[lsp.TextDocumentContentChangeEvent]) -> None:
        self.version, self._findings = version, None
        for change in changes:
            is_partial = isinstance(change, lsp.TextDocumentContentChangePartial)
            span = self.span(change.range) if is_partial else Span(0, self.buffer.length)  # type: ignore[union-attr]
            self._analysis.edit(Edit(span, change.text))

    def offset(self, position: lsp.Position) -> int:
        """A position past the end of its line is at that end, and one inside a character is before it."""
        buffer = self.buffer
        start, line = buffer.line_span(position.line).start, buffer.line(position.line)
        if line.isascii():
            return start + min(position.character, len(line))
        codec, unit = _CODECS[self.encoding]
        before = line.encode(codec, "replace")[: position.character * unit]
        return start + len(before.decode(codec, "ignore"))

    def position(self, offset: int) -> lsp.Position:
        return lsp.Position(*self.line_and_character(offset))

    def line_and_character(self, offset: int) -> tuple[int, int]:
        buffer = self.buffer
        line, column = buffer.line_and_column(offset)
        if not buffer.is_surely_ascii:
            column = width(buffer.slice(offset - column, offset), self.encoding)
        return line, column

    def span(self, range_: lsp.Range) -> Span:
        return Span(*sorted((self.offset(range_.start), self.offset(range_.end))))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(start=self.position(span.start), end=self.position(span.end))

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(uri=self.uri, range=self.range(span))

    def text_edits(self, edits: Iterable[Edit]) -> list[lsp.TextEdit]:
        return [lsp.TextEdit(range=self.range(span), new_text=text) for span, text in edits]

    def workspace_edit(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        return lsp.WorkspaceEdit(changes={self.uri: self.text_edits(edits)})

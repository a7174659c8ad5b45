"""An open document, and the one place where offsets and the protocol's positions are converted."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from lsprotocol import types as lsp

from omp_acc_lsp.rules.analysis import Analysis
from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.rules.reporting.settings import Settings
from omp_acc_lsp.rules.reporting.shown import shown
from omp_acc_lsp.text.spans import Edit, Span

# For each position encoding, its codec and the bytes in one of its units.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

Chooser = Literal["flag", "editor", "file"]


class Document:
    def __init__(self, uri: str, version: int, analysis: Analysis, encoding: str) -> None:
        self.uri = uri
        self.version = version
        self.analysis = analysis
        self.settings = Settings()
        self.chooser: Chooser = "file"  # of `settings.release`
        self._codec, self._unit = _CODECS[encoding]
        self._diagnostics: list[Diagnostic] | None = None

    @property
    def diagnostics(self) -> list[Diagnostic]:
        if self._diagnostics is None:
            self._diagnostics = shown(self.analysis, self.settings)
        return self._diagnostics

    def configure(self, settings: Settings, chooser: Chooser) -> bool:
        """Returns whether they differ from those before."""
        if (settings, chooser) == (self.settings, self.chooser):
            return False
        self.settings, self.chooser, self._diagnostics = settings, chooser, None
        self.analysis.choose_release(settings.release)
        return True

    def change(self, version: int, changes: Iterable[lsp.TextDocumentContentChangeEvent]) -> None:
        self.version, self._diagnostics = version, None
        for change in changes:
            is_partial = isinstance(change, lsp.TextDocumentContentChangePartial)
            span = self.span(change.range) if is_partial else Span(0, len(self.analysis.buffer.text))  # type: ignore[union-attr]
            self.analysis.edit(Edit(span, change.text))

    def offset(self, position: lsp.Position) -> int:
        """A position past the end of its line is at that end, and one inside a character is before it."""
        buffer = self.analysis.buffer
        start, line = buffer.line_span(position.line).start, buffer.line(position.line)
        if line.isascii():
            return start + min(position.character, len(line))
        before = line.encode(self._codec, "replace")[: position.character * self._unit]
        return start + len(before.decode(self._codec, "ignore"))

    def position(self, offset: int) -> lsp.Position:
        buffer = self.analysis.buffer
        line, column = buffer.line_and_column(offset)
        if not buffer.text.isascii():
            column = len(buffer.text[offset - column : offset].encode(self._codec, "replace")) // self._unit
        return lsp.Position(line=line, character=column)

    def span(self, range_: lsp.Range) -> Span:
        return Span(*sorted((self.offset(range_.start), self.offset(range_.end))))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(start=self.position(span.start), end=self.position(span.end))

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(uri=self.uri, range=self.range(span))

    def workspace_edit(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        changes = [lsp.TextEdit(range=self.range(span), new_text=text) for span, text in edits]
        return lsp.WorkspaceEdit(changes={self.uri: changes})

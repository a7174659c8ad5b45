"""An open dump, and the view of one of its sections as a document."""

from __future__ import annotations

import logging
import time
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from lsprotocol import types as lsp

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.dumps.dump import Dump
from omp_acc_lsp.analysis.reporting.shown import most_severe, shown
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.lsp.document import NOT_CHECKED, Document, DocumentHandler
from omp_acc_lsp.lsp.handlers.dumps.requests import answer
from omp_acc_lsp.lsp.server.garbage_collection import collect_recent
from omp_acc_lsp.lsp.server.messages import Message
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.syntax.limits import MAX_CHARACTERS
from omp_acc_lsp.text.spans import Span

_log = logging.getLogger(__name__)

MAX_SECTIONS = 100_000
_KEPT_CHARACTERS = 8_000_000  # of the sections whose analysis is kept for requests
_SECONDS_BETWEEN_PUBLISHING = 1


def _refusal(text: str) -> str | None:
    if len(text) > MAX_CHARACTERS:
        excess = f"{MAX_CHARACTERS:,} characters"
    elif text.count("// -----// IR Dump ") > MAX_SECTIONS:
        excess = f"{MAX_SECTIONS:,} sections"
    else:
        return None
    return f"the dump has more than {excess}, so it is not read; `omp-acc-lsp history` and `omp-acc-lsp extract` can"


class SectionView(Document):
    """The IR of one section. Its offsets count from the start of that, and its positions are those of the dump."""

    is_whole_file = False

    def __init__(self, owner: DumpDocument, section: Section, analysis: Analysis) -> None:
        super().__init__(owner.uri, owner.version, "", owner.encoding)
        self.section, self.first_line = section, section.line + 1
        self.settings, self.release_source = owner.settings, owner.release_source
        self.checkpoint = lambda: owner.checkpoint()  # the owner gets a new one for each request
        self._owner, self._analysis = owner, analysis

    @property
    def analysis(self) -> Analysis:
        self._owner.wait_for_worker()
        self._analysis.on_progress = lambda _: self.checkpoint()
        return self._analysis

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The section's own diagnostics, which have fixes, as far as the dump shows them."""
        start = self.section.ir_span.start
        published = {(one.span.shifted(-start), one.code): one for one in self._owner.found_in(self.section)}
        return [
            own._replace(message=published[own.span, own.code].message)
            for own in (shown(self.analysis, self.settings) if published else ())
            if (own.span, own.code) in published
        ]

    def has_line(self, line: int) -> bool:
        return 0 <= line - self.first_line < self.buffer.line_count - self.buffer.text.endswith("\n")

    def offset(self, position: lsp.Position) -> int:
        line = position.line - self.first_line
        return super().offset(lsp.Position(line, position.character)) if line >= 0 else 0

    def line_and_character(self, offset: int) -> tuple[int, int]:
        line, character = super().line_and_character(offset)
        return line + self.first_line, character


class DumpDocument(Document):
    """A request waits only for the scan of the headers. The sections are checked in the background, nearest first."""

    is_dump = True
    yields_to_background = True

    def __init__(self, uri: str, version: int, text: str, session: Session) -> None:
        super().__init__(uri, version, text, session.position_encoding)
        self.refusal: str | None = None
        self.focus = 0  # the line of the last request
        self._session = session
        self._dump: Dump | None = None
        self._scanned_with: object = None  # the settings of `_dump`, or None after an edit
        self._found: dict[int, Sequence[Diagnostic]] = {}  # for each section that is checked
        self._published: list[Diagnostic] = []
        self._is_checked = False
        self._analyses: dict[str, Analysis] = {}  # by text, the most recently used last
        self._view = lru_cache(8)(self._new_view)

    @property
    def dump(self) -> Dump:
        if self._dump is None or self._scanned_with is not self.settings:
            settings, text = self.settings, self.buffer.text
            self.refusal = _refusal(text)
            self._dump = Dump("" if self.refusal else text, settings, earlier=self._dump)
            self._dump.on_progress = lambda _: self.checkpoint()
            self._found, self._published, self._is_checked = {}, [], False
            self._view.cache_clear()
            self._scanned_with = settings
        return self._dump

    def change(self, version: int, changes: Iterable[lsp.TextDocumentContentChangeEvent]) -> None:
        super().change(version, changes)
        self._scanned_with = None

    def index_at(self, line: int) -> int:
        return max(bisect_right(self.dump.sections, line, key=attrgetter("line")) - 1, 0)

    def view_of(self, section: Section) -> SectionView:
        return self._view(section)

    def _new_view(self, section: Section) -> SectionView:
        text, analyses = section.ir, self._analyses
        analysis = analyses[text] = analyses.pop(text) if text in analyses else Analysis(text)
        analysis.choose_release(self.settings.release)
        while len(analyses) > 1 and sum(map(len, analyses)) > _KEPT_CHARACTERS:
            del analyses[next(iter(analyses))]
        return SectionView(self, section, analysis)

    def part_at(self, line: int | None) -> Document:
        sections = self.dump.sections
        if not sections:
            return Document(self.uri, self.version, "", self.encoding)
        index = self.index_at(self.focus if line is None else line)
        # The text before the first header has no IR, which would say nothing about the release.
        return self.view_of(sections[min(index + (line is None and not sections[index].header), len(sections) - 1)])

    @property
    def analysis(self) -> Analysis:
        """That of the section of the last request. Its offsets are not those of the dump."""
        return self.part_at(None).analysis

    def answer(self, method: str, handler: DocumentHandler, params: Any) -> object:
        return answer(self._session, self, method, handler, params)

    def is_ready_for(self, message: Message) -> bool:
        if message.method != lsp.TEXT_DOCUMENT_DIAGNOSTIC:
            return self.is_analysed(with_diagnostics=message.needs_diagnostics and not self.is_large)
        # A client that can be told to pull again gets what has been found so far.
        can_refresh = self._session.capability("workspace.diagnostics.refresh_support")
        return self.is_analysed(with_diagnostics=not (can_refresh and self._published))

    def is_analysed(self, *, with_diagnostics: bool = True) -> bool:
        return self._scanned_with is self.settings and (self._is_checked or not with_diagnostics)

    def analyse(self, *, with_diagnostics: bool = True) -> None:
        """Returns before the end if it has found something, so that this can be published."""
        try:
            sections = self.dump.sections
            if with_diagnostics and not self._is_checked:
                self._check(sections)
        except Exception:
            _log.exception("the analysis failed")
            self._published, self._is_checked, self._scanned_with = NOT_CHECKED, True, self.settings

    def _check(self, sections: Sequence[Section]) -> None:
        focus, found = self.index_at(self.focus), self._found
        due = time.monotonic() + _SECONDS_BETWEEN_PUBLISHING * bool(self._published)
        is_new = False
        for index in sorted(range(len(sections)) - found.keys(), key=lambda index: abs(index - focus)):
            self.fraction_analysed = len(found) / len(sections)
            self.checkpoint()
            found[index] = self.dump.diagnostics(index)
            collect_recent()
            is_new |= bool(found[index])
            if is_new and self.is_large and time.monotonic() >= due:
                break
        refused = [Diagnostic(Span(0, 1), Severity.ERROR, "limit-exceeded", self.refusal)] if self.refusal else []
        self._published = refused or most_severe([one for index in sorted(found) for one in found[index]])
        self._is_checked = len(found) == len(sections)

    def found_in(self, section: Section) -> Sequence[Diagnostic]:
        return self._found.get(section.index, ())

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self._published

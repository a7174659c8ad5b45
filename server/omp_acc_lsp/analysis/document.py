"""A document that is being edited. It holds the text, and computes the snapshot and diagnostics on demand."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from copy import copy
from typing import TYPE_CHECKING

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis import parallel
from omp_acc_lsp.analysis.own_tables import with_unseen_parsers
from omp_acc_lsp.analysis.verifier import Verifier
from omp_acc_lsp.dialects import releases
from omp_acc_lsp.dialects.release_detection import Detector
from omp_acc_lsp.dialects.releases import RELEASE_CHOICES, Release
from omp_acc_lsp.ir.binding.assembler import Draft
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lit.directives import RUN
from omp_acc_lsp.lit.script import Script, read_fortran_script, read_script, touches_directive
from omp_acc_lsp.rules.core.releases import adjusted_for_release, first_error_that_latest_may_accept, inferred_release
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.syntax.formats.shapes import shapes_of
from omp_acc_lsp.syntax.limits import refusal
from omp_acc_lsp.syntax.parser.chunks import CHUNK_MARK, Code
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span, Unchanged, trimmed

if TYPE_CHECKING:
    from omp_acc_lsp.analysis.top_level import TopLevel

__all__ = ["RELEASE_CHOICES", "Analysis"]

# This is the share of a whole analysis that is spent before verification. It serves progress reports.
_PARSING_SHARE = 0.5
_SMALL_SHARE = 0.2  # of a text


def _as_choice(release: int | str | Registry) -> str | Registry:
    return str(release) if isinstance(release, int) else release


def _has_directive(buffer: Buffer, span: Span) -> bool:
    lines = buffer.slice(*buffer.lines_around(span))
    return touches_directive(lines, Span(0, len(lines)))


class Analysis:
    """One document and what is known about it. An edit does no analysis, so a burst of edits is analysed once.

    Asking for a snapshot after an edit supersedes the previous one, which then raises when it is read. Call `fork`
    first to keep it.
    """

    def __init__(self, text: str, release: int | str | Registry = "auto", *, is_fortran: bool = False) -> None:
        """`release` is a registry, the number of a bundled one, or one of `RELEASE_CHOICES`.

        The snapshot of a Fortran text has no ops, since only its comments are read.
        """
        self.buffer = Buffer(text)
        self.is_fortran = is_fortran
        self._choice = _as_choice(release)
        self._verifier = Verifier()
        self._latest_verifier = Verifier()  # for a text that the default release reads, but only the latest may accept
        self._detector = Detector()
        self._release: Release | None = None
        self._script: Script | None = None
        self._snapshots: dict[Registry, Snapshot] = {}
        self._unchanged: dict[Registry, Unchanged] = {}  # the text kept since each outdated snapshot
        self._drafts: dict[Registry, Draft] = {}  # of first snapshots that were interrupted
        self._top_level: TopLevel | None = None
        self._changes_in_place = True
        self._diagnostics: list[Diagnostic] | None = None
        # This is called now and then with the share of the work that is done. It may raise to interrupt the work, which
        # goes on at the next request.
        self.on_progress: Callable[[float], None] | None = None

    def fork(self) -> Analysis:
        """Returns an independent copy, which starts with all the work done so far and may run on another thread.

        The two share segments, units and check results. From now on, neither changes those in place.
        """
        _ = self.diagnostics
        for snapshot in self._snapshots.values():
            snapshot.freeze()
        self._verifier, self._latest_verifier = self._verifier.copy(), self._latest_verifier.copy()
        return self._copy(changes_in_place=True)

    def trial(self) -> Analysis:
        """Returns a copy for trying out edits, which is valid only until this analysis is edited and read again.

        Unlike `fork`, it does not keep this analysis from updating its ops in place.
        """
        other = self._copy(changes_in_place=False)
        other.on_progress = self.on_progress
        return other

    def _copy(self, *, changes_in_place: bool) -> Analysis:
        other = copy(self)
        other._snapshots, other._unchanged, other.on_progress = dict(self._snapshots), dict(self._unchanged), None
        other._verifier, other._latest_verifier = self._verifier.copy(), self._latest_verifier.copy()
        other._changes_in_place, other._drafts = changes_in_place, {}
        return other

    def edit(self, edit: Edit) -> None:
        old = self.buffer
        origin = max(edit.span.start - 1, 0)
        span, inserted = trimmed(Edit(edit.span.shifted(-origin), edit.text), old.slice(origin, edit.span.end + 1))
        edit, untouched = Edit(span.shifted(origin), inserted), Unchanged(old.length, old.length)
        for registry in self._snapshots:
            self._unchanged[registry] = self._unchanged.get(registry, untouched).after(edit, old.length)
        self.buffer, start = old.edited(edit), edit.span.start
        if _has_directive(old, edit.span) or _has_directive(self.buffer, Span(start, start + len(inserted))):
            self._script = None
        self._release = self._diagnostics = None
        self._drafts, self._top_level = {}, None

    def choose_release(self, release: int | str | Registry) -> None:
        if _as_choice(release) != self._choice:
            self._choice = _as_choice(release)
            self._release = self._diagnostics = None

    @property
    def release(self) -> Release:
        if self._release is None:
            given = self._given_release()
            self._release = given or self._detector.release_of(self._first_snapshot())
            wanted = {self._release.registry}
            if not given:
                wanted |= {releases.read_first(self.buffer), releases.latest()}
            self._snapshots = {key: kept for key, kept in self._snapshots.items() if key in wanted}
        return self._release

    def _given_release(self) -> Release | None:
        return releases.stated_in(self.buffer) if self._choice == "auto" else releases.chosen(self._choice)

    def _first_snapshot(self) -> Snapshot:
        return self._snapshot_for(releases.read_first(self.buffer))

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot_for(self.release.registry)

    @property
    def was_never_read(self) -> bool:
        return not self._snapshots

    def excerpt_at(self, offset: int) -> Snapshot | None:
        """Returns a snapshot of only what a hover or a definition at `offset` needs, if a quick scan can tell that."""
        # These are imported here, so that `check` starts sooner.
        from omp_acc_lsp.analysis.excerpts import excerpt_at
        from omp_acc_lsp.analysis.top_level import IrregularError, TopLevel

        buffer = self.buffer
        if refusal(buffer, Unchanged()) or self._own_script() != Script() or buffer.has(CHUNK_MARK):
            return None
        try:
            self._top_level = self._top_level or TopLevel(Code(buffer, ()).text)
            parts = excerpt_at(self._top_level, offset)
        except IrregularError:
            return None
        given = self._given_release()
        excerpt = Snapshot.of_parts(buffer, given.registry if given else releases.read_first(buffer), parts)
        if (registry := (given or Detector().release_of(excerpt)).registry) is not excerpt.registry:
            excerpt = Snapshot.of_parts(buffer, registry, parts)
        # After a syntax error, an op may end elsewhere than its indentation says.
        return None if any(segment.parse_errors for segment in excerpt.segments) else excerpt

    @property
    def script(self) -> Script:
        """What the `RUN` lines of the document say. Those of a text that was refused are not read."""
        return self._script if self.snapshot.is_read and self._script else Script()

    def _own_script(self) -> Script:
        if self._script is None:
            read = read_fortran_script if self.is_fortran else read_script
            self._script = read(self.buffer.text) if self.is_fortran or self.buffer.has(RUN) else Script()
        return self._script

    def _snapshot_for(self, registry: Registry) -> Snapshot:
        earlier = self._snapshots.get(registry)
        if earlier is None or registry in self._unchanged:
            buffer, unchanged = self.buffer, self._unchanged.get(registry)
            if reason := refusal(buffer, unchanged if earlier and earlier.is_read and unchanged else Unchanged()):
                self._snapshots[registry] = Snapshot.unread(buffer.text, registry, reason)
            elif earlier:
                unchanged, separators = unchanged if self._changes_in_place else None, self._own_script().separators
                on_progress = self._progress(0, _PARSING_SHARE)
                self._snapshots[registry] = Snapshot(buffer, registry, earlier, unchanged, on_progress, separators)
            else:
                self._snapshots[registry] = self._from_scratch(registry)
            self._unchanged.pop(registry, None)
            self._drafts, self._top_level = {}, None
        return self._snapshots[registry]

    def _from_scratch(self, registry: Registry) -> Snapshot:
        buffer, separators = self.buffer, self._own_script().separators
        draft, on_progress = self._drafts.setdefault(registry, Draft()), self._progress(0, _PARSING_SHARE)
        if self.is_fortran or not parallel.is_worthwhile(buffer.length):
            return Snapshot(buffer, registry, None, None, on_progress, separators, draft)
        # These are imported here, so that `check` starts sooner.
        from omp_acc_lsp.analysis.parallel.parsing import ParallelParser
        from omp_acc_lsp.analysis.parallel.preparing import Preparer

        on_progress(0)  # a request may be waiting already
        with closing(ParallelParser(buffer, separators, shapes_of(registry), draft.segments)) as parser:
            preparer = Preparer(buffer, registry, draft)

            def receive(share: float) -> None:
                # What the fork has sent comes first, since the fork can take over our parsing but not our binding.
                # Local rules only fill the time until it is done, since the next fork can share those that are left.
                on_progress(max(share, preparer.share_prepared))
                while parser.is_running:
                    parser.receive()
                    if not (preparer.catch_up() or preparer.check_next()):
                        break
                    on_progress(max(share, preparer.share_prepared))

            return Snapshot(buffer, registry, None, None, receive, separators, draft)

    def _progress(self, start: float, end: float) -> Callable[[float], None]:
        tell = self.on_progress
        return (lambda share: tell(start + share * (end - start))) if tell else lambda _: None

    def lift_error_limit(self) -> bool:
        """Makes `diagnostics` go on past `MAX_ERRORS` from now on. Returns False if they have not stopped there."""
        if not self._verifier.is_cut_short:
            return False
        self._verifier, self._diagnostics = Verifier(is_limited=False), None
        return True

    @property
    def diagnostics(self) -> list[Diagnostic]:
        if self._diagnostics is None:
            release, snapshot = self.release, self.snapshot
            found = [
                *adjusted_for_release(
                    release, self._verifier.diagnostics(snapshot, self._progress(_PARSING_SHARE, 1)), snapshot
                )
            ]
            if release.registry.has_unseen_code:
                found = [with_unseen_parsers(diagnostic, snapshot, release.registry) for diagnostic in found]
            if (latest := self._if_only_latest_accepts(found)) is not None:
                found = latest
            if self.release.evidence:
                found += inferred_release(self.release, self._first_snapshot())
            self._diagnostics = sorted(found, key=lambda diagnostic: diagnostic[:4])
        return self._diagnostics

    def _if_only_latest_accepts(self, found: list[Diagnostic]) -> list[Diagnostic] | None:
        """Changes to the latest release, and returns its diagnostics, if it has none of the errors of the default one.

        Both read the omp and acc ops of such a text in the same way, so only verification can tell.
        """
        if self._choice != "auto" or releases.stated_in(self.buffer) or self.release.evidence:
            return None
        if (error := first_error_that_latest_may_accept(found)) is None:
            return None
        if releases.latest() not in self._snapshots and self._latest_has_too(error):
            return None
        snapshot = self._snapshot_for(releases.latest())
        verified = self._latest_verifier.diagnostics(snapshot, self._progress(1, 1))
        latest = list(adjusted_for_release(Release(releases.latest()), verified, snapshot))
        if any(diagnostic.severity is Severity.ERROR for diagnostic in latest):
            return None
        self._release = Release(releases.latest(), evidence=self._first_snapshot().op_at(error.span.start))
        return latest

    def _latest_has_too(self, error: Diagnostic) -> bool:
        """Looks for an error with the latest release in its top-level op alone, which saves reading the text twice."""
        snapshot = self.snapshot
        place, chunk = snapshot.place_at(error.span.start), snapshot.chunk_at(error.span.start)
        if place is None or len(place.segment.text) > _SMALL_SHARE * self.buffer.length:
            return False
        around = (segment for segment in chunk.unusual_segments if segment.kind in ("module", "end"))
        segments = {place.segment, *around, *chunk.alias_segments}
        parts = sorted(Span(0, len(segment.text)).shifted(snapshot.start_of(segment)) for segment in segments)
        found = Verifier().diagnostics(Snapshot.of_parts(self.buffer, releases.latest(), parts), lambda _: None)
        return any(other[:3] == error[:3] for other in found)

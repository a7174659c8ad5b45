"""A document as it is being edited: its text, and on demand its snapshot and diagnostics."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from omp_acc_grammar.table import LATEST_RELEASE
from omp_acc_lsp.model import releases
from omp_acc_lsp.model.releases import RELEASE_CHOICES, Release
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.rules.releases import in_view_of, inferred_release
from omp_acc_lsp.rules.verifier import Verifier
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit

__all__ = ["RELEASE_CHOICES", "Analysis"]


class Analysis:
    """Edits are cheap and do no analysis, so a burst of them is analysed once."""

    def __init__(self, text: str, release: int | str = "auto") -> None:
        """`release` is a number, or one of `RELEASE_CHOICES`."""
        self.buffer = Buffer(text)
        self._choice = str(release)
        self._verifier = Verifier()
        self._detector = releases.Detector()
        self._release: Release | None = None
        self._snapshots: dict[int, Snapshot] = {}  # by the release that read them
        self._diagnostics: list[Diagnostic] | None = None
        # Told now and then which share of the work is done. If it raises, the next question starts the work again.
        self.on_progress: Callable[[float], None] | None = None

    def fork(self) -> Analysis:
        """A second line of edits, which starts with all the work done so far, and may run on another thread.

        The two share segments, units and verdicts, which never change once they are made.
        """
        _ = self.diagnostics
        fork = copy(self)
        fork._snapshots = dict(self._snapshots)
        fork._verifier = copy(self._verifier)  # which replaces its verdicts, and never edits them
        return fork

    def edit(self, edit: Edit) -> None:
        self.buffer = self.buffer.edited(edit)
        self._release = self._diagnostics = None

    def choose_release(self, release: int | str) -> None:
        if str(release) != self._choice:
            self._choice = str(release)
            self._release = self._diagnostics = None

    @property
    def release(self) -> Release:
        if self._release is None:
            given = releases.stated_in(self.buffer.text) if self._choice == "auto" else releases.chosen(self._choice)
            self._release = given or self._detector.release_of(self._read_by(LATEST_RELEASE))
            wanted = {self._release.number, *([] if given else [LATEST_RELEASE])}
            self._snapshots = {number: kept for number, kept in self._snapshots.items() if number in wanted}
        return self._release

    @property
    def snapshot(self) -> Snapshot:
        return self._read_by(self.release.number)

    def _read_by(self, release: int) -> Snapshot:
        earlier = self._snapshots.get(release)
        if earlier is None or earlier.text is not self.buffer.text:
            self._snapshots[release] = Snapshot(self.buffer.text, release, earlier)
        return self._snapshots[release]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        if self._diagnostics is None:
            release, snapshot = self.release, self.snapshot
            found = [*in_view_of(release, self._verifier.diagnostics(snapshot), snapshot)]
            found += inferred_release(release, self._read_by(LATEST_RELEASE)) if release.evidence else ()
            self._diagnostics = sorted(found, key=lambda diagnostic: diagnostic[:4])
        return self._diagnostics

"""A document as it is being edited: its text, and on demand its snapshot and diagnostics."""

from __future__ import annotations

from omp_acc_grammar.table import LATEST_RELEASE, RELEASES
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.rules.verifier import Verifier
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit

RELEASE_CHOICES = ("auto", *map(str, RELEASES), "main")


class Analysis:
    """Edits are cheap and do no analysis, so a burst of them is analysed once."""

    def __init__(self, text: str, release: int | str = "auto") -> None:
        """`release` is a number, or one of `RELEASE_CHOICES`."""
        self.buffer = Buffer(text)
        self._choice = str(release)
        self._verifier = Verifier()
        self._snapshot: Snapshot | None = None
        self._diagnostics: list[Diagnostic] | None = None

    def edit(self, edit: Edit) -> None:
        self.buffer = self.buffer.edited(edit)
        self._diagnostics = None

    def choose_release(self, release: int | str) -> None:
        if str(release) != self._choice:
            self._choice, self._snapshot, self._diagnostics = str(release), None, None

    @property
    def snapshot(self) -> Snapshot:
        if self._snapshot is None or self._snapshot.text is not self.buffer.text:
            release = int(self._choice) if self._choice.isdigit() else LATEST_RELEASE
            self._snapshot = Snapshot(self.buffer.text, release, self._snapshot)
        return self._snapshot

    @property
    def diagnostics(self) -> list[Diagnostic]:
        if self._diagnostics is None:
            self._diagnostics = self._verifier.diagnostics(self.snapshot)
        return self._diagnostics

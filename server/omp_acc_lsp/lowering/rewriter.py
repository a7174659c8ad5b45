"""Records a pass's changes as edits of the text."""

from __future__ import annotations

from omp_acc_lsp.model.ir import Op, Place
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.rules.remedies import with_attribute
from omp_acc_lsp.text.spans import Edit, Span


class UnsupportedError(Exception):
    """A pass met an op that it cannot handle. It never guesses."""

    def __init__(self, op: Op, reason: str) -> None:
        super().__init__(reason)
        self.op = op


class Rewriter:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.edits: list[Edit] = []
        self.notes: list[tuple[Op, str]] = []

    def note(self, op: Op, reason: str) -> None:
        """Says why the pass leaves `op` as it is. Unlike `UnsupportedError`, this lets the rest be changed."""
        self.notes.append((op, reason))

    def replace(self, place: Place, text: str) -> None:
        self.edits.append(Edit(self.snapshot.span_of(place), text))

    def insert_before(self, place: Place, text: str) -> None:
        self.replace(place._replace(span=Span(place.span.start, place.span.start)), text)

    def insert_after(self, place: Place, text: str) -> None:
        self.replace(place._replace(span=Span(place.span.end, place.span.end)), text)

    def set_attribute(self, op: Op, name: str, value: str) -> None:
        """Gives `op` a discardable attribute, where LLVM would print it."""
        change = with_attribute(op, f"{name} = {value}")
        if change is None:
            raise UnsupportedError(op, f"its syntax could not be read, so `{name}` cannot be added")
        self.replace(*change)

"""Records a pass's changes as edits of the text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.printing.data import OpData
from omp_acc_lsp.ir.printing.extraction import data_of
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rewrite import editing
from omp_acc_lsp.text.lines import line_break_of
from omp_acc_lsp.text.spans import Edit, Span


class UnsupportedError(Exception):
    """A pass met an op that it cannot handle, so the whole pass is refused."""

    def __init__(self, op: Op, reason: str, place: Place | None = None) -> None:
        super().__init__(reason)
        self.op = op
        self.place = place or op.place


class CannotRewriteError(Exception):
    """One op must stay as it is. The pass catches this, records the reason as a note, and goes on."""


class Rewriter:
    def __init__(self, snapshot: Snapshot, checkpoint: Callable[[], None] = lambda: None) -> None:
        self.snapshot = snapshot
        # Raises if the result is no longer wanted. Each edit calls it, and so must a long loop that makes none.
        self.checkpoint = checkpoint
        self.edits: list[Edit] = []
        self.notes: list[tuple[Op, str]] = []
        self._line_end = line_break_of(snapshot.text)

    def note(self, op: Op, reason: str) -> None:
        """Says why the pass leaves `op` as it is. Unlike `UnsupportedError`, this lets the rest be changed."""
        self.checkpoint()
        self.notes.append((op, reason))

    def replace(self, place: Place, text: str) -> None:
        """Replaces the text at `place`. The lines of `text` get the file's line ends."""
        self.checkpoint()
        self.edits.append(Edit(self.snapshot.span_of(place), re.sub(r"\r?\n", self._line_end, text)))

    def lines_before(self, op: Op, lines: Sequence[str]) -> None:
        """Inserts lines with the indentation of `op`. Lines for one place keep the order of the calls."""
        if lines:
            self.replace(*editing.insert_before(op, lines))

    def lines_after(self, op: Op, lines: Sequence[str]) -> None:
        if lines:
            self.replace(*editing.insert_after(op, lines))

    def erase(self, ops: Iterable[Op]) -> None:
        """Removes each op, and its line if nothing else is on it."""
        erased = 0
        for start, end in sorted(self.snapshot.span_of(editing.remove_op(op).place) for op in ops):
            # The removals of two ops on one line both include the whitespace between them.
            self.edits.append(Edit(Span(max(start, erased), end), ""))
            erased = end

    def set_attribute(self, op: Op, name: str, value: str) -> None:
        """Gives `op` a discardable attribute, where LLVM would print it."""
        change = editing.with_attribute(op, f"{name} = {value}")
        if change is None:
            raise UnsupportedError(op, f"its syntax could not be read, so `{name}` cannot be added")
        self.replace(*change)


def required_data_of(op: Op) -> OpData:
    data = data_of(op)
    if data is None:
        raise UnsupportedError(op, "its operands and attributes could not all be read")
    return data

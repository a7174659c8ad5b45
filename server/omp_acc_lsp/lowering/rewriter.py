"""Records a pass's changes as edits of the text."""

from __future__ import annotations

from omp_acc_lsp.model.ir import Op, Place
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.text.spans import Edit, Span


class UnsupportedError(Exception):
    """A pass met an op that it cannot handle. It never guesses."""

    def __init__(self, op: Op, reason: str) -> None:
        super().__init__(reason)
        self.op = op


class Rewriter:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.edits: list[Edit] = []

    def replace(self, place: Place, text: str) -> None:
        self.edits.append(Edit(self._snapshot.span_of(place), text))

    def insert_before(self, place: Place, text: str) -> None:
        self.replace(place._replace(span=Span(place.span.start, place.span.start)), text)

    def insert_after(self, place: Place, text: str) -> None:
        self.replace(place._replace(span=Span(place.span.end, place.span.end)), text)

    def set_attribute(self, op: Op, name: str, value: str) -> None:
        """Gives `op` a discardable attribute, where LLVM would print it."""
        reading, entry = op.node.reading, f"{name} = {value}"
        if not op.is_readable or reading.dictionary_gap is None:
            raise UnsupportedError(op, f"its syntax could not be read, so `{name}` cannot be added")
        gap, has_keyword = reading.dictionary_gap
        keys = [key for key, token in op.fields.dictionary_of.items() if token >= gap]
        if name in op.fields.dictionary_of:
            self.replace(op.attribute_place(name), entry)
        elif later := [key for key in keys if key > name]:
            self.insert_before(op.attribute_place(later[0]), f"{entry}, ")
        elif keys:
            self.insert_after(op.attribute_place(keys[-1]), f", {entry}")
        elif empty := op.empty_dictionary_place():
            self.replace(empty, f"{{{entry}}}")
        else:
            self.insert_after(op.token_end_place(gap - 1), f" {'attributes ' * has_keyword}{{{entry}}}")

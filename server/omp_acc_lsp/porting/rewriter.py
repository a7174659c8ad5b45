"""Collects what the rewrites do to one top-level op, and turns it into edits that do not overlap."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.porting.dictionaries import with_entries
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.syntax.tokens import comments_in
from omp_acc_lsp.text.lines import indentation_at, line_start, skip_spaces
from omp_acc_lsp.text.spans import Edit, Span


class Rewriter:
    """The ops of `unit` were read with the old registry, and `context` has the new one."""

    def __init__(self, unit: Unit, module: Module, context: ChunkContext, names: Callable[[], FreshNames]) -> None:
        self.unit = unit
        self.module = module
        self.context = context
        self.names = names
        self.new_names: dict[Op, str] = {}
        self.added_operands: dict[Op, Counter[str]] = defaultdict(Counter)  # by group
        # These keep the meaning of text that the new release accepts too, but reads differently.
        self.optional_changes: list[Change] = []
        self.count = 0  # of the changes so far
        self._text = unit.roots[0].segment.text
        self._edits: list[Edit] = []
        self._entries: dict[Op, dict[str, str | None]] = defaultdict(dict)
        self._indents: dict[int, str] = defaultdict(str)  # by the start of a line

    def definition_of(self, op: Op) -> Definition | None:
        """Returns the definition that `op` has in the new release."""
        return self.context.table.ops.get(self.new_names.get(op, op.name))

    def change(self, *changes: Change) -> None:
        self._edits += map(self._fitted, changes)
        self.count += len(changes)

    def rename(self, op: Op, name: str) -> None:
        self.new_names[op] = name
        self.change(Change(op.place, f'"{name}"' if op.is_generic else name))

    def set_attribute(self, op: Op, name: str, value: str = "") -> None:
        """Sets an entry of the op's dictionary. A unit attribute has no `value`."""
        self._entries[op][name] = f"{name} = {value}" if value else name
        self.count += 1

    def remove_attribute(self, op: Op, name: str) -> None:
        self._entries[op][name] = None
        self.count += 1

    def indent(self, lines: Span, extra: str) -> None:
        """Indents `lines`, and the lines that later changes add among them."""
        start = lines.start
        while 0 < start < lines.end:
            self._indents[start] += extra
            start = self._text.find("\n", start) + 1

    def edits(self) -> Iterator[Edit]:
        """Yields the edits in the order of the text, with offsets from the start of the segment."""
        edits = list(self._edits)
        for op, entries in self._entries.items():
            edits += map(self._fitted, with_entries(op, entries, self.definition_of(op)))
        for start, extra in self._indents.items():
            # Empty lines and comments in the first column stay as they are.
            if not (self._text.startswith("\n", skip_spaces(self._text, start)) or self._text.startswith("//", start)):
                edits.append(Edit(Span(start, start), extra))
        position = 0
        for edit in sorted(edits, key=lambda edit: edit.span):
            if edit.span.start >= position:  # or else it indents a line inside replaced text
                yield edit
                position = edit.span.end

    def _fitted(self, change: Change) -> Edit:
        """Keeps the comments of the replaced text, and indents new lines like the line that they are put in."""
        place, text = change
        start = place.span.start
        if lost := [comment.rstrip() for comment in comments_in(place.text) if comment.rstrip() not in text]:
            text = "".join(f" {comment}\n{indentation_at(self._text, place.span.end)}" for comment in lost) + text
        if "\n" not in text or not (extra := self._indents.get(line_start(self._text, start))):
            return Edit(place.span, text)
        if start in self._indents and text.endswith("\n"):
            return Edit(place.span, "".join(f"{extra}{line}\n" for line in text.split("\n")[:-1]))
        return Edit(place.span, text.replace("\n", f"\n{extra}"))

"""Collects the lines of a sequence of new ops, and names their results."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from omp_acc_lsp.ir.printing.data import Typed, label
from omp_acc_lsp.rewrite.editing import Label
from omp_acc_lsp.rewrite.fresh_names import FreshNames


class OpBuilder:
    """Appends ops to `lines`, without indentation. A method that defines a value returns its name."""

    def __init__(self, names: FreshNames) -> None:
        self.names = names
        self.lines: list[str] = []
        self._reusable: dict[str, str] = {}  # maps the text of an op to the name of its result

    def add(self, *lines: str) -> None:
        self.lines += lines

    def comment(self, text: str) -> None:
        self.add(f"// {text}")

    def label(self, block: str, *arguments: tuple[str, str]) -> None:
        self.add(Label(label(block, [Typed(*argument) for argument in arguments])))

    def value(self, name_hint: str, op: str) -> str:
        name = self.names.value(name_hint)
        self.add(f"{name} = {op}")
        return name

    def once(self, name_hint: str, op: str, lines: list[str], results: int = 1) -> str:
        """Appends an op without side effects to `lines`, unless the result of an equal op can be reused."""
        if op not in self._reusable:
            name = self._reusable[op] = self.names.value(name_hint)
            lines.append(f"{name}{f':{results}' * (results > 1)} = {op}")
        return self._reusable[op]

    @contextmanager
    def nested(self) -> Iterator[list[str]]:
        """Sends the ops that are written meanwhile to a new list, which is to become the body of a region."""
        outer = self.lines, dict(self._reusable)
        self.lines = []
        yield self.lines
        self.lines, self._reusable = outer

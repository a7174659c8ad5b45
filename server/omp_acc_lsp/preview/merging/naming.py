"""Gives the result's values, blocks and aliases the user's names, and the new ones names that are free."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.ir.core import Block
from omp_acc_lsp.preview.merging.matching import Origins
from omp_acc_lsp.preview.merging.statements import ALIAS, MODULE, Body, Named, Statement, Tree
from omp_acc_lsp.rewrite.fresh_names import FreshNames


class Name(NamedTuple):
    text: str
    size: int = 1  # how many results share it
    number: int = 0

    def __str__(self) -> str:
        return f"{self.text}#{self.number}" if self.size > 1 else self.text


def name_of(named: Named) -> Name:
    if isinstance(named, Block):
        return Name(named.label.tokens[0] if named.label else "^entry")
    return Name(named.name, named.size, named.number)


def _defined_in(statement: Statement) -> Iterator[Named]:
    for inner in statement.walk():
        yield from inner.defines
        yield from inner.arguments


class Names(dict[Named, Name]):
    """The name of each value and block. One that has not moved keeps the user's name, which is still in scope."""

    def __init__(self, origins: Origins, result: Body) -> None:
        written = origins.printing.old_name_of
        super().__init__(
            (new, name_of(written[old])) for new, old in origins.passes.old_name_of.items() if old in written
        )
        self._preferred = {
            new: name_of(written[old])
            for statement, printed in origins.moved.items()
            for new, old in zip(statement.defines, printed.defines, strict=False)
            if old in written
        }
        self._name_module(result, [])

    def _name_module(self, body: Body, outer: list[Named]) -> None:
        results = [value for statement in body.statements for value in statement.defines]
        self._name(results, [*outer, *(each for statement in body.statements for each in _defined_in(statement))])
        for statement in body.statements:
            if statement.name == MODULE:
                self._name_module(statement.bodies[0], outer + results)
            else:
                inside = list(_defined_in(statement))
                self._name(inside, [*outer, *results, *inside])

    def _name(self, unnamed: list[Named], visible: list[Named]) -> None:
        free = FreshNames(self[each].text for each in visible if each in self)
        text = ""
        for named in sorted(unnamed, key=lambda each: each not in self._preferred):
            if named not in self:
                preferred = self._preferred.get(named) or name_of(named)
                text = text if preferred.number else free.fresh(preferred.text)
                self[named] = preferred._replace(text=text)


class Aliases:
    """Collects the definitions of the tool's aliases that the merged text needs. They are inserted at `position`."""

    def __init__(self, written: Tree, result: Tree, position: int) -> None:
        self.definitions: list[str] = []
        self._result = result
        self._free = FreshNames(written.aliases)
        self._names = {written.digests[name]: name for name, end in written.alias_ends.items() if end <= position}

    def renamed(self, text: str) -> str:
        """Renames the aliases in a piece of the tool's result."""
        return ALIAS.sub(lambda match: self._name(match[0]), text) if self._result.aliases else text

    def _name(self, alias: str) -> str:
        if (digest := self._result.digests.get(alias)) is None:
            return alias
        if digest not in self._names:
            self._names[digest] = name = self._free.fresh(alias)
            self.definitions.append(f"{name} = {self.renamed(self._result.aliases[alias])}")
        return self._names[digest]

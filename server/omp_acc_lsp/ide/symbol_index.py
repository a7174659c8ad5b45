"""Every declaration of a document with its uses. An edit costs only the units that it touched, and a merge."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_lsp.model import symbols
from omp_acc_lsp.model.ir import Op, Place
from omp_acc_lsp.model.module import Module
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.model.unit import Unit
from omp_acc_lsp.syntax.tokens import SYMBOL_NAME, symbol_path
from omp_acc_lsp.text.spans import Span


class Declaration(NamedTuple):
    op: Op
    name: str
    place: Place  # of the name

    @property
    def kind(self) -> symbols.SymbolKind | None:
        return symbols.KIND_DECLARED_BY.get(self.op.name)


class Mention(NamedTuple):
    """One name of a reference: `@outer::@inner` has two."""

    op: Op
    place: Place
    path: tuple[str, ...]
    local: Op | None  # its declaration, if that is in a table inside the unit
    is_outward: bool  # whether it is looked up in the module around the unit

    def declaration(self, module: Module) -> Op | None:
        return module.table.lookup(self.path) if self.is_outward else self.local


class UnitSymbols(NamedTuple):
    declarations: Sequence[Declaration]
    mentions: Sequence[Mention]


class UseCount(NamedTuple):
    span: Span  # of the declared name
    uses: int


_of_unit: WeakKeyDictionary[Unit, UnitSymbols] = WeakKeyDictionary()
_of_snapshot: WeakKeyDictionary[Snapshot, dict[Op, list[Mention]]] = WeakKeyDictionary()


def declaration_of(op: Op) -> Declaration | None:
    name = symbols.declared_name(op)
    return None if name is None else Declaration(op, name, symbols.declared_name_place(op))


def symbols_of(unit: Unit) -> UnitSymbols:
    if unit not in _of_unit:
        ops = [op for op in unit.ops if "@" in (text := "".join(op.node.tokens)) or "sym_name" in text]
        mentions = [mention for op in ops for mention in _mentions_in(op)]
        _of_unit[unit] = UnitSymbols(list(filter(None, map(declaration_of, ops))), mentions)
    return _of_unit[unit]


def _mentions_in(op: Op) -> Iterator[Mention]:
    asked: list[tuple[str, ...]] = []
    for spelling, (segment, span) in symbols.mentions_in(op):
        for part in re.finditer(SYMBOL_NAME, spelling):
            asked.clear()
            path = symbol_path(spelling[: part.end()])
            local = symbols.resolve(path, op, asked.append)
            yield Mention(op, Place(segment, Span(*part.span()).shifted(span.start)), path, local, bool(asked))


def units_of(snapshot: Snapshot) -> Iterator[tuple[Unit, Module]]:
    """Also those of a module's own first and last line."""
    for chunk in snapshot.chunks:
        yield from {unit: module for module, _, unit in chunk.homes.values()}.items()


def declarations(snapshot: Snapshot) -> list[Declaration]:
    found = (declaration for unit, _ in units_of(snapshot) for declaration in symbols_of(unit).declarations)
    return sorted(found, key=lambda declaration: snapshot.span_of(declaration.place))


def uses_by_declaration(snapshot: Snapshot) -> Mapping[Op, Sequence[Mention]]:
    if snapshot not in _of_snapshot:
        uses: dict[Op, list[Mention]] = {}
        for unit, module in units_of(snapshot):
            for mention in symbols_of(unit).mentions:
                if declaration := mention.declaration(module):
                    uses.setdefault(declaration, []).append(mention)
        _of_snapshot[snapshot] = uses
    return _of_snapshot[snapshot]


def use_counts(snapshot: Snapshot) -> list[UseCount]:
    """Of the kinds of symbol that we know. Others, such as `fir.type_info`, may be used without being named."""
    uses = uses_by_declaration(snapshot)
    return [
        UseCount(snapshot.span_of(declaration.place), len(uses.get(declaration.op, ())))
        for declaration in declarations(snapshot)
        if declaration.kind not in (None, symbols.MODULE)
    ]


def uses_at(snapshot: Snapshot, offset: int) -> list[Span]:
    """The uses of the declaration whose name is at `offset`."""
    op = snapshot.op_at(offset)
    mentions = uses_by_declaration(snapshot).get(op, ()) if op else ()
    return sorted(snapshot.span_of(mention.place) for mention in mentions)

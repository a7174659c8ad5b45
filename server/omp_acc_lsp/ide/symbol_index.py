"""Indexes every declaration of a document with its number of uses. An edit costs only the units that it touched."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_lsp.ide.symbol_uses import spans_of, uses_of
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_mentions import mentions_in
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.text.spans import Span

# This matches a visibility or a linkage that hides a symbol, written as a keyword or as an attribute.
_IS_HIDDEN = re.compile(r'(?:^\S+ "?|sym_visibility = "|linkName = "|linkage<)(?:private|nested|internal)\b').search


class Declaration(NamedTuple):
    op: Op
    name: str
    place: Place  # the place of the name

    @property
    def kind(self) -> symbols.SymbolKind | None:
        return symbols.KIND_DECLARED_BY.get(self.op.name)


class _UnitSymbols(NamedTuple):
    declarations: Sequence[Declaration]
    inner_uses: Sequence[Op]  # for each use of a symbol in a table inside the unit, its declaration
    outer_uses: Sequence[tuple[str, ...]]  # the paths that are looked up in the module around it


class UseCount(NamedTuple):
    span: Span  # the span of the declared name
    uses: int


_of_unit: WeakKeyDictionary[Unit, _UnitSymbols] = WeakKeyDictionary()


def declaration_of(op: Op) -> Declaration | None:
    name = symbols.declared_name(op)
    return None if name is None else Declaration(op, name, symbols.declared_name_place(op))


def _symbols_of(unit: Unit) -> _UnitSymbols:
    if (found := _of_unit.get(unit)) is None:
        ops = [op for op in unit.ops if "@" in (text := "".join(op.node.tokens)) or "sym_name" in text]
        outer: list[tuple[str, ...]] = []
        inner = [symbols.resolve(each.name.path, op, outer.append) for op in ops for each in mentions_in(op)]
        found = _UnitSymbols([*filter(None, map(declaration_of, ops))], [*filter(None, inner)], outer)
        _of_unit[unit] = found
    return found


def units_of(snapshot: Snapshot) -> Iterator[tuple[Unit, Module]]:
    """Yields every unit with its module, including the units of a module's own first and last line."""
    for chunk in snapshot.chunks:
        yield from {unit: module for module, _, unit in chunk.op_segments.values()}.items()


def declarations(snapshot: Snapshot) -> list[Declaration]:
    found = (declaration for unit, _ in units_of(snapshot) for declaration in _symbols_of(unit).declarations)
    return sorted(found, key=lambda declaration: snapshot.span_of(declaration.place))


def use_counts(snapshot: Snapshot) -> list[UseCount]:
    """Counts the uses of the kinds of symbol that we know. Others, such as `fir.type_info`, may be used implicitly.

    An exported symbol that this module does not use gets no count, since other modules may use it.
    """
    used: list[Op | None] = []
    for unit, module in units_of(snapshot):
        found = _symbols_of(unit)
        used += *found.inner_uses, *map(module.table.lookup, found.outer_uses)
    uses = Counter(used)
    return [
        UseCount(snapshot.span_of(declaration.place), uses[declaration.op])
        for declaration in declarations(snapshot)
        if declaration.kind not in (None, symbols.MODULE) and (uses[declaration.op] or not _is_exported(declaration))
    ]


def _is_exported(declaration: Declaration) -> bool:
    """Returns whether it defines a function or a global that the linker sees."""
    op = declaration.op
    if declaration.kind not in (symbols.FUNCTION, symbols.GLOBAL):
        return False
    header = " ".join(token for token in op.node.tokens if token[0] not in "@%!")
    is_defined = declaration.kind is symbols.GLOBAL or any(region.blocks for region in op.regions)
    return is_defined and not _IS_HIDDEN(header)


def uses_at(snapshot: Snapshot, offset: int) -> list[Span]:
    """Returns the uses of the declaration whose name is at `offset`."""
    op = snapshot.op_at(offset)
    return sorted(spans_of(snapshot, uses_of(snapshot, op))) if op else []

"""Builds the outline: modules, their declarations, and the constructs inside those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_lsp.dialects.host.flang_names import declared_by
from omp_acc_lsp.ide.directives.nests import combined_name
from omp_acc_lsp.ide.hover.symbols import symbol_kind
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.text.spans import Span

_MAX_MODULE_DEPTH = 32
_NO_CLAUSES = ("", "control", "to", "step", "range")  # these are not clauses, or only write a loop's range


class Item(NamedTuple):
    name: str
    detail: str
    kind: symbols.SymbolKind | None  # None for a construct, or a symbol of a kind that we do not know
    span: Span
    name_span: Span
    children: Sequence[Item]

    def shifted(self, distance: int) -> Item:
        spans = self.span.shifted(distance), self.name_span.shifted(distance)
        return Item(self.name, self.detail, self.kind, *spans, [child.shifted(distance) for child in self.children])


# This caches the items of each root of a unit. Their spans count from the start of the root's segment.
_items_by_unit: WeakKeyDictionary[Unit, list[list[Item]]] = WeakKeyDictionary()


def outline(snapshot: Snapshot) -> list[Item]:
    return [item for chunk in snapshot.chunks for item in _module_items(chunk.modules[0], snapshot, 0)]


def _module_items(module: Module, snapshot: Snapshot, depth: int) -> list[Item]:
    items = [item for unit in module.units for item in _unit_items(unit, snapshot)]
    for child in module.children if depth < _MAX_MODULE_DEPTH else ():
        assert child.op is not None
        item = _item(child.op, ()).shifted(snapshot.start_of(child.op.segment))
        item = item._replace(children=_module_items(child, snapshot, depth + 1))
        ends = [item.span, *(inner.span for inner in item.children)]
        ends += [snapshot.span_of(child.end.whole_place)] if child.end else []
        items.append(item._replace(span=Span(item.span.start, max(span.end for span in ends))))
    return sorted(items, key=lambda item: item.span)


def _unit_items(unit: Unit, snapshot: Snapshot) -> Iterator[Item]:
    if unit not in _items_by_unit:
        _items_by_unit[unit] = [list(_op_items([root])) for root in unit.roots]
    for root, items in zip(unit.roots, _items_by_unit[unit], strict=True):
        yield from (item.shifted(snapshot.start_of(root.segment)) for item in items)


def _op_items(ops: Iterable[Op]) -> Iterator[Item]:
    for op in ops:
        if not op.regions and op.parent and op.parent.definition and not op.parent.has_trait("SymbolTable"):
            continue
        children = list(_op_items(op.children))
        is_construct = op.regions and op.definition and op.definition.is_omp_or_acc
        yield from ([_item(op, children)] if is_construct or symbols.declared_name(op) is not None else children)


def _item(op: Op, children: Sequence[Item]) -> Item:
    name, kind = symbols.declared_name(op), symbols.KIND_DECLARED_BY.get(op.name)
    title, detail = _construct_labels(op) if name is None else _declaration_labels(op, name)
    return Item(title, detail, kind, op.whole_place.span, symbols.declared_name_place(op).span, children)


def _construct_labels(op: Op) -> tuple[str, str]:
    slots = op.definition.operands if op.definition else {}
    clauses = dict.fromkeys(
        slots[group].clause for group, members in op.fields.groups.items() if members and group in slots
    )
    parts = (combined_name(op), " ".join(keyword for keyword in clauses if keyword not in _NO_CLAUSES))
    return op.name.removeprefix("builtin."), " · ".join(filter(None, parts))


def _declaration_labels(op: Op, name: str) -> tuple[str, str]:
    """Returns a title and a detail. What the source declares has its source name, and generated code its symbol."""
    symbol, decoded = shortened(symbol_token(name), 200), declared_by(op)
    kind = symbol_kind(op) if op.name in symbols.KIND_DECLARED_BY else shortened(op.name)
    if decoded is None:
        return symbol, kind
    if decoded.is_generated or not decoded.name:
        return symbol, shortened(decoded.in_words(), 200)
    if op.name == "omp.private":
        return shortened(decoded.name), f"{kind} {decoded.scopes_in_words()}".rstrip()
    return shortened(decoded.name), f"{decoded.noun.removesuffix(' of')} {decoded.scopes_in_words()}".rstrip()

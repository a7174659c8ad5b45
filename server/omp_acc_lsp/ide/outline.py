"""The outline: modules, their declarations, and the constructs inside those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.ide.symbol_hover import symbol_kind
from omp_acc_lsp.model import symbols
from omp_acc_lsp.model.ir import Op
from omp_acc_lsp.model.module import Module
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.text.spans import Span

_DEEPEST_MODULE = 32
_NO_CLAUSES = ("", "control", "to", "step", "range")  # what is not a clause, or only writes a loop's range


class Item(NamedTuple):
    name: str
    detail: str
    kind: symbols.SymbolKind | None  # None for a construct, or a symbol of a kind that we do not know
    span: Span
    name_span: Span
    children: Sequence[Item]


def outline(snapshot: Snapshot) -> list[Item]:
    return [item for chunk in snapshot.chunks for item in _module_items(chunk.modules[0], snapshot, 0)]


def _module_items(module: Module, snapshot: Snapshot, depth: int) -> list[Item]:
    items = list(_op_items(module.ops, snapshot))
    for child in module.children if depth < _DEEPEST_MODULE else ():
        assert child.op is not None
        item = _item(child.op, snapshot, _module_items(child, snapshot, depth + 1))
        ends = [item.span, *(inner.span for inner in item.children)]
        ends += [snapshot.span_of(child.end.whole_place)] if child.end else []
        items.append(item._replace(span=Span(item.span.start, max(span.end for span in ends))))
    return sorted(items, key=lambda item: item.span)


def _op_items(ops: Iterable[Op], snapshot: Snapshot) -> Iterator[Item]:
    for op in ops:
        if not op.regions and op.parent and op.parent.definition and not op.parent.has_trait("SymbolTable"):
            continue
        children = list(_op_items((inner for region in op.regions for inner in region.ops), snapshot))
        is_construct = op.regions and op.definition and op.definition.is_verified
        yield from (
            [_item(op, snapshot, children)] if is_construct or symbols.declared_name(op) is not None else children
        )


def _item(op: Op, snapshot: Snapshot, children: Sequence[Item]) -> Item:
    name, kind = symbols.declared_name(op), symbols.KIND_DECLARED_BY.get(op.name)
    if name is None:
        slots = op.definition.operands if op.definition else {}
        clauses = dict.fromkeys(
            slots[group].clause for group, members in op.fields.groups.items() if members and group in slots
        )
        title, detail = (
            op.name.removeprefix("builtin."),
            " ".join(keyword for keyword in clauses if keyword not in _NO_CLAUSES),
        )
    else:
        title, detail = shortened(symbol_token(name), 200), symbol_kind(op) if kind else shortened(op.name)
    whole, name_span = snapshot.span_of(op.whole_place), snapshot.span_of(symbols.declared_name_place(op))
    return Item(title, detail, kind, whole, name_span, children)

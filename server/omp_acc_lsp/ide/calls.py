"""Builds the call hierarchy. A privatizer, reduction, mapper or recipe counts as a function: it calls and is called."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from omp_acc_lsp.ide.symbol_index import Declaration, declaration_of
from omp_acc_lsp.ide.symbol_uses import spans_of, uses_of
from omp_acc_lsp.ide.targets import Symbol, target_at
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_mentions import Mention, mentions_in
from omp_acc_lsp.text.spans import Span

_NO_CODE = (symbols.GLOBAL, symbols.CRITICAL, symbols.ROUTINE, symbols.MODULE)


class Call(NamedTuple):
    other: Declaration  # the caller of an incoming call, the callee of an outgoing one
    sites: list[Span]


def hierarchy_item(snapshot: Snapshot, offset: int) -> Declaration | None:
    """Returns the symbol at the cursor, or the callee if the cursor is on the name of a call op."""
    target = target_at(snapshot, offset)
    if target is not None and isinstance(target.entity, Symbol):
        return declaration_of(target.entity.declaration)
    op = snapshot.op_at(offset)
    if op is None or not snapshot.span_of(op.place).touches(Span(offset, offset)):
        return None
    callee = op.attributes.get("callee")
    return declaration_of((snapshot.resolve(callee.text, op) if callee and callee.kind == "symbol" else None) or op)


def incoming_calls(snapshot: Snapshot, callee: Op) -> list[Call]:
    """Returns the callers, including those that take its address.

    For a symbol such as a global, these are its users.
    """
    return _grouped(snapshot, ((_caller_of(mention), mention) for mention in uses_of(snapshot, callee)))


def outgoing_calls(snapshot: Snapshot, caller: Op) -> list[Call]:
    module = snapshot.locate(caller).module
    own = (mention for op in caller.walk() for mention in mentions_in(op) if _caller_of(mention) is caller)
    pairs = ((mention.declaration(module), mention) for mention in own)
    return _grouped(snapshot, ((callee, mention) for callee, mention in pairs if callee and _is_code(callee)))


def _caller_of(mention: Mention) -> Op | None:
    """Returns the declaration around a mention.

    One in a declaration's own header, as in `acc.routine`, is not a call.
    """
    if symbols.declared_name(mention.op) is not None:
        return None
    return next((op for op in mention.op.ancestors() if symbols.declared_name(op) is not None), None)


def _is_code(declaration: Op) -> bool:
    kind = symbols.KIND_DECLARED_BY.get(declaration.name)
    return kind not in _NO_CODE if kind else declaration.name.endswith(".func")


def _grouped(snapshot: Snapshot, pairs: Iterable[tuple[Op | None, Mention]]) -> list[Call]:
    sites: dict[Op, list[Mention]] = {}
    for op, mention in pairs:
        if op is not None:
            sites.setdefault(op, []).append(mention)
    return [Call(other, spans_of(snapshot, own)) for op, own in sites.items() if (other := declaration_of(op))]

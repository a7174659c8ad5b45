"""Corrects the type that an op states for an operand."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Use
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Change, Fix
from omp_acc_lsp.text.phrases import quoted


def restate_type(use: Use, context: CheckContext) -> list[Fix]:
    change = with_stated_type(use, use.type) if use.type else None
    return [Fix.guess(f"Change the type to {quoted(change.text)}", change)] if change else []


def with_stated_type(use: Use, actual: str) -> Change | None:
    """None if the type is implied, or is shared with an operand that it fits."""
    op, stated = use.op, use.stated_type
    operands = op.node.layout.operands
    source = operands[use.position].type
    if source is None:
        return None
    tokens = list(op.node.tokens)
    # Which token a type comes from shows only when that token is changed.
    for index in (index for index, token in enumerate(op.node.tokens) if token == stated):
        tokens[index] = actual
        if source(tokens) == actual:
            spoilt = (
                value
                and type_
                and op.context.types.differ(value.type, type_(tokens))
                and type_(tokens) != type_(op.node.tokens)
                for position, (value, (_, type_)) in enumerate(zip(op.operands, operands, strict=True))
                if position != use.position
            )
            return None if any(spoilt) else Change(op.token_place(index), actual)
        tokens[index] = op.node.tokens[index]
    return None

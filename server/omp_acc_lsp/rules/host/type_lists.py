"""Compares the values that an op passes on with the types that are expected, and corrects a stated result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.ir.core import Op, Place, Use
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.findings import Finding, Fix
from omp_acc_lsp.text.phrases import counted, quoted


def passed_values(
    uses: Sequence[Use], wanted: Sequence[str | None], op: Op, receiver: str, related: tuple[Place, str]
) -> Iterator[Finding]:
    """Reports values that differ from `wanted` in number or type. `receiver` is such as "`@f` takes"."""
    if len(uses) != len(wanted):
        message = f"{receiver} {counted(len(wanted), 'value')}, but {quoted(op.name)} gives {len(uses) or 'none'}"
        yield Finding(op.place, message, [related])
        return
    for use, type_ in zip(uses, wanted, strict=True):
        stated = use.stated_type
        if stated and type_ and op.context.types.differ(stated, type_) and not _is_mistyped(use):
            message = f"{receiver} {quoted(type_)} here, but {quoted(use.spelling)} is {quoted(stated)}"
            yield Finding(use.place, message, [related])


def _is_mistyped(use: Use) -> bool:
    """Returns whether `mistyped-value` reports the operand, whose stated type then tells nothing."""
    return use.op.context.types.differ(use.stated_type, use.type)


def has_mistyped_operand(op: Op) -> bool:
    return any(map(_is_mistyped, op.uses))


def restate_result(op: Op, position: int, wanted: str) -> list[Fix]:
    """Offers to write another type for a result. It is a guess, as the mistake may as well be in an operand."""
    layout, tokens = op.node.layout, op.node.tokens
    source = layout.result_types[position] if layout.result_types else None
    stated_operands = [use.stated_type for use in op.uses]
    # Which token a type comes from shows only when that token is changed.
    for index in range(layout.name_token + 1, len(tokens)):
        changed = (*tokens[:index], wanted, *tokens[index + 1 :])
        if source and tokens[index] == source(tokens) and source(changed) == wanted:
            is_shared = [type_ and type_(changed) for _, type_ in layout.operands] != stated_operands
            change = Change(op.token_place(index), wanted)
            return [] if is_shared else [Fix.guess(f"Change the type to {quoted(wanted)}", change)]
    return []

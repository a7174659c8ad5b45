"""Checks of an op's operand groups that many rules share, and the names that messages give to an op's parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.dialects.operand_sources import required_sources
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import is_known_to_be_other
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list


def field_title(op: Op, name: str) -> str:
    """Names a field as the user sees it: by its clause in custom form, and by its own name in generic form."""
    definition = op.definition
    slot = (definition.operands.get(name) or definition.attributes.get(name)) if definition else None
    is_own_name = op.is_generic or name in op.fields.dictionary_of
    return quoted(name if is_own_name or slot is None else slot.clause or name)


def one_item_each(op: Op, group: str, attribute: str, *, may_be_absent: bool = False) -> Iterator[Finding]:
    """Checks that `attribute` has as many items as `group` has operands."""
    operands, items = len(op.group(group)), len(op.items(attribute))
    if operands != items and not (may_be_absent and attribute not in op.attributes):
        has = f"has {counted(items, 'item')}" if attribute in op.attributes else "is missing"
        place = op.attribute_place(attribute) if attribute in op.attributes else op.clause_place(group)
        yield Finding(
            place, f"{field_title(op, group)} has {counted(operands, 'operand')}, but {quoted(attribute)} {has}"
        )


def repeats(uses: Sequence[Use], others: Sequence[Use] | None = None) -> Iterator[tuple[Use, Use]]:
    """Yields each use whose value already appears earlier, or in `others`, together with that other use."""
    first = {use.value: use for use in reversed(uses if others is None else others)}
    return ((use, first[use.value]) for use in uses if use.value and first.get(use.value, use) != use)


def listed_twice(op: Op, group: str) -> Iterator[Finding]:
    for use, first in repeats(op.group(group)):
        yield Finding(
            use.place, f"{field_title(op, group)} lists {quoted(use.spelling)} twice", [(first.place, "first here")]
        )


def parent_title(op: Op) -> str:
    return quoted(op.parent.name) if op.parent else "a module"


def wrong_sources(op: Op, group: str) -> Iterator[tuple[Use, Finding]]:
    """Yields each operand that is not the result of an op that its group requires, with the finding for it."""
    uses = op.group(group)
    sources = required_sources(op.name, group, op.context.registry) if uses else ()
    for use in uses if sources else ():
        if use.value and is_known_to_be_other(use.defining_op, *sources):
            wanted = "an " * (op.dialect == "omp") + quoted_list(sources)
            message = f"{field_title(op, group)} takes the result of {wanted}, which {quoted(use.spelling)} is not"
            yield use, Finding(use.place, message, [(use.value.place, "defined here")])

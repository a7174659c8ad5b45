"""How the operands of an op divide into groups."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import parse_error_rule
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list


@parse_error_rule("operand-count")
def operand_count(context: CheckContext) -> Iterator[Finding]:
    """The operands of an op in generic form do not divide into the groups that it has.

    `operandSegmentSizes` needs one size for each group, and the sizes must add up to the number of operands.

    ```diff
     func.func @f(%n: i32) {
    -  "omp.parallel"(%n) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0>}> ({
    +  "omp.parallel"(%n) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0>}> ({
         omp.terminator
       }) : (i32) -> ()
       return
     }
    ```
    """
    for op in context.unit.unreadable_ops:
        fields = op.fields
        if op.definition and not (fields.has_groups or fields.malformed or op.node.layout.is_opaque):
            place = op.attribute_place(SEGMENT_SIZES)
            yield Finding(place, _grouping_error(op, op.definition), op.named_if_distant(place))


def _grouping_error(op: Op, definition: Definition) -> str:
    groups, total = quoted_list(definition.operands, "and"), counted(len(op.operands), "operand")
    if not definition.operands:
        return f"{quoted(op.name)} takes no operands"
    if "AttrSizedOperandSegments" not in definition.traits:
        return f"{quoted(op.name)} takes {groups}, which {total} cannot be"
    stated = op.attributes.get(SEGMENT_SIZES)
    if stated is None or (stated.kind, stated.type) != ("dense", "i32"):
        return f"expected `{SEGMENT_SIZES} = array<i32: ...>` with the sizes of {groups}"
    if len(stated.items) != len(definition.operands):
        return f"found {counted(len(stated.items), 'size')}, but expected {len(definition.operands)}: those of {groups}"
    sizes = [item.integer or 0 for item in stated.items]
    return (
        "a size cannot be negative" if min(sizes) < 0 else f"the sizes add up to {sum(sizes)}, but the op has {total}"
    )

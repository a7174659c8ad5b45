"""The rules of `omp.iterator`, which makes a list of items for a clause."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.host.constants import CONSTANTS, number_of
from omp_acc_lsp.dialects.omp.constructs import RANGE_GROUPS
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import has_readable_arguments
from omp_acc_lsp.rules.common.regions import exits, yields_one
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import counted, quoted


@op_rule("iterator", "omp.iterator")
def iterator_ranges(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `omp.iterator` has a range that is wrong, or does not yield one item of its list's type.

    Each variable has one range. A step is not 0, and among constants it leads from the first bound to the second.

    ```diff
     func.func @f(%x: !llvm.ptr) {
       %one = arith.constant 1 : index
       %ten = arith.constant 10 : index
    -  %all = omp.iterator(%i) = (%ten to %one step %one) {
    +  %all = omp.iterator(%i) = (%one to %ten step %one) {
         omp.yield(%x : !llvm.ptr)
       } -> !omp.iterated<!llvm.ptr>
       return
     }
    ```
    """
    lower, upper, steps = map(op.group, RANGE_GROUPS)
    if not op.is_generic and op.regions and has_readable_arguments(op.regions[0]):
        variables = len(op.regions[0].arguments)
        if variables != len(steps):
            message = f"the iterator has {counted(variables, 'variable')} but {counted(len(steps), 'range')}"
            yield Finding(op.place, message)
    for uses in zip(lower, upper, steps, strict=False):
        first, last, step = map(_literal, uses)
        if step == 0:
            yield Finding(uses[2].place, "the step of a range cannot be 0")
        elif step and first is not None and last is not None and (last - first) * step < 0:
            yield Finding(uses[2].place, f"a step of {step} does not lead from {first} to {last}")


def _literal(use: Use) -> int | float | None:
    """Returns the value of a constant op. LLVM does not look through conversions here."""
    return number_of(use.value) if use.defining_op and use.defining_op.name in CONSTANTS else None


@op_rule("iterator", "omp.iterator")
def iterator_item(op: Op, context: CheckContext) -> Iterator[Finding]:
    list_type = context.types.parse(next(iter(op.result_types), None))
    item_type = list_type.element.text if list_type.name == "!omp.iterated" else None
    for last in (last for region in op.regions if region.node.is_whole for last in exits(region)):
        if last.name == "omp.yield":
            yield from yields_one(last, item_type, context)
        else:
            yield Finding(last.place, f"an iterator ends in `omp.yield` of its item, not in {quoted(last.name)}")

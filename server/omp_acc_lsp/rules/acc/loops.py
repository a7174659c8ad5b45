"""The control and the body of `acc.loop`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.acc.constructs import PRIVATIZING_CONSTRUCTS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_readable_arguments
from omp_acc_lsp.rules.common.fields import one_item_each
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import counted, quoted

_LOOP = "LoopLikeOpInterface"


@op_rule("acc-loop-control", "acc.loop")
def acc_loop_control(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The bounds, steps and body of an `acc.loop` do not describe the same loops.

    A loop without `control` must hold as many nested loops as it collapses, unless it is `unstructured`. An
    `unstructured` one has no counters.

    ```diff
     func.func @f(%n: i32) {
    -  acc.loop {
    +  acc.loop control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
         acc.yield
       } attributes {seq = [#acc.device_type<none>]}
       return
     }
    ```
    """
    if len(op.regions) != 1 or not has_readable_arguments(op.regions[0]):
        return
    region, upper = op.regions[0], op.group("upperbound")
    for group, noun in (("lowerbound", "lower bound"), ("step", "step")):
        if len(op.group(group)) != len(upper) and context.registry.holds(Verifies.LOOP_BOUND_COUNTS_MATCH):
            message = f"the loop has {counted(len(upper), 'upper bound')} but {counted(len(op.group(group)), noun)}"
            yield Finding(op.clause_place(group), message)
    if upper:
        yield from one_item_each(op, "upperbound", "inclusiveUpperbound", may_be_absent=True)
    may_be_unstructured = context.registry.has("acc.loop", "unstructured")
    is_unstructured = may_be_unstructured and "unstructured" in op.attributes
    if op.result_types and may_be_unstructured and not is_unstructured:
        yield Finding(
            op.place, "only an `unstructured` loop has results: one that runs no iteration would have none to give"
        )
    if not region.blocks:
        yield Finding(region.place, "the body of `acc.loop` cannot be empty")
    elif is_unstructured and op.group("lowerbound"):
        yield Finding(op.attribute_place("unstructured"), "an `unstructured` loop has no `control`")
    elif (
        not is_unstructured
        and not op.group("lowerbound")
        and context.registry.holds(Verifies.CONTAINER_LOOP_HOLDS_LOOPS)
    ):
        yield from _check_nested_loops(op)


def _check_nested_loops(op: Op) -> Iterator[Finding]:
    wanted = max([1, *(item.integer or 0 for item in op.items("collapse"))])
    nest = [op]
    for inner in op.walk():
        if len(nest) > wanted or (inner.definition is None and (inner.regions or inner.is_erroneous)):
            return  # an op that we do not know may be a loop
        if inner is not op and inner.has_trait(_LOOP):
            if next(outer for outer in inner.ancestors() if outer.has_trait(_LOOP)) is not nest[-1]:
                yield Finding(inner.place, "the collapsed loops must be nested, but this one is beside another")
                return
            nest.append(inner)
    if len(nest) <= wanted:
        message = (
            f"an `acc.loop` without `control` must hold {counted(wanted, 'nested loop')}, "
            f"but has {len(nest) - 1 or 'none'}"
        )
        yield Finding(op.place, message)


@op_rule("yielded-results", "acc.yield")
def yielded_results(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `acc.yield` does not give the results that its loop or compute construct has.

    LLVM checks this since 22.

    ```diff
     func.func @f(%n: i32) {
       acc.parallel {
    -    acc.yield %n : i32
    +    acc.yield
       }
       return
     }
    ```
    """
    if not context.registry.holds(Verifies.YIELD_MATCHES_RESULTS):
        return
    parent = op.parent
    if not parent or parent.name not in PRIVATIZING_CONSTRUCTS or not parent.is_readable:
        return
    wanted, related = parent.result_types, [(parent.place, "the op that it leaves")]
    if len(wanted) != len(op.operands):
        message = (
            f"{quoted(parent.name)} has {counted(len(wanted), 'result')}, but this yields {len(op.operands) or 'none'}"
        )
        yield Finding(op.place, message, related)
    for use, type_ in zip(op.uses, wanted, strict=False):
        if type_ and use.stated_type and context.types.differ(use.stated_type, type_):
            yield Finding(
                use.place,
                f"this result of {quoted(parent.name)} is {quoted(type_)}, not {quoted(use.stated_type)}",
                related,
            )

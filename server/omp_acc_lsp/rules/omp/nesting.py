"""Which constructs may be nested in which."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.constructs import NOT_IN_WORKDISTRIBUTE, ORDERED_LOOPS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import (
    enclosing,
    has_reliable_ancestors,
    has_reliable_parent,
    integer_of,
    is_known_to_be_other,
    text_of,
)
from omp_acc_lsp.rules.common.fields import parent_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted


@op_rule("construct-nesting", "omp.teams")
def construct_nesting(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A construct is nested in another that cannot hold it, or outside the one that it needs.

    - `omp.teams` is directly in an `omp.target`, which has no second one, or in no omp op at all.
    - `omp.sections` holds only `omp.section`.
    - `omp.scan` is in a loop with an `inscan` reduction.
    - `omp.workshare.loop_wrapper` is in an `omp.workshare`.
    - `omp.workdistribute` is directly in `omp.teams`, has one `omp.terminator`, and no barrier, parallel or teams.
    - `acc.init`, `acc.shutdown` and `acc.set` are outside compute constructs and loops.

    ```diff
     func.func @f() {
    -  omp.parallel {
    +  omp.target {
         omp.teams {
           omp.terminator
         }
         omp.terminator
       }
       return
     }
    ```
    """
    around = next((ancestor for ancestor in op.ancestors() if ancestor.dialect == "omp"), None)
    if around is None or not has_reliable_ancestors(op):
        return
    context.mark_untracked()
    if op.parent is not around or around.name != "omp.target":
        message = f"`omp.teams` belongs directly in an `omp.target`, or in no omp op; this one is in {parent_title(op)}"
        yield Finding(op.place, message, [(around.place, "the nearest omp op around it")])
    elif (first := next(inner for inner in around.regions[0].ops if inner.name == op.name)) is not op:
        related = [(first.place, "the first"), (around.place, "the `omp.target`")]
        yield Finding(op.place, "an `omp.target` holds only one `omp.teams`", related)


@op_rule("construct-nesting", "omp.sections")
def sections_contents(op: Op, context: CheckContext) -> Iterator[Finding]:
    inner_ops = (inner for region in op.regions if region.node.is_whole for inner in region.ops)
    other = next((inner for inner in inner_ops if is_known_to_be_other(inner, "omp.section", "omp.terminator")), None)
    if other and not other.name.endswith(".yield"):
        yield Finding(
            other.place, f"`omp.sections` holds only `omp.section` and its terminator, not {quoted(other.name)}"
        )


@op_rule("construct-nesting", "omp.scan")
def scan_outside_inscan(op: Op, context: CheckContext) -> Iterator[Finding]:
    loops = filter(None, (enclosing(op, name) for name in ORDERED_LOOPS))
    if has_reliable_ancestors(op) and not any(text_of(loop, "reduction_mod") == "inscan" for loop in loops):
        yield Finding(
            op.place, "`omp.scan` belongs in an `omp.wsloop` or `omp.simd` with `reduction(mod: inscan, ...)`"
        )


@op_rule("construct-nesting", "omp.workshare.loop_wrapper")
def wrapper_outside_workshare(op: Op, context: CheckContext) -> Iterator[Finding]:
    if has_reliable_ancestors(op) and enclosing(op, "omp.workshare") is None:
        yield Finding(op.place, f"{quoted(op.name)} belongs inside an `omp.workshare`")


@op_rule("construct-nesting", "omp.workdistribute")
def workdistribute(op: Op, context: CheckContext) -> Iterator[Finding]:
    if has_reliable_parent(op) and is_known_to_be_other(op.parent, "omp.teams"):
        yield Finding(op.place, f"`omp.workdistribute` belongs directly in `omp.teams`, not in {parent_title(op)}")
    for inner in op.walk():
        # An `omp.teams` in here breaks its own rule too.
        if inner.name in NOT_IN_WORKDISTRIBUTE and not (inner.name == "omp.teams" and inner.parent is op):
            yield Finding(inner.place, f"{quoted(inner.name)} cannot appear inside `omp.workdistribute`")
    for region in (region for region in op.regions if region.node.is_whole):
        ends = [block.ops[-1] for block in region.blocks if block.ops]
        exits = [end for end in ends if end.name == "omp.terminator"]
        if len(exits) > 1 or (not exits and all(end.has_trait("IsTerminator") for end in ends)):
            place = exits[1].place if exits else region.place
            yield Finding(place, "exactly one block of `omp.workdistribute` must end in `omp.terminator`")


@op_rule("ordered-construct", "omp.ordered", "omp.ordered.region")
def ordered_construct(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An ordered construct does not match the loop around it.

    `omp.ordered.region` needs `ordered(0)` on its `omp.wsloop`, or an `omp.simd`, or no loop. `omp.ordered` needs
    `ordered(n)`, where `n` is its `doacross_num_loops`.

    ```diff
     func.func @f(%n: i32) {
    -  omp.wsloop {
    +  omp.wsloop ordered(0) {
         omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
           omp.ordered.region {
             omp.terminator
           }
           omp.yield
         }
       }
       return
     }
    ```
    """
    if has_reliable_ancestors(op) and (problem := _ordered_error(op)):
        wsloop = enclosing(op, "omp.wsloop")
        yield Finding(op.place, problem, [(wsloop.clause_place("ordered"), "the loop")] if wsloop else [])


def _ordered_error(op: Op) -> str | None:
    is_region, loop = op.name == "omp.ordered.region", enclosing(op, "omp.loop_nest")
    if loop is None:
        return None if is_region else "`omp.ordered` belongs inside a loop with `ordered(n)`"
    wrapper = loop.parent
    if wrapper is None or wrapper.name not in ORDERED_LOOPS:
        return f"{quoted(op.name)} belongs in an `omp.wsloop` or `omp.simd`, not in {parent_title(loop)}"
    if is_region:
        is_met = wrapper.name == "omp.simd" or integer_of(wrapper, "ordered") == 0
        return None if is_met else "`omp.ordered.region` needs `ordered(0)` on its `omp.wsloop`"
    wsloop, loops = enclosing(op, "omp.wsloop"), integer_of(op, "doacross_num_loops")
    depth = integer_of(wsloop, "ordered") if wsloop else None
    if depth is None or (depth == 0 and wsloop is wrapper):
        return "`omp.ordered` needs `ordered(n)`, with `n` above 0, on an `omp.wsloop` around it"
    return (
        None
        if loops == depth
        else f"the loop has `ordered({depth})`, so this needs `{{doacross_num_loops = {depth} : i64}}`"
    )

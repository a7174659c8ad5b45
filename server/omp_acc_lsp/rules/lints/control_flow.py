"""Barriers and critical sections that deadlock, and loops with a step of zero."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from omp_acc_lsp.dialects.host.arithmetic import INTEGER_COMPARISONS
from omp_acc_lsp.dialects.host.constants import CONVERSIONS, constant_op, number_of
from omp_acc_lsp.dialects.host.functions import CALLS, callee_of
from omp_acc_lsp.dialects.host.memory import is_runtime_call, sources
from omp_acc_lsp.dialects.omp.constructs import DEFERRED_CONSTRUCTS, is_loop_wrapper, lock_of
from omp_acc_lsp.dialects.omp.teams import NEW_TEAM, WAITING, WHY_PARTIAL, barrier_behind, called_function, waits
from omp_acc_lsp.ir.core import Block, Op, Value
from omp_acc_lsp.ir.dominance import reachable_from
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted

_HANGS = "the program hangs, or the threads meet at different barriers"


@op_rule("partial-barrier", *WAITING, severity=Severity.WARNING)
def partial_barrier(op: Op, context: CheckContext) -> Iterator[Finding]:
    """Not all the threads of a team reach a barrier.

    A worksharing construct without `nowait` ends in a barrier too, and so does a call of a function that always
    reaches one. If the barrier depends on a test of `omp_get_thread_num`, this is an info.

    ```diff
     llvm.func @f() {
       omp.parallel {
         omp.single {
    -      omp.barrier
           omp.terminator
         }
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    if not waits(op):
        return
    subject = "this barrier" if op.name == "omp.barrier" else f"the barrier at the end of this {quoted(op.name)}"
    yield from _check_reached_by_all(op, subject, context)


@op_rule("partial-barrier", *WHY_PARTIAL, "omp.parallel", severity=Severity.WARNING)
def barrier_in_callee(op: Op, context: CheckContext) -> Iterator[Finding]:
    needed = "omp_get_thread_num" if op.name == "omp.parallel" else "call"
    start = 0 if op.name == "omp.parallel" else op.node.start
    pending = op.children if op.segment.text.find(needed, start, op.node.end) >= 0 else []
    while pending:
        inner = pending.pop()
        if inner.regions and inner.name not in WHY_PARTIAL and inner.name not in NEW_TEAM:
            pending += inner.children
        elif inner.name in CALLS and not is_runtime_call(inner) and called_function(inner, context):
            context.mark_untracked()
            if barrier := barrier_behind(inner, context):
                for finding in _check_reached_by_all(inner, "the barrier behind this call", context):
                    yield finding._replace(related=[*finding.related, (barrier.place, "the callee waits here")])


def _check_reached_by_all(op: Op, subject: str, context: CheckContext) -> Iterator[Finding]:
    inner = op
    for outer in op.ancestors():
        # One wrapper directly in another is a composite construct, or an error.
        if outer.name in WHY_PARTIAL and not (inner is op and is_loop_wrapper(outer)):
            message = f"{WHY_PARTIAL[outer.name]} the {quoted(outer.name)} around {subject}, so {_HANGS}"
            yield Finding(op.place, message, [(outer.place, "not all the threads are here together")])
            return
        if test := _thread_test(inner, context):
            message = f"only some threads reach {subject}, so {_HANGS}"
            yield Finding(op.place, message, [(test.place, "this depends on the thread")], severity=Severity.INFO)
            return
        if outer.name in NEW_TEAM or outer.definition is None:
            return
        inner = outer


def _may_wait(blocks: Iterable[Block]) -> bool:
    return any(waits(op) or op.name in CALLS for block in blocks for outer in block.ops for op in outer.walk())


def _thread_test(op: Op, context: CheckContext) -> Op | None:
    """Returns the branch on the thread number that leads to `op`, if its other side has no barrier."""
    parent, region = op.parent, op.block.region
    if parent is None or region is None:
        return None
    if len(region.blocks) > 1 or len(parent.regions) > 1:
        context.mark_untracked()
    if parent.name in ("scf.if", "fir.if") and parent.operands and _depends_on_thread(parent.operands[0]):
        others = [block for other in parent.regions if other is not region for block in other.blocks]
        return None if _may_wait(others) else parent
    for block in region.blocks:
        branch = block.ops[-1] if len(block.successors) == 2 and op.block in block.successors else None
        if branch and branch.operands and _depends_on_thread(branch.operands[0]):
            ways = {other for other in block.successors if other is not op.block}
            avoiding = ways.union(*map(reachable_from, ways))
            if ways and op.block not in avoiding and not _may_wait(avoiding - reachable_from(op.block)):
                return branch
    return None


def _depends_on_thread(condition: Value | None) -> bool:
    comparison = condition.op if condition else None
    if comparison is None or comparison.name not in INTEGER_COMPARISONS:
        return False
    sides = [sources(value, CONVERSIONS)[-1].op for value in comparison.operands if value and not constant_op(value)]
    return len(sides) == 1 and sides[0] is not None and callee_of(sides[0]) == ("omp_get_thread_num",)


@op_rule("nested-critical", "omp.critical", severity=Severity.WARNING)
def nested_critical(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A critical section is entered again from inside itself, directly or through a call.

    All the sections without a name share one lock.

    ```diff
     omp.critical.declare @outer
     omp.critical.declare @inner
     llvm.func @f() {
       omp.critical(@outer) {
    -    omp.critical(@outer) {
    +    omp.critical(@inner) {
           omp.terminator
         }
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    lock = lock_of(op)
    name = op.attributes["name"].text if lock else ""
    held = f"the lock {quoted(name)}" if lock else "the lock of the unnamed critical sections"
    pending = op.children
    while pending:
        inner = pending.pop()
        if lock_of(inner) == lock:
            yield Finding(inner.place, f"{held} is already held here, so the program hangs", [(op.place, "taken here")])
        elif again := next((other for other in _run_by_call(inner, context) if lock_of(other) == lock), None):
            message = f"this call takes {held}, which is already held, so the program hangs"
            yield Finding(inner.place, message, [(op.place, "taken here"), (again.place, "and again here")])
        elif inner.name not in DEFERRED_CONSTRUCTS:
            pending += inner.children


def _run_by_call(call: Op, context: CheckContext) -> list[Op]:
    """Returns the ops of the callee's entry block, which run whatever its arguments are."""
    path = callee_of(call)
    callee = context.lookup(path, call) if path else None
    if callee:
        context.mark_untracked()
    return callee.regions[0].blocks[0].ops if callee and callee.regions and callee.regions[0].blocks else []


@op_rule("zero-step", "omp.loop_nest", "acc.loop", severity=Severity.WARNING)
def zero_step(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The step of a loop is the constant zero.

    ```diff
     llvm.func @f(%n: i32) {
    -  %step = llvm.mlir.constant(0 : i32) : i32
    +  %step = llvm.mlir.constant(1 : i32) : i32
       omp.wsloop {
         omp.loop_nest (%i) : i32 = (%n) to (%n) step (%step) {
           omp.yield
         }
       }
       llvm.return
     }
    ```
    """
    for use in op.group("loop_steps") or op.group("step"):
        if number_of(use.value) == 0 and (constant := constant_op(use.value)):
            message = "the step is zero, so counting the loop's iterations divides by zero"
            yield Finding(use.place, message, [(constant.place, "the constant")])

"""The context and the wrapper that together make a task loop."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.host.constants import constant_op
from omp_acc_lsp.dialects.host.memory import has_side_effect
from omp_acc_lsp.dialects.omp.kernel import combined_nest_of
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import has_reliable_parent, is_known_to_be_other, reliable_children
from omp_acc_lsp.rules.common.fields import parent_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted

_DIVISIONS = ("arith.divsi", "arith.divui", "arith.ceildivsi", "arith.ceildivui", "llvm.sdiv", "llvm.udiv")


@op_rule("taskloop-context", "omp.taskloop.context")
def taskloop_context(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `omp.taskloop.context` lacks its `omp.taskloop.wrapper`, or the loop's bounds are not known before it runs.

    A bound or a step is defined outside the context, or is computed from such values by ops without side effects.

    ```diff
     func.func @f(%x: !llvm.ptr, %one: i32) {
    +  %n = llvm.load %x : !llvm.ptr -> i32
       omp.taskloop.context {
    -    %n = llvm.load %x : !llvm.ptr -> i32
         omp.taskloop.wrapper {
           omp.loop_nest (%i) : i32 = (%one) to (%n) step (%one) {
             omp.yield
           }
         }
         omp.terminator
       } {omp.combined}
       return
     }
    ```
    """
    inner_ops = reliable_children(op)
    if inner_ops is not None and all(inner.name != "omp.taskloop.wrapper" for inner in inner_ops):
        yield Finding(op.place, "`omp.taskloop.context` needs an `omp.taskloop.wrapper` directly inside")
        return
    nest = combined_nest_of(op)
    visited: set[Value] = set()
    for use in nest[-1].uses if nest and nest[-1].name == "omp.loop_nest" else ():
        if use.value and (source := _known_only_inside(use.value, op, visited)):
            message = f"{quoted(use.spelling)} must be known before the tasks are created, but is computed in each task"
            yield Finding(use.place, message, [(source.place, "it depends on this")])


def _known_only_inside(bound: Value, taskloop: Op, visited: set[Value]) -> Value | None:
    """Returns a value that `bound` is computed from, and that could not be computed before `taskloop`."""
    pending = [bound]
    while pending:
        value = pending.pop()
        if value in visited or value.block.region is None:
            continue
        visited.add(value)
        holder = value.block.region.op
        if holder is taskloop or taskloop in holder.ancestors():
            if value.op is None or value.op.regions or has_side_effect(value.op) or _may_trap(value.op):
                return value
            pending += filter(None, value.op.operands)
    return None


def _may_trap(op: Op) -> bool:
    return op.name in _DIVISIONS and len(op.operands) == 2 and constant_op(op.operands[1]) is None


@op_rule("wrong-parent", "omp.taskloop.wrapper")
def wrapper_outside_context(op: Op, context: CheckContext) -> Iterator[Finding]:
    if has_reliable_parent(op) and is_known_to_be_other(op.parent, "omp.taskloop.context"):
        yield Finding(
            op.place, f"{quoted(op.name)} belongs directly in `omp.taskloop.context`, not in {parent_title(op)}"
        )

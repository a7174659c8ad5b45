"""Task loops whose step is not available in the outlined task."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.host.constants import CONVERSIONS, constant_op
from omp_acc_lsp.dialects.host.functions import CALLS
from omp_acc_lsp.dialects.host.memory import LOADS
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on


@op_rule("taskloop-step", "omp.loop_nest", severity=Severity.WARNING)
def taskloop_step(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The step of a task loop is known only at run time, which LLVM 22 cannot translate.

    Count from 0 in steps of 1 instead, and compute the index in the loop.

    ```diff
     llvm.func @f(%n: i32, %stride: i32) {
    +  %one = llvm.mlir.constant(1 : i32) : i32
       omp.taskloop {
    -    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%stride) {
    +    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%one) {
           omp.yield
         }
       }
       llvm.return
     }
    ```
    """
    wrapper = op.parent.parent if op.parent and op.parent.name == "omp.simd" else op.parent
    if wrapper and wrapper.name == "omp.taskloop" and context.registry.holds(Translates.NEEDS_CONSTANT_TASKLOOP_STEP):
        for use in op.group("loop_steps"):
            if use.value and _is_known_at_run_time(use.value):
                outcome = f"{seen_on(Translates.NEEDS_CONSTANT_TASKLOOP_STEP)} does not pass it to the task, and fails"
                yield Finding(use.place, f"this step is not a constant; {outcome}", [(wrapper.place, "the task loop")])


def _is_known_at_run_time(value: Value) -> bool:
    """Translation folds arithmetic on constants, so the value must depend on an argument, a load or a call."""
    pending, seen = [value], {value}
    while pending:
        op = (one := pending.pop()).op
        if constant_op(one):
            continue
        if op is None or op.name in LOADS or op.name in CALLS:
            return True
        if op.dialect in ("llvm", "arith") or op.name in CONVERSIONS:
            inputs = {operand for operand in op.operands if operand} - seen
            pending += inputs
            seen |= inputs
    return False

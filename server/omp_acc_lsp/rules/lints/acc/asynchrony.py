"""Data ops that are not on their construct's queue."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.acc.constructs import DECLARE_OPS
from omp_acc_lsp.dialects.acc.data_ops import ENTRY_OPS
from omp_acc_lsp.dialects.acc.queues import are_queues_known, have_same_queues, in_words, is_async, queues_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_order import precedes
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.fixes.ordering import order
from omp_acc_lsp.rules.lints.acc.data_ops import users_of
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted

_WITHOUT_QUEUE = (*DECLARE_OPS, "acc.host_data")


@op_rule("async-mismatch", *ENTRY_OPS, severity=Severity.WARNING)
def async_mismatch(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An entry or exit op is not on the async queue of its construct, and nothing waits between them.

    It is an info if the earlier of the two is synchronous, since they then still run in order.
    One fix adds a wait. The other moves the op to the queue, and is offered only where the host cannot race with it.

    ```diff
     func.func @f(%x: memref<f32>, %queue: i32) {
       %on_device = acc.create varPtr(%x : memref<f32>) async(%queue : i32) -> memref<f32>
       acc.serial dataOperands(%on_device : memref<f32>) async(%queue : i32) {
         acc.yield
       }
    -  acc.delete accPtr(%on_device : memref<f32>)
    +  acc.delete accPtr(%on_device : memref<f32>) async(%queue : i32)
       return
     }
    ```
    """
    users = users_of(op, context)
    constructs = [other for other in users.constructs if other.name not in _WITHOUT_QUEUE]
    if not constructs or not any(map(is_async, (op, *constructs, *users.exits))):
        return
    for data_op, construct in [(op, constructs[0]), *((other, constructs[-1]) for other in users.exits)]:
        if have_same_queues(data_op, construct):
            continue
        own, wanted = queues_of(data_op), queues_of(construct)
        first, second = (data_op, construct) if data_op is op else (construct, data_op)
        is_repeated = any(len({queue.device_type for queue in queues}) < len(queues) for queues in (own, wanted))
        if is_repeated or not (are_queues_known(data_op) and are_queues_known(construct)):
            continue
        if not precedes(first, second) or _may_wait_between(first, second, context):
            continue
        if not queues_of(first):
            outcome = "the host waits for it" if data_op is op else "the host goes on before it is done"
        elif construct.regions:
            outcome = (
                f"it may run {'after the construct has begun' if data_op is op else 'before the construct is done'}"
            )
        else:
            outcome = "the two are not ordered"
        yield Finding(
            data_op.place,
            f"this is {in_words(own)}, but its {quoted(construct.name)} is {in_words(wanted)}, so {outcome}",
            [(construct.place, "the construct")],
            order(data_op, construct, first, constructs) if may_build_fixes(context) else [],
            None if queues_of(first) else Severity.INFO,
        )


def _may_wait_between(first: Op, second: Op, context: CheckContext) -> bool:
    if second.group("waitOperands") or not {"waitOnly", "wait"}.isdisjoint(second.attributes):
        return True
    context.mark_untracked()
    waits = (op for op in context.unit.omp_acc_ops if op.name == "acc.wait")
    return any(precedes(first, wait) and precedes(wait, second) for wait in waits)

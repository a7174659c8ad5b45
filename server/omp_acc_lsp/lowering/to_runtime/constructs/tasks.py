"""Lowers `omp.task`, and the constructs that wait for tasks."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I32, I64, TaskFlag, flag_names
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE, Privates
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.table import construct
from omp_acc_lsp.lowering.to_runtime.tasking import DEPEND, Task, dependences_of


# `mergeable` only permits something, and the runtime never makes use of it.
@construct("omp.task", "if_expr", "final", "untied", "mergeable", "priority", "event_handle", *DEPEND, *PRIVATE)
def task(op: Op, code: Code) -> None:
    created = Task(op, code, "task", _flags(op, code))
    if priority := op.operand("priority"):
        created.prioritize(code.use_as(priority, I32, "priority"))
    if handle := op.operand("event_handle"):
        code.comment("omp.task: detach; the task is complete only once this event is fulfilled")
        event = code.kmpc(runtime.TASK_ALLOW_COMPLETION_EVENT, created.address, name_hint="event")
        code.store(code.address_bits("event.handle", event), code.pointer(handle), I64)
    # The creator sets the variables up, so that `firstprivate` sees the values of this moment.
    privates = Privates(op, code, created.field)
    created.body.region(op.regions[0], "task")
    privates.release(created.body)
    created.launch(code.operand(op, "if_expr") or True)


def _flags(op: Op, code: Code) -> str:
    flags = TaskFlag(0) if "untied" in op.attributes else TaskFlag.TIED
    flags |= TaskFlag.PRIORITY if op.operand("priority") else 0
    flags |= TaskFlag.DETACHABLE if op.operand("event_handle") else 0
    final = code.operand(op, "final")
    in_words = flag_names(flags) or "untied"
    maybe_final = f", plus {int(TaskFlag.FINAL)} if it is final" if final else ""
    code.comment(f"omp.task: allocate it, with flags {int(flags)} ({in_words}){maybe_final}")
    if final is None:
        return code.integer(int(flags))
    return code.select("task.flags", final, code.integer(int(flags | TaskFlag.FINAL)), code.integer(int(flags)), I32)


@construct("omp.taskwait", *DEPEND)
def taskwait(op: Op, code: Code) -> None:
    if dependences := dependences_of(op, code):
        code.comment("omp.taskwait: for the tasks that these dependences name")
        code.kmpc(runtime.WAIT_DEPS, *dependences)
    else:
        code.comment("omp.taskwait: for the children of the current task")
        code.kmpc(runtime.TASKWAIT, name_hint="waited")


@construct("omp.taskyield")
def taskyield(_: Op, code: Code) -> None:
    code.comment("omp.taskyield")
    code.kmpc(runtime.TASKYIELD, code.integer(0), name_hint="yielded")


@construct("omp.taskgroup")
def taskgroup(op: Op, code: Code) -> None:
    code.comment("omp.taskgroup")
    code.kmpc(runtime.TASKGROUP)
    code.region(op.regions[0], "taskgroup")
    code.comment("end of omp.taskgroup: wait for its tasks and their descendants")
    code.kmpc(runtime.END_TASKGROUP)

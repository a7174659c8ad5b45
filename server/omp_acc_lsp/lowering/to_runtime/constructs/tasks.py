"""Lowers `omp.task`, and the constructs that wait for tasks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I32, I64, TaskFlag, flag_names
from omp_acc_lsp.lowering.to_runtime.barriers import cancellable
from omp_acc_lsp.lowering.to_runtime.clauses.allocators import ALLOCATE, Allocations
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE, Privates, needs_release
from omp_acc_lsp.lowering.to_runtime.clauses.reduction_variables import Reduction, fields_of, reductions_of
from omp_acc_lsp.lowering.to_runtime.clauses.task_reductions import join_reductions, register_reductions
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined
from omp_acc_lsp.lowering.to_runtime.table import construct
from omp_acc_lsp.lowering.to_runtime.tasking import DEPEND, Task, dependences_of

# `mergeable` only permits something, and the runtime never makes use of it.
TASK_CLAUSES = ("if_expr", "final", "untied", "mergeable", "priority", *fields_of("in_reduction"), *PRIVATE)


@construct("omp.task", "event_handle", *DEPEND, *TASK_CLAUSES)
def task(op: Op, code: Code) -> None:
    with new_task(op, code, "task") as body:
        body.region(op.regions[0], "task")


@contextmanager
def new_task(op: Op, code: Code, kind: str) -> Iterator[Outlined]:
    """Creates a task with the clauses of `op`, and yields the function into which its work is to be written."""
    created = Task(op, code, kind, _flags(op, code, "it" if kind == "task" else "a task"))
    if priority := op.operand("priority"):
        created.prioritize(code.use_as(priority, I32, "priority"))
    if handle := op.operand("event_handle"):
        code.comment("omp.task: detach; the task is complete only once this event is fulfilled")
        event = code.kmpc(runtime.TASK_ALLOW_COMPLETION_EVENT, created.address, name_hint="event")
        code.store(code.address_bits("event.handle", event), code.pointer(handle), I64)
    # The creator sets the variables up, so that `firstprivate` sees the values of this moment.
    privates = Privates(op, code, created.field)
    join_reductions(op, created.body)
    with cancellable(op, created.body):
        yield created.body
    if needs_release(op, code):
        with created.destructor() as destructor:
            privates.release(destructor)
    created.launch(code.operand(op, "if_expr") or True)


def _flags(op: Op, code: Code, what: str) -> str:
    flags = TaskFlag(0) if "untied" in op.attributes else TaskFlag.TIED
    flags |= TaskFlag.DESTRUCTOR if needs_release(op, code) else 0
    flags |= TaskFlag.PRIORITY if op.operand("priority") else 0
    flags |= TaskFlag.DETACHABLE if op.operand("event_handle") else 0
    final = code.operand(op, "final")
    in_words = flag_names(flags) or "untied"
    maybe_final = f", plus {int(TaskFlag.FINAL)} if it is final" if final else ""
    code.comment(f"{op.name}: allocate {what}, with flags {int(flags)} ({in_words}){maybe_final}")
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


@construct("omp.taskgroup", *fields_of("task_reduction"), *ALLOCATE)
def taskgroup(op: Op, code: Code) -> None:
    Allocations(op, code).allocate_other_copies()
    reductions = reductions_of(op, "task_reduction", code)
    for reduction in reductions:
        code.bind(reduction.argument, code.use(reduction.original))
    with new_taskgroup(op, reductions, code):
        code.region(op.regions[0], "taskgroup")


@contextmanager
def new_taskgroup(op: Op, reductions: Sequence[Reduction], code: Code) -> Iterator[None]:
    def end() -> None:
        code.comment(f"end of {op.name}: wait for its tasks and their descendants")
        code.kmpc(runtime.END_TASKGROUP)

    code.comment(op.name + ": its tasks form a group" * (op.name != "omp.taskgroup"))
    code.kmpc(runtime.TASKGROUP)
    register_reductions(op, reductions, code)
    code.cleanups[op].append(end)
    yield
    end()

"""Lowers the reductions that tasks take part in. The runtime keeps a copy for each thread, and combines them."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.dialects.omp.clauses import REDUCTION_GROUPS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I32, I64, PTR
from omp_acc_lsp.lowering.to_runtime.clauses.reduction_variables import Reduction, reductions_of
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.values import has_dynamic_allocation
from omp_acc_lsp.text.phrases import quoted

# A `kmp_taskred_input_t`: where to combine into, the original, the size of a copy, three functions, and flags.
_FIELDS = (PTR, PTR, I64, PTR, PTR, PTR, I32)
_INPUT = "!llvm.struct<(ptr, ptr, i64, ptr, ptr, ptr, i32)>"


def register_reductions(op: Op, reductions: Sequence[Reduction], code: Code) -> None:
    """Tells the taskgroup that has just begun about its reductions."""
    if reductions:
        inputs = _inputs(op, [(each, code.pointer(each.original)) for each in reductions], code)
        code.call(runtime.TASKRED_INIT, [code.thread, code.integer(len(reductions)), inputs], "taskgroup")


def begin_task_modifier(op: Op, copies: Sequence[tuple[Reduction, str]], code: Code) -> None:
    """Begins a taskgroup whose reductions end up in the threads' own `copies`."""
    arguments = _shares_work(op, code), code.integer(len(copies)), _inputs(op, copies, code)
    code.kmpc(runtime.TASKRED_MODIFIER_INIT, *arguments, name_hint="taskgroup")


def end_task_modifier(op: Op, code: Code) -> None:
    code.comment(f"reduction of {op.name}: wait for this thread's tasks, and collect what tasks have added")
    code.kmpc(runtime.TASKRED_MODIFIER_FINI, _shares_work(op, code))


def join_reductions(op: Op, body: Code) -> None:
    """Binds the reduction variables of a task, or of a task loop, to the copies of the thread that runs it."""
    for reduction in (*reductions_of(op, "in_reduction", body), *reductions_of(op, "reduction", body)):
        _check_is_registered(reduction, body)
        body.comment(f"{reduction.clause}({reduction.original.spelling}): the copy of the thread that runs this task")
        arguments = [body.thread, body.null(), body.pointer(reduction.original)]
        reduction.bind(body, body.call(runtime.TASKRED_GET_DATA, arguments, f"{reduction.name_hint}.partial"))


def _check_is_registered(reduction: Reduction, code: Code) -> None:
    """The runtime finds a variable by its address, and aborts at one such as flang's new descriptor of a dummy."""
    original = reduction.original
    if original.value is None or original.defining_op is None or original.defining_op.name != "llvm.alloca":
        return
    groups = [group for group in REDUCTION_GROUPS if group != "in_reduction_vars"]
    uses = code.output.uses_of(original.value)
    if not any(use in use.op.group(group) for use in uses if use.op.dialect == "omp" for group in groups):
        raise reduction.refusal(f"no construct has a reduction of the local variable {quoted(original.spelling)}")


def _shares_work(op: Op, code: Code) -> str:
    return code.integer(int(op.name != "omp.parallel"))


def _inputs(op: Op, targets: Sequence[tuple[Reduction, str]], code: Code) -> str:
    inputs = code.slot("task_reductions", f"!llvm.array<{len(targets)} x {_INPUT}>")
    for index, (reduction, target) in enumerate(targets):
        code.comment(f"{op.name}: how tasks reduce {reduction.original.spelling} with {reduction.symbol}")
        initializer, type_ = _initializer(op, reduction, code)
        values = [target, code.pointer(reduction.original), code.size_of(reduction.name_hint, type_), initializer]
        values += [_finalizer(op, reduction, code), _combiner(op, reduction, code), code.integer(0)]
        for field, (value, field_type) in enumerate(zip(values, _FIELDS, strict=True)):
            code.store(
                value, code.element("task_reduction.field", inputs, [str(index), str(field)], _INPUT), field_type
            )
    return inputs


def _initializer(op: Op, reduction: Reduction, code: Code) -> tuple[str, str]:
    """Returns the function's address, and the type of a copy. That has all that the declaration puts on the stack."""
    inner = code.outline(op, "reduction_init")
    copy, original = inner.names.value("copy"), inner.names.value("original")
    fields: list[str] = []

    def type_so_far() -> str:
        return f"!llvm.struct<({', '.join(fields)})>"

    def storage(name_hint: str, type_: str) -> str:
        fields.append(type_)
        return inner.element(name_hint, copy, ["0", str(len(fields) - 1)], type_so_far()) if fields[1:] else copy

    regions = filter(None, map(reduction.region, ("alloc", "initializer"))) if reduction.is_by_reference else ()
    if any(map(has_dynamic_allocation, regions)) or reduction.initialize(inner, lambda: original, storage) != copy:
        raise reduction.refusal(f"the copy that {reduction.symbol} makes is not its first allocation of a fixed size")
    function = inner.finish(f"{op.name}: sets up a thread's copy for tasks", [(copy, PTR), (original, PTR)])
    return code.address_of("reduction.init", function.symbol), type_so_far()


def _combiner(op: Op, reduction: Reduction, code: Code) -> str:
    inner = code.outline(op, "reduction_combiner")
    into, copy = inner.names.value("into"), inner.names.value("copy")
    reduction.combine(inner, into, copy)
    function = inner.finish(f"{op.name}: combines a thread's copy for tasks", [(into, PTR), (copy, PTR)])
    return code.address_of("reduction.combiner", function.symbol)


def _finalizer(op: Op, reduction: Reduction, code: Code) -> str:
    if reduction.region("cleanup") is None:
        return code.null()
    inner = code.outline(op, "reduction_cleanup")
    copy = inner.names.value("copy")
    reduction.clean_up(inner, copy)
    function = inner.finish(f"{op.name}: frees a thread's copy for tasks", [(copy, PTR)])
    return code.address_of("reduction.cleanup", function.symbol)

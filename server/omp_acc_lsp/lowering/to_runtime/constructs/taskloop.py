"""Lowers a task loop to a loop that creates its tasks.

`__kmpc_taskloop` copies one task byte by byte, which would break a private variable that points into its task.
"""

from __future__ import annotations

from contextlib import ExitStack, nullcontext

from omp_acc_lsp.dialects.host.memory import has_side_effect
from omp_acc_lsp.dialects.omp.constructs import TASKLOOP_WRAPPERS
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import I64
from omp_acc_lsp.lowering.to_runtime.clauses.linear import linear_iteration
from omp_acc_lsp.lowering.to_runtime.clauses.reduction_variables import reductions_of
from omp_acc_lsp.lowering.to_runtime.clauses.reductions import REDUCTION, modifier_of
from omp_acc_lsp.lowering.to_runtime.clauses.schedules import Range, shared_among_tasks
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined
from omp_acc_lsp.lowering.to_runtime.constructs.loops import variables_of, wrappers_and_nest
from omp_acc_lsp.lowering.to_runtime.constructs.scan import is_scanned
from omp_acc_lsp.lowering.to_runtime.constructs.tasks import TASK_CLAUSES, new_task, new_taskgroup
from omp_acc_lsp.lowering.to_runtime.iterations import Iterations
from omp_acc_lsp.lowering.to_runtime.regions import copied
from omp_acc_lsp.lowering.to_runtime.table import construct, part
from omp_acc_lsp.text.phrases import quoted

_CLAUSES = ("grainsize", "grainsize_mod", "num_tasks", "num_tasks_mod", "nogroup", *REDUCTION, *TASK_CLAUSES)

part("omp.taskloop.wrapper")


@construct("omp.taskloop", *_CLAUSES)
@construct("omp.taskloop.context", *_CLAUSES)
def taskloop(op: Op, code: Code) -> None:
    wrapper = next(inner for inner in (op, *op.children) if inner.name in TASKLOOP_WRAPPERS)
    nest = next(inner for inner in wrapper.walk() if inner.name == "omp.loop_nest")
    modifier_of(op)
    if is_scanned(nest):
        raise UnsupportedError(op, "a scan in a task loop is not lowered to runtime calls")
    repeated: set[Value] = set()
    for bound in nest.uses:
        _repeat_in_creator(bound, op, code, repeated)
    iterations, reductions = Iterations(nest, code), reductions_of(op, "reduction", code)
    with (
        nullcontext() if "nogroup" in op.attributes else new_taskgroup(op, reductions, code),
        shared_among_tasks(op, code, iterations.range) as share,
        new_task(op, code, "taskloop") as body,
    ):
        if wrapper is op:
            _write_loop(wrapper, iterations, share, body)
        else:
            body.parts[wrapper] = lambda: _write_loop(wrapper, iterations, share, body)
            body.region(op.regions[0], "taskloop")


def _write_loop(wrapper: Op, iterations: Iterations, share: Range, body: Outlined) -> None:
    wrappers, nest = wrappers_and_nest(wrapper, body)
    with ExitStack() as ends:
        simd = wrappers.get("omp.simd")
        linear = ends.enter_context(variables_of(simd, nest, body, is_for_team=False)) if simd else []
        last = body.capture(iterations.range.last, I64) if linear else ""
        with (
            body.counting("iteration", *(body.capture(bound, I64) for bound in share)) as number,
            iterations.captured_by(body).numbered(number),
            linear_iteration(linear, body, number, last),
        ):
            body.region(nest.regions[0], "loop_nest")


def _repeat_in_creator(use: Use, taskloop: Op, code: Code, repeated: set[Value]) -> None:
    """Computes a bound in `code` too, if it is defined in the region that the tasks run."""
    value = use.value
    if value is None or value in repeated or taskloop not in (value.owner, *value.owner.ancestors()):
        return
    op = value.op
    if op is None or op.regions or op.dialect == "omp" or has_side_effect(op):
        reason = f"the bounds of a task loop are needed before its tasks run, but they depend on {quoted(use.spelling)}"
        raise UnsupportedError(use.op, reason, use.place)
    repeated.update(op.results)
    for operand in op.uses:
        _repeat_in_creator(operand, taskloop, code, repeated)
    name = code.names.keep(value.name)
    for result in op.results:
        code.bind(result, name + result.spelling.removeprefix(result.name))
    code.add(*copied(code, op))

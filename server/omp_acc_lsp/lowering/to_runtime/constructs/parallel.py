"""Lowers `omp.parallel` and `omp.teams`."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.kernel import TEAM_SIZES
from omp_acc_lsp.dialects.omp.renamed import field_name
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I32
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE
from omp_acc_lsp.lowering.to_runtime.clauses.reductions import REDUCTION
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.forking import Microtask
from omp_acc_lsp.lowering.to_runtime.table import construct

_PROC_BIND = {"master": 2, "primary": 2, "close": 3, "spread": 4}


@construct("omp.parallel", "if_expr", "num_threads", "proc_bind_kind", *PRIVATE, *REDUCTION)
def parallel(op: Op, code: Code) -> None:
    microtask = Microtask(op, code, "each thread")

    def fork() -> None:
        # The runtime applies pushed values to the next fork, so they are pushed only on the path that forks.
        if threads := op.operand(field_name(op, "num_threads")):
            code.comment("omp.parallel: num_threads")
            code.kmpc(runtime.PUSH_NUM_THREADS, code.use_as(threads, I32, "num_threads"))
        if binding := op.attributes.get("proc_bind_kind"):
            code.comment(f"omp.parallel: proc_bind({binding.text}) is {_PROC_BIND[binding.text]}")
            code.kmpc(runtime.PUSH_PROC_BIND, code.integer(_PROC_BIND[binding.text]))
        code.comment(f"omp.parallel: a new team runs {microtask.function.symbol}, and is waited for")
        microtask.fork(runtime.FORK_CALL)

    def serialize() -> None:
        code.comment("omp.parallel: `if` is false, so this thread is the whole team")
        code.kmpc(runtime.SERIALIZED_PARALLEL)
        microtask.call()
        code.kmpc(runtime.END_SERIALIZED_PARALLEL)

    if condition := code.operand(op, "if_expr"):
        code.either(condition, "parallel", fork=fork, serial=serialize)
    else:
        fork()


@construct("omp.teams", "if_expr", *TEAM_SIZES, *PRIVATE, *REDUCTION)
def teams(op: Op, code: Code) -> None:
    microtask = Microtask(op, code, "the first thread of each team")
    stated = {name: op.operand(field_name(op, name)) for name in TEAM_SIZES}
    if op.operand("if_expr") or any(stated.values()):
        code.comment("omp.teams: the least and the most teams, and the thread limit; 0 leaves it to the runtime")
        least, most, limit = (use and code.use_as(use, I32, name) for name, use in stated.items())
        sizes = [least or most or code.integer(0), most or code.integer(0)]
        if condition := code.operand(op, "if_expr"):
            sizes = [code.select("num_teams", condition, size, code.integer(1), I32) for size in sizes]
        code.kmpc(runtime.PUSH_NUM_TEAMS, *sizes, limit or code.integer(0))
    code.comment(f"omp.teams: a league of teams runs {microtask.function.symbol}, and is waited for")
    microtask.fork(runtime.FORK_TEAMS)

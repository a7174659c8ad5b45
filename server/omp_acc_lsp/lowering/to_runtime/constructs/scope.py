"""Lowers `omp.scope`, whose region each thread of the team runs with variables of its own."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.to_runtime.barriers import end_with_barrier, gather_team
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE, Privates
from omp_acc_lsp.lowering.to_runtime.clauses.reductions import REDUCTION, Reductions, modifier_of
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.table import construct


@construct("omp.scope", "nowait", *PRIVATE, *REDUCTION)
def scope(op: Op, code: Code) -> None:
    code.comment("omp.scope: each thread of the team runs it")
    if modifier_of(op) == "task":
        gather_team(op, code)
    privates, reductions = Privates(op, code), Reductions(op, code)
    privates.wait_for_team()
    code.region(op.regions[0], "scope")
    reductions.combine_across_threads()
    privates.release(code)
    end_with_barrier(op, code)

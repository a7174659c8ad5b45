"""Lowers `omp.sections` to a loop that the team shares, with one iteration for each section."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.runtime import I64
from omp_acc_lsp.lowering.to_runtime.barriers import end_cancellation, end_with_barrier, gather_team, is_cancellable
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE, Privates
from omp_acc_lsp.lowering.to_runtime.clauses.reductions import REDUCTION, Reductions, modifier_of
from omp_acc_lsp.lowering.to_runtime.clauses.schedules import Range, Schedule, shared_statically
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.comments import ops_with_comments
from omp_acc_lsp.lowering.to_runtime.table import construct, part

part("omp.section")


@construct("omp.sections", "nowait", *PRIVATE, *REDUCTION)
def sections(op: Op, code: Code) -> None:
    if is_cancellable(op) or modifier_of(op) == "task":
        gather_team(op, code)
    privates, reductions = Privates(op, code), Reductions(op, code)
    privates.wait_for_team()
    count = sum(inner.name == "omp.section" for inner in op.regions[0].ops)
    numbers = Range(code.constant(0), code.constant(count - 1))
    with shared_statically(op, code, numbers, Schedule.STATIC) as own, code.counting("section", *own) as number:
        blocks, done = [code.names.block(f"section.{n}") for n in range(count)], code.names.block("section.end")
        code.add(f"llvm.switch {number} : {I64}, {done} [")
        code.add(*(f"  {n}: {block}{',' * (block != blocks[-1])}" for n, block in enumerate(blocks)), "]")
        members = (inner for inner in ops_with_comments(op, code) if inner.name == "omp.section")
        for section, block in zip(members, blocks, strict=True):
            code.label(block)
            code.comment("omp.section")
            for argument, outer in zip(section.regions[0].arguments, op.regions[0].arguments, strict=False):
                code.bind(argument, code.name_of(outer))
            code.region(section.regions[0], block[1:])
            code.add(f"llvm.br {done}")
        code.label(done)
    end_cancellation(op, code)
    reductions.combine_across_threads()
    privates.release(code)
    end_with_barrier(op, code)

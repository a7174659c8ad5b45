"""Computes how many teams and threads a kernel is launched with, and how many iterations they will share."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.constructs import RANGE_GROUPS
from omp_acc_lsp.dialects.omp.kernel import kernel_of, nest_of
from omp_acc_lsp.dialects.omp.renamed import operands_of
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.lowering.runtime import I32
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.iterations import Iterations
from omp_acc_lsp.lowering.to_runtime.table import check_dimensions

HOST_EVAL = "host_eval_vars"


class Sizes(NamedTuple):
    """The launch sizes. Each is a number or the name of a value."""

    teams: str | int  # an `i32`: 0 leaves it to the runtime, and -1 says that the kernel has no teams
    threads: str | int  # an `i32`: 0 leaves it to the runtime
    iterations: str | int  # an `i64`: 0 if it is not known


def sizes_of(target: Op, code: Code) -> Sizes:
    """Computes the launch sizes. The arguments of `host_eval` must be bound in `code`."""
    evaluated = set(arguments_of(target, HOST_EVAL))

    def clauses(name: str, group: str) -> list[Use]:
        ops = [op for op in target.walk() if op.name == name]
        for op in ops:
            check_dimensions(op)  # the op itself may not be among those that are lowered
        return [use for op in ops for use in operands_of(op, group) if use.value in evaluated]

    def least(left: str, right: str) -> str:
        return code.select("threads", code.compare("is_tighter", "ult", left, right, I32), left, right, I32)

    teams = [code.use_as(use, I32, "teams") for use in clauses("omp.teams", "num_teams_upper")]
    limits = [*clauses("omp.teams", "thread_limit"), *operands_of(target, "thread_limit")]
    limits += clauses("omp.parallel", "num_threads")
    threads = [code.use_as(use, I32, "threads") for use in limits]
    if len(threads) > 1:
        code.comment("omp.target: the least of `thread_limit` and `num_threads`")
    return Sizes(
        teams[0] if teams else _default_teams(target),
        reduce(least, threads) if threads else 0,
        _iterations(target, code),
    )


def _default_teams(target: Op) -> int:
    names = [op.name for op in nest_of(target) or ()]
    if "omp.teams" in names:
        return 0
    return 1 if {"omp.parallel", "omp.simd"} & set(names[-2:]) else -1


def _iterations(target: Op, code: Code) -> str | int:
    kernel, evaluated = kernel_of(target), set(arguments_of(target, HOST_EVAL))
    loop = kernel.loop if kernel and kernel.needs_trip_count else None
    if loop is None or not enclosing(loop, "omp.teams"):
        return 0
    if any(use.value not in evaluated for group in RANGE_GROUPS for use in loop.group(group)):
        return 0
    code.comment("omp.target: count the iterations, by which the runtime may choose the number of teams")
    return code.arithmetic("iterations", "add", Iterations(loop, code).range.last, code.constant(1))

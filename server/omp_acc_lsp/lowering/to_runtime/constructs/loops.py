"""Lowers `omp.distribute`, `omp.wsloop` and `omp.simd`, alone or composite, with their `omp.loop_nest`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from omp_acc_lsp.dialects.omp.constructs import RANGE_GROUPS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I64
from omp_acc_lsp.lowering.to_runtime.barriers import (
    barrier,
    end_cancellation,
    end_with_barrier,
    gather_team,
    is_cancellable,
)
from omp_acc_lsp.lowering.to_runtime.clauses.linear import LINEAR, Linear, linear_iteration, linear_variables
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE, Privates
from omp_acc_lsp.lowering.to_runtime.clauses.reductions import REDUCTION, Reductions, modifier_of
from omp_acc_lsp.lowering.to_runtime.clauses.schedules import (
    Range,
    Schedule,
    dispatched,
    shared_by_team_number,
    shared_statically,
)
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.comments import ops_with_comments
from omp_acc_lsp.lowering.to_runtime.constructs.ordered import begin_doacross, is_doacross
from omp_acc_lsp.lowering.to_runtime.constructs.scan import Scan, is_scanned
from omp_acc_lsp.lowering.to_runtime.iterations import Iterations
from omp_acc_lsp.lowering.to_runtime.table import construct, part, refusal

# These permit or promise something, and a plain loop is right without making use of it.
_ORDER = ("order", "order_mod")
_SIMD_HINTS = ("aligned_vars", "alignments", "if_expr", "nontemporal_vars", "safelen", "simdlen")

_SCHEDULE = ("schedule_kind", "schedule_chunk", "schedule_mod", "schedule_simd")
_KINDS = {schedule.name.lower(): schedule for schedule in Schedule if schedule < Schedule.DISTRIBUTE_CHUNKED}

part("omp.loop_nest", *RANGE_GROUPS, "loop_inclusive", "collapse_num_loops")


@construct("omp.distribute", "dist_schedule_static", "dist_schedule_chunk_size", *_ORDER, *PRIVATE)
@construct("omp.wsloop", "nowait", "ordered", *_SCHEDULE, *_ORDER, *LINEAR, *PRIVATE, *REDUCTION)
@construct("omp.simd", *_SIMD_HINTS, *_ORDER, *LINEAR, *PRIVATE, *REDUCTION)
def loop(op: Op, code: Code) -> None:
    wrappers, nest = wrappers_and_nest(op, code)
    distribute, wsloop = wrappers.get("omp.distribute"), wrappers.get("omp.wsloop")
    if wsloop and _needs_whole_team(wsloop):
        gather_team(op, code)

    with ExitStack() as ends:
        linear = [
            variable
            for wrapper in wrappers.values()
            for variable in ends.enter_context(variables_of(wrapper, nest, code, is_for_team=wsloop is not None))
        ]
        scan = Scan(list(wrappers.values()), nest, code) if is_scanned(nest) else None
        if scan:
            ends.callback(scan.clean_up)
        is_ordered = wsloop is not None and (scan is not None or _has_ordered_regions(wsloop))
        iterations = Iterations(nest, code)
        own = iterations.range
        if distribute:
            own = ends.enter_context(_among_teams(distribute, code, own, is_in_parallel=wsloop is not None))
        if wsloop:
            own = ends.enter_context(_among_threads(wsloop, code, own, iterations, is_ordered=is_ordered))
        if "omp.simd" in wrappers:
            code.comment("omp.simd: a plain loop, which LLVM may vectorize as it would any other")
        with code.counting("iteration", *own) as number:
            with (
                iterations.numbered(number),
                linear_iteration(linear, code, number, iterations.range.last),
                scan.iteration() if scan else nullcontext(),
            ):
                code.region(nest.regions[0], "loop_nest")
            if is_ordered:
                code.comment("omp.wsloop: ordered; the turn passes to the next iteration")
                code.kmpc(runtime.DISPATCH_FINI)


def wrappers_and_nest(op: Op, code: Code) -> tuple[dict[str, Op], Op]:
    """Returns `op` and the wrappers in it by their names, and the `omp.loop_nest` that they hold."""
    wrappers: dict[str, Op] = {}
    while op.name != "omp.loop_nest":
        wrappers[op.name] = op
        [op] = ops_with_comments(op, code)
    return wrappers, op


@contextmanager
def variables_of(wrapper: Op, nest: Op, code: Code, *, is_for_team: bool) -> Iterator[list[Linear]]:
    """Sets up and finishes a wrapper's private, reduction and linear variables, around the whole composite loop."""
    privates = Privates(wrapper, code)
    reductions = None if is_scanned(nest) else Reductions(wrapper, code)
    linear = list(linear_variables(wrapper, code))
    if is_for_team and linear:
        code.comment("linear: no thread hands a value back before all have read the first")
        barrier([wrapper, *wrapper.ancestors()], code)
    elif is_for_team:
        privates.wait_for_team()
    yield linear
    if reductions and wrapper.name == "omp.simd":
        reductions.combine_alone(is_shared=is_for_team)
    elif reductions:
        reductions.combine_across_threads()
    privates.release(code)
    if wrapper.name == "omp.wsloop":
        end_with_barrier(wrapper, code)


@contextmanager
def _among_teams(op: Op, code: Code, whole: Range, *, is_in_parallel: bool) -> Iterator[Range]:
    stated = op.operand("dist_schedule_chunk_size")
    chunk = stated and code.use_as(stated, I64, "distribute.chunk_size")
    schedule = Schedule.DISTRIBUTE_CHUNKED if chunk else Schedule.DISTRIBUTE
    # Outside `omp.teams` the runtime's schedule would look for a league that may not exist.
    is_in_league = not is_in_parallel and op.parent is not None and op.parent.name == "omp.teams"
    with (
        shared_statically(op, code, whole, schedule, chunk)
        if is_in_league
        else shared_by_team_number(code, whole, chunk)
    ) as own:
        yield own


@contextmanager
def _among_threads(op: Op, code: Code, whole: Range, iterations: Iterations, *, is_ordered: bool) -> Iterator[Range]:
    kind, modifier = attribute_text(op, "schedule_kind") or "static", attribute_text(op, "schedule_mod")
    if kind not in _KINDS:
        raise refusal(op, "schedule_kind", f"schedule({kind})")
    size = op.operand("schedule_chunk")
    chunk = size and code.use_as(size, I64, "wsloop.chunk_size")
    schedule = Schedule.STATIC_CHUNKED if chunk and kind == "static" else _KINDS[kind]
    has_dependences = "ordered" in op.attributes and is_doacross(op)
    if has_dependences:
        begin_doacross(op, iterations, code)
    if is_ordered:
        sharing = dispatched(op, code, whole, schedule, chunk, "ordered")
    elif kind == "static":
        sharing = shared_statically(op, code, whole, schedule, chunk)
    else:
        is_monotonic = modifier == "monotonic" or has_dependences
        sharing = dispatched(op, code, whole, schedule, chunk, "monotonic" if is_monotonic else "nonmonotonic")
    with sharing as own:
        yield own
    if has_dependences:
        code.kmpc(runtime.DOACROSS_FINI)
    end_cancellation(op, code)
    if op.parent and op.parent.name == "omp.distribute" and is_cancellable(op):
        code.comment("omp.distribute: the team's next range is a new loop, which may be cancelled in its turn")
        barrier([op, *op.ancestors()], code)


def _needs_whole_team(wsloop: Op) -> bool:
    """Returns whether the threads of the loop share a record in the runtime, or wait for each other's iterations."""
    is_static = attribute_text(wsloop, "schedule_kind") in ("", "static")
    return not is_static or "ordered" in wsloop.attributes or bool(modifier_of(wsloop)) or is_cancellable(wsloop)


def _has_ordered_regions(wsloop: Op) -> bool:
    return "ordered" in wsloop.attributes and not is_doacross(wsloop)

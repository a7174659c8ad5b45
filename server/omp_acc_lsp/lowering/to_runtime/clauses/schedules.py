"""Divides a range of iteration numbers among threads, teams or tasks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I32, I64
from omp_acc_lsp.lowering.to_runtime.barriers import cancellable, is_cancellable
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined


class Schedule(IntEnum):
    STATIC_CHUNKED = 33
    STATIC = 34
    DYNAMIC = 35
    GUIDED = 36
    RUNTIME = 37
    AUTO = 38
    DISTRIBUTE_CHUNKED = 91
    DISTRIBUTE = 92

    @property
    def in_words(self) -> str:
        return self.name.lower().replace("_", ", ")


_MODIFIERS = {"ordered": 32, "monotonic": 1 << 29, "nonmonotonic": 1 << 30}
_TASKS_PER_THREAD = 10


class Range(NamedTuple):
    """An inclusive range of `i64` values. It is empty if `last` is less than `first`."""

    first: str
    last: str


class _BoundSlots:
    """The stack slots to which the runtime writes the bounds of a thread's iterations."""

    def __init__(self, code: Code, name_hint: str) -> None:
        self._code, self._name_hint = code, name_hint
        self.first, self.last, self.stride = (
            code.slot(f"{name_hint}.{name}.slot", I64) for name in ("first", "last", "stride")
        )
        self.slots = code.slot(f"{name_hint}.has_last.slot", I32), self.first, self.last, self.stride

    def read(self) -> Range:
        code, name_hint = self._code, self._name_hint
        return Range(code.load(f"{name_hint}.first", self.first, I64), code.load(f"{name_hint}.last", self.last, I64))


@contextmanager
def shared_statically(
    op: Op, code: Code, whole: Range, schedule: Schedule, chunk: str | None = None
) -> Iterator[Range]:
    """Writes a static schedule. The code written in the `with` block runs for each range of this thread."""
    name_hint = op.name.removeprefix("omp.")
    bounds, one = _BoundSlots(code, name_hint), code.constant(1)
    code.comment(f"{op.name}: schedule {schedule.value} ({schedule.in_words}) narrows the range to this caller's share")
    code.store(whole.first, bounds.first, I64)
    code.store(whole.last, bounds.last, I64)
    code.store(one, bounds.stride, I64)
    code.kmpc(runtime.FOR_STATIC_INIT, code.integer(schedule.value), *bounds.slots, one, chunk or one)
    own = bounds.read()
    if chunk:
        stride = code.load(f"{name_hint}.stride", bounds.stride, I64)
        reach = code.arithmetic(f"{name_hint}.reach", "sub", own.last, own.first)
        with cancellable(op, code), _chunks(code, name_hint, Range(own.first, whole.last), reach, stride) as piece:
            yield piece
    else:
        with cancellable(op, code):
            yield own
    code.comment(f"{op.name}: this caller's share is done")
    code.kmpc(runtime.FOR_STATIC_FINI)


@contextmanager
def dispatched(
    op: Op, code: Code, whole: Range, schedule: Schedule, chunk: str | None, *modifiers: str
) -> Iterator[Range]:
    """Writes a dynamic schedule, in which each thread asks the runtime for one range after another."""
    bounds, one = _BoundSlots(code, "wsloop"), code.constant(1)
    number = schedule + sum(_MODIFIERS[modifier] for modifier in modifiers)
    terms = [f"{schedule.value} ({schedule.in_words})", *(f"{_MODIFIERS[name]:#x} ({name})" for name in modifiers)]
    code.comment(f"{op.name}: schedule {' + '.join(terms)}")
    code.kmpc(runtime.DISPATCH_INIT, code.integer(number), *whole, one, chunk or one)
    ask, work, done = (code.names.block(f"wsloop.{name}") for name in ("ask", "chunk", "done"))

    def ask_for_range(block: str, if_found: str) -> None:
        code.label(block)
        code.comment(f"{op.name}: the next range, or 0 once there is none")
        found = code.kmpc(runtime.DISPATCH_NEXT, *bounds.slots, name_hint="wsloop.found")
        has_work = code.compare("wsloop.has_work", "ne", found, code.integer(0), I32)
        code.add(f"llvm.cond_br {has_work}, {if_found}, {done}")

    if is_cancellable(op):
        code.exits[op] = code.names.block("wsloop.skip")
    code.add(f"llvm.br {ask}")
    ask_for_range(ask, work)
    code.label(work)
    yield bounds.read()
    code.add(f"llvm.br {ask}")
    if skip := code.exits.pop(op, None):
        # The runtime can reuse its record of the loop only when each thread has been told that nothing is left.
        ask_for_range(skip, skip)
    code.label(done)


@contextmanager
def shared_by_team_number(code: Code, whole: Range, chunk: str | None) -> Iterator[Range]:
    """Writes a `distribute` schedule for a range from 0. Each thread computes its ranges from its team's number."""
    # Inside a serialized parallel region the runtime does not know the league, so it is queried before the fork.
    caller = code.outer if isinstance(code, Outlined) and code.op.name == "omp.parallel" else code
    caller.comment("omp.distribute: which team this is, and of how many")
    team = caller.resized("team", caller.call(runtime.GET_TEAM_NUM, [], "team.i32"), I32, I64)
    teams = caller.resized("teams", caller.call(runtime.GET_NUM_TEAMS, [], "teams.i32"), I32, I64)
    if isinstance(code, Outlined) and caller is not code:
        team, teams = code.capture(team, I64), code.capture(teams, I64)
    code.comment(f"omp.distribute: the teams take {'the chunks in turn' if chunk else 'one even share each'}")
    one = code.constant(1)
    count = code.arithmetic("distribute.count", "add", whole.last, one)
    if chunk:
        size = code.intrinsic("distribute.chunk", "smin", chunk, count)
        size = code.intrinsic("distribute.size", "smax", size, one)
        first = code.arithmetic("distribute.first", "mul", team, size)
        stride = code.arithmetic("distribute.stride", "mul", teams, size)
        reach = code.arithmetic("distribute.reach", "sub", size, one)
        with _chunks(code, "distribute", Range(first, whole.last), reach, stride) as piece:
            yield piece
        return
    yield _even_share(code, "distribute", count, teams, team)


@contextmanager
def shared_among_tasks(op: Op, code: Code, whole: Range) -> Iterator[Range]:
    """Writes a loop over the tasks of a task loop. They get the ranges that `__kmpc_taskloop` would give them."""
    one, stated = code.constant(1), op.operand("grainsize") or op.operand("num_tasks")
    if stated:
        size = code.intrinsic("taskloop.size", "smax", code.use_as(stated, I64, "taskloop.stated"), one)
    else:
        code.comment(f"{op.name}: {_TASKS_PER_THREAD} tasks for each thread of the team")
        threads = code.resized("threads", code.call(runtime.BOUND_NUM_THREADS, [code.ident()], "threads.i32"), I32, I64)
        size = code.arithmetic("taskloop.size", "mul", threads, code.constant(_TASKS_PER_THREAD))
    if op.operand("grainsize") and attribute_text(op, "grainsize_mod") == "strict":
        code.comment(f"{op.name}: each task but the last gets exactly `grainsize` iterations")
        with _chunks(code, "taskloop", whole, code.arithmetic("taskloop.reach", "sub", size, one), size) as piece:
            yield piece
        return
    code.comment(f"{op.name}: each task gets an even share of the iterations")
    count = code.arithmetic("taskloop.count", "add", whole.last, one)
    if op.operand("grainsize"):
        size = code.intrinsic("taskloop.wanted", "smax", code.arithmetic("taskloop.grains", "udiv", count, size), one)
    tasks = code.intrinsic("taskloop.tasks", "smin", size, count)
    with code.repeating("taskloop.number", tasks, I64, "") as number:
        yield _even_share(code, "taskloop", count, tasks, number)


def _even_share(code: Code, name_hint: str, count: str, parts: str, part: str) -> Range:
    """Returns one of `parts` ranges of `count` iterations. The first ones take one each of those that are left over."""
    share = code.arithmetic(f"{name_hint}.share", "udiv", count, parts)
    spare = code.arithmetic(f"{name_hint}.spare", "urem", count, parts)

    def start_of(name_hint: str, number: str) -> str:
        even = code.arithmetic(f"{name_hint}.even", "mul", number, share)
        return code.arithmetic(name_hint, "add", even, code.intrinsic(f"{name_hint}.extra", "smin", number, spare))

    first = start_of(f"{name_hint}.first", part)
    end = start_of(f"{name_hint}.end", code.arithmetic(f"{name_hint}.following", "add", part, code.constant(1)))
    return Range(first, code.arithmetic(f"{name_hint}.last", "sub", end, code.constant(1)))


@contextmanager
def _chunks(code: Code, name_hint: str, starts: Range, reach: str, stride: str) -> Iterator[Range]:
    with code.counting(f"{name_hint}.chunk", *starts, stride) as first:
        unclipped = code.arithmetic(f"{name_hint}.chunk.end", "add", first, reach)
        yield Range(first, code.intrinsic(f"{name_hint}.chunk.last", "smin", unclipped, starts.last))

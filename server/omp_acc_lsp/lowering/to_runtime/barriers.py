"""Writes a team's barriers, and the jumps that leave a cancelled construct.

The threads of a cancelled team may be at different barriers. They meet all the same, because each leaves the parallel
region through exactly one `__kmpc_cancel_barrier` that sees the request.

The runtime has room for one request for each team. A team therefore gathers before a loop that can be cancelled too, so
that the two requests are never pending together.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile

from omp_acc_lsp.dialects.host.functions import CALLS
from omp_acc_lsp.dialects.omp.constructs import CANCELLATION, TASKLOOPS
from omp_acc_lsp.dialects.omp.teams import NEW_TEAM, WAITING, barrier_behind, called_function, partial_region_around
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text, enclosing
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import I32, Cancellation, Ident
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.text.phrases import quoted

_LEFT_BY = {
    Cancellation.PARALLEL: ("omp.parallel",),
    Cancellation.LOOP: ("omp.wsloop",),
    Cancellation.SECTIONS: ("omp.sections",),
    Cancellation.TASKGROUP: ("omp.task", *TASKLOOPS),
}
# A jump out of one of these needs nothing but its `Code.cleanups`.
_MAY_BE_CROSSED = (
    *("omp.canonical_loop", "omp.loop_nest", "omp.distribute", "omp.wsloop", "omp.simd", "omp.taskloop.wrapper"),
    *("omp.section", "omp.sections", "omp.scope", "omp.taskgroup"),
)


def kind_of(cancellation: Op) -> Cancellation:
    return Cancellation[attribute_text(cancellation, "cancel_directive").upper()]


def construct_left_by(cancellation: Op) -> Op | None:
    return enclosing(cancellation, *_LEFT_BY[kind_of(cancellation)])


def is_cancellable(construct: Op) -> bool:
    return any(op.name in CANCELLATION and construct_left_by(op) is construct for op in construct.walk())


def cancellable_team(code: Code) -> Op | None:
    """Returns the parallel region that is being written into `code`, if it can be cancelled."""
    return next((op for op in code.exits if op.name == "omp.parallel"), None)


@contextmanager
def cancellable(op: Op, code: Code) -> Iterator[None]:
    """Makes a cancellation of `op` go on after what is written in the `with` block."""
    if not is_cancellable(op):
        yield
        return
    code.exits[op] = code.names.block(f"{op.name.removeprefix('omp.')}.exit")
    if op.name == "omp.parallel":
        _gather_before_calls(op, code)
    yield
    if op.name == "omp.parallel":
        code.comment("end of omp.parallel: meet the threads that have cancelled it")
        cancel_barrier(code)
    code.add(f"llvm.br {code.exits[op]}")
    code.label(code.exits.pop(op))


@contextmanager
def leaving_if(result: str, inside: Iterable[Op], construct: Op, code: Code) -> Iterator[None]:
    """If the runtime's `result` is not 0, runs the `with` block and leaves `construct` from the constructs `inside`."""
    leave, stay = code.names.block("cancelled"), code.names.block("not_cancelled")
    code.add(f"llvm.cond_br {code.compare('is_cancelled', 'ne', result, code.integer(0), I32)}, {leave}, {stay}")
    code.label(leave)
    yield
    for crossed in takewhile(lambda op: op is not construct, inside):
        if crossed.name not in _MAY_BE_CROSSED:
            raise UnsupportedError(crossed, f"cancelling the {quoted(construct.name)} around it would skip its end")
        for clean_up in reversed(code.cleanups[crossed]):
            clean_up()
    code.add(f"llvm.br {code.exits[construct]}")
    code.label(stay)


def cancel_barrier(code: Code, flags: Ident = Ident.IMPLICIT_BARRIER) -> str:
    return code.kmpc(runtime.CANCEL_BARRIER, name_hint="cancellation", flags=flags)


def barrier(inside: Iterable[Op], code: Code, flags: Ident = Ident.IMPLICIT_BARRIER) -> None:
    """Writes a barrier in the constructs `inside`, the innermost first. It is a cancellation point of its team."""
    if team := cancellable_team(code):
        with leaving_if(cancel_barrier(code, flags), inside, team, code):
            pass
        code.comment("no thread may cancel before all have seen that none has")
    code.kmpc(runtime.BARRIER, flags=flags)


def end_with_barrier(op: Op, code: Code) -> None:
    if "nowait" not in op.attributes:
        code.comment(f"end of {op.name}: the implicit barrier")
        barrier(op.ancestors(), code)


def gather_team(op: Op, code: Code) -> None:
    """Goes before something that either all threads of a team must do, or none. It is written in place of `op`."""
    if cancellable_team(code):
        code.comment("the whole team is needed for what follows, so leave now if it is cancelled")
        barrier(op.ancestors(), code)


def end_cancellation(op: Op, code: Code) -> None:
    """Has the runtime forget that a loop or `omp.sections` is cancelled. Another barrier must follow."""
    if "nowait" not in op.attributes and is_cancellable(op):
        code.comment(f"{op.name}: this barrier ends its cancellation")
        cancel_barrier(code)


def _gather_before_calls(team: Op, code: Code) -> None:
    """A called function cannot leave the parallel region, so it would wait forever for a thread that has."""
    scope = code.output.scope_of(team)
    for call in (op for op in _run_together(team) if op.name in CALLS):
        if barrier_behind(call, scope):
            code.preludes[call] = partial(gather_team, call, code)
        elif found := _team_construct_behind(call, scope):
            reason = f"this call may reach an {quoted(found.name)}, which needs the threads that have cancelled it"
            raise UnsupportedError(team, reason, call.place)


def _team_construct_behind(call: Op, scope: SymbolScope) -> Op | None:
    """Returns a barrier or a worksharing construct of the caller's team that the call may reach."""
    pending, seen = [call], set()
    while pending:
        op = pending.pop()
        if op.name in WAITING:
            return op
        if (function := called_function(op, scope)) and function not in seen:
            seen.add(function)
            pending += _run_together(function)
    return None


def _run_together(outer: Op) -> Iterator[Op]:
    """Yields the ops of a parallel region or a function that all threads of its team may run."""
    return (op for op in outer.walk() if enclosing(op, *NEW_TEAM) is outer and not partial_region_around(op))

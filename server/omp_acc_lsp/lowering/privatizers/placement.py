"""Decides where the code for a `private` clause goes, or why the clause must stay."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.constructs import CANCELLATION, COMPOSITE, TASKLOOP_WRAPPERS, TASKLOOPS, is_loop_wrapper
from omp_acc_lsp.ir.core import Block, Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.lowering.privatizers.variables import (
    ATTRIBUTES,
    GROUP,
    NEEDS_BARRIER,
    PrivateVariable,
    variables_of,
)
from omp_acc_lsp.lowering.rewriter import CannotRewriteError
from omp_acc_lsp.rewrite.op_editing import argument_holders, can_remove_clause
from omp_acc_lsp.text.phrases import quoted

_NEVER = {
    "omp.task": "a task may be deferred, and its variables are set up when it is created, not when it runs",
    **dict.fromkeys(
        (*TASKLOOPS, *TASKLOOP_WRAPPERS), "each task of the loop needs its own variables, set up when it is created"
    ),
    "omp.target": "the region runs on a device, which reaches the original variables only through maps",
}
# The thread that meets one of these runs its regions, so they can use that thread's stack.
_SAME_THREAD = frozenset(
    [f"omp.{name}" for name in ("wsloop", "simd", "distribute", "sections", "section", "single", "scope", "critical")]
    + [f"omp.{name}" for name in ("master", "masked", "ordered.region", "taskgroup", "target_data", "loop_nest")]
    + ["fir.if", "fir.do_loop", "fir.iterate_while", "scf.if", "scf.for", "scf.while", "scf.execute_region"]
)


class Plan(NamedTuple):
    op: Op
    variables: list[PrivateVariable]
    around: Op | None  # the op that the code goes around; None if it goes inside the region
    has_barrier: bool

    @property
    def block(self) -> Block:
        """The block in which the variables are set up."""
        return self.around.block if self.around else self.op.regions[0].blocks[0]


def has_private_clause(op: Op) -> bool:
    return op.dialect == "omp" and bool(op.fields.groups.get(GROUP))


def plan_for(op: Op, module: Module) -> Plan:
    """Returns the plan for an op's `private` clause, or raises `CannotRewriteError`."""
    stack = [op, *takewhile(is_loop_wrapper, op.ancestors())] if is_loop_wrapper(op) else [op]
    around = stack[-1] if _holds_no_code(op) else None
    for member in stack:
        if member.name in _NEVER:
            raise CannotRewriteError(_NEVER[member.name])
    if op.group("allocate_vars"):
        raise CannotRewriteError("the `allocate` clause asks for memory from an allocator, not from the stack")
    if op.name == "omp.loop" and _binds_to_teams(op):
        raise CannotRewriteError("a loop that binds to teams may be shared among threads that do not exist yet")
    if around and around.parent is None:
        raise CannotRewriteError("the construct is not in a function")
    if enclosing(op, "omp.private"):
        raise CannotRewriteError("the construct is itself part of a privatizer")
    if not can_remove_clause(op, ATTRIBUTES):
        raise CannotRewriteError("the op cannot be written again without it")
    variables = variables_of(op, module)
    if any(len(arguments_of(holder, GROUP)) != len(variables) for holder in argument_holders(op)):
        raise CannotRewriteError("a section does not have the arguments that it defines")
    for variable in variables:
        _check_is_in_reach(variable, stack, module)
    if op.name == "omp.parallel" and any(variable.dealloc for variable in variables) and _may_be_cancelled(op):
        raise CannotRewriteError("a cancelled thread leaves the region early, and would skip the inlined `dealloc`")
    return Plan(op, variables, around, _has_barrier(op, stack[-1], variables))


def stack_block(block: Block) -> Block:
    """Returns the entry block of the enclosing function or outlined region, where no loop repeats an allocation."""
    while (owner := block.parent) and owner.parent:
        owners = [owner, *takewhile(_holds_no_code, owner.ancestors())]
        if owners[-1].parent is None or any(op.name not in _SAME_THREAD for op in owners):
            break
        block = owners[-1].block
    return block.region.blocks[0] if block.region else block


def _holds_no_code(op: Op) -> bool:
    return is_loop_wrapper(op) or op.name == "omp.sections"


def _binds_to_teams(loop: Op) -> bool:
    if bind := loop.attributes.get("bind_kind"):
        return "teams" in bind.cases
    return next((op.name for op in loop.ancestors() if op.dialect == "omp"), "") == "omp.teams"


def _check_is_in_reach(variable: PrivateVariable, stack: list[Op], module: Module) -> None:
    """Raises if the original is an argument of a loop wrapper that will not exist before the composite construct."""
    value = variable.original.value
    if value is None or value.owner not in stack:
        return
    try:
        if value in (outer.argument for outer in plan_for(value.owner, module).variables):
            return
    except CannotRewriteError:
        pass
    raise CannotRewriteError(
        f"{quoted(value.name)} exists only inside {quoted(value.owner.name)}, where no code can go"
    )


def _may_be_cancelled(parallel: Op) -> bool:
    return any(
        op.name in CANCELLATION
        and any("parallel" in attribute.cases for attribute in op.attributes.values())
        and enclosing(op, "omp.parallel") is parallel
        for op in parallel.walk()
    )


def _has_barrier(op: Op, outermost: Op, variables: list[PrivateVariable]) -> bool:
    """Returns whether a barrier must keep a thread from writing an original that another has yet to read."""
    if NEEDS_BARRIER not in op.attributes or outermost.name == "omp.simd":
        return False
    bind = outermost.attributes.get("bind_kind")
    is_team_wide = outermost.name in ("omp.parallel", "omp.wsloop", "omp.sections") or (
        bind is not None and "parallel" in bind.cases
    )
    is_composite_parallel = outermost.name == "omp.parallel" and COMPOSITE in outermost.attributes
    # A kernel whose values are evaluated on the host may have no other omp op beside its loop.
    is_in_kernel = any(outer.name == "omp.target" and outer.group("host_eval_vars") for outer in op.ancestors())
    if is_team_wide and not is_composite_parallel and not is_in_kernel:
        return True
    if any(variable.copy for variable in variables):
        raise CannotRewriteError("it needs a barrier after its copies, and `omp.barrier` is not allowed there")
    return False  # LLVM too has none unless there is a copy

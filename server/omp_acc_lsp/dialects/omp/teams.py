"""What the threads of a team run, also by way of calls, and where they wait for each other."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.host.functions import FUNCTIONS, RETURNS, callee_of
from omp_acc_lsp.dialects.omp.constructs import TASKLOOPS
from omp_acc_lsp.ir.core import Block, Op, Region
from omp_acc_lsp.ir.dominance import Dominance
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.ir.symbol_scope import SymbolScope

WAITING = ("omp.barrier", "omp.wsloop", "omp.sections", "omp.single", "omp.workshare", "omp.scope")
NEW_TEAM = ("omp.parallel", "omp.teams", "omp.target", *FUNCTIONS)
# For each of these regions, the reason why the threads of a team are not all in it together.
WHY_PARTIAL = {
    **dict.fromkeys(("omp.single", "omp.master", "omp.masked", "omp.section", "omp.task"), "one thread runs"),
    **dict.fromkeys(("omp.critical", "omp.ordered.region"), "one thread at a time runs"),
    **dict.fromkeys(("omp.wsloop", *TASKLOOPS), "the threads run different iterations of"),
}
# The thread that meets one of these runs its regions.
_RUN_IN_PLACE = {
    *("fir.do_loop", "fir.iterate_while", "scf.for", "scf.while", "affine.for"),
    *("scf.execute_region", "memref.alloca_scope", "omp.taskgroup", "omp.target_data"),
}
_ENDS = {*RETURNS, "omp.terminator", "scf.yield"}


def waits(op: Op) -> bool:
    """Returns whether `op` is a barrier or ends in one."""
    return op.name in WAITING and "nowait" not in op.attributes


def partial_region_around(op: Op) -> Op | None:
    """Returns the innermost construct around `op` that the threads of its team are not all in together."""
    for outer in op.ancestors():
        if outer.name in WHY_PARTIAL:
            return outer
        if outer.name in NEW_TEAM or outer.definition is None:
            break
    return None


def is_first_thread_only(op: Op) -> bool:
    outer = enclosing(op, "omp.master", "omp.masked", "omp.parallel", "omp.teams")
    return outer is not None and outer.name in ("omp.master", "omp.masked") and not outer.operands


def called_function(call: Op, scope: SymbolScope) -> Op | None:
    """Returns the function that a direct call runs, if the module has its body."""
    path = callee_of(call)
    callee = scope.lookup(path, call) if path else None
    return callee if callee and callee.regions and callee.regions[0].blocks else None


def barrier_behind(call: Op, scope: SymbolScope) -> Op | None:
    """Returns an op that waits for the team, and that the call always reaches if each loop runs at least once."""
    pending, seen = [call], set()
    while pending:
        function = called_function(pending.pop(), scope)
        if function is None or function in seen:
            continue
        seen.add(function)
        for op in _always_run(function):
            if waits(op):
                return op
            pending.append(op)
    return None


def _always_run(function: Op) -> Iterator[Op]:
    pending = [function.regions[0]]
    while pending:
        for op in (op for block in _unconditional_blocks(pending.pop()) for op in block.ops):
            yield op
            if op.name in _RUN_IN_PLACE:
                pending += (region for region in op.regions if region.blocks)


def _unconditional_blocks(region: Region) -> list[Block]:
    """Returns the blocks on every path to the region's end, and on every path through a loop that starts at one."""
    blocks, dominance = region.blocks, Dominance(region)
    ends = [block for block in blocks if block.ops and block.ops[-1].name in _ENDS]
    found = [
        blocks[0],
        *(block for block in blocks[1:] if ends and all(dominance.dominates(block, end) for end in ends)),
    ]
    latches: dict[Block, list[Block]] = {}
    for block in filter(dominance.is_reachable, blocks):
        for header in block.successors:
            if dominance.dominates(header, block):
                latches.setdefault(header, []).append(block)
    for header in found:  # it grows, so inner loops are visited too
        if ends := latches.pop(header, []):
            body = (block for block in blocks if block is not header and dominance.dominates(header, block))
            found += (block for block in body if all(dominance.dominates(block, end) for end in ends))
    return list(dict.fromkeys(found))


def run_by(construct: Op, scope: SymbolScope, seen: set[Op]) -> Iterator[Op]:
    """Yields the ops in a construct and in all that its other threads may call, but for the functions in `seen`."""
    pending = [construct]
    while pending:
        for op in pending.pop().walk():
            yield op
            if (function := called_function(op, scope)) and function not in seen and not is_first_thread_only(op):
                seen.add(function)
                pending.append(function)

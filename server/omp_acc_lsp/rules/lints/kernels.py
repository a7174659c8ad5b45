"""What the host must know to launch an `omp.target`, and code that the launch makes run too often."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.constants import constant_op
from omp_acc_lsp.dialects.host.functions import CALLS
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.dialects.omp.declare_target import is_device_module
from omp_acc_lsp.dialects.omp.kernel import TEAM_SIZES, kernel_of, kernel_type, states_kernel_type
from omp_acc_lsp.dialects.omp.renamed import operands_of
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.fixes.hoisting import hoist_to_host
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted, quoted_list


def _teams_in(target: Op) -> Op | None:
    found = [op for op in target.children if op.name == "omp.teams"]
    return found[0] if len(found) == 1 and found[0].is_readable else None


def _ops_beside(inner: Op, target: Op) -> Iterator[Op]:
    """Yields the ops in `target` that are neither inside `inner` nor around it."""
    path = [inner, *inner.ancestors()]
    for child, parent in pairwise(path[: path.index(target) + 1]):
        siblings = (op for op in parent.children if op is not child)
        yield from (op for sibling in siblings for op in sibling.walk())


def _is_clause_argument(value: Value | None, target: Op, *groups: str) -> bool:
    entry = entry_of(value) if value else None
    return entry is not None and entry.clause.op is target and entry.clause.group in groups


def _computed_on_device(uses: list[Use], target: Op) -> list[Use]:
    def is_computed_inside(value: Value) -> bool:
        # Other rules report a value that is computed from a `host_eval` argument, or that is defined outside.
        inputs = value.op.operands if value.op else [value]
        is_passed = any(_is_clause_argument(operand, target, "host_eval_vars") for operand in inputs)
        return not is_passed and (target in value.owner.ancestors() or (value.owner is target and not value.op))

    return [use for use in uses if use.value and is_computed_inside(use.value)]


@op_rule("missing-host-eval", "omp.target", severity=Severity.WARNING)
def missing_host_eval(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A value that the host needs to launch a kernel is computed inside the kernel.

    These are `num_teams` and `thread_limit` of `omp.teams`, and every bound and step of a loop that the teams
    share out. It is an info for a constant number of teams or threads, and for a loop with other work beside it.

    ```diff
     llvm.func @f(%x: !llvm.ptr) {
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
    -  omp.target map_entries(%map -> %y : !llvm.ptr) {
    -    %teams = llvm.load %y : !llvm.ptr -> i32
    +  %n = llvm.load %x : !llvm.ptr -> i32
    +  omp.target host_eval(%n -> %teams : i32) map_entries(%map -> %y : !llvm.ptr) {
         omp.teams num_teams(to %teams : i32) {
           omp.terminator
         }
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    teams = _teams_in(op)
    if teams is None or context.query(is_device_module):
        return
    # flang gives the `thread_limit` of a combined construct to `omp.target` too, and the launch takes that one.
    needed = (name for name in TEAM_SIZES if not operands_of(op, name))
    if sizes := _computed_on_device(operands_of(teams, *needed), op):
        is_constant = all(constant_op(use.value) for use in sizes)
        outcome = f"{seen_on(Translates.TEAM_SIZES_ON_HOST)} launches the kernel as if the clause were not there"
        yield _not_passed(sizes, op, outcome, is_constant, context)
    kernel = kernel_of(op)
    if not context.registry.holds(Translates.TRIP_COUNT_ON_HOST):
        return
    if not kernel or not kernel.loop or not kernel.needs_trip_count:
        return
    if bounds := _computed_on_device(kernel.loop.uses, op):
        # flang leaves the bounds inside when the source has statements beside the loop.
        has_more = any(other.name in CALLS or memory.target_of(other) for other in _ops_beside(kernel.loop, op))
        outcome = f"the host cannot count the iterations, and {seen_on(Translates.TRIP_COUNT_ON_HOST)} crashes"
        yield _not_passed(bounds, op, outcome, has_more, context)


def _not_passed(uses: list[Use], target: Op, outcome: str, is_info: bool, context: CheckContext) -> Finding:
    names = list(dict.fromkeys(use.spelling for use in uses))
    verb = "does" if len(names) == 1 else "do"
    return Finding(
        uses[0].place,
        f"{quoted_list(names, 'and')} {verb} not come through `host_eval`, so {outcome}",
        fixes=hoist_to_host(uses, target, context),
        severity=Severity.INFO if is_info else None,
    )


@op_rule("host-eval-on-device", "omp.target", severity=Severity.WARNING)
def host_eval_on_device(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `omp.target` in a device module has `host_eval`, which only the host's module may have.

    ```diff
    -module attributes {omp.is_target_device = true} {
    +module attributes {omp.is_target_device = false} {
       llvm.func @f(%n: i32) {
         omp.target host_eval(%n -> %teams : i32) {
           omp.teams num_teams(to %teams : i32) {
             omp.terminator
           }
           omp.terminator
         }
         llvm.return
       }
     }
    ```
    """
    if op.operand("host_eval_vars") is not None and context.query(is_device_module):
        message = (
            f"in a device module, {seen_on(Translates.HOST_EVAL_IS_KERNEL_PARAMETER)} makes each `host_eval` value a "
            "parameter of the kernel that the host does not pass; compute it in the region, from `map_entries`"
        )
        yield Finding(op.clause_place("host_eval_vars"), message)


def _effect(op: Op, target: Op) -> str | None:
    """Describes the effect of `op` that is visible outside the kernel. A write to a temporary has none."""
    written = memory.target_of(op)
    if written and _is_clause_argument(memory.owner_of(written.value), target, "map_vars", "has_device_addr_vars"):
        return "write to mapped data"
    # A call with a result may only compute a bound or a clause's value.
    return "call" if not op.results and memory.is_user_call(op) else None


@op_rule("code-beside-teams", "omp.target", severity=Severity.WARNING)
def code_beside_teams(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `omp.target` has work beside its `omp.teams`, which every team then does.

    ```diff
     llvm.func @finish()
     llvm.func @f() {
       omp.target {
         omp.teams {
           omp.terminator
         }
    -    llvm.call @finish() : () -> ()
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    teams = _teams_in(op)
    for other in _ops_beside(teams, op) if teams else ():
        is_construct = other.dialect == "omp" and other.regions and other.parent is op
        if teams and (effect := _effect(other, op) or (quoted(other.name) if is_construct else None)):
            message = (
                f"this {effect} is outside `omp.teams`, but a device starts all the teams with the kernel, "
                "so each runs it and none waits for the others"
            )
            yield Finding(other.place, message, [(teams.place, "the teams")])
            return


@op_rule("code-beside-kernel-loop", "omp.target", severity=Severity.INFO)
def code_beside_kernel_loop(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A kernel that LLVM launches in SPMD mode has sequential work beside its loop, which every thread then does.

    ```diff
     llvm.func @prepare()
     llvm.func @f() {
       omp.target {
    -    llvm.call @prepare() : () -> ()
         %n = llvm.mlir.constant(1 : i32) : i32
         omp.parallel {
           omp.wsloop {
             omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
               omp.yield
             }
           }
           omp.terminator
         }
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    kernel = kernel_of(op)
    if not kernel or not kernel.is_spmd or not kernel.loop:
        return
    if not (states_kernel_type(op) or context.registry.holds(Translates.SPMD_KERNELS)):
        return
    teams = _teams_in(op)
    # `code-beside-teams` covers the code beside the teams, and code in a plain `omp.parallel` is meant for all threads.
    inner = kernel.loop if teams else _parallel_around(kernel.loop, op) or kernel.loop
    for other in _ops_beside(inner, teams or op):
        if effect := _effect(other, op):
            inferred = f"{seen_on(Translates.SPMD_KERNELS)} takes this kernel for one parallel loop"
            reason = f"this kernel is `{kernel_type(op)}`" if states_kernel_type(op) else inferred
            message = f"{reason}, so on a GPU every thread runs this {effect}"
            yield Finding(other.place, message, [(kernel.loop.place, "the loop")])
            return


def _parallel_around(loop: Op, target: Op) -> Op | None:
    nearest = enclosing(loop, "omp.parallel", target.name)
    return None if nearest is target else nearest

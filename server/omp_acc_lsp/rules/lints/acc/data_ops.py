"""The entry op before an acc construct, and the exit op after it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS
from omp_acc_lsp.dialects.acc.data_ops import COPYING_EXIT_OPS, ENTRY_OPS, EXIT_OPS, data_clause_of
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_order import is_inside, precedes
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity, typo_fixes
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.fixes.exit_ops import add_exit_op, move_exit_op, replace_exit_op
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted


class _Exit(NamedTuple):
    name: str
    loss: str  # what goes wrong without it
    severity: Severity = Severity.WARNING


_COPY_BACK = _Exit("acc.copyout", "the results are never copied back to the host")
# This is only a leak, and flang left out some of these ops before LLVM 21.
_RELEASE = _Exit("acc.delete", "the device's copy is never released", Severity.INFO)
_EXITS = {
    **dict.fromkeys(("acc_copy", "acc_copyout", "acc_copyout_zero"), _COPY_BACK),
    **dict.fromkeys(("acc_copyin", "acc_copyin_readonly", "acc_create", "acc_create_zero"), _RELEASE),
    **dict.fromkeys(("acc_present", "acc_no_create", "acc_delete"), _RELEASE),
    **dict.fromkeys(("acc_attach", "acc_detach"), _Exit("acc.detach", "the pointer stays attached", Severity.INFO)),
    **dict.fromkeys(("acc_update_host", "acc_update_self"), _Exit("acc.update_host", "the host is never updated")),
}
# The exit ops must follow these constructs.
_FOLLOWED_BY_EXITS = (
    *(*COMPUTE_CONSTRUCTS, "acc.kernel_environment", "acc.data", "acc.declare"),
    *("acc.exit_data", "acc.update", "acc.declare_exit"),
)


class Users(NamedTuple):
    constructs: list[Op]  # those with the entry op among their data operands, except any inside another
    exits: list[Op]
    is_all: bool  # false if the result also has a use that cannot be followed


def users_of(entry: Op, context: CheckContext) -> Users:
    constructs: list[Op] = []
    exits: list[Op] = []
    is_all = True
    for use in (use for result in entry.results for use in context.unit.uses_of(result)):
        user = use.op
        if constructs and user.name not in EXIT_OPS and is_inside(user, constructs[-1]):
            continue
        if user.dialect != "acc" or not user.is_readable:
            is_all = False
        elif user.name in EXIT_OPS:
            exits += [user] * (use.position == 0)
        elif use.position in user.fields.groups.get("dataClauseOperands", ()) and user not in constructs:
            constructs.append(user)
    return Users(constructs, exits, is_all)


@op_rule("missing-exit-op", *ENTRY_OPS, severity=Severity.WARNING)
def missing_exit_op(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The entry op of a data clause has no exit op of the kind that the clause needs.

    It is a warning if results are lost, and an info if memory is only kept or a pointer stays attached.
    The fix puts the exit op in the block of the entry op, so that it runs once for each entry.

    ```diff
     func.func @f(%x: memref<f32>) {
       %on_device = acc.copyin varPtr(%x : memref<f32>) -> memref<f32> {dataClause = #acc<data_clause acc_copy>}
       acc.serial dataOperands(%on_device : memref<f32>) {
         acc.yield
       }
    +  acc.copyout accPtr(%on_device : memref<f32>) to varPtr(%x : memref<f32>)
       return
     }
    ```
    """
    clause = data_clause_of(op)
    wanted = _EXITS.get(clause)
    if (
        wanted is None
        or not op.results
        or any(user.name == wanted.name for user in context.unit.users_of(op.results[0]))
    ):
        return
    users = users_of(op, context)
    closing = [construct for construct in users.constructs if construct.name in _FOLLOWED_BY_EXITS]
    if not closing or not users.is_all:
        return
    if wanted.severity is Severity.INFO and users.exits:
        return
    # Without a token, it is one step of a deallocation that flang spreads over several functions.
    if closing[-1].name == "acc.declare_exit" and not closing[-1].operand("token"):
        return
    if _has_other_exit(op, wanted, closing[-1], context):
        return
    message = f"this `{clause.removeprefix('acc_')}` has no {quoted(wanted.name)} after its construct, so {wanted.loss}"
    related = [(closing[-1].place, "the construct"), *((other.place, "this is not one") for other in users.exits)]
    if not may_build_fixes(context):
        fixes = []
    elif users.exits:
        fixes = replace_exit_op(wanted.name, clause, op, users.exits[0])
    else:
        fixes = add_exit_op(wanted.name, clause, op, users.constructs)
    yield Finding(op.place, message, related, fixes, wanted.severity)


def _has_other_exit(entry: Op, wanted: _Exit, construct: Op, context: CheckContext) -> bool:
    """Returns whether an exit op follows that names the variable by another value, or that has a syntax error."""
    context.mark_untracked()
    variable = entry.operand("var")
    for op in construct.block.ops[construct.block.ops.index(construct) + 1 :]:
        if op.is_erroneous or (op.name in EXIT_OPS and None in op.operands):
            return True
        if op.name in _FOLLOWED_BY_EXITS:
            break
    origin = memory.variable_of(variable.value) if variable else None
    lookups = [op for op in context.derived(_lookups_by_variable).get(origin, ()) if origin and op is not entry]
    exits = (op for lookup in lookups for op in users_of(lookup, context).exits)
    return any(op.name == wanted.name and precedes(construct, op) for op in exits)


def _lookups_by_variable(unit: Unit) -> dict[Value | None, list[Op]]:
    lookups: dict[Value | None, list[Op]] = {}
    for op in unit.omp_acc_ops:
        for value in op.operands if op.name == "acc.getdeviceptr" else ():
            for source in memory.sources(value, memory.ADDRESSING) if value else ():
                lookups.setdefault(source, []).append(op)
    return lookups


def _entry_of(exit_op: Op) -> Op | None:
    device = exit_op.operand("accVar")
    entry = device and device.defining_op
    return entry if entry and entry.name in ENTRY_OPS and entry.is_readable else None


def _has_branches(op: Op) -> bool:
    return op.block.region is not None and len(op.block.region.blocks) > 1


@op_rule("early-exit-op", *EXIT_OPS, severity=Severity.WARNING)
def early_exit_op(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An exit op runs before or inside the construct that uses its data.

    ```diff
     func.func @f(%x: memref<f32>) {
       %on_device = acc.create varPtr(%x : memref<f32>) -> memref<f32>
    -  acc.delete accPtr(%on_device : memref<f32>)
       acc.serial dataOperands(%on_device : memref<f32>) {
         acc.yield
       }
    +  acc.delete accPtr(%on_device : memref<f32>)
       return
     }
    ```
    """
    entry = _entry_of(op)
    # Without branches, an exit op that is the last use, and beside its entry op, is in time.
    if (
        entry
        and entry.block is op.block
        and context.unit.users_of(entry.results[0])[-1] is op
        and not _has_branches(op)
    ):
        return
    constructs = users_of(entry, context).constructs if entry else []
    late = [other for other in constructs if other.regions and (is_inside(op, other) or precedes(op, other))]
    if not entry or not late or op.name == "acc.update_host":
        return
    construct = late[-1]
    is_within = is_inside(op, construct)
    # A jump out of a data region takes its exit ops along.
    if is_within and construct.name == "acc.data" and len(construct.regions[0].blocks) > 1:
        return
    outcome = "the host gets the data too early, and " if op.name == "acc.copyout" else ""
    message = (
        f"this runs {'inside' if is_within else 'before'} the {quoted(construct.name)} that uses the data, "
        f"so {outcome}the construct works on {'a detached pointer' if op.name == 'acc.detach' else 'released memory'}"
    )
    yield Finding(op.place, message, [(construct.place, "the construct")], move_exit_op(op, entry, constructs))


@op_rule("exit-op-variable", *COPYING_EXIT_OPS, severity=Severity.WARNING)
def exit_op_variable(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An exit op copies the device's data to another variable than the one that it is the copy of.

    ```diff
     func.func @f(%x: memref<f32>, %y: memref<f32>) {
       %on_device = acc.create varPtr(%x : memref<f32>) -> memref<f32> {dataClause = #acc<data_clause acc_copyout>}
       acc.serial dataOperands(%on_device : memref<f32>) {
         acc.yield
       }
    -  acc.copyout accPtr(%on_device : memref<f32>) to varPtr(%y : memref<f32>)
    +  acc.copyout accPtr(%on_device : memref<f32>) to varPtr(%x : memref<f32>)
       return
     }
    ```
    """
    entry, given = _entry_of(op), op.operand("var")
    original = entry and entry.operand("var")
    if not given or not original:
        return
    one, other = _storage(given.value), _storage(original.value)
    if one and other and one != other:
        message = (
            f"{quoted(op.uses[0].spelling)} is the device's copy of {quoted(original.spelling)}, not of "
            f"{quoted(given.spelling)}, so {quoted(original.spelling)} does not get its results"
        )
        is_alike = not context.types.differ(given.type, original.type)
        fixes = typo_fixes(given.place, original.spelling if is_alike else None)
        yield Finding(given.place, message, [(original.place, "the entry op's variable")], fixes)


def _storage(address: Value | None) -> object:
    """Returns what identifies a variable: an allocation, a global's name or a function's argument."""
    owner = memory.owner_of(address)
    if owner is None or owner.op is None:
        is_parameter = owner and owner.owner.name in FUNCTIONS and owner in owner.owner.regions[0].arguments
        return owner if is_parameter else None
    if owner.op.name in memory.GLOBAL_ADDRESSES:
        return memory.global_path(owner.op)
    return owner if owner.op.name in memory.ALLOCATIONS else None

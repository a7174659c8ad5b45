"""Brings a value from outside into an op that is isolated from above."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.dialects.host.constants import LITERALS
from omp_acc_lsp.dialects.omp.clauses import clause_entries
from omp_acc_lsp.dialects.omp.kernel import kernel_of, states_kernel_type
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.rewrite.editing import Change, insert_at_start, insert_before
from omp_acc_lsp.rewrite.variables import variable_of
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix, safe_if
from omp_acc_lsp.rules.fixes.arguments import NewEntry, add_entries
from omp_acc_lsp.rules.fixes.budget import MAX_PER_UNIT
from omp_acc_lsp.rules.fixes.names import names_near
from omp_acc_lsp.rules.omp.host_eval import why_illegal
from omp_acc_lsp.text.phrases import quoted, quoted_list


def bring_inside(use: Use, boundary: Op, context: CheckContext) -> list[Fix]:
    value = use.value
    assert value is not None
    fixes: list[Fix] = []
    if boundary.name == "omp.target" and boundary.is_readable and _is_just_outside(value, boundary):
        kernel = kernel_of(boundary)
        # A loop's bounds and steps must all be passed, or the host still cannot count the iterations.
        launching = [
            other
            for other in (use.op.uses if use.op.is_readable else ())
            if other.value and _is_just_outside(other.value, boundary) and not why_illegal(other, kernel)
        ]
        fixes += _use_argument(use, boundary, is_launching=use in launching)
        if use in launching and not fixes:
            fixes += pass_through_host_eval(boundary, launching, context)
        elif not fixes:
            fixes += _map(use, value, boundary, context)
        if use in launching and use.op.name == "omp.loop_nest" and states_kernel_type(boundary) and fixes:
            return fixes  # the verifier would reject a bound that is defined inside
    return [*fixes, *_copy_constant(use, value, boundary, context)]


def pass_through_host_eval(target: Op, uses: Sequence[Use], context: CheckContext) -> list[Fix]:
    """Passes values that are defined outside `target` to their `uses` inside it."""
    passed = {value: argument.name for value, argument, group in _passed(target) if group == "host_eval_vars"}
    names, entries, changes = names_near(target, context), [], []
    for use in uses:
        if use.value is None or use.type is None:
            return []
        if use.value not in passed:
            passed[use.value] = names.value(f"host_{use.value.name[1:]}")
            entries.append(NewEntry(use.spelling, passed[use.value], use.type))
        changes.append(Change(use.place, passed[use.value]))
    added = add_entries(target, "host_eval_vars", entries) if entries else []
    title = f"Pass {quoted_list([entry.operand for entry in entries], 'and')} through `host_eval`"
    return [Fix.guess(title, *added, *changes)] if added else []


def _is_just_outside(value: Value, boundary: Op) -> bool:
    return value.block.isolated_by is boundary.block.isolated_by


def _passed(target: Op) -> Iterator[tuple[Value | None, Value, str]]:
    """Yields each outer value that `target` receives, with its block argument and its clause's operand group."""
    for entry, argument in zip(clause_entries(target), target.regions[0].arguments, strict=False):
        yield entry.operand.value, argument, entry.clause.group
        source = entry.operand.defining_op
        if mapped := source and source.name == "omp.map.info" and source.operand("var_ptr"):
            yield mapped.value, argument, entry.clause.group


def _use_argument(use: Use, target: Op, *, is_launching: bool) -> Iterator[Fix]:
    for value, argument, group in _passed(target):
        is_legal = is_launching or group != "host_eval_vars"
        if value is use.value and is_legal and not target.context.types.differ(argument.type, use.type):
            title = f"Use the block argument {quoted(argument.name)}"
            yield Fix(title, [Change(use.place, argument.name)], safe_if(group == "host_eval_vars"))


def _map(use: Use, value: Value, target: Op, context: CheckContext) -> Iterator[Fix]:
    uses = [other for other in context.unit.uses_of(value) if other.op.block.isolated_by is target]
    if len(uses) > MAX_PER_UNIT and use != uses[0]:
        return  # it changes every use, so offering it at each would be quadratic
    variable = variable_of(value, context)
    if variable is None or variable.is_assumed:
        return
    names = names_near(target, context)
    info, argument = (names.value(f"{role}_{value.name[1:]}") for role in ("map", "device"))
    if added := add_entries(target, "map_vars", [NewEntry(info, argument, variable.pointer)]):
        yield Fix.guess(
            f"Map {quoted(value.spelling)} to and from the device",
            insert_before(target, [variable.map(info, value.spelling)]),
            *added,
            *(Change(other.place, argument) for other in uses),
        )


def _copy_constant(use: Use, value: Value, boundary: Op, context: CheckContext) -> Iterator[Fix]:
    if value.op is None or value.op.name not in LITERALS:
        return
    outermost = next(op for op in (use.op, *use.op.ancestors()) if op.parent is boundary)
    name = names_near(boundary, context).value(value.name[1:])
    line = name + value.op.whole_place.text.removeprefix(value.name)
    copy = insert_at_start(outermost.block, [line])
    yield Fix.guess(f"Define the constant inside {quoted(boundary.name)}", copy, Change(use.place, name))

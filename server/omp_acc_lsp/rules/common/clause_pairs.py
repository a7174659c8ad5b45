"""Clauses that need or exclude each other, and ops that need at least one of several."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.acc.constructs import DATA_DIRECTIVES
from omp_acc_lsp.dialects.omp.clauses import EXCLUSIVE_FIELDS
from omp_acc_lsp.dialects.omp.renamed import field_name
from omp_acc_lsp.ir.changed_ops import new_fields_in
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_field, integer_of
from omp_acc_lsp.rules.common.fields import field_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import listed, quoted

_STANDALONE_ASYNC = [("async", "asyncOperand")]
_STANDALONE_WAIT = [("wait", "waitOperands")]

_EXCLUSIVE = {
    **EXCLUSIVE_FIELDS,
    **dict.fromkeys(("acc.enter_data", "acc.exit_data"), _STANDALONE_ASYNC + _STANDALONE_WAIT),
    "acc.wait": _STANDALONE_ASYNC,
}
# In each pair, the first field requires the second.
_DEPENDENT = {
    "omp.teams": ("num_teams_lower", "num_teams_upper"),
    "omp.distribute": ("dist_schedule_chunk_size", "dist_schedule_static"),
    **dict.fromkeys(("acc.enter_data", "acc.exit_data", "acc.wait"), ("waitDevnum", "waitOperands")),
}
_DATA = ("dataClauseOperands",)
_ONE_NEEDED = {
    "omp.map.bounds": ("extent", "upper_bound"),
    "omp.scan": ("inclusive_vars", "exclusive_vars"),
    "omp.target_data": ("map_vars", "use_device_addr_vars", "use_device_ptr_vars", "map_iterated"),
    "acc.bounds": ("extent", "upperbound"),
    "acc.data": (*_DATA, "defaultAttr", "ifCond", "asyncOperands", "waitOperands"),
    "acc.declare_exit": (*_DATA, "token"),
    "acc.set": ("defaultAsync", "deviceNum", "device_type"),
    **dict.fromkeys((*DATA_DIRECTIVES, "acc.host_data", "acc.declare", "acc.declare_enter"), _DATA),
}


@op_rule("conflicting-clauses", *_EXCLUSIVE)
def conflicting_clauses(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An op has two clauses that exclude or contradict each other.

    ```diff
     func.func @f(%n: i32) {
       %one = arith.constant 1 : i32
    -  omp.taskloop grainsize(%n : i32) num_tasks(%n : i32) {
    +  omp.taskloop grainsize(%n : i32) {
         omp.loop_nest (%i) : i32 = (%one) to (%n) step (%one) {
           omp.yield
         }
       }
       return
     }
    ```
    """
    for one, other in _EXCLUSIVE[op.name]:
        if has_field(op, one) and has_field(op, other):
            first, second = field_title(op, one), field_title(op, other)
            pair = f"{first} and {second}" if first != second else f"a bare {first} and one with operands"
            yield Finding(
                op.clause_place(other),
                f"{quoted(op.name)} cannot have both {pair}",
                [(op.clause_place(one), "the other one")],
            )


@op_rule("conflicting-clauses", "omp.simd")
def simd_lengths(op: Op, context: CheckContext) -> Iterator[Finding]:
    length, safe = integer_of(op, "simdlen"), integer_of(op, "safelen")
    if length is not None and safe is not None and length > safe > 0:
        related = [(op.clause_place("safelen"), "the longest that is safe")]
        yield Finding(
            op.clause_place("simdlen"), f"`simdlen` is {length}, which is more than `safelen`, {safe}", related
        )


@op_rule("conflicting-clauses", "omp.teams")
def team_bounds(op: Op, context: CheckContext) -> Iterator[Finding]:
    lower, upper = op.operand("num_teams_lower"), op.operand(upper_group := field_name(op, "num_teams_upper"))
    if lower and (count := len(op.group(upper_group))) > 1:
        yield Finding(lower.place, f"`num_teams` can have a lower bound only with one upper bound, but has {count}")
    elif (
        lower
        and upper
        and lower.stated_type
        and upper.stated_type
        and context.types.differ(lower.stated_type, upper.stated_type)
    ):
        message = (
            "the bounds of `num_teams` need one type, "
            f"but have {quoted(lower.stated_type)} and {quoted(upper.stated_type)}"
        )
        yield Finding(op.clause_place(upper_group), message)


@op_rule("missing-clause", *_ONE_NEEDED, is_local=True)
def missing_clause(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An op lacks a clause that it must have, or that another of its clauses needs.

    ```diff
     func.func @f(%n: index) {
    -  %bounds = acc.bounds lowerbound(%n : index)
    +  %bounds = acc.bounds lowerbound(%n : index) extent(%n : index)
       return
     }
    ```
    """
    if new_fields_in(op):
        return  # a clause that the user's tree has added may do as well
    fields = [field for field in _ONE_NEEDED[op.name] if context.registry.has(op.name, field)]
    if fields and not any(has_field(op, field) for field in fields):
        wanted = listed([field_title(op, field) for field in fields[: 2 if op.name == "acc.data" else None]])
        yield Finding(op.place, f"{quoted(op.name)} needs {wanted}")


@op_rule("missing-clause", *_DEPENDENT, is_local=True)
def dependent_clause(op: Op, context: CheckContext) -> Iterator[Finding]:
    clause, needed = (field_name(op, name) for name in _DEPENDENT[op.name])
    if has_field(op, clause) and not has_field(op, needed):
        what = field_title(op, needed) if needed != "waitOperands" else "the queues to wait for"
        yield Finding(
            op.clause_place(clause),
            f"{field_title(op, clause)} needs {what if what != field_title(op, clause) else 'an upper bound'}",
        )

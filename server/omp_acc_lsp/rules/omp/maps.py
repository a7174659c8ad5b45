"""The map entries of the target constructs."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.omp.maps import FORBIDDEN_FLAGS, MAP_GROUPS, map_direction, map_flags
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.rules.common.fields import wrong_sources
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule, written
from omp_acc_lsp.text.phrases import quoted, quoted_list


@op_rule("not-a-map", *FORBIDDEN_FLAGS, "omp.map.info", only_if=written("map_vars", *MAP_GROUPS))
def not_a_map(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A clause that takes the results of `omp.map.info` is given something else, such as the variable itself.

    ```diff
     func.func @f(%x: !llvm.ptr) {
    -  omp.target_enter_data map_entries(%x : !llvm.ptr)
    +  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
    +  omp.target_enter_data map_entries(%map : !llvm.ptr)
       return
     }
    ```
    """
    for group in ("map_vars", *MAP_GROUPS):
        for use, finding in wrong_sources(op, group):
            is_accepted = use.defining_op and context.registry.holds(Verifies.NON_MAP_OPERAND_IS_NOT_FATAL)
            yield finding._replace(severity=Severity.WARNING) if is_accepted else finding


def _maps(op: Op) -> Iterator[tuple[Use, Op]]:
    for use in op.group("map_vars"):
        source = use.defining_op
        if source and source.name == "omp.map.info" and source.is_readable:
            yield use, source


@op_rule("map-type", *FORBIDDEN_FLAGS)
def map_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A construct is given a map of a type that it does not allow.

    Only `omp.target_exit_data` deletes. It has no `to`, and `omp.target_enter_data` no `from`. An
    `omp.target_update` moves each variable one way, without `always`, `close` or `implicit`.

    ```diff
     func.func @f(%x: !llvm.ptr) {
    -  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(from) capture(ByRef) -> !llvm.ptr
    +  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
       omp.target_enter_data map_entries(%map : !llvm.ptr)
       return
     }
    ```
    """
    directions: dict[Value | None, str] = {}
    for use, source in _maps(op):
        flags, variable = map_flags(source), source.operand("var_ptr")
        direction = map_direction(source)
        if "map_type" not in source.attributes:
            is_checked_here = context.registry.holds(Verifies.MAP_USER_CHECKS_FOR_MAP_TYPE)
            problem = "needs a map with `map_clauses`" if is_checked_here else None
        elif forbidden := flags & FORBIDDEN_FLAGS[op.name]:
            problem = f"does not allow a map with {quoted_list(sorted(forbidden))}"
        elif op.name != "omp.target_update":
            problem = None
        elif direction not in ("to", "from"):
            problem = "needs a map that is either `to` or `from`"
        else:
            is_both_ways = variable and variable.value and directions.setdefault(variable.value, direction) != direction
            problem = "cannot move one variable both ways" if is_both_ways else None
        if problem:
            yield Finding(
                use.place, f"{quoted(op.name)} {problem}", [(source.clause_place("map_type"), "the map's type")]
            )

"""The map entries of the target constructs."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.omp.maps import FORBIDDEN_FLAGS, MAP_GROUPS, iterated_item, map_direction, map_flags
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import has_field, is_known_to_be_other
from omp_acc_lsp.rules.common.fields import wrong_sources
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import having, op_rule, written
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


@op_rule("not-a-map", having("map_iterated"), only_if=written("map_iterated"))
def not_an_iterator_of_maps(op: Op, context: CheckContext) -> Iterator[Finding]:
    yield from (finding for _, finding in wrong_sources(op, "map_iterated"))
    for use in op.group("map_iterated"):
        item = iterated_item(use)
        if item and item.value and is_known_to_be_other(item.defining_op, "omp.map.info"):
            message = (
                f"`map_iterated` takes iterators that yield an `omp.map.info`, which {quoted(use.spelling)} does not"
            )
            yield Finding(use.place, message, [(item.place, "it yields this")])


@op_rule("missing-clause", having("map_iterated"))
def base_address_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    # LLVM checks this on the construct, so it accepts such a map if nothing uses it.
    for use, source in _maps(op) if op.name in FORBIDDEN_FLAGS else ():
        if has_field(source, "var_ptr_ptr") != has_field(source, "var_ptr_ptr_type"):
            message = f"{quoted(use.spelling)} needs both `var_ptr_ptr` and `var_ptr_ptr_type`, or neither"
            yield Finding(use.place, message, [(source.place, "the map")])


def _maps(op: Op) -> Iterator[tuple[Use, Op]]:
    """Yields each operand that is a map or an iterator of maps, with that `omp.map.info`."""
    items = [(use, use) for use in op.group("map_vars")] + [
        (use, iterated_item(use)) for use in op.group("map_iterated")
    ]
    for use, item in items:
        source = item.defining_op if item else None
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
        elif op.name != "omp.target_update" or (
            not direction and "attach" in flags and context.registry.holds(Verifies.UPDATE_ONLY_ATTACHES)
        ):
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

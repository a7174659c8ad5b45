"""Bounds that do not describe a section of their array."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.omp.maps import mapped_type
from omp_acc_lsp.dialects.sections import ENDS, array_shape, bounds_with_needed_extent, constant_ends, overruns
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rewrite.editing import Change, append
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.fixes.integers import Integers
from omp_acc_lsp.rules.rule import having, op_rule
from omp_acc_lsp.rules.seen_on import seen_on, severity_in
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list


def has_bounds(layout: OpLayout) -> bool:
    return layout.is_generic or bool(layout.groups.get("bounds"))


@op_rule("section-out-of-bounds", having("bounds"), severity=Severity.WARNING, only_if=has_bounds)
def section_out_of_bounds(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The constant bounds of a map or of an acc data op reach outside an array of constant shape.

    Bounds count from 0 and include the upper one, whatever the source language does.

    ```diff
     func.func @f(%row: memref<6xf64>) {
       %first = arith.constant 0 : index
    -  %last = arith.constant 6 : index
    +  %last = arith.constant 5 : index
       %range = acc.bounds lowerbound(%first : index) upperbound(%last : index)
       %copy = acc.copyin varPtr(%row : memref<6xf64>) bounds(%range) -> memref<6xf64> {structured = false}
       acc.enter_data dataOperands(%copy : memref<6xf64>)
       return
     }
    ```
    """
    # An exit op repeats the bounds of its entry op.
    for bounds, index, size in overruns(op) if op.results else ():
        message = (
            f"the section has index {index}, but bounds count from 0 and the array has {counted(size, 'element')} "
            "in this dimension, so the memory beside it is used too"
        )
        fixes = _count_from_zero(bounds, size, context) if index == size and may_build_fixes(context) else []
        yield Finding(bounds.place, message, [(op.place, "the array")], fixes)


def _count_from_zero(bounds: Op, size: int, context: CheckContext) -> list[Fix]:
    """Returns a fix for bounds that end one too late: they count from 1, or exclude the upper bound."""
    (lower, upper), ends = map(bounds.operand, ENDS[bounds.name]), constant_ends(bounds)
    if not (upper and upper.type and ends):
        return []
    build = Integers(bounds, context)
    changes = [Change(upper.place, build.constant("last", size - 1, upper.type))]
    if lower and lower.type and ends[0] > 0:
        changes.append(Change(lower.place, build.constant("first", ends[0] - 1, lower.type)))
    return [Fix.guess(f"Change to the indices {max(ends[0] - 1, 0)} to {size - 1}", build.inserted(), *changes)]


@op_rule("untranslatable-bounds", "omp.map.info", severity=Severity.WARNING, only_if=has_bounds)
def untranslatable_bounds(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The bounds of a map lack an operand that translation reads, or have more dimensions than the array.

    Each needs `lower_bound` and `upper_bound`. If the map's type is that of one element, each but the last needs
    `extent` too.

    ```diff
     llvm.func @f(%x: !llvm.ptr, %first: i64, %last: i64) {
    -  %range = omp.map.bounds upper_bound(%last : i64)
    +  %range = omp.map.bounds lower_bound(%first : i64) upper_bound(%last : i64)
       %map = omp.map.info var_ptr(%x : !llvm.ptr, f64) map_clauses(to) capture(ByRef) bounds(%range) -> !llvm.ptr
       omp.target_enter_data map_entries(%map : !llvm.ptr)
       llvm.return
     }
    ```
    """
    uses, type_ = op.group("bounds"), context.types.parse(mapped_type(op))
    if len(uses) > 1 and 0 < (rank := len(array_shape(type_))) < len(uses):
        outcome = f"{seen_on(Translates.FAILS_ON_SURPLUS_BOUNDS)} fails when it offloads the map"
        message = f"the map has bounds for {len(uses)} dimensions, but {quoted(type_.text)} has {rank}; {outcome}"
        yield Finding(uses[rank].place, message, [(one.place, "bounds") for use in uses if (one := use.defining_op)])
    for use in uses:
        bounds = use.defining_op
        if bounds is None or bounds.name != "omp.map.bounds" or not bounds.is_readable:
            continue
        needed = (*ENDS[bounds.name], *(["extent"] if bounds in bounds_with_needed_extent(op) else []))
        if missing := [group for group in needed if not bounds.operand(group)]:
            outcome = f"{seen_on(Translates.NEEDS_BOTH_BOUNDS)} cannot do without"
            message = f"these bounds have no {quoted_list(missing, 'and no')}, which {outcome}"
            fixes = _complete(bounds, missing, context) if may_build_fixes(context) else []
            severity = severity_in(context.registry, Translates.NEEDS_BOTH_BOUNDS)
            yield Finding(bounds.place, message, [(use.place, "used here")], fixes, severity)


def _complete(bounds: Op, missing: list[str], context: CheckContext) -> list[Fix]:
    """Returns a fix that starts the section at 0, or computes its end from its extent."""
    lower, extent = bounds.operand("lower_bound"), bounds.operand("extent")
    given = [use for use in (lower, bounds.operand("upper_bound"), extent) if use]
    type_ = given[0].type if len({use.type for use in given}) == 1 else None
    if bounds.is_generic or not type_ or "extent" in missing or ("upper_bound" in missing and not extent):
        return []
    build, clauses = Integers(bounds, context), ""
    if not lower:
        clauses += f" lower_bound({build.constant('first', 0, type_)} : {type_})"
    if extent and "upper_bound" in missing:
        end = build.binary("end", "add", lower.spelling, extent.spelling, type_) if lower else extent.spelling
        clauses += f" upper_bound({build.binary('last', 'sub', end, build.constant('one', 1, type_), type_)} : {type_})"
    return [Fix.unsafe(f"Add {quoted_list(missing, 'and')}", build.inserted(), append(bounds.place, clauses))]

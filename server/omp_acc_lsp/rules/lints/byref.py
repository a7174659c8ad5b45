"""Reductions whose `byref` does not match their declaration."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbols import REDUCTION
from omp_acc_lsp.rewrite.editing import Change, prepend
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity
from omp_acc_lsp.rules.lints.applied_declarations import (
    REDUCTIONS,
    WITH_REDUCTIONS,
    AppliedDeclaration,
    applied_declarations,
)
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span


def wants_byref(applied: AppliedDeclaration, context: CheckContext) -> bool | None:
    """Returns whether the reduction needs `byref`, or None if it could be used either way."""
    declared, types = applied.declared_type, context.types
    if not types.parse(declared).is_pointer:
        return False if types.parse(declared).is_known and not applied.declaration.region("allocRegion") else None
    is_own_type = not types.parse(declared).is_opaque_pointer and not types.differ(declared, applied.entry.operand.type)
    return True if is_own_type or applied.declaration.region("allocRegion") else None


@op_rule("byref-mismatch", REDUCTIONS, severity=Severity.WARNING, only_if=WITH_REDUCTIONS)
def byref_mismatch(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A clause has `byref` for a reduction that combines values, or lacks it for one that combines in memory.

    ```diff
     omp.declare_reduction @sum : i32 init {
     ^entry(%mold: i32):
       %zero = llvm.mlir.constant(0 : i32) : i32
       omp.yield(%zero : i32)
     } combiner {
     ^entry(%a: i32, %b: i32):
       %sum = llvm.add %a, %b : i32
       omp.yield(%sum : i32)
     }
     llvm.func @f(%total: !llvm.ptr) {
    -  omp.parallel reduction(byref @sum %total -> %mine : !llvm.ptr) {
    +  omp.parallel reduction(@sum %total -> %mine : !llvm.ptr) {
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    for applied in applied_declarations(op, REDUCTION, context):
        reference, reduction, declared, entry = applied
        flags = op.items(entry.clause.sibling("byref"))
        if wants_byref(applied, context) in (None, applied.is_byref):
            continue
        if flags and len(flags) != len(entry.clause.indices):
            continue  # `clause-lengths` reports this
        message = (
            f"combines values of {quoted(declared)}, but `byref` hands it addresses; "
            f"{seen_on(Translates.FAILS_ON_BYREF_VALUES)} fails"
            if applied.is_byref
            else "combines through addresses, but without `byref` it gets the variable's content as an address"
        )
        related = [(reduction.attribute_place("type"), "declared here")]
        yield Finding(reference.place, f"{quoted(reference.spelling)} {message}", related, _flip_byref(applied))


def _flip_byref(applied: AppliedDeclaration) -> list[Fix]:
    clause, symbol = applied.entry.clause, applied.reference.place
    title = "Remove `byref`" if applied.is_byref else "Add `byref`"
    if clause.sibling("byref") in clause.op.fields.dictionary_of:
        flag = clause.op.attribute_place(clause.sibling("byref"), applied.entry.position)
        flipped = {"true": "false", "false": "true"}.get(flag.text)
        return [Fix.guess(title, Change(flag, flipped))] if flipped else []
    if clause.op.is_generic:
        return []
    if not applied.is_byref:
        return [Fix.guess(title, prepend(symbol, "byref "))]
    keyword = Span(symbol.segment.text.rfind("byref", 0, symbol.span.start), symbol.span.start)
    return [Fix.guess(title, Change(symbol._replace(span=keyword), ""))]

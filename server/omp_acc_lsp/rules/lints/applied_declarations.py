"""Pairs each variable of a clause with its privatizer or reduction, and compares their types."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.host.memory import accessed_type
from omp_acc_lsp.dialects.host.stored_types import allocated_type, stored_type
from omp_acc_lsp.dialects.omp.clauses import REDUCTION_GROUPS, ClauseEntry, clause_ranges
from omp_acc_lsp.dialects.omp.declare_target import is_device_module
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.ir.symbols import PRIVATIZER, REDUCTION, Reference, SymbolKind
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import having, written
from omp_acc_lsp.text.phrases import quoted

REDUCTIONS = having(*REDUCTION_GROUPS)
WITH_REDUCTIONS = written(*REDUCTION_GROUPS)


class AppliedDeclaration(NamedTuple):
    """A privatizer or a reduction, with the operand of the clause that names it."""

    reference: Reference
    declaration: Op
    declared_type: str
    entry: ClauseEntry

    @property
    def argument(self) -> Value | None:
        regions = self.entry.clause.op.regions
        arguments = regions[0].arguments if regions else []
        return arguments[self.entry.argument_index] if self.entry.argument_index < len(arguments) else None

    @property
    def is_byref(self) -> bool:
        flag = self.entry.item("byref")
        return flag is not None and flag.text in ("true", "1")


def applied_declarations(op: Op, kind: SymbolKind, context: CheckContext) -> Iterator[AppliedDeclaration]:
    references = [reference for reference in context.references(op) if reference.kind is kind]
    if not references:
        return
    clauses = {clause.sibling("syms"): clause for clause in clause_ranges(op)}
    for reference in references:
        clause = clauses.get(reference.attribute)
        # Lists of different lengths are an error, and cannot be paired.
        if clause is None or len(op.items(reference.attribute)) != len(clause.indices):
            continue
        declaration = context.declaration(reference)
        if declaration and (declared := type_attribute(declaration, "type")):
            yield AppliedDeclaration(reference, declaration, declared, ClauseEntry(clause, reference.item or 0))


def mismatch(reference: Reference, declaration: Op, declared: str, but: str, outcome: str) -> Finding:
    message = f"{quoted(reference.spelling)} is a {reference.kind.noun} for {quoted(declared)}, but {but}; {outcome}"
    return Finding(reference.place, message, [(declaration.attribute_place("type"), "declared here")])


def mismatched_content(applied: AppliedDeclaration, wanted: str, context: CheckContext) -> tuple[str, str] | None:
    """If the variable's type is not `wanted`, returns that type and the evidence for it in words."""
    variable = applied.entry.operand
    if found := stored_type(variable.value, context):
        # In a device module, flang leaves out the bounds of a map, so a string seems to be one character.
        if context.types.parse(wanted).element.text == found and context.query(is_device_module):
            return None
        is_other = context.types.differ(found, wanted) and not _is_only_used_as(wanted, found, applied, context)
        return (found, f"{quoted(variable.spelling)} holds {quoted(found)}") if is_other else None
    argument, bits = applied.argument, context.types.parse(wanted).width
    if argument is None or bits is None or not context.types.parse(argument.type).is_opaque_pointer:
        return None
    for use in context.unit.uses_of(argument):
        found = accessed_type(use)
        # A narrower access may be meant for a part of the variable.
        if found and (context.types.parse(found).width or 0) >= bits and context.types.differ(found, wanted):
            return found, f"{quoted(argument.name)} is used as {quoted(found)}{swap_hint(applied, found, context)}"
    return None


def _is_only_used_as(wanted: str, allocated: str, applied: AppliedDeclaration, context: CheckContext) -> bool:
    """Returns whether an allocation of the same size is accessed only as `wanted`. LLVM's memory has no type."""
    bits = context.types.parse(wanted).width
    if bits is None or bits != context.types.parse(allocated).width:
        return False
    context.mark_untracked()
    names = filter(None, (applied.entry.operand.value, applied.argument))
    return {accessed_type(use) for name in names for use in context.unit.uses_of(name)} - {None} == {wanted}


def swap_hint(applied: AppliedDeclaration, found: str, context: CheckContext) -> str:
    op = applied.entry.clause.op
    for other in (*applied_declarations(op, PRIVATIZER, context), *applied_declarations(op, REDUCTION, context)):
        if op.is_generic and other.argument and other.declared_type == found:
            return f" (is it swapped with {quoted(other.argument.name)}?)"
    return ""


def type_allocated_in(declaration: Op, region_name: str, context: CheckContext) -> str | None:
    context.mark_untracked()  # a lookup does not track the ops inside the declaration
    return allocated_type(declaration, region_name, context)

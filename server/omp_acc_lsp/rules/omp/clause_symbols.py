"""Where LLVM compares a clause's variable with the declaration that the clause names."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.omp.clauses import REDUCTION_GROUPS
from omp_acc_lsp.dialects.omp.privatizers import argument_type, is_firstprivate, verifies_privatizers
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.signatures import parameter_types
from omp_acc_lsp.ir.symbols import Reference, declared_name_place
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.omp.clause_lists import checked_reductions
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.text.phrases import counted, quoted


def _declared(op: Op, group: str, context: CheckContext) -> Iterator[tuple[Use, Reference, Op]]:
    """Yields each variable of a clause, with its symbol and that symbol's declaration."""
    uses = op.group(group)
    for reference in context.references(op) if uses else ():
        is_of_clause = reference.attribute == group.replace("vars", "syms")
        if is_of_clause and (reference.item or 0) < len(uses) and (declaration := context.declaration(reference)):
            yield uses[reference.item or 0], reference, declaration


def _mismatch(
    use: Use, reference: Reference, declaration: Op, wanted: str | None, context: CheckContext
) -> Iterator[Finding]:
    if (
        wanted
        and use.type
        and context.types.differ(use.type, wanted)
        and not context.types.differ(use.type, use.stated_type)
    ):
        message = (
            f"{quoted(reference.spelling)} works on {quoted(wanted)}, but {quoted(use.spelling)} is {quoted(use.type)}"
        )
        yield Finding(use.place, message, [(declared_name_place(declaration), "declared here")])


@op_rule("variable-type", having("private_vars"), only_if=written("private_vars"))
def variable_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A variable has another type than the arguments of its privatizer, atomic reduction or copy function.

    ```diff
     omp.private {type = private} @cell : i32 dealloc {
     ^entry(%mine: !llvm.ptr):
       omp.yield
     }
     func.func @f(%pointer: !llvm.ptr, %buffer: memref<i32>) {
    -  omp.parallel private(@cell %buffer -> %mine : memref<i32>) {
    +  omp.parallel private(@cell %pointer -> %mine : !llvm.ptr) {
         omp.terminator
       }
       return
     }
    ```
    """
    if not verifies_privatizers(op.name, context.registry):
        return
    for use, reference, privatizer in _declared(op, "private_vars", context):
        yield from _mismatch(use, reference, privatizer, argument_type(privatizer), context)


@op_rule("variable-type", having(*REDUCTION_GROUPS), only_if=written(*REDUCTION_GROUPS))
def accumulator_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    for group in checked_reductions(op):
        for use, reference, reduction in _declared(op, group, context):
            if (atomic := reduction.region("atomicReductionRegion")) and atomic.arguments:
                yield from _mismatch(use, reference, reduction, atomic.arguments[0].type, context)


@op_rule("variable-type", "omp.single")
def copy_function_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    for use, reference, function in _declared(op, "copyprivate_vars", context):
        parameters = parameter_types(function)
        if parameters is None:
            continue
        if len(parameters) != 2:
            message = (
                "a copy function takes two variables, "
                f"but {quoted(reference.spelling)} has {counted(len(parameters), 'parameter')}"
            )
            yield Finding(reference.place, message, [(declared_name_place(function), "declared here")])
        else:
            other = next((type_ for type_ in parameters if context.types.differ(type_, use.type)), None)
            yield from _mismatch(use, reference, function, other, context)


@op_rule("firstprivate-simd", "omp.simd")
def firstprivate_simd(op: Op, context: CheckContext) -> Iterator[Finding]:
    """`omp.simd` has a `firstprivate` privatizer, which OpenMP does not allow on it.

    ```diff
    -omp.private {type = firstprivate} @cell : i32 copy {
    -^entry(%original: !llvm.ptr, %mine: !llvm.ptr):
    -  %value = llvm.load %original : !llvm.ptr -> i32
    -  llvm.store %value, %mine : i32, !llvm.ptr
    -  omp.yield(%mine : !llvm.ptr)
    -}
    +omp.private {type = private} @cell : i32
     func.func @f(%x: !llvm.ptr, %n: i32) {
       omp.simd private(@cell %x -> %mine : !llvm.ptr) {
         omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
           omp.yield
         }
       }
       return
     }
    ```
    """
    if not context.registry.holds(Verifies.SIMD_CHECKS_PRIVATIZERS):
        return
    for _, reference, privatizer in _declared(op, "private_vars", context):
        if is_firstprivate(privatizer):
            message = f"`omp.simd` cannot have a `firstprivate` variable, which {quoted(reference.spelling)} makes"
            yield Finding(reference.place, message, [(declared_name_place(privatizer), "declared here")])

"""Symbols that are declared twice, not at all, or as something else."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_grammar.behaviours import Translates, Verifies
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.dialects.omp.privatizers import verifies_privatizers
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.symbols import KIND_DECLARED_BY, Reference, SymbolTable, declared_name_place
from omp_acc_lsp.rules.acc.data_ops import needs_recipe
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity, typo_fixes
from omp_acc_lsp.rules.fixes.budget import has_many_users, may_build_fixes
from omp_acc_lsp.rules.fixes.declarations import create_declaration
from omp_acc_lsp.rules.rule import chunk_rule, op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import did_you_mean, quoted

_UNTRANSLATED = f"{seen_on(Translates.STOPS_AT_MISSING_SYMBOL)} then crashes or fails"
_UNCONVERTED = f"{seen_on(Translates.FIR_CONVERSION_NEEDS_SYMBOLS, '--fir-to-llvm-ir')} then fails"
_NO_FUNCTION = f"{seen_on(Translates.IMPLICIT_ROUTINE_NEEDS_FUNCTION, '--acc-implicit-routine')} then crashes"
_NO_RECIPE = "the variable then has no recipe"

# The references that LLVM's verifier does not follow, by op and attribute, with what happens later.
_UNCHECKED = {
    **{(f"omp.{name}", "private_syms"): _UNTRANSLATED for name in ("wsloop", "distribute", "task", "taskloop")},
    **{(f"omp.{name}", "private_syms"): _UNTRANSLATED for name in ("target", "single", "sections", "teams", "loop")},
    ("omp.target", "in_reduction_syms"): _UNTRANSLATED,
    ("omp.simd", "reduction_syms"): _UNTRANSLATED,
    ("acc.firstprivate_map", "recipe"): _NO_RECIPE,
    ("acc.routine", "func_name"): _NO_FUNCTION,
    ("func.func", "acc.routine_info"): "the function then has no routine information",
    ("llvm.func", "acc.routine_info"): "the function then has no routine information",
    ("fir.call", "callee"): _UNCONVERTED,
    ("fir.address_of", "symbol"): _UNCONVERTED,
}


def _consequence(reference: Reference, found: Op | None, context: CheckContext) -> str | None:
    """Describes what goes wrong later, if LLVM's verifier does not follow the reference."""
    op = reference.op
    if op.name in ("acc.private", "acc.firstprivate") and not needs_recipe(op, context):
        return _NO_RECIPE
    if reference.attribute == "private_syms" and verifies_privatizers(op.name, context.registry):
        return None
    if op.name == "omp.groupprivate" and found and found.name not in FUNCTIONS:
        return "it is still no variable"
    key = op.name, reference.attribute
    if key == ("omp.simd", "private_syms") and not context.registry.holds(Verifies.SIMD_CHECKS_PRIVATIZERS):
        return _UNTRANSLATED
    return _UNCHECKED.get(key)


class _BadReference(NamedTuple):
    reference: Reference
    message: str

    def finding(self, context: CheckContext, found: Op | None = None) -> Finding:
        reference = self.reference
        is_local = len(reference.path) == 1 and next(symbols.inner_tables(reference.op), None) is None
        name = context.nearest_symbol(reference.path[0], reference.kind) if is_local else None
        suggestion = None if name is None else symbol_token(name)
        later = _consequence(reference, found, context)
        outcome = f" (LLVM's verifier accepts this; {later})" if later else ""
        # So many users with the same typo mean that the declaration was renamed, and that no other is wanted.
        is_missing = found is None and not (name and context.query(has_many_users, reference.path[0]))
        creations = create_declaration(reference, context) if is_missing and may_build_fixes(context) else []
        place = reference.place
        return Finding(
            place,
            self.message + outcome + did_you_mean(suggestion),
            [(declared_name_place(found), "declared here")] if found else [],
            [*typo_fixes(place, suggestion), *creations],
            Severity.WARNING if later else Severity.ERROR,
        )


@op_rule("unresolved-symbol", symbols.may_refer)
def unresolved_symbol(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A clause, a call or an address-of op names a symbol that the nearest module does not declare.

    It is an error where LLVM's verifier follows the reference. Where it does not, as for the privatizers of
    `omp.single`, it is a warning, which says what goes wrong later. The fixes take the nearest name, or create the
    declaration for the variable's type. A reduction's operator is guessed from its name.

    ```diff
     omp.private {type = private} @counter : i32
     func.func @f(%x: !llvm.ptr) {
    -  omp.parallel private(@countr %x -> %mine : !llvm.ptr) {
    +  omp.parallel private(@counter %x -> %mine : !llvm.ptr) {
         omp.terminator
       }
       return
     }
    ```
    """
    for reference in context.references(op):
        if context.lookup(reference.path, op) is None and not _may_be_declared_unseen(op):
            yield _BadReference(reference, f"no {reference.kind.noun} named {quoted(reference.spelling)}").finding(
                context
            )


def _may_be_declared_unseen(op: Op) -> bool:
    table = next(symbols.inner_tables(op), None)
    return table is not None and table.definition is None


@op_rule("wrong-symbol-kind", symbols.may_refer)
def wrong_symbol_kind(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A symbol is declared, but not as what its use needs. The severity is that of `unresolved-symbol`.

    ```diff
     omp.critical.declare @lock
     omp.private {type = private} @counter : i32
     func.func @f(%x: !llvm.ptr) {
    -  omp.parallel private(@lock %x -> %mine : !llvm.ptr) {
    +  omp.parallel private(@counter %x -> %mine : !llvm.ptr) {
         omp.terminator
       }
       return
     }
    ```
    """
    for reference in context.references(op):
        found = context.lookup(reference.path, op)
        if found and found.definition and found.name not in reference.kind.declared_by:
            actual = KIND_DECLARED_BY[found.name].noun if found.name in KIND_DECLARED_BY else quoted(found.name)
            message = f"{quoted(reference.spelling)} is a {actual}, not a {reference.kind.noun}"
            yield _BadReference(reference, message).finding(context, found)


@chunk_rule("redefined-symbol")
def redefined_symbol(chunk: Chunk) -> Iterator[Finding]:
    """Two declarations in a module have one name, whatever their kinds.

    ```diff
     omp.private {type = private} @x : i32
    -omp.private {type = private} @x : f32
    +omp.private {type = private} @y : f32
    ```
    """
    for module in chunk.modules:
        yield from _duplicates(module.table)


@op_rule("redefined-symbol", lambda definition: "SymbolTable" in definition.traits)
def redefined_in_inner_table(op: Op, context: CheckContext) -> Iterator[Finding]:
    yield from _duplicates(symbols.table_inside(op))


def _duplicates(table: SymbolTable) -> Iterator[Finding]:
    for op, earlier in table.duplicates:
        if op.definition and earlier.definition:  # in an unknown op, the symbol may be a use
            message = f"{quoted(symbol_token(symbols.declared_name(op) or ''))} is already declared"
            yield Finding(declared_name_place(op), message, [(declared_name_place(earlier), "first declared here")])

"""The ops that a data clause becomes."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.acc.constructs import PRIVATIZING
from omp_acc_lsp.dialects.acc.data_ops import MODIFIERS, RECIPE_USERS, UNVERIFIED_DATA_OP, allowed_clauses
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import text_of
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import having, op_rule
from omp_acc_lsp.text.phrases import quoted, quoted_list

_SELF_PRIVATIZING_POINTERS = ("!fir.ref", "!fir.ptr", "!fir.heap")


@op_rule("data-clause", having("dataClause"), is_local=True)
def data_clause(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A data op names a clause that it cannot come from, or has a modifier that it cannot have.

    ```diff
     func.func @f(%a: memref<f32>) {
    -  %d = acc.copyin varPtr(%a : memref<f32>) -> memref<f32> {dataClause = #acc<data_clause acc_create>}
    +  %d = acc.create varPtr(%a : memref<f32>) -> memref<f32> {structured = false}
       acc.enter_data dataOperands(%d : memref<f32>)
       return
     }
    ```
    """
    assert op.definition is not None
    if op.name == UNVERIFIED_DATA_OP:
        return
    clause, is_implicit_copy = (
        op.attributes.get("dataClause"),
        op.name == "acc.copyin" and text_of(op, "implicit") == "true",
    )
    allowed = allowed_clauses(op.definition)
    if op.name == "acc.delete" and not context.registry.holds(Verifies.DELETE_FROM_NO_CREATE):
        allowed.remove("acc_no_create")
    if clause and clause.text not in allowed and not is_implicit_copy:
        message = f"{quoted(op.name)} cannot come from `{clause.text}`, only from {quoted_list(allowed)}"
        yield Finding(op.attribute_place("dataClause"), message)
    modifiers = op.attributes.get("modifiers") if "modifiers" in op.definition.attributes else None
    if modifiers and (wrong := modifiers.cases - {"none", *MODIFIERS.get(op.name, ())}):
        yield Finding(
            op.attribute_place("modifiers"), f"{quoted(op.name)} cannot have the modifier {quoted_list(sorted(wrong))}"
        )


@op_rule("data-op-types", having("varType"), is_local=True)
def data_op_types(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The variable, its `varType` and its device copy do not go together.

    `varType` is what the variable points to. An `!llvm.ptr` does not say that itself, and without `varType` LLVM's
    parser crashes. The device copy has the variable's type.

    ```diff
     func.func @f(%p: !llvm.ptr) {
    -  %d = acc.copyin varPtr(%p : !llvm.ptr) -> !llvm.ptr {structured = false}
    +  %d = acc.copyin varPtr(%p : !llvm.ptr) varType(f32) -> !llvm.ptr {structured = false}
       acc.enter_data dataOperands(%d : !llvm.ptr)
       return
     }
    ```
    """
    variable, device = op.operand("var"), op.operand("accVar")
    type_ = variable.stated_type if variable else None
    if variable is None or type_ is None:
        return
    parsed, stated = context.types.parse(type_), text_of(op, "varType")
    is_optional = op.name == "acc.getdeviceptr" and context.registry.holds(Verifies.GETDEVICEPTR_NEEDS_NO_VAR_TYPE)
    if stated is None and parsed.is_opaque_pointer and not op.is_generic and not is_optional:
        yield Finding(
            op.clause_place("var"), "an `!llvm.ptr` does not say what it points to, so `varType(...)` must follow"
        )
    if op.name == UNVERIFIED_DATA_OP:
        return
    if (
        parsed.is_pointer
        and context.registry.holds(Verifies.VAR_TYPE_IS_NOT_THE_POINTER)
        and stated
        and context.types.same(stated, type_)
    ):
        yield Finding(
            op.clause_place("varType"), "`varType` is what the variable points to, not the pointer's own type"
        )
    copy_type = device.stated_type if device else next(iter(op.result_types), None)
    if copy_type and op.name not in RECIPE_USERS and context.types.differ(type_, copy_type):
        yield Finding(variable.place, f"the variable is {quoted(type_)}, but its device copy is {quoted(copy_type)}")


def needs_recipe(op: Op, context: CheckContext) -> bool:
    """Returns whether LLVM checks the op's recipe. FIR's types can privatize themselves, so they need none."""
    variable = op.operand("var")
    type_ = context.types.parse(variable.stated_type if variable else None)
    return (type_.is_pointer and type_.name not in _SELF_PRIVATIZING_POINTERS) or op.name == "acc.reduction"


@op_rule("missing-recipe", *(source for source, _ in PRIVATIZING.values()))
def missing_recipe(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A private, firstprivate or reduction variable has no recipe. FIR's types need one only for a reduction.

    ```diff
     acc.private.recipe @cell : memref<f32> init {
     ^entry(%original: memref<f32>):
       %mine = memref.alloca() : memref<f32>
       acc.yield %mine : memref<f32>
     }
     func.func @f(%a: memref<f32>) {
    -  %mine = acc.private varPtr(%a : memref<f32>) -> memref<f32>
    +  %mine = acc.private varPtr(%a : memref<f32>) recipe(@cell) -> memref<f32>
       acc.parallel private(%mine : memref<f32>) {
         acc.yield
       }
       return
     }
    ```
    """
    if context.registry.has(op.name, "recipe") and needs_recipe(op, context) and "recipe" not in op.attributes:
        yield Finding(
            op.place, f"{quoted(op.name)} needs `recipe(@...)`; since LLVM 22 it belongs here and not on the construct"
        )

"""Recipes and routines that do not fit what names them."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.acc.constructs import RECIPE_GROUPS
from omp_acc_lsp.dialects.acc.data_ops import RECIPE_USERS
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.ir.symbols import Reference, declared_name
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.lints.applied_declarations import mismatch, type_allocated_in
from omp_acc_lsp.rules.rule import having, op_rule
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.text.phrases import quoted


@op_rule("mismatched-recipe", *RECIPE_USERS, having(*RECIPE_GROUPS), severity=Severity.WARNING)
def mismatched_recipe(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A variable is given a private, firstprivate or reduction recipe for another type.

    ```diff
     acc.private.recipe @scalar : memref<f32> init {
     ^entry(%original: memref<f32>):
       %copy = memref.alloca() : memref<f32>
       acc.yield %copy : memref<f32>
     }
     func.func @f(%x: memref<f32>, %row: memref<8xf32>) {
    -  %mine = acc.private varPtr(%row : memref<8xf32>) recipe(@scalar) -> memref<8xf32>
    +  %mine = acc.private varPtr(%x : memref<f32>) recipe(@scalar) -> memref<f32>
       return
     }
    ```
    """
    types = context.types
    for reference in context.references(op):
        recipe, variable = context.declaration(reference), _recipe_variable(reference)
        declared = recipe and type_attribute(recipe, "type")
        if not (recipe and declared and variable and variable.type):
            continue
        if declared == variable.type and not types.parse(declared).is_opaque_pointer:
            continue
        data_op = op if reference.attribute == "recipe" else variable.defining_op
        data_op = data_op if data_op and data_op.dialect == "acc" else None
        found, content = variable.type, type_attribute(data_op, "varType") if data_op else None
        if data_op and data_op.group("bounds"):
            # The recipe for a section may have the section's shape.
            is_other = types.differ(_element(found, context), _element(declared, context))
        elif types.parse(declared).is_opaque_pointer and types.parse(found).is_opaque_pointer:
            declared, found = type_allocated_in(recipe, "initRegion", context) or "", content or ""
            is_other = types.differ(found, declared)
        else:
            candidates = filter(None, (found, types.pointee(found), content))
            is_other = all(types.differ(candidate, declared) for candidate in candidates)
        if is_other:
            but = f"{quoted(variable.spelling)} is {quoted(found)}"
            yield mismatch(reference, recipe, declared, but, "the copy that it makes has the wrong type")


def _recipe_variable(reference: Reference) -> Use | None:
    if reference.attribute == "recipe":
        return reference.op.operand("var")
    uses = reference.op.group(RECIPE_GROUPS.get(reference.attribute, ""))
    return uses[reference.item or 0] if uses and len(uses) == len(reference.op.items(reference.attribute)) else None


def _element(type_: str, context: CheckContext) -> str | None:
    parsed = context.types.parse(type_)
    return None if parsed.is_opaque_pointer else (parsed.pointee or parsed).layers[-1].text


@op_rule("mismatched-routine", *FUNCTIONS, severity=Severity.WARNING)
def mismatched_routine(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A function's `acc.routine_info` names the `acc.routine` of another function.

    ```diff
     acc.routine @for_f func(@f) seq
     acc.routine @for_g func(@g) gang
     func.func private @f() attributes {acc.routine_info = #acc.routine_info<[@for_f]>}
    -func.func private @g() attributes {acc.routine_info = #acc.routine_info<[@for_f]>}
    +func.func private @g() attributes {acc.routine_info = #acc.routine_info<[@for_g]>}
    ```
    """
    for reference in context.references(op):
        routine = context.declaration(reference)
        function = routine and routine.attributes.get("func_name")
        if not routine or not function or function.kind != "symbol":
            continue
        path = symbol_path(function.text)
        if path[-1] != declared_name(op) and context.lookup(path, op):
            message = (
                f"{quoted(reference.spelling)} is the routine of {quoted(function.text)}, "
                "so this function gets the parallelism and binding of that one"
            )
            yield Finding(reference.place, message, [(routine.attribute_place("func_name"), "it names its function")])

"""A privatizer, reduction, mapper or recipe that was written for another variable than it is used on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.model.clauses import ClauseEntry, clause_ranges
from omp_acc_lsp.model.ir import Op, Use, Value
from omp_acc_lsp.model.symbols import PRIVATIZER, REDUCTION, Reference, SymbolKind, declared_name
from omp_acc_lsp.rules.findings import Change, Finding, Remedy, Severity
from omp_acc_lsp.rules.lints.stored_types import (
    allocated_type,
    differ,
    is_opaque,
    is_pointer,
    layers,
    scalar_bits,
    stored_type,
    type_attribute,
)
from omp_acc_lsp.rules.registry import having, op_rule
from omp_acc_lsp.rules.remedies import prepend
from omp_acc_lsp.rules.scope import Scope
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span

_REDUCTIONS = having("reduction_vars", "in_reduction_vars", "task_reduction_vars")
_RECIPE_USERS = ("acc.private", "acc.firstprivate", "acc.firstprivate_map", "acc.reduction")
# Before 22 a construct names the recipes, in these attributes.
_RECIPE_GROUPS = {
    "privatizations": "privateOperands",
    "privatizationRecipes": "privateOperands",
    "firstprivatizations": "firstprivateOperands",
    "firstprivatizationRecipes": "firstprivateOperands",
    "reductionRecipes": "reductionOperands",
}


class _Application(NamedTuple):
    """A declaration, applied to one operand of a clause."""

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


def _applications(op: Op, kind: SymbolKind, scope: Scope) -> Iterator[_Application]:
    references = [reference for reference in scope.references(op) if reference.kind is kind]
    clauses = {clause.sibling("syms"): clause for clause in clause_ranges(op)} if references else {}
    for reference in references:
        clause = clauses.get(reference.attribute)
        # Lists of different lengths are an error, and do not say what goes with what.
        if clause is None or len(op.items(reference.attribute)) != len(clause.indices):
            continue
        declaration = scope.declaration(reference)
        if declaration and (declared := type_attribute(declaration, "type")):
            yield _Application(reference, declaration, declared, ClauseEntry(clause, reference.item or 0))


def _mismatch(reference: Reference, declaration: Op, declared: str, but: str, outcome: str) -> Finding:
    message = f"{quoted(reference.spelling)} is a {reference.kind.noun} for {quoted(declared)}, but {but}; {outcome}"
    return Finding(reference.place, message, [(declaration.attribute_place("type"), "declared here")])


def _other_content(application: _Application, wanted: str, scope: Scope) -> tuple[str, str] | None:
    """The variable's type, if it is not `wanted`, and how we know."""
    variable = application.entry.operand
    if found := stored_type(variable.value, scope):
        is_other = differ(found, wanted, scope.types) and not _is_only_used_as(wanted, found, application, scope)
        return (found, f"{quoted(variable.spelling)} holds {quoted(found)}") if is_other else None
    argument, bits = application.argument, scalar_bits(wanted, scope.types)
    if argument is None or bits is None or not is_opaque(argument.type, scope.types):
        return None
    for use in scope.unit.uses_of(argument):
        found = _accessed_type(use)
        # A narrower access may be meant for a part of the variable.
        if found and (scalar_bits(found, scope.types) or 0) >= bits and scope.types.differ(found, wanted):
            return found, f"{quoted(argument.name)} is used as {quoted(found)}{_swap_hint(application, found, scope)}"
    return None


def _is_only_used_as(wanted: str, allocated: str, application: _Application, scope: Scope) -> bool:
    """Memory has no type in LLVM, so an allocation of the right size will do."""
    bits = scalar_bits(wanted, scope.types)
    if bits is None or bits != scalar_bits(allocated, scope.types):
        return False
    names = filter(None, (application.entry.operand.value, application.argument))
    return {_accessed_type(use) for name in names for use in scope.unit.uses_of(name)} - {None} == {wanted}


def _accessed_type(use: Use) -> str | None:
    if use.op.name == "llvm.load" and use.op.results:
        return use.op.results[0].type
    return Use(use.op, 0).type if use.op.name == "llvm.store" and use.position == 1 else None


def _swap_hint(application: _Application, found: str, scope: Scope) -> str:
    op = application.entry.clause.op
    for other in (*_applications(op, PRIVATIZER, scope), *_applications(op, REDUCTION, scope)):
        if op.is_generic and other.argument and other.declared_type == found:
            return f" (is it swapped with {quoted(other.argument.name)}?)"
    return ""


@op_rule("mismatched-privatizer", having("private_vars"), severity=Severity.WARNING)
def mismatched_privatizer(op: Op, scope: Scope) -> Iterator[Finding]:
    """A variable is given a privatizer for another type.

    The private copy is allocated and copied as the privatizer's type. Behind an `!llvm.ptr`, the variable's type
    is taken from its allocation, global or map, or else from how the region uses it.

        omp.private {type = private} @byte : i8
        omp.private {type = private} @word : i32
        func.func @f(%x: memref<i32>) {
        -  omp.parallel private(@byte %x -> %mine : memref<i32>) {
        +  omp.parallel private(@word %x -> %mine : memref<i32>) {
            omp.terminator
          }
          return
        }
    """
    types = scope.types
    for application in _applications(op, PRIVATIZER, scope):
        reference, privatizer, declared, entry = application
        variable = entry.operand
        arguments = (region.arguments[0].type for region in privatizer.regions if region.arguments)
        taken = declared if scope.release == 20 else next(arguments, None)
        if taken and types.differ(taken, variable.type):
            if op.name != "omp.parallel":  # where it is an error
                is_stated = f"{quoted(variable.spelling)} is {quoted(variable.type or '')}"
                yield _mismatch(reference, privatizer, taken, is_stated, "its regions get a value of the wrong type")
            continue
        if declared == types.pointee(variable.type):
            continue
        is_own_type = not types.differ(declared, variable.type)
        if scope.release == 20:
            wanted = allocated_type(privatizer, "alloc_region", scope)
        elif is_own_type and (privatizer.region("init_region") or not is_opaque(declared, types)):
            continue  # a descriptor that is passed by value, or storage that `init` provides
        else:
            wanted = declared
        if wanted and (other := _other_content(application, wanted, scope)):
            have, need = scalar_bits(wanted, types), scalar_bits(other[0], types)
            outcome = (
                "the private copy is too small, so using it touches the memory beside it"
                if have and need and have < need
                else "the private copy is allocated with the wrong type"
            )
            yield _mismatch(reference, privatizer, wanted, other[1], outcome)


@op_rule("mismatched-reduction", _REDUCTIONS, severity=Severity.WARNING)
def mismatched_reduction(op: Op, scope: Scope) -> Iterator[Finding]:
    """A variable is given a reduction for another type, which combines its bits as if they were of that type.

    omp.declare_reduction @sum : i32 init {
    ^entry(%mold: i32):
      %zero = arith.constant 0 : i32
      omp.yield(%zero : i32)
    } combiner {
    ^entry(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      omp.yield(%sum : i32)
    }
    func.func @f(%count: memref<i32>, %total: memref<f32>) {
    -  omp.parallel reduction(@sum %total -> %mine : memref<f32>) {
    +  omp.parallel reduction(@sum %count -> %mine : memref<i32>) {
        omp.terminator
      }
      return
    }
    """
    types = scope.types
    for application in _applications(op, REDUCTION, scope):
        reference, reduction, declared, entry = application
        atomic = reduction.region("atomicReductionRegion")
        if atomic and atomic.arguments and types.differ(atomic.arguments[0].type, entry.operand.type):
            continue  # an error
        if _wants_byref(application, scope) not in (None, application.is_byref):
            continue
        wanted: str | None = declared
        if application.is_byref:
            wanted = types.pointee(declared) or allocated_type(reduction, "allocRegion", scope)
        if wanted and (other := _other_content(application, wanted, scope)):
            outcome = "it is combined as the wrong type, so the result is wrong"
            yield _mismatch(reference, reduction, wanted, other[1], outcome)


def _wants_byref(application: _Application, scope: Scope) -> bool | None:
    """None if the declaration could be used either way."""
    declared, types = application.declared_type, scope.types
    if not is_pointer(declared, types):
        return False if types.head(declared) and not application.declaration.region("allocRegion") else None
    is_own_type = not is_opaque(declared, types) and not types.differ(declared, application.entry.operand.type)
    return True if is_own_type or application.declaration.region("allocRegion") else None


@op_rule("byref-mismatch", _REDUCTIONS, severity=Severity.WARNING)
def byref_mismatch(op: Op, scope: Scope) -> Iterator[Finding]:
    """A clause has `byref` for a reduction that combines values, or lacks it for one that combines in memory.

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
    """
    for application in _applications(op, REDUCTION, scope):
        reference, reduction, declared, entry = application
        flags = op.items(entry.clause.sibling("byref"))
        if _wants_byref(application, scope) in (None, application.is_byref):
            continue
        if flags and len(flags) != len(entry.clause.indices):
            continue  # an error
        message = (
            f"combines values of {quoted(declared)}, but `byref` hands it addresses; translation to LLVM IR fails"
            if application.is_byref
            else "combines through addresses, but without `byref` it gets the variable's content as an address"
        )
        related = [(reduction.attribute_place("type"), "declared here")]
        yield Finding(reference.place, f"{quoted(reference.spelling)} {message}", related, _flip_byref(application))


def _flip_byref(application: _Application) -> list[Remedy]:
    clause, symbol = application.entry.clause, application.reference.place
    title = "Remove `byref`" if application.is_byref else "Add `byref`"
    if clause.sibling("byref") in clause.op.fields.dictionary_of:
        flag = clause.op.attribute_place(clause.sibling("byref"), application.entry.position)
        flipped = {"true": "false", "false": "true"}.get(flag.text)
        return [Remedy.guess(title, Change(flag, flipped))] if flipped else []
    if clause.op.is_generic:
        return []
    if not application.is_byref:
        return [Remedy.guess(title, prepend(symbol, "byref "))]
    keyword = Span(symbol.segment.text.rfind("byref", 0, symbol.span.start), symbol.span.start)
    return [Remedy.guess(title, Change(symbol._replace(span=keyword), ""))]


@op_rule("mismatched-mapper", having("mapper_id"), severity=Severity.WARNING)
def mismatched_mapper(op: Op, scope: Scope) -> Iterator[Finding]:
    """A map names a mapper for another type than that of its variable, or of the variable's elements.

    omp.declare_mapper @wide : i64 {
    ^entry(%x: !llvm.ptr):
      %map = omp.map.info var_ptr(%x : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
      omp.declare_mapper.info map_entries(%map : !llvm.ptr)
    }
    llvm.func @f(%x: !llvm.ptr) {
    -  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) mapper(@wide) -> !llvm.ptr
    +  %map = omp.map.info var_ptr(%x : !llvm.ptr, i64) map_clauses(to) capture(ByRef) mapper(@wide) -> !llvm.ptr
      llvm.return
    }
    """
    for reference in scope.references(op):
        mapper, mapped = scope.declaration(reference), type_attribute(op, "var_type")
        declared = mapper and type_attribute(mapper, "type")
        if not (mapper and declared and mapped) or is_opaque(mapped, scope.types):
            continue
        # A descriptor, once it is a plain struct, no longer says what it describes.
        if op.group("members") and scope.types.canonical(mapped).startswith("!llvm.struct<(ptr,"):
            continue
        if all(differ(layer, declared, scope.types) for layer in layers(mapped, scope.types)):
            outcome = "the runtime applies it with the wrong size and layout"
            yield _mismatch(reference, mapper, declared, f"the map is of {quoted(mapped)}", outcome)


@op_rule("mismatched-recipe", *_RECIPE_USERS, having(*_RECIPE_GROUPS), severity=Severity.WARNING)
def mismatched_recipe(op: Op, scope: Scope) -> Iterator[Finding]:
    """A variable is given a private, firstprivate or reduction recipe for another type.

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
    """
    types = scope.types
    for reference in scope.references(op):
        recipe, variable = scope.declaration(reference), _recipe_variable(reference)
        declared = recipe and type_attribute(recipe, "type")
        if not (recipe and declared and variable and variable.type):
            continue
        if declared == variable.type and not is_opaque(declared, types):
            continue
        data_op = op if reference.attribute == "recipe" else variable.defining_op
        data_op = data_op if data_op and data_op.dialect == "acc" else None
        found, content = variable.type, type_attribute(data_op, "varType") if data_op else None
        if data_op and data_op.group("bounds"):
            # The recipe for a section may have the section's shape.
            is_other = differ(_element(found, scope), _element(declared, scope), types)
        elif is_opaque(declared, types) and is_opaque(found, types):
            declared, found = allocated_type(recipe, "initRegion", scope) or "", content or ""
            is_other = bool(declared and found) and differ(found, declared, types)
        else:
            candidates = filter(None, (found, types.pointee(found), content))
            is_other = all(differ(candidate, declared, types) for candidate in candidates)
        if is_other:
            but = f"{quoted(variable.spelling)} is {quoted(found)}"
            yield _mismatch(reference, recipe, declared, but, "the copy that it makes has the wrong type")


def _recipe_variable(reference: Reference) -> Use | None:
    if reference.attribute == "recipe":
        return reference.op.operand("var")
    uses = reference.op.group(_RECIPE_GROUPS.get(reference.attribute, ""))
    return uses[reference.item or 0] if uses and len(uses) == len(reference.op.items(reference.attribute)) else None


def _element(type_: str, scope: Scope) -> str | None:
    if is_opaque(type_, scope.types):
        return None
    return layers(scope.types.pointee(type_) or type_, scope.types)[-1]


@op_rule("mismatched-routine", "func.func", "llvm.func", severity=Severity.WARNING)
def mismatched_routine(op: Op, scope: Scope) -> Iterator[Finding]:
    """A function's `acc.routine_info` names the `acc.routine` of another function.

    acc.routine @for_f func(@f) seq
    acc.routine @for_g func(@g) gang
    func.func private @f() attributes {acc.routine_info = #acc.routine_info<[@for_f]>}
    -func.func private @g() attributes {acc.routine_info = #acc.routine_info<[@for_f]>}
    +func.func private @g() attributes {acc.routine_info = #acc.routine_info<[@for_g]>}
    """
    for reference in scope.references(op):
        routine = scope.declaration(reference)
        function = routine and routine.attributes.get("func_name")
        if not routine or not function or function.kind != "symbol":
            continue
        path = symbol_path(function.text)
        if path[-1] != declared_name(op) and scope.lookup(path, op):
            message = (
                f"{quoted(reference.spelling)} is the routine of {quoted(function.text)}, "
                "so this function gets the parallelism and binding of that one"
            )
            yield Finding(reference.place, message, [(routine.attribute_place("func_name"), "it names its function")])

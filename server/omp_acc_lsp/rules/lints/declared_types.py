"""Privatizers, reductions and mappers that are declared for another type than their variable has."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.maps import mapped_type
from omp_acc_lsp.dialects.omp.privatizers import argument_type, verifies_privatizers
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.ir.symbols import PRIVATIZER, REDUCTION
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.lints.applied_declarations import (
    REDUCTIONS,
    WITH_REDUCTIONS,
    applied_declarations,
    mismatch,
    mismatched_content,
    type_allocated_in,
)
from omp_acc_lsp.rules.lints.byref import wants_byref
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.text.phrases import quoted


@op_rule("mismatched-privatizer", having("private_vars"), severity=Severity.WARNING, only_if=written("private_vars"))
def mismatched_privatizer(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A variable is given a privatizer for another type.

    The private copy is allocated and copied as the privatizer's type. Behind an `!llvm.ptr`, the variable's type
    is taken from its allocation, global or map, or else from how the region uses it.

    ```diff
     omp.private {type = private} @byte : i8
     omp.private {type = private} @word : i32
     func.func @f(%x: memref<i32>) {
    -  omp.parallel private(@byte %x -> %mine : memref<i32>) {
    +  omp.parallel private(@word %x -> %mine : memref<i32>) {
         omp.terminator
       }
       return
     }
    ```
    """
    types = context.types
    for applied in applied_declarations(op, PRIVATIZER, context):
        reference, privatizer, declared, entry = applied
        variable = entry.operand
        taken = argument_type(privatizer)
        if taken and types.differ(taken, variable.type):
            if not verifies_privatizers(op.name, context.registry):  # else `variable-type` reports it
                is_stated = f"{quoted(variable.spelling)} is {quoted(variable.type or '')}"
                yield mismatch(reference, privatizer, taken, is_stated, "its regions get a value of the wrong type")
            continue
        if declared == types.pointee(variable.type):
            continue
        is_own_type = not types.differ(declared, variable.type)
        if context.registry.has("omp.private", "alloc_region"):
            wanted = type_allocated_in(privatizer, "alloc_region", context)
        elif is_own_type and (privatizer.region("init_region") or not types.parse(declared).is_opaque_pointer):
            continue  # a descriptor that is passed by value, or storage that `init` provides
        else:
            wanted = declared
        if wanted and (other := mismatched_content(applied, wanted, context)):
            have, need = types.parse(wanted).width, types.parse(other[0]).width
            outcome = (
                "the private copy is too small, so using it touches the memory beside it"
                if have and need and have < need
                else "the private copy is allocated with the wrong type"
            )
            yield mismatch(reference, privatizer, wanted, other[1], outcome)


@op_rule("mismatched-reduction", REDUCTIONS, severity=Severity.WARNING, only_if=WITH_REDUCTIONS)
def mismatched_reduction(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A variable is given a reduction for another type, which combines its bits as if they were of that type.

    ```diff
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
    ```
    """
    types = context.types
    for applied in applied_declarations(op, REDUCTION, context):
        reference, reduction, declared, entry = applied
        atomic = reduction.region("atomicReductionRegion")
        if atomic and atomic.arguments and types.differ(atomic.arguments[0].type, entry.operand.type):
            continue  # `variable-type` reports this
        if wants_byref(applied, context) not in (None, applied.is_byref):
            continue
        wanted: str | None = declared
        if applied.is_byref:
            wanted = types.pointee(declared) or type_allocated_in(reduction, "allocRegion", context)
        if wanted and (other := mismatched_content(applied, wanted, context)):
            outcome = "it is combined as the wrong type, so the result is wrong"
            yield mismatch(reference, reduction, wanted, other[1], outcome)


@op_rule("mismatched-mapper", having("mapper_id"), severity=Severity.WARNING)
def mismatched_mapper(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A map names a mapper for another type than that of its variable, or of the variable's elements.

    ```diff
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
    ```
    """
    for reference in context.references(op):
        mapper, mapped = context.declaration(reference), mapped_type(op)
        declared = mapper and type_attribute(mapper, "type")
        type_ = context.types.parse(mapped)
        if not (mapper and declared and mapped) or type_.is_opaque_pointer:
            continue
        # A descriptor, once it is a plain struct, no longer says what it describes.
        if op.group("members") and type_.identifier is None and type_.member(0).is_opaque_pointer:
            continue
        if all(context.types.differ(layer.text, declared) for layer in type_.layers):
            outcome = "the runtime applies it with the wrong size and layout"
            yield mismatch(reference, mapper, declared, f"the map is of {quoted(mapped)}", outcome)

"""Operands and results whose types must agree in a way that the tables do not state."""

from __future__ import annotations

from omp_acc_lsp.dialects.host import fir_types as fir
from omp_acc_lsp.rules.host.typed_op import Problem, Problems, TypedOp, differ, named, type_rule

# The value that each op stores, and the address at which it does.
_STORED = {"fir.store": ("value", "memref"), "fir.save_result": ("value", "memref")}


@type_rule("inconsistent-types", *_STORED)
def stored_value(op: TypedOp) -> Problems:
    """The types of an op's operands and results contradict each other, or its attributes.

    ```diff
     module attributes {llvm.ident = "flang version 22.1.8"} {
       func.func @f(%x: !fir.ref<i32>, %y: !fir.ref<i64>, %n: i32) {
    -    "fir.store"(%n, %y) : (i32, !fir.ref<i64>) -> ()
    +    "fir.store"(%n, %x) : (i32, !fir.ref<i32>) -> ()
         return
       }
     }
    ```
    """
    value, address = (op[group] for group in _STORED[op.name])
    if address.is_fir_pointer and differ(value, address.pointee):
        yield Problem(f"cannot store {named(value)} at {named(address)}", "value")


@type_rule("inconsistent-types", "fir.copy")
def copy(op: TypedOp) -> Problems:
    source, destination = op["source"].pointee, op["destination"].pointee
    if differ(source, destination):
        yield f"cannot copy {named(source)} to {named(destination)}"


@type_rule("inconsistent-types", "fir.rebox", "fir.rebox_assumed_rank")
def reboxed_element(op: TypedOp) -> Problems:
    source, result = fir.entity_of(op["box"]).element, fir.entity_of(op.result).element
    if source.name == fir.RECORD or result.name == "none" or (source.name, result.name) == ("none", fir.RECORD):
        return  # the dynamic type can be another
    if op["slice"] and (source.name == fir.CHARACTER or (source.name == "complex" and result.is_float)):
        return  # it can be a substring, or a part of a complex number
    if source.name == result.name == fir.CHARACTER and (source.has_dynamic_size or result.has_dynamic_size):
        return
    if differ(source, result):
        yield f"cannot change the element type from {named(source)} to {named(result)}"


@type_rule("inconsistent-types", "fir.emboxchar")
def emboxchar(op: TypedOp) -> Problems:
    if op["memref"].pointee.name != fir.CHARACTER:
        yield Problem(f"needs the address of characters, not {named(op['memref'])}", "memref")


@type_rule("inconsistent-types", "fir.char_convert")
def char_convert(op: TypedOp) -> Problems:
    source, result = (fir.scalar_of(op[group].pointee) for group in ("from", "to"))
    if not source.name == result.name == fir.CHARACTER:
        yield "needs two addresses of characters"
    if source.parameters[0] == result.parameters[0]:
        yield "converts between two kinds of characters, but these are of one kind"


@type_rule("inconsistent-types", "fir.box_offset")
def box_offset(op: TypedOp) -> Problems:
    if not (fir.is_box_address(op["box_ref"]) or op["box_ref"].pointee.name == "!fir.boxchar"):
        yield Problem(f"needs the address of a box, not {named(op['box_ref'])}", "box_ref")


@type_rule("inconsistent-types", "hlfir.assign")
def assign(op: TypedOp) -> Problems:
    target = op["lhs"]
    if "realloc" in op.attributes and not (fir.is_box_address(target) and target.pointee.element.name == "!fir.heap"):
        yield Problem(f"can reallocate only an allocatable, which {named(target)} is not", "lhs")
    keeps_length = "keep_lhs_length_if_realloc" in op.attributes
    if keeps_length and not ("realloc" in op.attributes and fir.entity_of(target).element.name == fir.CHARACTER):
        yield "keeps the length only of characters, and only with `realloc`"


@type_rule("inconsistent-types", "hlfir.elemental")
def elemental(op: TypedOp) -> Problems:
    if op.result.name == fir.EXPRESSION and bool(op["mold"]) != ("?" in op.result.parameters):
        yield Problem("takes a `mold` exactly if its result is polymorphic", "mold")


@type_rule("inconsistent-types", "hlfir.destroy")
def destroy(op: TypedOp) -> Problems:
    if "finalize" in op.attributes and op["expr"].element.name != fir.RECORD:
        yield Problem(f"finalizes only a derived type, not {named(op['expr'])}", "expr")


@type_rule("inconsistent-types", "llvm.call")
def indirect_call(op: TypedOp) -> Problems:
    callee = op["callee_operands"]
    if "callee" not in op.attributes and not callee.is_opaque_pointer:
        yield Problem("needs a function's name, or a pointer to call", "callee_operands")


@type_rule("inconsistent-types", "llvm.atomicrmw")
def atomic_update(op: TypedOp) -> Problems:
    operation, value = op.text("bin_op"), op["val"]
    if not operation.isidentifier() or operation == "xchg" or value.name == "vector":
        return
    if not (value.is_float if operation.startswith("f") else value.name in ("i8", "i16", "i32", "i64")):
        yield Problem(f"cannot apply `{operation}` to {named(value)}", "val")

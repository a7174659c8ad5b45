"""Conversions between types."""

from __future__ import annotations

from omp_acc_lsp.dialects.host import fir_types as fir
from omp_acc_lsp.rules.host.typed_op import Problems, TypedOp, differ, named, type_rule
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.syntax.types.parser import FUNCTION

_WIDENING = ("arith.extsi", "arith.extui", "arith.extf", "llvm.sext", "llvm.zext")
_NARROWING = ("arith.trunci", "arith.truncf")

# The kinds of types between which `fir.convert` converts, in either direction.
_CONVERTIBLE = {
    frozenset(pair.split())
    for pair in (
        *("integer", "logical", "float", "complex", "address", "!fir.boxproc"),
        *("integer logical", "integer float", "integer address", "logical address"),
    )
}


def _scalar(type_: Type) -> Type:
    return type_.element if type_.name in ("vector", "tensor") else type_


@type_rule("invalid-cast", *_WIDENING, *_NARROWING, "arith.bitcast")
def widths(op: TypedOp) -> Problems:
    """A cast cannot convert between these two types.

    ```diff
     func.func @f(%n: i64) {
    -  %m = arith.extsi %n : i64 to i32
    +  %m = arith.trunci %n : i64 to i32
       return
     }
    ```
    """
    source, result = _scalar(op.operands[0]), _scalar(op.result)
    if not (source.width and result.width):
        return
    if op.name in _WIDENING and result.width <= source.width:
        yield f"needs a result that is wider than {named(source)}, which {named(result)} is not"
    if op.name in _NARROWING and result.width >= source.width:
        yield f"needs a result that is narrower than {named(source)}, which {named(result)} is not"
    if op.name == "arith.bitcast" and result.width != source.width:
        yield f"keeps the number of bits, but {named(source)} has {source.width} and {named(result)} has {result.width}"


@type_rule("invalid-cast", "arith.index_cast", "arith.index_castui")
def index_cast(op: TypedOp) -> Problems:
    source, result = _scalar(op.operands[0]), _scalar(op.result)
    if source.is_integer_or_index and result.is_integer_or_index and source.is_integer == result.is_integer:
        yield f"converts between `index` and an integer, not from {named(source)} to {named(result)}"


@type_rule("invalid-cast", "llvm.bitcast")
def llvm_bitcast(op: TypedOp) -> Problems:
    source, result = _scalar(op.operands[0]), _scalar(op.result)
    if source.is_opaque_pointer != result.is_opaque_pointer and "!llvm.vec" not in (source.name, result.name):
        yield "cannot convert between a pointer and another type; use `llvm.ptrtoint` or `llvm.inttoptr`"
    if source.is_opaque_pointer and result.is_opaque_pointer and differ(source, result):
        yield "cannot change the address space; use `llvm.addrspacecast`"


@type_rule("invalid-cast", "memref.cast")
def memref_cast(op: TypedOp) -> Problems:
    source, result = op.operands[0], op.result
    if source.name != "memref" or result.name != "memref":
        return
    if differ(source.element, result.element):
        yield f"cannot change the element type from {named(source.element)} to {named(result.element)}"
    if source.is_unranked or result.is_unranked:
        return
    if len(source.shape) != len(result.shape):
        yield f"cannot change the rank from {len(source.shape)} to {len(result.shape)}"
    if any(None not in pair and pair[0] != pair[1] for pair in zip(source.shape, result.shape, strict=True)):
        yield "cannot change a constant size into another"


@type_rule("invalid-cast", "fir.convert")
def fir_convert(op: TypedOp) -> Problems:
    source, result = op.operands[0], op.result
    if differ(source, result) and not _is_convertible(source, result):
        yield f"cannot convert {named(source)} to {named(result)}"


def _is_convertible(source: Type, result: Type) -> bool:
    if frozenset(map(_kind, (source, result))) in _CONVERTIBLE:
        return True
    if {source.name, result.name} == {"vector", "!fir.vector"} or source.name == result.name == fir.RECORD:
        return True  # it depends on their elements
    if result.name == "!fir.box" and (source.name == "!fir.box" or fir.is_polymorphic(source)):
        return True
    is_derived = fir.dereferenced(source).is_box and fir.entity_of(source).element.name == fir.RECORD
    return fir.is_polymorphic(result) and (is_derived or fir.is_polymorphic(source))


def _kind(type_: Type) -> str:
    if type_.is_pointer or type_.name in (FUNCTION, "!fir.tdesc"):
        return "address"
    if fir.is_integer(type_):
        return "integer"
    return "float" if type_.is_float else "logical" if fir.is_logical(type_) else type_.name


@type_rule("invalid-cast", "fir.volatile_cast")
def volatile_cast(op: TypedOp) -> Problems:
    source, result = op.operands[0], op.result
    # The address of a box may be volatile, and so may the box.
    levels = zip(source.layers, result.layers, strict=False)
    is_alike = all((one.name, one.dimensions) == (other.name, other.dimensions) for one, other in levels)
    if not is_alike or differ(source.layers[-1], result.layers[-1]):
        yield f"changes only whether a type is volatile, and cannot convert {named(source)} to {named(result)}"

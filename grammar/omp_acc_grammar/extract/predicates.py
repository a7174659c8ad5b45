"""Reduces the predicate of a type constraint, which is a tree of C++ snippets, to the kinds of types that it allows.

The result may allow more than the predicate does, and never less. `dialects/type_constraints.py` defines the kinds.
"""

from __future__ import annotations

import re

from omp_acc_grammar.extract.records import Record, Records, is_a

_FIR_POINTER = "!fir.ref !fir.ptr !fir.heap !fir.llvm_ptr"
_FIR_VARIABLE = f"{_FIR_POINTER} !fir.box !fir.class !fir.boxchar !fir.boxproc !fir.vector"
# The kinds that a snippet allows, by its last name. Classes that ODS defines are not listed, since it has their names.
_KINDS = {
    "isSignlessInteger": "signless_integer",
    "isSignlessIntOrIndex": "signless_integer index",
    "isSignedInteger": "integer",
    "isUnsignedInteger": "integer",
    "IntegerType": "integer",
    "IndexType": "index",
    "FloatType": "float",
    "FunctionType": "function",
    "ComplexType": "complex",
    "TupleType": "tuple",
    "VectorType": "vector",
    "TensorType": "tensor",
    "RankedTensorType": "tensor",
    "MemRefType": "memref",
    "BaseMemRefType": "any_memref",
    "UnrankedMemRefType": "any_memref",
    "ValueSemantics": "elementwise",
    "isCompatibleVectorType": "elementwise",
    "isCompatibleFloatingPointType": "float",
    "isCompatibleOuterType": "llvm_type",
    "isLoadableType": "llvm_type",
    "LLVMPointerType": "!llvm.ptr",
    "LLVMStructType": "!llvm.struct",
    "LLVMArrayType": "!llvm.array",
    "LLVMTokenType": "!llvm.token",
    "BaseBoxType": "!fir.box !fir.class",
    "isa_complex": "complex",
    "isBoxAddressOrValue": f"!fir.box !fir.class {_FIR_POINTER}",
    "isRefOfConstantSizeAggregateType": _FIR_POINTER,
    "isFortranVariableType": _FIR_VARIABLE,
    "isFortranValueType": "!hlfir.expr !fir.logical !fir.vector vector integer !fir.int index float complex"
    " !fir.boxproc tuple",
    "isFortranScalarCharacterExprType": "!hlfir.expr",
    "isFortranArrayCharacterExprType": "!hlfir.expr",
    "isFortranScalarCharacterType": f"!hlfir.expr !fir.char {_FIR_VARIABLE}",
    **dict.fromkeys(
        (f"isFortran{kind}ArrayObject" for kind in ("", "Logical", "Numerical", "NumericalOrLogical")),
        f"!hlfir.expr !fir.array {_FIR_VARIABLE}",
    ),
}
_CLASS_TEST = re.compile(r"[\w:]*isa<([\w:, ]+)>\(\$_self\)")
_CALL = re.compile(r"\$_self\.hasTrait<[\w:]*::(\w+)>\(\)|\$_self\.(\w+)\(([0-9]*)\)|[\w:]*::(\w+)\(\$_self\)")


def allowed_kinds(records: Records, constraint: Record) -> str:
    """Returns the kinds with `|` between them, or an empty string if the constraint may allow any type."""
    return "|".join(dict.fromkeys(_kinds(records, records[constraint["predicate"]])))


def _kinds(records: Records, predicate: Record) -> list[str]:
    if is_a(predicate, "CPred"):
        return _snippet_kinds(records, predicate["predExpr"].strip()[1:-1].strip())
    parts = [_kinds(records, records[child]) for child in predicate["children"]]
    if is_a(predicate, "And"):
        return next(filter(None, parts), [])
    return [kind for part in parts for kind in part] if is_a(predicate, "Or") and all(parts) else []


def _snippet_kinds(records: Records, code: str) -> list[str]:
    if test := _CLASS_TEST.fullmatch(code):
        classes = [name.strip().removeprefix("::") for name in test[1].split(",")]
        parts = [records.type_of_class(name) or _KINDS.get(name.rpartition("::")[2], "") for name in classes]
        return " ".join(parts).split() if all(parts) else []
    if not (call := _CALL.fullmatch(code)):
        return []
    if call[2] == "isSignlessInteger" and call[3]:
        return [f"i{call[3]}"]
    return _KINDS.get(call[1] or call[2] or call[4], "").split()

"""Positions in structs, arrays and memrefs."""

from __future__ import annotations

from collections.abc import Generator

from omp_acc_lsp.dialects.host import fir_types as fir
from omp_acc_lsp.rules.host.typed_op import Problem, Problems, TypedOp, differ, named, type_rule
from omp_acc_lsp.syntax.types.model import Type, parse_type
from omp_acc_lsp.text.phrases import counted, did_you_mean, nearest, quoted

_DYNAMIC = -(2**31)  # this stands for an index that is an operand
_STRUCT, _ARRAY = "!llvm.struct", "!llvm.array"


def _indices(op: TypedOp, attribute: str) -> list[int | None]:
    """Returns the indices in the op's square brackets, with None for each that is not a constant."""
    return [None if item.integer == _DYNAMIC else item.integer for item in op.items(attribute)]


def _step(container: Type, index: int | None, *, is_bounded: bool) -> Generator[str, None, Type]:
    """Returns the type at an index of a struct or an array, or the empty type if it is unknown."""
    is_struct = container.name == _STRUCT
    if not container.is_known or (is_struct and container.identifier and not container.members):
        return parse_type("")
    if container.name not in (_STRUCT, _ARRAY) and (is_bounded or container.name not in ("vector", "!llvm.vec")):
        yield f"has an index into {named(container)}, which is no struct or array"
    if is_struct and index is None:
        yield f"needs a constant as the index into {named(container)}"
    size = len(container.members) if is_struct else container.shape[0] if is_bounded and container.shape else None
    if index is not None and size is not None and not 0 <= index < size:
        yield f"has the index {index}, but {named(container)} has {counted(size, 'member' if is_struct else 'element')}"
    return container.member(index) if is_struct else container.element


@type_rule("invalid-index", "llvm.extractvalue", "llvm.insertvalue", needs_all_types=False)
def position(op: TypedOp) -> Problems:
    """An index or a component selects nothing in its type, or the op has the wrong number of indices.

    ```diff
     llvm.func @f(%pair: !llvm.struct<(ptr, i64)>) {
    -  %length = llvm.extractvalue %pair[2] : !llvm.struct<(ptr, i64)>
    +  %length = llvm.extractvalue %pair[1] : !llvm.struct<(ptr, i64)>
       llvm.return
     }
    ```
    """
    member = op["container"]
    for index in _indices(op, "position"):
        member = yield from _step(member, index or 0, is_bounded=True)
    if op.name == "llvm.extractvalue":
        yield from op.result_must_be(member)
    elif differ(op["value"], member):
        yield Problem(f"takes {named(member)} at this position, not {named(op['value'])}", "value")


@type_rule("invalid-index", "llvm.getelementptr")
def element_pointer(op: TypedOp) -> Problems:
    indices, member = _indices(op, "rawConstantIndices"), op.type_attribute("elem_type")
    if indices and indices.count(None) != op.count("dynamicIndices"):
        yield f"has {counted(op.count('dynamicIndices'), 'index operand')} for {indices.count(None)} dynamic indices"
    for index in indices[1:]:
        member = yield from _step(member, index, is_bounded=False)


@type_rule("invalid-index", "memref.load", "memref.store", "memref.atomic_rmw", "memref.prefetch")
def memref_indices(op: TypedOp) -> Problems:
    memref = op["memref"]
    if memref.name == "memref" and not memref.is_unranked and op.count("indices") != len(memref.shape):
        yield f"needs {counted(len(memref.shape), 'subscript')} for {named(memref)}, but has {op.count('indices')}"


def missing_component(record: Type, name: str) -> Problems:
    if record.member_names and name not in record.member_names:
        suggestion = did_you_mean(nearest(name, record.member_names))
        yield f"names {quoted(name)}, which is no component of {quoted(record.identifier or '')}{suggestion}"


@type_rule("invalid-index", "fir.coordinate_of")
def coordinate(op: TypedOp) -> Problems:
    base = op["ref"]
    held = base.element
    if base.is_fir_pointer:
        if held.is_unranked or (None in held.shape[:-1] and not held.element.has_dynamic_size):
            yield Problem(f"cannot find an element of {named(held)}, whose extents are unknown", "ref")
        is_string = held.name == fir.CHARACTER and len(held.parameters) > 1
        if held.name not in ("!fir.array", fir.RECORD, "tuple", "vector", "!fir.vector", "complex") and not is_string:
            yield Problem(f"needs the address of something that has parts, not of {named(held)}", "ref")
    held = fir.unboxed(base) if base.is_box else held
    names = op.tokens[op.tokens.index(",") + 1 :] if "," in op.tokens and not op.is_generic else ()
    if held.name == fir.RECORD and names and names[0].isidentifier():
        yield from missing_component(held, names[0])

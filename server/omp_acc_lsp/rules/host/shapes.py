"""The shapes, slices and length parameters that describe a Fortran entity."""

from __future__ import annotations

from omp_acc_lsp.dialects.host import fir_types as fir
from omp_acc_lsp.rules.host.typed_op import Problem, Problems, TypedOp, named, type_rule
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import counted

# The operand group that each op makes its result of, and how many operands a dimension takes.
_PER_DIMENSION = {
    "fir.shape": ("extents", 1),
    "fir.shift": ("origins", 1),
    "fir.shape_shift": ("pairs", 2),
    "fir.slice": ("triples", 3),
}


def same_rank(op: TypedOp, group: str, rank: int | None) -> Problems:
    """Checks the rank of a shape or a slice, if the op has one."""
    if op[group] and rank is not None and fir.rank_of(op[group]) != rank:
        yield Problem(f"needs rank {rank} here, but this is {named(op[group])}", group)


def lengths(op: TypedOp, element: Type, wanted: int) -> Problems:
    if (given := op.count("typeparams")) != wanted:
        message = f"needs {counted(wanted, 'length parameter')} for {named(element)}, but has {given or 'none'}"
        yield Problem(message, "typeparams")


@type_rule("invalid-shape", *_PER_DIMENSION)
def shape(op: TypedOp) -> Problems:
    """The shape, the slice, the sizes or the length parameters of an op do not suit the type that they describe.

    ```diff
     module attributes {llvm.ident = "flang version 22.1.8"} {
       func.func @f(%n: index) {
    -    %shape = fir.shape %n : (index) -> !fir.shape<2>
    +    %shape = fir.shape %n, %n : (index, index) -> !fir.shape<2>
         return
       }
     }
    ```
    """
    group, size = _PER_DIMENSION[op.name]
    wanted = size * fir.rank_of(op.result)
    if op.result.name == f"!{op.name.replace('_', '')}" and op.count(group) != wanted:
        yield f"needs {counted(wanted, 'operand')} for {named(op.result)}, but has {op.count(group) or 'none'}"


@type_rule("invalid-shape", "fir.alloca", "fir.allocmem")
def allocation(op: TypedOp) -> Problems:
    allocated = op.type_attribute("in_type")
    if not allocated:
        return
    if allocated.is_unranked:
        yield "cannot allocate an array of unknown rank"
    if allocated.name == "!fir.array" and op.count("shape") < (unknown := allocated.shape.count(None)):
        yield f"needs {counted(unknown, 'extent')} for {named(allocated)}, but has {op.count('shape') or 'none'}"
    element = fir.scalar_of(allocated)
    if element.name != fir.RECORD or op.count("typeparams"):
        yield from lengths(op, element, fir.unknown_lengths(element))
    if allocated.name == "!fir.ref" or (op.name == "fir.allocmem" and allocated.name in ("!fir.ptr", "!fir.heap")):
        yield f"cannot allocate {named(allocated)}"


@type_rule("invalid-shape", "memref.alloc", "memref.alloca")
def memref_allocation(op: TypedOp) -> Problems:
    wanted, given = op.result.dimensions.count("?"), op.count("dynamicSizes")
    if op.result.name == "memref" and wanted != given:
        yield f"needs {counted(wanted, 'size')} for {named(op.result)}, but has {given or 'none'}"


@type_rule("invalid-shape", "fir.embox")
def embox(op: TypedOp) -> Problems:
    held = op["memref"].pointee
    element = fir.scalar_of(held)
    if op.count("typeparams"):
        yield from lengths(op, element, fir.unknown_lengths(element))
    for group in ("shape", "slice"):
        if op[group] and held and held.name != "!fir.array":
            yield Problem(f"takes a {group} only for an array, not for {named(held)}", group)
    if op["sourceBox"] and op.result.name != "!fir.class":
        yield Problem("takes a `source_box` only for a `!fir.class`", "sourceBox")


@type_rule("invalid-shape", "fir.rebox")
def rebox(op: TypedOp) -> Problems:
    source, result, shape = fir.entity_of(op["box"]), fir.entity_of(op.result), op["shape"]
    if source.rank is None or result.rank is None:
        yield "needs boxes of a known rank; use `fir.rebox_assumed_rank`"
    yield from same_rank(op, "slice", source.rank)
    if shape.name == fir.SHIFT:
        yield from same_rank(op, "shape", source.rank)
    elif shape and op["slice"]:
        yield Problem("takes only a `!fir.shift` beside a slice", "shape")
    if not op["slice"] and result.rank != (rank := fir.rank_of(shape) if shape else source.rank):
        yield f"gives rank {rank} here, but its result has rank {result.rank}"


@type_rule("invalid-shape", "fir.array_coor", "fir.array_load")
def array_access(op: TypedOp) -> Problems:
    memref, shape = op["memref"], op["shape"]
    array = fir.unboxed(memref) if memref.is_box else memref.pointee
    if array and array.name != "!fir.array":
        yield Problem(f"needs the address or the box of an array, not {named(memref)}", "memref")
    if shape.name == fir.SHIFT and not memref.is_box:
        yield Problem("takes a `!fir.shift` only with a box", "shape")
    for group in ("shape", "slice"):
        yield from same_rank(op, group, fir.entity_of(array).rank if array else None)
    if shape and op.name == "fir.array_coor" and op.count("indices") != (rank := fir.rank_of(shape)):
        yield f"needs {counted(rank, 'subscript')} for {named(shape)}, but has {op.count('indices') or 'none'}"
    yield from lengths(op, memref, 0 if memref.is_box else fir.unknown_lengths(array.element))


@type_rule("invalid-shape", "fir.save_result")
def save_result(op: TypedOp) -> Problems:
    value = op["value"]
    if value.name == "!fir.array" and not op["shape"]:
        yield f"needs a shape for {named(value)}"
    yield from same_rank(op, "shape", len(value.dimensions))
    if value.name != "!fir.array":
        yield from lengths(op, value, fir.length_parameters(value))


@type_rule("invalid-shape", "hlfir.shape_of")
def shape_of(op: TypedOp) -> Problems:
    if op["expr"].name == fir.EXPRESSION:
        if not op["expr"].dimensions:
            yield Problem(f"needs an array, not {named(op['expr'])}", "expr")
        yield from op.result_must_be(f"!fir.shape<{len(op['expr'].dimensions)}>")


@type_rule("invalid-shape", "hlfir.eval_in_mem")
def evaluation_in_memory(op: TypedOp) -> Problems:
    result = fir.entity_of(op.result)
    if result.rank and not op["shape"]:
        yield f"needs a shape for {named(op.result)}"
    yield from same_rank(op, "shape", result.rank)
    yield from lengths(op, result.element, fir.length_parameters(result.element))

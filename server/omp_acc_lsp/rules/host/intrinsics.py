"""HLFIR's ops for Fortran's intrinsic functions.

Flang compares most of their element types and extents only under `-strict-intrinsic-verifier`, so we do not.
"""

from __future__ import annotations

from omp_acc_lsp.dialects.host import fir_types as fir
from omp_acc_lsp.rules.host.typed_op import Problem, Problems, TypedOp, differ, named, type_rule

_OF_VALUES = ("hlfir.sum", "hlfir.product", "hlfir.maxval", "hlfir.minval")
_OF_LOCATIONS = ("hlfir.maxloc", "hlfir.minloc")
_OF_MASKS = ("hlfir.any", "hlfir.all", "hlfir.count")
# The ranks that each operand group may have.
_RANKS: dict[str, dict[str, tuple[int, ...]]] = {
    "hlfir.dot_product": {"lhs": (1,), "rhs": (1,)},
    "hlfir.matmul": {"lhs": (1, 2), "rhs": (1, 2)},
    "hlfir.matmul_transpose": {"lhs": (2,), "rhs": (1, 2)},
    "hlfir.transpose": {"array": (2,)},
    "hlfir.reshape": {"shape": (1,), "order": (1,)},
}


def _result_rank(op: TypedOp, rank: int) -> Problems:
    if fir.entity_of(op.result).rank != rank:
        yield f"gives {f'an array of rank {rank}' if rank else 'a scalar'} here, not {named(op.result)}"


@type_rule("invalid-intrinsic", *_OF_VALUES, *_OF_LOCATIONS, *_OF_MASKS)
def reduction(op: TypedOp) -> Problems:
    """An op for a Fortran intrinsic has an argument or a result of the wrong rank or category.

    ```diff
     module attributes {llvm.ident = "flang version 22.1.8"} {
       func.func @f(%a: !hlfir.expr<4x4xf32>, %dim: i32) {
    -    %sums = hlfir.sum %a dim %dim : (!hlfir.expr<4x4xf32>, i32) -> !hlfir.expr<4x4xf32>
    +    %sums = hlfir.sum %a dim %dim : (!hlfir.expr<4x4xf32>, i32) -> !hlfir.expr<4xf32>
         return
       }
     }
    ```
    """
    rank, mask = fir.entity_of(op.operands[0]).rank, fir.entity_of(op["mask"])
    if not rank:
        return
    if mask.rank not in (0, rank, None):
        yield Problem(f"needs a mask of rank {rank}, or a scalar one", "mask")
    if op.result.name == fir.EXPRESSION or op.name in _OF_LOCATIONS:
        yield from _result_rank(op, rank - 1 if op["dim"] else int(op.name in _OF_LOCATIONS))
    result = op.result
    if op.name in _OF_LOCATIONS and not fir.is_integer(fir.entity_of(result).element):
        yield f"gives integers, not {named(result)}"
    if op.name in ("hlfir.any", "hlfir.all"):
        if not (result.dimensions or fir.is_logical(result)):
            yield f"gives a logical, not {named(result)}"
    elif result.name != fir.EXPRESSION and not fir.is_numeric(result) and result.name != fir.CHARACTER:
        yield f"gives a number, not {named(result)}"


@type_rule("invalid-intrinsic", *_RANKS)
def ranks(op: TypedOp) -> Problems:
    for group, allowed in _RANKS[op.name].items():
        if op[group] and fir.entity_of(op[group]).rank not in (*allowed, None):
            yield Problem(f"needs rank {' or '.join(map(str, allowed))} here, not {named(op[group])}", group)
    left, right = fir.entity_of(op.operands[0]), fir.entity_of(op["rhs"])
    if op.name == "hlfir.transpose":
        yield from _result_rank(op, 2)
    if op.name == "hlfir.matmul" and left.rank == right.rank == 1:
        yield "needs at least one matrix"


@type_rule("invalid-intrinsic", "hlfir.cshift", "hlfir.eoshift")
def shift(op: TypedOp) -> Problems:
    if rank := fir.entity_of(op["array"]).rank:
        yield from _result_rank(op, rank)
        for group in ("shift", "boundary"):
            if fir.entity_of(op[group]).rank not in (0, rank - 1, None):
                yield Problem(f"needs a scalar{f' or rank {rank - 1}' * (rank > 1)} here", group)


@type_rule("invalid-intrinsic", "hlfir.cshift", "hlfir.eoshift", "hlfir.reshape")
def rearranged_elements(op: TypedOp) -> Problems:
    source, result = fir.entity_of(op["array"]).element, fir.entity_of(op.result).element
    if differ(source, result) and source.name != fir.CHARACTER:
        yield f"cannot change the element type from {named(source)} to {named(result)}"
    if op["shape"] and (extents := fir.entity_of(op["shape"]).extents) and extents[0].isdecimal():
        yield from _result_rank(op, int(extents[0]))


@type_rule("invalid-intrinsic", "hlfir.concat", "hlfir.char_extremum", "hlfir.cmpchar", "hlfir.index")
def strings(op: TypedOp) -> Problems:
    if op.name in ("hlfir.concat", "hlfir.char_extremum") and op.count("strings") < 2:
        yield "needs at least two strings"
    elements = [fir.entity_of(type_).element for type_ in (*op.operands, op.result)]
    if len({element.parameters[0] for element in elements if element.name == fir.CHARACTER}) > 1:
        yield "needs characters of one kind"

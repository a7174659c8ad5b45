"""The ops that declare a Fortran variable, or designate a part of one."""

from __future__ import annotations

from collections.abc import Generator

from omp_acc_lsp.dialects.host import fir_types as fir
from omp_acc_lsp.rules.host.aggregates import missing_component
from omp_acc_lsp.rules.host.shapes import lengths, same_rank
from omp_acc_lsp.rules.host.typed_op import Problem, Problems, TypedOp, differ, named, type_rule
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import counted


@type_rule("invalid-variable", "hlfir.declare", "fir.declare")
def declare(op: TypedOp) -> Problems:
    """The declaration of a Fortran variable, or a designator of a part of one, contradicts its types.

    The second result of `hlfir.declare` has the type of its operand. So does the first, unless it needs a box to hold
    lower bounds, extents or a length. The fix writes the type that follows from the operands.

    ```diff
     module attributes {llvm.ident = "flang version 22.1.8"} {
       func.func @f(%x: !fir.ref<i32>) {
    -    %v:2 = hlfir.declare %x {uniq_name = "v"} : (!fir.ref<i32>) -> (!fir.ref<i64>, !fir.ref<i32>)
    +    %v:2 = hlfir.declare %x {uniq_name = "v"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
         return
       }
     }
    ```
    """
    memref, shape = op["memref"], op["shape"]
    if op.name == "hlfir.declare":
        yield from _declared_types(op)
    variable, has_box = fir.entity_of(op.result), fir.dereferenced(memref).is_box
    wanted = fir.length_parameters(variable.element)
    if not has_box or op.count("typeparams") > wanted:
        yield from lengths(op, variable.element, wanted)
    if not variable.extents:
        return
    if not shape and not has_box:
        yield f"needs a shape for {named(memref)}, which is no box"
    if shape and fir.is_box_address(memref):
        yield Problem("takes no shape for the address of a box", "shape")
    if shape.name == fir.SHIFT and not memref.is_box:
        yield Problem("takes a `!fir.shift` only with a box", "shape")
    yield from same_rank(op, "shape", variable.rank)


def _declared_types(op: TypedOp) -> Problems:
    memref = op["memref"]
    if "volatile" in op.text("fortran_attrs") or any(type_.is_volatile for type_ in (memref, *op.results)):
        return
    if memref.is_box and memref.element.is_fir_pointer:
        return  # whether the results keep the pointer depends on the release
    yield from op.result_must_be(memref, 1)
    held = fir.dereferenced(memref)
    if held.name == fir.CHARACTER and held.has_dynamic_size:
        yield from op.result_must_be(f"!fir.boxchar<{held.parameters[0]}>")
    elif not held.is_box and (held.has_dynamic_size or op["shape"].name in ("!fir.shapeshift", fir.SHIFT)):
        yield from op.result_must_be(f"!fir.box<{held.text}>")
    else:
        yield from op.result_must_be(memref)


@type_rule("invalid-variable", "hlfir.designate")
def designate(op: TypedOp) -> Problems:
    part = yield from _designated(op)
    element, rank = part.element, len(part.extents)
    if not op.understands(element) or part.rank is None:
        return
    if op.count("substring") and element.name != fir.CHARACTER:
        yield Problem(f"takes a substring only of characters, not of {named(element)}", "substring")
    if op.count("substring") not in (0, 2):
        yield Problem("needs two bounds for a substring", "substring")
    if "complex_part" in op.attributes:
        if element.name != "complex":
            yield f"takes the real or imaginary part only of a complex number, not of {named(element)}"
        element = element.element
    result = fir.entity_of(op.result)
    if result.rank not in (rank, None):
        yield f"selects something of rank {rank}, but its result has rank {result.rank}"
    if differ(element, result.element) and not element.name == result.element.name == fir.CHARACTER:
        yield f"selects {named(element)}, but its result holds {named(result.element)}"
    if fir.is_box_address(op.result):
        if op.count("indices") or op.count("substring") or not op.text("component"):
            yield "gives the address of a box only for a whole component"
        return
    if bool(rank) != bool(op["shape"]):
        yield Problem("needs a shape for an array" if rank else "takes no shape for a scalar", "shape")
    yield from same_rank(op, "shape", rank)
    yield from lengths(op, element, fir.length_parameters(element))


def _designated(op: TypedOp) -> Generator[Problem | str, None, fir.Entity]:
    """Returns what the component and the subscripts select."""
    base, name = fir.entity_of(op["memref"]), op.text("component")
    are_triplets = [item.text in ("true", "1") for item in op.items("is_triplet")]
    subscripts, triplets = len(are_triplets), sum(are_triplets)
    section = ("?",) * triplets
    if not name:
        if subscripts and base.rank not in (subscripts, None):
            yield f"needs {counted(base.rank or 0, 'subscript')} for {named(op['memref'])}, but has {subscripts}"
        return fir.Entity(base.element, section) if subscripts else base
    if base.element.name != fir.RECORD:
        yield Problem(f"takes a component only of a derived type, not of {named(base.element)}", "memref")
    yield from missing_component(base.element, name)
    type_: Type = fir.component_of(base.element, name)
    component = fir.entity_of(type_)
    if not op.understands(type_):
        return fir.Entity(type_, ())
    if base.extents and component.extents and (triplets or not subscripts):
        yield "must select one element of an array component of an array"
    if subscripts and not component.extents:
        yield Problem(f"takes no subscripts for a component of the type {named(type_)}", "indices")
    if subscripts and not op["component_shape"]:
        yield "needs the shape of the component, as in `<%shape>`, before its subscripts"
    if subscripts:
        yield from same_rank(op, "component_shape", component.rank)
    return fir.Entity(component.element, base.extents or (section if subscripts else component.extents))

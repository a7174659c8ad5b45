"""Allocates and copies the Fortran arrays that have a descriptor: assumed-shape ones, allocatables and pointers."""

from __future__ import annotations

from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.integers import converted
from omp_acc_lsp.lowering.emitter.storage import Storage, descriptor_of, dimension_of
from omp_acc_lsp.rewrite.variables import Variable
from omp_acc_lsp.syntax.types.model import parse_type


def allocate_like(builder: Builder, original: Storage) -> bool:
    """Defines `%private`. Returns false if an element's size is dynamic, or if an element needs a deep copy."""
    box = descriptor_of(builder, original).type
    descriptor = parse_type(box)
    is_plain = not any(part.is_box or part.has_dynamic_size for part in parse_type(original.element).walk())
    if descriptor.name != "!fir.box" or descriptor.parameters or not original.extents or not is_plain:
        return False
    inside = descriptor.element
    owner, array = (inside.name, inside.pointee.text) if inside.is_fir_pointer else ("", inside.text)
    dimensions = [dimension_of(builder, original, n, 1, wants_extent=True) for n in range(len(original.extents))]
    pairs = [[converted(builder, value or 0, "index").name for value in one[:2]] for one in dimensions]
    sizes = [extent for (_, extent), known in zip(pairs, original.extents, strict=True) if known is None]
    copy = Variable("fir", f"!fir.ref<{array}>", array)
    data = builder.define("data", copy.alloca(*sizes), copy.pointer)
    if owner:
        data = builder.define(
            "data", f"fir.convert {data.name} : ({data.type}) -> {owner}<{array}>", f"{owner}<{array}>"
        )
    bounds, type_ = [name for pair in pairs for name in pair], f"!fir.shapeshift<{len(pairs)}>"
    signature = f"({', '.join(['index'] * len(bounds))}) -> {type_}"
    shape = builder.define("shape", f"fir.shape_shift {', '.join(bounds)} : {signature}", type_)
    embox = f"fir.embox {data.name}({shape.name}) : ({data.type}, {shape.type}) -> {box}"
    if original.is_descriptor:
        builder.lines.append(f"%private = {embox}")
    else:
        filled = builder.define("box", embox, box)
        builder.lines += [f"%private = {original.variable.alloca()}", original.variable.store(filled.name, "%private")]
    return True


def copy_elements(builder: Builder, source: Storage, destination: Storage) -> None:
    one, other = descriptor_of(builder, source), descriptor_of(builder, destination)
    builder.lines.append(f"hlfir.assign {one.name} to {other.name} : {one.type}, {other.type}")

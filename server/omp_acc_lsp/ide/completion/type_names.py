"""Completes the name of a type, with a snippet for its body."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.ide.completion.items import Completion, Kind, Placeholder
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.syntax.types.parser import FIR_BOXES, FIR_POINTERS

_BUILTIN = ("memref", "vector", "tensor", "complex", "tuple")
# For each type, what it is and its body, in which every second part is a placeholder.
_TYPES = {
    "memref": ("Memory with a shape", "<|?|x|f32|>"),
    "vector": ("A SIMD value", "<|4|x|f32|>"),
    "tensor": ("An array as a value", "<|?|x|f32|>"),
    "complex": ("A complex number", "<|f32|>"),
    "tuple": ("Values of several types", "<|i32, f32|>"),
    "!fir.array": ("An array", "<|?|x|f32|>"),
    "!fir.box": ("A descriptor", "<|!fir.array<?xf32>|>"),
    "!fir.boxchar": ("A string's address and length", "<|1|>"),
    "!fir.boxproc": ("A procedure", "<|() -> ()|>"),
    "!fir.char": ("A string, with its kind and length", "<|1|,|?|>"),
    "!fir.class": ("The descriptor of a polymorphic object", "<|none|>"),
    "!fir.dscope": ("The scope of dummy arguments", ""),
    "!fir.field": ("The choice of a component", ""),
    "!fir.heap": ("An address on the heap", "<|f32|>"),
    "!fir.int": ("An integer, by its kind", "<|4|>"),
    "!fir.len": ("The choice of a length parameter", ""),
    "!fir.llvm_ptr": ("An address that may hold another", "<|i8|>"),
    "!fir.logical": ("A logical, by its kind", "<|4|>"),
    "!fir.ptr": ("The address of a pointer's target", "<|f32|>"),
    "!fir.ref": ("An address", "<|i32|>"),
    "!fir.shape": ("Extents, by rank", "<|1|>"),
    "!fir.shapeshift": ("Lower bounds and extents, by rank", "<|1|>"),
    "!fir.shift": ("Lower bounds, by rank", "<|1|>"),
    "!fir.slice": ("An array section, by rank", "<|1|>"),
    "!fir.tdesc": ("The runtime's description of a type", "<|none|>"),
    "!fir.type": ("A derived type", "<|name|{|x:f32|}>"),
    "!fir.unsigned": ("An unsigned integer, by its kind", "<|4|>"),
    "!fir.vector": ("A SIMD value", "<|4|:|f32|>"),
    "!hlfir.expr": ("The value of an expression", "<|?x|f32|>"),
    "!llvm.array": ("An array of a constant size", "<|4| x |f32|>"),
    "!llvm.func": ("A function's signature", "<|void| (|i32|)>"),
    "!llvm.ptr": ("A pointer", ""),
    "!llvm.struct": ("A struct", "<(|i32, f32|)>"),
    "!llvm.target": ("A type of one target", '<"|name|">'),
}


def type_names(site: Site) -> Iterator[Completion]:
    # The item replaces the whole type, so it repeats a body that is already written.
    written = "".join(site.snapshot.text[slice(*site.span)].partition("<")[1:])
    for name in (*_BUILTIN, *(f"!{name}" for name in site.table.types if site.may_use(name))):
        about, body = _TYPES.get(name, ("", ""))
        parts = [Placeholder(part) if index % 2 else part for index, part in enumerate(body.split("|"))]
        yield Completion(name, Kind.TYPE, (name, written) if written and body else (name, *parts), about)


def is_in_type(site: Site) -> bool:
    """Returns whether the cursor is where the body of a type, such as `!fir.ref<`, starts with another type."""
    if site.kinds[-1:] != ["<"] or len(site.before) < 2:
        return False
    return site.before[-2].text in ("complex", "tuple", *FIR_POINTERS, *FIR_BOXES)

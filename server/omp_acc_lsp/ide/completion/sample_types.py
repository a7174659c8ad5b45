"""Chooses the type that a snippet's placeholder starts with."""

from __future__ import annotations

import re

from omp_acc_grammar.definitions import Definition, Group
from omp_acc_lsp.dialects.type_constraints import family_of
from omp_acc_lsp.syntax.types.model import parse_type

_POINTERS = {"omp": "!llvm.ptr", "acc": "memref<f32>"}
# These groups have no constraint and take numbers. The other such groups take variables, which are pointers.
_NUMBERS = re.compile(r"expr|schedule_chunk|host_eval_vars|allocator_vars|doacross_depend_vars|counters?")
# These are types for the constraints that neither a number nor the usual pointer meets.
_EXAMPLES = {
    "!omp.iterated": "!omp.iterated<!llvm.ptr>",
    "!omp.affinity_entry_ty": "!omp.affinity_entry_ty<!llvm.ptr, i64>",
    "!acc.private_type": "!acc.private_type<memref<f32>>",
    "signless_integer": "i64",
    "number": "f32",
}
# A host op's placeholder has the first of these that its constraint allows.
_HOST_TYPES = (
    *("i32", "f32", "index", "complex<f32>", "!llvm.ptr", "memref<?xf32>", "vector<4xf32>", "!fir.ref<i32>"),
    *("!fir.box<!fir.array<?xf32>>", "!fir.shape<1>", "!fir.boxchar<1>", "!fir.boxproc<() -> ()>"),
    *("!fir.array<8xf32>", "!hlfir.expr<?xf32>", "!fir.logical<4>", "!llvm.struct<(i32, f32)>"),
)


def is_number(group: Group) -> bool:
    """Returns whether an omp or acc op usually has a number there, and not a variable."""
    return group.constraint.startswith("integer") or _NUMBERS.fullmatch(group.name) is not None


def usual_pointer(definition: Definition) -> str:
    return _POINTERS.get(definition.name.partition(".")[0], "i32")


def sample_type(definition: Definition, name: str) -> str:
    """Returns a type that the operand or result group `name` may have."""
    group = definition.operands.get(name) or definition.results.get(name) or Group(name)
    if group.type:
        return group.type
    if definition.is_omp_or_acc:
        return _EXAMPLES.get(group.constraint) or ("i32" if is_number(group) else usual_pointer(definition))
    family = family_of(group.constraint)
    return next((one for one in _HOST_TYPES if family and family.has(parse_type(one))), _HOST_TYPES[0])

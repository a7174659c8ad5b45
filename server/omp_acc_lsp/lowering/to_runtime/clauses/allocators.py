"""Takes memory from an OpenMP allocator, and lowers the `allocate` clause."""

from __future__ import annotations

from functools import partial

from omp_acc_lsp.dialects.omp.constructs import TASKLOOPS
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I64, PTR
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined, Storage
from omp_acc_lsp.lowering.to_runtime.name_hints import name_hint_for
from omp_acc_lsp.lowering.to_runtime.table import refusal
from omp_acc_lsp.lowering.to_runtime.values import integer_of
from omp_acc_lsp.text.phrases import quoted

ALLOCATE = _VARIABLES, _ALLOCATORS = ("allocate_vars", "allocator_vars")

_DEFAULT_MEMORY = 1  # `omp_default_mem_alloc`, which asks for nothing that a copy on the stack lacks
# For these flang writes no `private` clause. It gives the copy a `pinned` allocation with the name of the original.
_PRIVATIZED_EARLY = ("omp.single", "omp.sections", "omp.teams", "omp.scope")


def allocate(code: Code, name_hint: str, type_: str, allocator: Use | None, count: str = "", aligned: int = 1) -> str:
    """Returns the address of one new `type_`, or of `count` of them. An `allocator` of None is the default."""
    size, alignment = code.size_of(name_hint, type_), code.alignment_of(name_hint, type_)
    if count:
        size = code.arithmetic(f"{name_hint}.bytes", "mul", size, count)
    if aligned > 1:
        alignment = code.intrinsic(f"{name_hint}.alignment", "umax", alignment, code.constant(aligned))
    return code.call(runtime.ALIGNED_ALLOC, [code.thread, alignment, size, _handle(code, allocator)], name_hint)


def free(code: Code, address: str, allocator: Use | None) -> None:
    code.call(runtime.FREE, [code.thread, address, _handle(code, allocator)])


def _handle(code: Code, allocator: Use | None) -> str:
    if allocator is None:
        return code.null()
    if code.type_of(allocator) == PTR:
        return code.use(allocator)
    return code.cast("allocator", "inttoptr", code.use_as(allocator, I64, "allocator.handle"), I64, PTR)


class Allocations:
    """The memory that an op's `allocate` clause gives to the copies of the variables in one other clause."""

    def __init__(self, op: Op, code: Code) -> None:
        self._op, self._code = op, code
        self._made: list[tuple[str, Use]] = []

    def allocate_other_copies(self) -> None:
        """Handles the variables that are in no `private` or `reduction` clause of the op, or refuses them."""
        op, code = self._op, self._code
        # The copies of a task reduction are in the runtime's own memory.
        groups = ["private_vars"] if op.name in TASKLOOPS else ["private_vars", "reduction_vars"]
        in_clauses = [use.value for group in groups for use in op.group(group)]
        for variable, allocator in zip(op.group(_VARIABLES), op.group(_ALLOCATORS), strict=True):
            if variable.value in in_clauses or integer_of(allocator.value) == _DEFAULT_MEMORY:
                continue
            slot = _early_copy(variable, code) if op.name in _PRIVATIZED_EARLY else None
            if slot is None:
                why = f"no clause of the op makes a copy of {quoted(variable.spelling)} that it could allocate"
                raise refusal(op, _VARIABLES, "allocate", why)
            name_hint, type_ = f"{name_hint_for(slot.results[0])}.private", slot.attributes["elem_type"].text
            bind = partial(code.bind, slot.results[0], self._allocate(variable, allocator, name_hint, type_))
            if op in slot.ancestors():
                code.parts[slot] = bind
            else:
                bind()

    def storage_for(self, original: Use) -> Storage | None:
        pairs = zip(self._op.group(_VARIABLES), self._op.group(_ALLOCATORS), strict=True)
        allocator = next((allocator for variable, allocator in pairs if variable.value is original.value), None)
        return allocator and partial(self._allocate, original, allocator)

    def _allocate(self, original: Use, allocator: Use, name_hint: str, type_: str) -> str:
        self._code.comment(f"allocate({allocator.spelling} -> {original.spelling})")
        self._made.append((allocate(self._code, name_hint, type_, allocator), allocator))
        return self._made[-1][0]

    def free(self, code: Code) -> None:
        """Frees the memory in `code`, which is the function that has allocated it or is outlined from that."""
        for address, allocator in self._made:
            own = code.capture(address, PTR) if isinstance(code, Outlined) and code is not self._code else address
            free(code, own, allocator)


def _early_copy(variable: Use, code: Code) -> Op | None:
    op, name = variable.op, variable.value and name_hint_for(variable.value)
    used = {value.op for inner in op.walk() for value in inner.operands if value and value is not variable.value}
    slots = [
        slot
        for slot in used
        if slot and slot.name == "llvm.alloca" and "pinned" in slot.attributes
        if attribute_text(slot, "bindc_name") == name and integer_of(slot.operands[0]) == 1
        if slot.parent is op or op not in slot.ancestors()
        if all(op in use.op.ancestors() for use in code.output.uses_of(slot.results[0]))
    ]
    return slots[0] if len(slots) == 1 else None

"""Takes memory from an OpenMP allocator, and lowers the `allocate` clause."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.constructs import TASKLOOPS
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I64, PTR
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined, Storage
from omp_acc_lsp.lowering.to_runtime.table import refusal
from omp_acc_lsp.text.phrases import quoted

ALLOCATE = _VARIABLES, _ALLOCATORS = ("allocate_vars", "allocator_vars")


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
        # The copies of a task reduction are in the runtime's own memory.
        groups = ["private_vars"] if op.name in TASKLOOPS else ["private_vars", "reduction_vars"]
        copied = [use.value for group in groups for use in op.group(group)]
        for variable in op.group(_VARIABLES):
            if variable.value not in copied:
                why = f"no clause of the op makes a copy of {quoted(variable.spelling)} that it could allocate"
                raise refusal(op, _VARIABLES, "allocate", why)

    def storage_for(self, original: Use) -> Storage | None:
        pairs = zip(self._op.group(_VARIABLES), self._op.group(_ALLOCATORS), strict=True)
        allocator = next((allocator for variable, allocator in pairs if variable.value is original.value), None)
        if allocator is None:
            return None

        def storage(name_hint: str, type_: str) -> str:
            self._code.comment(f"allocate({allocator.spelling} -> {original.spelling})")
            self._made.append((allocate(self._code, name_hint, type_, allocator), allocator))
            return self._made[-1][0]

        return storage

    def free(self, code: Code) -> None:
        """Frees the memory in `code`, which is the function that has allocated it or is outlined from that."""
        for address, allocator in self._made:
            own = code.capture(address, PTR) if isinstance(code, Outlined) and code is not self._code else address
            free(code, own, allocator)

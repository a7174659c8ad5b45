"""Sets up and frees the variables of a `private` clause, as `omp-materialize-privatizers` reads them."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.ir.core import Op, Region
from omp_acc_lsp.lowering.privatizers.variables import ATTRIBUTES, GROUP, NEEDS_BARRIER, PrivateVariable, variables_of
from omp_acc_lsp.lowering.rewriter import CannotRewriteError
from omp_acc_lsp.lowering.runtime import PTR
from omp_acc_lsp.lowering.to_runtime.barriers import barrier
from omp_acc_lsp.lowering.to_runtime.clauses.allocators import ALLOCATE, Allocations
from omp_acc_lsp.lowering.to_runtime.code import Code, Storage
from omp_acc_lsp.lowering.to_runtime.table import refusal
from omp_acc_lsp.lowering.to_runtime.values import has_dynamic_allocation
from omp_acc_lsp.rewrite.inlining import is_used

PRIVATE = (GROUP, *ATTRIBUTES, *ALLOCATE)


def needs_release(op: Op, code: Code) -> bool:
    """Returns whether the op's private variables may have something to free."""
    return any(variable.dealloc for variable in _variables(op, code)) or any(map(op.group, ALLOCATE))


def _variables(op: Op, code: Code) -> Sequence[PrivateVariable]:
    try:
        return variables_of(op, code.output.module)
    except CannotRewriteError as error:
        raise refusal(op, GROUP, "private", str(error)) from None


class Privates:
    """Writes the setup into `code`, and binds the clause's block arguments there.

    `storage` is for variables that must outlive this function's stack frame.
    """

    def __init__(self, op: Op, code: Code, storage: Storage | None = None) -> None:
        self._op, self._code, self._storage = op, code, storage
        self._allocations = Allocations(op, code)
        self._allocations.allocate_other_copies()
        code.cleanups[op].append(lambda: self.release(code))
        self.variables = _variables(op, code)
        for variable in self.variables:
            code.bind(variable.argument, self._initialize(variable))
        for variable in self.variables:
            if variable.copy:
                self._inline(variable, variable.copy, code.name_of(variable.argument))

    def wait_for_team(self) -> None:
        """Writes the barrier of `private_barrier`. All threads of the team must reach the construct."""
        if NEEDS_BARRIER in self._op.attributes:
            self._code.comment("private_barrier: no thread writes an original before all have read it")
            barrier([self._op, *self._op.ancestors()], self._code)

    def release(self, code: Code) -> None:
        """Inlines the `dealloc` regions into `code`, which is the function of the setup or is outlined from it."""
        for variable in self.variables:
            if variable.dealloc:
                code.comment(f"dealloc of {variable.symbol}")
                code.inline(variable.dealloc, [code.name_of(variable.argument)], f"{variable.name_hint}.dealloc")
        self._allocations.free(code)

    def _initialize(self, variable: PrivateVariable) -> str:
        code, slot = self._code, "%unused"
        allocated = self._allocations.storage_for(variable.original)
        if variable.needs_storage:
            name_hint = f"{variable.name_hint}.private"
            slot = (allocated or self._storage or code.slot)(name_hint, variable.privatizer.attributes["type"].text)
            slot = code.cast(name_hint, "addrspacecast", slot, PTR, code.type_of(variable.argument))
        if variable.setup is None:
            return slot
        # The variable may be, or point to, what the region allocates. In release 20 it always is.
        storage = self._storage if variable.is_its_storage else allocated or self._storage
        if storage and not variable.is_its_storage and has_dynamic_allocation(variable.setup):
            why = "that an allocator cannot replace" if allocated else "that a task would outlive"
            raise refusal(self._op, GROUP, "private", f"{variable.symbol} needs stack {why}")
        return self._inline(variable, variable.setup, slot, storage) or slot

    def _inline(
        self, variable: PrivateVariable, region: Region, private: str, storage: Storage | None = None
    ) -> str | None:
        code, kind = self._code, region.name.removesuffix("_region")
        original = code.use(variable.original) if is_used(region.arguments[0]) else "%unused"
        code.comment(f"{kind} of {variable.symbol}")
        return code.inline(
            region, [original, private][: len(region.arguments)], f"{variable.name_hint}.{kind}", storage
        )

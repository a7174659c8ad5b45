"""Gives the variables of a `reduction` clause their private copies, and combines those into the originals."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.lowering.runtime import END_REDUCE_NOWAIT, I32, PTR, REDUCE_NOWAIT, Ident
from omp_acc_lsp.lowering.to_runtime.barriers import cancellable_team
from omp_acc_lsp.lowering.to_runtime.clauses.allocators import Allocations
from omp_acc_lsp.lowering.to_runtime.clauses.reduction_variables import Reduction, fields_of, reductions_of
from omp_acc_lsp.lowering.to_runtime.clauses.task_reductions import begin_task_modifier, end_task_modifier
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.table import refusal

REDUCTION = (*fields_of("reduction"), "reduction_mod")
# The constructs on which OpenMP allows each modifier.
_MODIFIED = {"inscan": ("omp.wsloop", "omp.simd"), "task": ("omp.parallel", "omp.wsloop", "omp.sections", "omp.scope")}


def modifier_of(op: Op) -> str:
    """Returns `inscan`, `task` or an empty string. Raises `UnsupportedError` if it has no meaning on this op."""
    modifier = attribute_text(op, "reduction_mod") if op.group("reduction_vars") else ""
    if modifier in ("", "defaultmod"):
        return ""
    if op.name not in _MODIFIED.get(modifier, ()):
        raise refusal(op, "reduction_mod", f"reduction(mod: {modifier})")
    return modifier


class Reductions:
    """Writes the setup into `code`, and binds the clause's block arguments there."""

    def __init__(self, op: Op, code: Code) -> None:
        self._op, self._code = op, code
        self._reductions = reductions_of(op, "reduction", code)
        self._allocations = Allocations(op, code)
        self._copies = [self._initialize(reduction) for reduction in self._reductions]
        code.cleanups[op].append(self.clean_up)
        self._has_tasks = modifier_of(op) == "task"
        if self._has_tasks:
            begin_task_modifier(op, self.copies, code)
            code.cleanups[op].append(lambda: end_task_modifier(op, code))

    @property
    def copies(self) -> list[tuple[Reduction, str]]:
        """Each reduction, with the address of this thread's copy."""
        return list(zip(self._reductions, self._copies, strict=True))

    def combine_alone(self, *, is_shared: bool) -> None:
        """Combines the copies of a simd loop. If a team shares the loop, a shared original needs a lock."""
        owners = [each.original.value.owner for each in self._reductions if each.original.value]
        if is_shared and any(owner is not self._op.parent for owner in owners):
            self.combine_across_threads()
            return
        self._combine_all()
        self.clean_up()

    def combine_across_threads(self) -> None:
        """Combines the copies of all threads. The originals are complete only after the next barrier."""
        if not self._reductions:
            return
        code, count = self._code, len(self._reductions)
        if self._has_tasks:
            end_task_modifier(self._op, code)
        is_atomic = all(each.region("atomicReduction") and not each.is_by_reference for each in self._reductions)
        flags = Ident.ATOMIC_REDUCE if is_atomic else Ident.KMPC
        code.comment(
            f"reduction of {self._op.name}: the runtime picks a method, and may combine lists of copies itself"
        )
        copies = code.slot("reduction.copies", f"!llvm.array<{count} x ptr>")
        for index, copy in enumerate(self._copies):
            code.store(copy, code.element("reduction.entry", copies, [str(index)], PTR), PTR)
        lock = code.address_of("reduction.lock", code.output.lock(".reduction"))
        # The runtime combines lists in a barrier, which the threads of a cancelled team would not all reach.
        combiner = code.null() if cancellable_team(code) else self._list_combiner()
        arguments = [code.integer(count), code.constant(8 * count), copies, combiner, lock]
        method = code.kmpc(REDUCE_NOWAIT, *arguments, name_hint="reduction.method", flags=flags)

        code.comment("1: this thread combines its copies into the originals")
        with code.when(code.compare("reduction.combines", "eq", method, code.integer(1), I32), "reduction.combine"):
            self._combine_all()
            code.kmpc(END_REDUCE_NOWAIT, lock, flags=flags)
        if is_atomic:
            code.comment("2: every thread does, atomically")
            with code.when(code.compare("reduction.is_atomic", "eq", method, code.integer(2), I32), "reduction.atomic"):
                for each, copy in self.copies:
                    if region := each.region("atomicReduction"):
                        code.inline(region, [code.pointer(each.original), copy], f"{each.name_hint}.atomic")
        self.clean_up()

    def clean_up(self) -> None:
        for reduction, copy in self.copies:
            reduction.clean_up(self._code, copy)
        self._allocations.free(self._code)

    def _initialize(self, reduction: Reduction) -> str:
        code, storage = self._code, self._allocations.storage_for(reduction.original)
        copy = reduction.initialize(code, lambda: code.pointer(reduction.original), storage)
        reduction.bind(code, copy)
        return copy

    def _combine_all(self) -> None:
        for reduction, copy in self.copies:
            reduction.combine(self._code, self._code.pointer(reduction.original), copy)

    def _list_combiner(self) -> str:
        inner = self._code.outline(self._op, "reduction")
        lists = [inner.names.value("into"), inner.names.value("from")]
        for index, reduction in enumerate(self._reductions):
            entries = (inner.element(f"{list_[1:]}.entry", list_, [str(index)], PTR) for list_ in lists)
            reduction.combine(inner, *(inner.load(f"{reduction.name_hint}.copy", entry, PTR) for entry in entries))
        about = f"reduction of {self._op.name}: combines one thread's copies into another's"
        return self._code.address_of("reduction.combiner", inner.finish(about, [(name, PTR) for name in lists]).symbol)

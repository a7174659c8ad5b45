"""Outlines the function that the threads of a team, or the teams of a league, start in."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.runtime import I32, PTR, Function
from omp_acc_lsp.lowering.to_runtime.barriers import cancellable
from omp_acc_lsp.lowering.to_runtime.clauses.privates import Privates
from omp_acc_lsp.lowering.to_runtime.clauses.reductions import Reductions
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.rewrite.variables import llvm_variable


class Microtask:
    """Outlines the region of `op`. The runtime passes on only pointers, so other captures go by way of the stack."""

    def __init__(self, op: Op, code: Code, runner: str) -> None:
        self._code = code
        self._kind = op.name.removeprefix("omp.")
        inner = code.outline(op, self._kind)
        parameters = [inner.names.value("thread.address"), inner.names.value("thread_in_team.address")]
        inner.find_thread = lambda: inner.invariant("thread", llvm_variable(I32).load(parameters[0]))

        privates = Privates(op, inner)
        reductions = Reductions(op, inner)
        if op.name == "omp.parallel":
            privates.wait_for_team()
        with cancellable(op, inner):
            inner.region(op.regions[0], self._kind)
        reductions.combine_across_threads()
        privates.release(inner)

        self._arguments: list[str] = []
        for outer, name, type_ in inner.captures:
            if type_ == PTR:
                parameters.append(name)
                self._arguments.append(outer)
                continue
            parameters.append(inner.names.value(f"{name[1:]}.address"))
            inner.load_at_start(name, parameters[-1], type_)
            self._arguments.append(code.slot(f"{name[1:]}.captured", type_))
            code.store(outer, self._arguments[-1], type_)
        self.function = inner.finish(f"{op.name}: what {runner} runs", [(name, PTR) for name in parameters])

    def fork(self, function: Function) -> None:
        code = self._code
        address = code.address_of(f"{self._kind}.body", self.function.symbol)
        code.call(function, [code.ident(), code.integer(len(self._arguments)), address, *self._arguments])

    def call(self) -> None:
        """Calls the function directly, as thread 0 of a team of one."""
        code = self._code
        numbers = [code.slot("thread.address", I32), code.slot("thread_in_team.address", I32)]
        code.store(code.thread, numbers[0], I32)
        code.store(code.integer(0), numbers[1], I32)
        code.call(self.function, [*numbers, *self._arguments])

"""Lowers `omp.scan` and the `inscan` reductions of its loop.

The original holds the running total, to which the iterations add in their order. The body is not split into two loops,
since one phase may use what the other has computed or stored, such as flang's loop variable.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from omp_acc_lsp.dialects.omp.constructs import is_loop_wrapper
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.to_runtime.barriers import is_cancellable
from omp_acc_lsp.lowering.to_runtime.clauses.reduction_variables import reductions_of
from omp_acc_lsp.lowering.to_runtime.clauses.reductions import Reductions, modifier_of
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.iterations import collapsed_count
from omp_acc_lsp.lowering.to_runtime.table import part, refusal
from omp_acc_lsp.text.phrases import quoted

part("omp.scan", "inclusive_vars", "exclusive_vars")


def is_scanned(op: Op) -> bool:
    """Returns whether a wrapper around this loop has an `inscan` reduction."""
    wrapper = op.parent
    return (
        wrapper is not None and is_loop_wrapper(wrapper) and (modifier_of(wrapper) == "inscan" or is_scanned(wrapper))
    )


class Scan:
    """Sets up the reductions of all `wrappers` of a loop, the outermost first."""

    def __init__(self, wrappers: Sequence[Op], nest: Op, code: Code) -> None:
        loop, *inner = wrappers
        self._code, self._is_shared = code, loop.name == "omp.wsloop"
        self._op = _scan_of(loop, nest)
        self._reductions = Reductions(loop, code)
        self.clean_up = self._reductions.clean_up
        for reduction in (each for wrapper in inner for each in reductions_of(wrapper, "reduction", code)):
            if reduction.original.value not in [each.argument for each, _ in self._reductions.copies]:
                raise reduction.refusal(f"{quoted(reduction.original.spelling)} is not scanned by {quoted(loop.name)}")
            code.bind(reduction.argument, code.use(reduction.original))

    @contextmanager
    def iteration(self) -> Iterator[None]:
        code = self._code
        if self._op.group("inclusive_vars"):
            code.parts[self._op] = self._end_inclusive_input
            self._reset("the input phase starts from the neutral value")
            yield
            return
        code.parts[self._op] = partial(self._reset, "exclusive; the input phase starts from the neutral value")
        with self._in_turn():
            self._read_total("the scan phase sees the total of the earlier iterations")
            yield
            self._add_to_total()

    def _end_inclusive_input(self) -> None:
        with self._in_turn():
            self._add_to_total()
            self._read_total("inclusive; the scan phase sees the total with this iteration")

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        if self._is_shared:
            self._code.comment("omp.scan: wait for the turn of this iteration")
            self._code.kmpc(runtime.ORDERED)
        yield
        if self._is_shared:
            self._code.kmpc(runtime.END_ORDERED)

    def _reset(self, why: str) -> None:
        code = self._code
        code.comment(f"omp.scan: {why}")
        for reduction, copy in self._reductions.copies:
            reduction.clean_up(code, copy)
            if reduction.initialize(code, partial(code.pointer, reduction.original), at=copy) != copy:
                raise reduction.refusal(f"{reduction.symbol} does not initialize what its `alloc` region yields")

    def _read_total(self, why: str) -> None:
        # A declaration has no region that copies, but combining with the neutral value does the same.
        self._reset(why)
        for reduction, copy in self._reductions.copies:
            reduction.combine(self._code, copy, self._code.pointer(reduction.original))

    def _add_to_total(self) -> None:
        self._code.comment("omp.scan: add the input of this iteration to the total")
        for reduction, copy in self._reductions.copies:
            reduction.combine(self._code, self._code.pointer(reduction.original), copy)


def _scan_of(loop: Op, nest: Op) -> Op:
    scans = [op for op in nest.walk() if op.name == "omp.scan" and enclosing(op, "omp.loop_nest") is nest]
    if modifier_of(loop) != "inscan":
        raise UnsupportedError(loop, "it shares out a loop with a scan, but has no `inscan` reduction")
    why = ""
    if len(scans) != 1 or scans[0].parent is not nest:
        why = "its loop needs exactly one `omp.scan`, directly in it"
    elif "ordered" in loop.attributes or is_cancellable(loop):
        why = "its loop is also ordered or cancelled"
    elif len(nest.regions[0].arguments) > collapsed_count(nest):
        why = "not all loops of its nest are collapsed"
    if why:
        raise refusal(loop, "reduction_mod", "reduction(mod: inscan)", why)
    return scans[0]

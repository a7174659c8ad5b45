"""Numbers the iterations of an `omp.loop_nest` from 0, in 64 bits, whatever its bounds, steps and types."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import reduce
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.constructs import RANGE_GROUPS
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.lowering.llvm_text import bits_of
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import I64
from omp_acc_lsp.lowering.to_runtime.clauses.schedules import Range
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined
from omp_acc_lsp.lowering.to_runtime.values import integer_of
from omp_acc_lsp.text.phrases import quoted


class Loop(NamedTuple):
    variable: Value
    lower: Use
    step: Use
    trips: str


def collapsed_count(nest: Op) -> int:
    """Before release 22 all loops are collapsed. Since then, those past `collapse` run in sequence."""
    if nest.definition is None or "collapse_num_loops" not in nest.definition.attributes:
        return len(nest.regions[0].arguments)
    stated = nest.attributes.get("collapse_num_loops")
    return (stated and stated.integer) or 1


class Iterations:
    """Writes the trip counts of a loop nest into `code`."""

    def __init__(self, nest: Op, code: Code) -> None:
        self._code = code
        self._is_inclusive = "loop_inclusive" in nest.attributes
        self.loops = [
            Loop(variable, lower, step, self._count(variable.name[1:], lower, upper, step))
            for variable, lower, upper, step in zip(
                nest.regions[0].arguments, *map(nest.group, RANGE_GROUPS), strict=True
            )
        ]
        self._collapsed = collapsed_count(nest)
        counts = (loop.trips for loop in self.loops[: self._collapsed])
        count = reduce(lambda product, factor: code.arithmetic("collapsed.count", "mul", product, factor), counts)
        self.range = Range(code.constant(0), code.arithmetic("iteration.last", "sub", count, code.constant(1)))

    def captured_by(self, inner: Outlined) -> Iterations:
        """Returns the same iterations for `numbered` in a function that is outlined from the one with the counts."""
        result = copy(self)
        result._code = inner
        result.loops = [
            self.loops[0],
            *(loop._replace(trips=inner.capture(loop.trips, I64)) for loop in self.loops[1:]),
        ]
        return result

    @contextmanager
    def numbered(self, number: str) -> Iterator[None]:
        """Binds the loops' variables to their values in that iteration."""
        code = self._code
        for loop in reversed(self.loops[1 : self._collapsed]):
            self._bind(loop, code.arithmetic(f"{loop.variable.name[1:]}.number", "urem", number, loop.trips))
            number = code.arithmetic("iteration.outer", "udiv", number, loop.trips)
        self._bind(self.loops[0], number)
        with ExitStack() as inner_loops:
            for loop in self.loops[self._collapsed :]:
                name_hint = loop.variable.name[1:]
                last = code.arithmetic(f"{name_hint}.last", "sub", loop.trips, code.constant(1))
                self._bind(
                    loop, inner_loops.enter_context(code.counting(f"{name_hint}.number", code.constant(0), last))
                )
            yield

    def _bind(self, loop: Loop, number: str) -> None:
        """Computes a loop variable from its iteration number. The result is right even if the arithmetic wraps."""
        code, name_hint, type_ = self._code, loop.variable.name[1:], self._code.type_of(loop.lower)
        offset = code.resized(f"{name_hint}.steps", number, I64, type_)
        if integer_of(loop.step.value) != 1:
            offset = code.arithmetic(f"{name_hint}.offset", "mul", offset, code.use(loop.step), type_)
        lower, name = code.use(loop.lower), code.names.keep(loop.variable.name)
        code.add(f"{name} = llvm.add {lower}, {offset} : {type_}")
        code.bind(loop.variable, name)

    def _count(self, name_hint: str, *bounds: Use) -> str:
        code = self._code
        if integer_of(bounds[2].value) == 0:
            raise UnsupportedError(bounds[2].op, f"its step {quoted(bounds[2].spelling)} is 0", bounds[2].place)
        known = [number for use in bounds if (number := integer_of(use.value)) is not None]
        if len(known) == len(bounds):
            start, stop, stride = known
            stop += (1 if stride > 0 else -1) * self._is_inclusive
            if (count := max(-((start - stop) // stride), 0)) < 1 << 63:
                return code.constant(count)

        code.comment(f"omp.loop_nest: how many values %{name_hint} takes")
        type_ = code.type_of(bounds[0])
        wide = type_ if bits_of(type_) > 64 else I64
        low, high, step = (
            code.use_as(use, wide, f"{name_hint}.{name}")
            for use, name in zip(bounds, ("from", "to", "step"), strict=True)
        )
        zero, one, stride_ = code.integer(0, wide), code.integer(1, wide), integer_of(bounds[2].value)
        if stride_ is None:
            is_down = code.compare(f"{name_hint}.is_down", "slt", step, zero, wide)
            negated = code.arithmetic(f"{name_hint}.negated", "sub", zero, step, wide)
            step = code.select(f"{name_hint}.stride", is_down, negated, step, wide)
            low, high = (
                code.select(f"{name_hint}.low", is_down, high, low, wide),
                code.select(f"{name_hint}.high", is_down, low, high, wide),
            )
        elif stride_ < 0:
            low, high, step = high, low, code.arithmetic(f"{name_hint}.stride", "sub", zero, step, wide)
        # Taken as unsigned, the distance between two signed numbers cannot overflow.
        steps = code.arithmetic(f"{name_hint}.distance", "sub", high, low, wide)
        if not self._is_inclusive:
            steps = code.arithmetic(f"{name_hint}.inside", "sub", steps, one, wide)
        if stride_ not in (1, -1):
            steps = code.arithmetic(f"{name_hint}.strides", "udiv", steps, step, wide)
        values = code.arithmetic(f"{name_hint}.values", "add", steps, one, wide)
        is_empty = code.compare(f"{name_hint}.is_empty", "slt" if self._is_inclusive else "sle", high, low, wide)
        return code.resized(
            f"{name_hint}.count", code.select(f"{name_hint}.count", is_empty, zero, values, wide), wide, I64
        )

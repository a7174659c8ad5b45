"""Implements the pass `openacc-legalize-data-values`."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from weakref import WeakKeyDictionary

from omp_acc_grammar.elements import ALL_OPERANDS
from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS, DATA_REGIONS
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Block, Op, Use, Value
from omp_acc_lsp.ir.dominance import Dominance
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_order import is_inside
from omp_acc_lsp.lowering.catalog import module_pass
from omp_acc_lsp.lowering.rewriter import Rewriter, UnsupportedError
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rewrite.op_editing import with_stated_type
from omp_acc_lsp.text.phrases import quoted

_DATA = ("dataClauseOperands",)
_ALL_CLAUSES = (*_DATA, "reductionOperands", "privateOperands", "firstprivateOperands")
# The clauses whose copies replace their variables. An earlier clause takes precedence.
_CLAUSES = {
    **dict.fromkeys(("acc.parallel", "acc.serial"), _ALL_CLAUSES),
    "acc.loop": ("reductionOperands", "privateOperands"),
    **dict.fromkeys(("acc.kernels", *DATA_REGIONS, "acc.declare_enter"), _DATA),
}
# The regions of these run on the host, except for the compute constructs in them.
_HOST_REGIONS = ("acc.data", "acc.declare", "acc.declare_enter")

# Caches the constructs that cause a change, since each construct of a function is queried in turn.
_causes: WeakKeyDictionary[Module, dict[Op, set[Op]]] = WeakKeyDictionary()


def _uses_a_host_value(op: Op, module: Module) -> bool:
    if op.name not in _CLAUSES or (function := op.top_level).name not in FUNCTIONS:
        return False
    by_function = _causes.setdefault(module, {})
    if function not in by_function:
        by_function[function] = _Substitution(function).causes
    return op in by_function[function]


@module_pass("openacc-legalize-data-values", affects=_uses_a_host_value)
def legalize_data_values(module: Module, rewrite: Rewriter) -> None:
    """In compute regions, use the results of the data clauses in place of the host's variables."""
    for function in (op for op in module.ops if op.name in FUNCTIONS and "acc." in op.segment.text):
        for use, value in _Substitution(function).values.items():
            rewrite.replace(use.place, value.spelling)
            if value.type and use.op.context.types.differ(use.type, value.type):
                rewrite.replace(*_retyped(use, value.type, value.owner))


def _retyped(use: Use, type_: str, data_op: Op) -> Change:
    """Gives a use the type of an array section's copy. Only an op whose signature lists its operands can take that."""
    change = with_stated_type(use, type_) if ALL_OPERANDS in use.op.node.layout.types else None
    if change is None:
        reason = f"its result has another type than {quoted(use.spelling)}, which {quoted(use.op.name)} cannot take"
        raise UnsupportedError(data_op, reason)
    return change


class _Substitution:
    """Finds the replacement of each use. Inner constructs go first, so the nearest clause for a variable wins."""

    def __init__(self, function: Op) -> None:
        self.values: dict[Use, Value] = {}
        self.causes: set[Op] = set()  # the constructs that replace a use, or contain a replaced one
        self._uses: dict[Value | None, list[Use]] = defaultdict(list)  # in the order of the text
        self._dominance = cache(Dominance)
        ops = list(function.walk())
        # Only variables, their copies and tokens are looked up, and an acc op uses each of those.
        wanted = {value for op in ops if op.name.startswith("acc.") for value in op.operands}
        for op in ops:
            for position, value in enumerate(op.operands):
                if value in wanted:
                    self._uses[value].append(Use(op, position))
        for construct in sorted((op for op in ops if op.name in _CLAUSES), key=lambda op: op.node.end):
            covers = self._extent(construct)
            for variable, copy in list(self._copies(construct)):
                self._replace(variable, copy, construct, covers)

    def _value(self, use: Use) -> Value | None:
        return self.values.get(use, use.value)

    def _copies(self, construct: Op) -> Iterator[tuple[Value, Value]]:
        for use in (use for group in _CLAUSES[construct.name] for use in construct.group(group)):
            copy = self._value(use)
            source = copy.op.operand("var") if copy and copy.op else None
            if copy and source and (variable := self._value(source)):
                yield variable, copy

    def _replace(self, variable: Value, copy: Value, construct: Op, covers: Callable[[Op], bool]) -> None:
        uses, kept, moved = self._uses[variable], [], []
        reach = _within_reach(uses, construct)
        for use in uses[reach]:
            computing = [op for op in use.op.ancestors() if op.name in COMPUTE_CONSTRUCTS]
            if covers(use.op) and (computing or construct.name not in _HOST_REGIONS):
                self.values[use] = copy
                self.causes.update([construct, *computing])
                moved.append(use)
            else:
                kept.append(use)
        uses[reach] = kept
        self._uses[copy] = sorted([*self._uses[copy], *moved], key=_start_of)

    def _extent(self, construct: Op) -> Callable[[Op], bool]:
        if construct.regions:
            return lambda op: is_inside(op, construct)
        exits = [use.op for token in construct.results for use in self._uses[token]]
        return lambda op: self._follows(op, construct) and any(_precedes(op, end) for end in exits)

    def _follows(self, op: Op, first: Op) -> bool:
        """Returns whether `first` has run whenever `op` runs."""
        beside = _ancestor_beside(op, first)
        if beside is None or first.block.region is None:
            return False
        if beside.block is first.block:
            return first.node.start < beside.node.start
        return self._dominance(first.block.region).dominates(first.block, beside.block)


def _start_of(use: Use) -> int:
    return use.op.node.start


def _within_reach(uses: list[Use], construct: Op) -> slice:
    """Returns the part of `uses` that a construct may replace. If it has a region, that is those inside it."""
    if not construct.regions:
        return slice(None)
    return slice(*(bisect_left(uses, offset, key=_start_of) for offset in (construct.node.start, construct.node.end)))


def _ancestor_beside(op: Op, other: Op) -> Op | None:
    return next((outer for outer in (op, *op.ancestors()) if outer.block.region is other.block.region), None)


def _precedes(op: Op, last: Op) -> bool:
    """Returns whether every path from `op` to the end of the region passes `last`."""
    beside = _ancestor_beside(op, last)
    if beside is None or beside.block is last.block:
        return beside is not None and beside.node.start < last.node.start
    seen: set[Block] = {last.block}
    pending = [beside.block]
    while pending:
        if (block := pending.pop()) not in seen:
            if not block.successors:
                return False
            seen.add(block)
            pending += block.successors
    return True

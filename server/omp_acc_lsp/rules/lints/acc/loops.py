"""Nests of `acc.loop` whose levels of parallelism or tile sizes do not fit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.acc import device_types as tagged
from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS
from omp_acc_lsp.dialects.acc.device_types import bare_device_types, device_types, operands_by_device_type
from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.dialects.host.functions import CALLS, FUNCTIONS, callee_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.rules.acc.device_types import for_device
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.fixes.integers import cast_fixes
from omp_acc_lsp.rules.rule import op_rule, written
from omp_acc_lsp.rules.seen_on import seen_on, severity_in
from omp_acc_lsp.text.phrases import counted, quoted

_RANKS = {"seq": 0, "vector": 1, "worker": 2, "gang": 3}


class _Level(NamedTuple):
    keyword: str
    dimension: float | None = 1  # of a gang; None if it is not a constant

    def __str__(self) -> str:
        return f"`{self.keyword}`" + (f" of dimension {self.dimension}" if (self.dimension or 1) > 1 else "")

    def is_above(self, other: _Level) -> bool | None:
        if self.keyword != other.keyword:
            return _RANKS[self.keyword] > _RANKS[other.keyword]
        return None if self.dimension is None or other.dimension is None else self.dimension > other.dimension


def _levels(op: Op) -> dict[str, list[_Level]]:
    """Returns the levels of a loop or a routine by device type. Those for `none` hold where a type has no others."""
    found: dict[str, list[_Level]] = {device: [] for device in device_types(op, "seq")}
    dimensions: dict[str, float | None] = {}
    if op.name == "acc.routine":
        sizes = (item.integer for item in op.items("gangDim"))
        dimensions.update(zip(device_types(op, "gangDimDeviceType"), sizes, strict=False))
    operands = [(device, use) for device, uses in operands_by_device_type(op, tagged.GANG) for use in uses]
    for (device, use), kind in zip(operands, op.items("gangOperandsArgType"), strict=False):
        if kind.text == "Dim":
            dimensions[device] = number_of(use.value)
    for device in dict.fromkeys([*bare_device_types(op, tagged.GANG), *dict(operands), *dimensions]):
        found.setdefault(device, []).append(_Level("gang", dimensions.get(device, 1)))
    for clause in (tagged.WORKER, tagged.VECTOR):
        for device in (*bare_device_types(op, clause), *device_types(op, clause.devices)):
            found.setdefault(device, []).append(_Level(clause.keyword))
    return found


def _pairs(outer: Op, inner: Op) -> Iterator[tuple[list[_Level], _Level, str]]:
    """Yields for each device type the levels of `outer` with each level of `inner`."""
    inside = _levels(inner)
    if not any(inside.values()):
        return
    around = _levels(outer)
    for device in around | inside:
        for level in inside.get(device, inside.get("none", [])):
            if device in around or "none" in around:
                yield around.get(device, around.get("none", [])), level, for_device(device)


def _routines(function: Op | None, context: CheckContext) -> list[Op]:
    references = context.references(function) if function and "acc.routine_info" in function.attributes else []
    return [found for one in references if (found := context.declaration(one)) and found.name == "acc.routine"]


def _clash(op: Op, holder: Op, subject: str, context: CheckContext) -> Iterator[Finding]:
    """Compares the levels of `holder`, which is `op` or the routine that it calls, with those around `op`."""
    for outer in op.ancestors():
        if outer.name in COMPUTE_CONSTRUCTS or outer.is_erroneous:
            return
        for levels, level, device in _pairs(outer, holder) if outer.name == "acc.loop" and outer.is_readable else ():
            for other in (other for other in levels if other.is_above(level) is False):
                message = f"{subject} is {level}{device}, so it cannot be inside a loop that is {other}"
                order = "from the outside in, the levels are `gang`, `worker` and `vector`, each at most once"
                yield Finding(op.place, f"{message}; {order}", [(outer.place, "the outer loop")])
                return
        for routine in _routines(outer, context) if outer.name in FUNCTIONS else ():
            for levels, level, device in _pairs(routine, holder):
                if level.is_above(other := levels[0] if levels else _Level("seq")):
                    message = f"{subject} is {level}{device}, so it cannot be inside a routine that is {other}"
                    yield Finding(op.place, message, [(routine.place, "the routine")])
                    return


@op_rule("parallelism-order", "acc.loop", severity=Severity.WARNING)
def parallelism_order(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A loop, or a routine that it calls, asks for a level of parallelism that is already used up.

    OpenACC nests `gang`, `worker` and `vector` in this order, each at most once, except that a gang loop may hold one
    of a lower `dim`. A routine's own level is the highest that its loops may have.

    ```diff
     func.func @f(%n: index) {
       acc.parallel {
    -    acc.loop vector control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
    +    acc.loop gang control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
           acc.loop worker control(%j : index) = (%n : index) to (%n : index) step (%n : index) {
             acc.yield
           } attributes {independent = [#acc.device_type<none>]}
           acc.yield
         } attributes {independent = [#acc.device_type<none>]}
         acc.yield
       }
       return
     }
    ```
    """
    yield from _clash(op, op, "this loop", context)
    if op.segment.text.find("call", op.node.start, op.node.end) < 0:
        return
    for call in (inner for inner in op.walk() if inner.name in CALLS and enclosing(inner, "acc.loop") is op):
        path = callee_of(call)
        for routine in _routines(context.lookup(path, call) if path else None, context):
            yield from _clash(call, routine, "the routine that this calls", context)


@op_rule("surplus-tile-sizes", "acc.loop", severity=Severity.WARNING, only_if=written("tileOperands"))
def surplus_tile_sizes(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `acc.loop` has more tile sizes than induction variables or, if it has no `control`, than nested loops.

    ```diff
     func.func @f(%n: i32) {
    -  acc.loop tile({%n : i32, %n : i32}) control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
    +  acc.loop tile({%n : i32}) control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
         acc.yield
       } attributes {independent = [#acc.device_type<none>]}
       return
     }
    ```
    """
    counters = len(op.group("upperbound"))
    for _, sizes in operands_by_device_type(op, tagged.TILE):
        if len(sizes) <= counters or "unstructured" in op.attributes:
            continue
        # Older releases have no tiling pass, and their flang leaves the inner loops of a tiled nest as they are.
        counts_own_only = counters and context.registry.holds(Translates.TILING_NEEDS_CONTROL)
        loops = counters if counts_own_only else counters + _nested_loops(op)
        if len(sizes) > loops:
            outcome = f"{seen_on(Translates.TILING_NEEDS_CONTROL, '--acc-loop-tiling')} crashes on that"
            message = f"`tile` has {counted(len(sizes), 'size')} for {counted(loops, 'loop')}; {outcome}"
            severity = severity_in(context.registry, Translates.TILING_NEEDS_CONTROL)
            yield Finding(sizes[loops].place, message, severity=severity)


@op_rule("unusable-tile-size", "acc.loop", severity=Severity.WARNING, only_if=written("tileOperands"))
def unusable_tile_size(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A tile size of an `acc.loop` is 0, or has a wider type than its induction variable.

    A negative size stands for `*`, and may have any type.

    ```diff
     func.func @f(%n: i32) {
    -  %size = arith.constant 0 : i32
    +  %size = arith.constant 8 : i32
       acc.loop tile({%size : i32}) control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
         acc.yield
       } attributes {independent = [#acc.device_type<none>]}
       return
     }
    ```
    """
    for _, sizes in operands_by_device_type(op, tagged.TILE):
        for size, end in zip(sizes, op.group("upperbound"), strict=False):
            number, bits, limit = number_of(size.value), *(context.types.parse(use.type).width for use in (size, end))
            if number == 0:
                yield Finding(size.place, "this tile size is 0, so the loop over the tiles never advances")
            elif bits and limit and bits > limit and (number or 0) >= 0:
                outcome = f"{seen_on(Translates.TILING_NEEDS_NARROW_SIZE, '--acc-loop-tiling')} refuses that"
                message = f"this tile size is wider than its loop's {quoted(end.type or '')}; {outcome}"
                severity = severity_in(context.registry, Translates.TILING_NEEDS_NARROW_SIZE)
                yield Finding(size.place, message, (), cast_fixes([size], f"i{limit}", context), severity)


def _nested_loops(op: Op) -> int:
    """Returns the most loops that there can be in the body. An op that we do not know may be a nest of any depth."""
    inside = [inner for inner in op.walk() if inner is not op and inner.regions]
    is_unknown = len(op.regions[0].blocks) > 1 or any(inner.definition is None for inner in inside)
    loops = (inner for inner in inside if inner.has_trait("LoopLikeOpInterface"))
    return len(op.operands) if is_unknown else sum(max(len(loop.regions[0].arguments), 1) for loop in loops)

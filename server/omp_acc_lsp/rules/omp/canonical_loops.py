"""Canonical loops, their handles, and the transformations that apply to them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import integer_of
from omp_acc_lsp.rules.common.regions import argument_count
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import counted, quoted

_GENERATING = {"omp.canonical_loop": "cli", "omp.tile": "generatees", "omp.fuse": "generatees"}
_CONSUMING = {
    "omp.unroll_heuristic": "applyee",
    "omp.unroll_partial": "applyee",
    "omp.tile": "applyees",
    "omp.fuse": "applyees",
}


def _uses_as(roles: dict[str, str], handle: Value, context: CheckContext) -> list[Use]:
    return [use for use in context.unit.uses_of(handle) if use in use.op.group(roles.get(use.op.name, ""))]


def _has_unreadable_user(handle: Value, context: CheckContext) -> bool:
    return any(
        use.op.is_erroneous or (use.op.dialect == "omp" and not use.op.is_readable)
        for use in context.unit.uses_of(handle)
    )


@op_rule("loop-handle", "omp.new_cli")
def loop_handle(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The handle from `omp.new_cli` is given to two loops or to none, or is transformed twice.

    ```diff
     func.func @f(%n: i32) {
       %loop = omp.new_cli
       omp.canonical_loop(%loop) %i : i32 in range(%n) {
         omp.terminator
       }
       omp.unroll_heuristic(%loop)
    -  omp.unroll_heuristic(%loop)
       return
     }
    ```
    """
    for handle in op.results:
        name = quoted(handle.name)
        generators, consumers = _uses_as(_GENERATING, handle, context), _uses_as(_CONSUMING, handle, context)
        for uses, verb in ((generators, "already names a loop"), (consumers, "is already transformed")):
            yield from (Finding(use.place, f"{name} {verb}", [(uses[0].place, "here")]) for use in uses[1:])
        if consumers and not generators and not _has_unreadable_user(handle, context):
            yield Finding(
                consumers[0].place, f"{name} names no loop: no `omp.canonical_loop` or transformation defines one"
            )
        for use in context.unit.uses_of(handle):
            if use.op.name not in _GENERATING | _CONSUMING and not use.op.is_erroneous:
                yield Finding(use.place, f"only a loop or a loop transformation can use the handle {name}")


@op_rule("canonical-loop", "omp.canonical_loop")
def canonical_loop(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A canonical loop lacks a single counter of its trip count's type, or a transformation does not fit its loops.

    `omp.tile` takes a size for each loop and defines two loops for each, if any. The loops must be perfectly nested,
    and no trip count may be an outer counter. `omp.fuse` makes one loop of two or more.

    ```diff
     func.func @f(%n: i32) {
       %loop = omp.new_cli
       omp.canonical_loop(%loop) %i : i32 in range(%n) {
         omp.terminator
       }
    -  omp.tile <- (%loop) sizes(%n, %n : i32, i32)
    +  omp.tile <- (%loop) sizes(%n : i32)
       return
     }
    ```
    """
    region, count = op.region("region"), op.operand("tripCount")
    if region and count:
        yield from argument_count(region, ["the counter"])
        for counter in region.arguments[:1]:
            if count.stated_type and context.types.differ(counter.type, count.stated_type):
                yield Finding(
                    counter.place, f"the counter must have the type of the trip count, {quoted(count.stated_type)}"
                )


@op_rule("canonical-loop", "omp.tile")
def tile(op: Op, context: CheckContext) -> Iterator[Finding]:
    applied, sizes, generated = (op.group(name) for name in ("applyees", "sizes", "generatees"))
    loops = counted(len(applied), "loop")
    if not applied:
        yield Finding(op.place, "`omp.tile` needs at least one loop to apply to")
    elif len(sizes) != len(applied):
        yield Finding(op.clause_place("sizes"), f"`omp.tile` applies to {loops}, but has {counted(len(sizes), 'size')}")
    if applied and len(generated) not in (0, 2 * len(applied)):
        yield Finding(op.clause_place("generatees"), f"tiling {loops} makes {2 * len(applied)}, not {len(generated)}")
    yield from _check_applied_loops(op, context)
    nest = [loop for use in applied if (loop := _generator_of(use, context)) and loop.name == "omp.canonical_loop"]
    if len(set(nest)) == len(applied):
        yield from _check_tiled_nest(applied, nest)


@op_rule("canonical-loop", "omp.fuse")
def fuse(op: Op, context: CheckContext) -> Iterator[Finding]:
    applied, generated = len(op.group("applyees")), len(op.group("generatees"))
    first, count = integer_of(op, "first"), integer_of(op, "count")
    left = 1 if first is None or count is None else applied + 1 - count
    if applied < 2:
        yield Finding(op.place, "`omp.fuse` needs at least two loops to apply to")
    elif first is not None and count is not None and not 0 <= first + count - 1 <= applied:
        message = f"`looprange` ends at loop {first + count - 1}, but `omp.fuse` applies to {applied}"
        yield Finding(op.clause_place("count"), message)
    elif generated not in (0, left):
        yield Finding(op.clause_place("generatees"), f"this fusion leaves {counted(left, 'loop')}, not {generated}")
    yield from _check_applied_loops(op, context)


def _generator_of(use: Use, context: CheckContext) -> Op | None:
    return next((one.op for one in _uses_as(_GENERATING, use.value, context)), None) if use.value else None


def _check_applied_loops(op: Op, context: CheckContext) -> Iterator[Finding]:
    for use in op.group("applyees"):
        generator = _generator_of(use, context)
        if use.value and use.defining_op is None:
            yield Finding(use.place, f"{quoted(use.spelling)} does not come from `omp.new_cli`")
        elif generator and generator.name != "omp.canonical_loop":
            yield Finding(
                use.place,
                f"{quoted(op.name)} applies only to an `omp.canonical_loop`, not to a loop that was generated",
            )


def _check_tiled_nest(applied: list[Use], nest: list[Op]) -> Iterator[Finding]:
    counters: list[Value] = []
    for use, (outer, inner) in zip(applied[1:], pairwise(nest), strict=False):
        body = outer.children
        counters += [counter for region in outer.regions for counter in region.arguments]
        count = inner.operand("tripCount")
        if any(op.is_erroneous for op in body):
            return
        if [op.name for op in body] != [inner.name, "omp.terminator"] or body[0] is not inner:
            message = "tiled loops must be perfectly nested, but this one is not the only op of the one before"
            yield Finding(use.place, message, [(outer.place, "the loop before")])
            return
        if count and count.value in counters:
            yield Finding(
                use.place, "tiled loops must be rectangular", [(count.place, "this trip count is an outer counter")]
            )

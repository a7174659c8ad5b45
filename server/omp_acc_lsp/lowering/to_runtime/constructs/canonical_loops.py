"""Lowers `omp.canonical_loop`. The loop itself writes the result of the transformations that apply to it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import reduce

from omp_acc_lsp.dialects.host.functions import CALLS
from omp_acc_lsp.dialects.host.memory import target_of
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import integer_of as integer_attribute
from omp_acc_lsp.ir.visibility import InsertionPoint, visible_values
from omp_acc_lsp.lowering.llvm_text import bits_of
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.comments import ops_with_comments
from omp_acc_lsp.lowering.to_runtime.table import construct, description, is_description
from omp_acc_lsp.lowering.to_runtime.values import integer_of
from omp_acc_lsp.text.phrases import quoted

description("omp.new_cli")


@construct("omp.tile", "generatees", "applyees", "sizes")
@construct("omp.fuse", "generatees", "applyees", "first", "count")
@construct("omp.unroll_heuristic", "applyee")
@construct("omp.unroll_partial", "applyee", "unroll_factor")
def transformation(_op: Op, _code: Code) -> None:
    """Writes nothing, since the loops have done it."""


@construct("omp.canonical_loop", "tripCount", "cli")
def canonical_loop(op: Op, code: Code) -> None:
    handle = op.operand("cli")
    applied = _transformation_of(handle, code)
    if applied and applied.name == "omp.tile":
        _tile(applied, op, code)
    elif applied and applied.name == "omp.fuse":
        _fuse(applied, op, code)
    else:
        _write_loops([op], handle, code)


def _transformation_of(handle: Use | None, code: Code) -> Op | None:
    uses = code.output.uses_of(handle.value) if handle and handle.value else []
    return next((use.op for use in uses if use in (*use.op.group("applyee"), *use.op.group("applyees"))), None)


def _loops_of(transformation: Op, code: Code) -> list[Op]:
    uses = (
        use for handle in transformation.group("applyees") if handle.value for use in code.output.uses_of(handle.value)
    )
    return [use.op for use in uses if use.op.name == "omp.canonical_loop"]


def _loop(name_hint: str, count: str, type_: str, handle: Use | None, code: Code) -> AbstractContextManager[str]:
    """Writes the loop that `handle` names. As in LLVM's translation, unrolling is left to the optimizer."""
    unrolling = _transformation_of(handle, code)
    if unrolling is None:
        return code.repeating(name_hint, count, type_, "")
    code.comment(f"{unrolling.name}: the branch back to the head of this loop asks LLVM to unroll it")
    factor = integer_attribute(unrolling, "unroll_factor")
    options = "disable = false" + (f", count = {factor} : i64" if factor else "")
    return code.repeating(name_hint, count, type_, f"{{loop_annotation = #llvm.loop_annotation<unroll = <{options}>>}}")


def _counter_hint(loop: Op) -> str:
    return loop.regions[0].arguments[0].name[1:]


def _widest(uses: Sequence[Use], code: Code) -> str:
    return max(map(code.type_of, uses), key=bits_of)


def _unsigned(use: Use, wide: str, code: Code) -> str:
    # A constant may be defined after the loop.
    if (number := integer_of(use.value)) is not None and number >= 0:
        return code.integer(number, wide)
    return code.cast(f"{use.spelling[1:].partition('#')[0]}.wide", "zext", code.use(use), code.type_of(use), wide)


def _bind_counter(loop: Op, number: str, wide: str, code: Code) -> None:
    counter = loop.regions[0].arguments[0]
    code.bind(counter, code.cast(_counter_hint(loop), "trunc", number, wide, code.type_of(counter)))


def _write_loops(loops: Sequence[Op], handle: Use | None, code: Code) -> None:
    """Writes one loop that runs the bodies of all `loops`, each as often as its own trip count says."""
    stated = [loop.group("tripCount")[0] for loop in loops]
    wide, is_fused = _widest(stated, code), len(loops) > 1
    code.comment("omp.fuse: one loop, as long as the longest" if is_fused else "omp.canonical_loop")
    counts = [_unsigned(count, wide, code) for count in stated]
    longest = reduce(lambda left, right: code.intrinsic("fused.count", "umax", left, right, wide), counts)
    with _loop("fused" if is_fused else f"{_counter_hint(loops[0])}.number", longest, wide, handle, code) as number:
        for loop, count in zip(loops, counts, strict=True):
            with ExitStack() as guard:
                if is_fused:
                    has_work = code.compare(f"{_counter_hint(loop)}.in_range", "ult", number, count, wide)
                    guard.enter_context(code.when(has_work, f"{_counter_hint(loop)}.body"))
                _bind_counter(loop, number, wide, code)
                code.region(loop.regions[0], "canonical_loop")


def _fuse(fuse: Op, loop: Op, code: Code) -> None:
    loops, first, count = _loops_of(fuse, code), integer_attribute(fuse, "first"), integer_attribute(fuse, "count")
    start, stop = (0, len(loops)) if first is None or count is None else (first - 1, first - 1 + count)
    if not 0 <= start < stop:
        raise UnsupportedError(fuse, "its `looprange` has no loop", fuse.clause_place("count"))
    results = [*([each] for each in loops[:start]), loops[start:stop], *([each] for each in loops[stop:])]
    index = next(index for index, members in enumerate(results) if loop in members)
    members, ops = results[index], loop.block.ops
    positions = [ops.index(member) for member in members if member in ops]
    if len(positions) < len(members) or positions != sorted(positions):
        raise UnsupportedError(fuse, "its loops do not follow each other in one block")
    for between in ops[positions[0] : positions[-1]]:
        if between not in members and _depends_on_order(between):
            raise UnsupportedError(between, "it lies between loops that are fused, and may depend on their order")
    # Only at the last loop are all trip counts known.
    if loop is members[-1]:
        _write_loops(members, next(iter(fuse.group("generatees")[index:]), None), code)


def _depends_on_order(op: Op) -> bool:
    is_construct = op.dialect == "omp" and not is_description(op)
    return bool(is_construct or op.regions or op.name in CALLS or target_of(op))


def _tile(tile: Op, outermost: Op, code: Code) -> None:
    loops, stated = _loops_of(tile, code), tile.group("sizes")
    for use in stated:
        _check_size(use, outermost)
    for outer in loops[:-1]:
        list(ops_with_comments(outer, code))
    trip_counts = [loop.group("tripCount")[0] for loop in loops]
    wide = _widest([*trip_counts, *stated], code)
    code.comment("omp.tile: a loop over the tiles for each loop, and in those a loop within the tile for each")
    counts, sizes = ([_unsigned(use, wide, code) for use in uses] for uses in (trip_counts, stated))
    hints, handles = list(map(_counter_hint, loops)), iter(tile.group("generatees"))
    tiles = [_tile_count(*each, wide, code) for each in zip(hints, counts, sizes, strict=True)]
    with ExitStack() as nest:
        starts = []
        for hint, count, size in zip(hints, tiles, sizes, strict=True):
            number = nest.enter_context(_loop(f"{hint}.tile", count, wide, next(handles, None), code))
            starts.append(code.arithmetic(f"{hint}.start", "mul", number, size, wide))
        for loop, hint, count, size, start in zip(loops, hints, counts, sizes, starts, strict=True):
            left = code.arithmetic(f"{hint}.left", "sub", count, start, wide)
            length = code.intrinsic(f"{hint}.length", "umin", size, left, wide)
            offset = nest.enter_context(_loop(f"{hint}.in_tile", length, wide, next(handles, None), code))
            _bind_counter(loop, code.arithmetic(f"{hint}.number", "add", start, offset, wide), wide, code)
        code.region(loops[-1].regions[0], "canonical_loop")


def _check_size(size: Use, loop: Op) -> None:
    number = integer_of(size.value)
    if number is None and size.value not in set(visible_values(InsertionPoint.before(loop))):
        raise UnsupportedError(size.op, f"the size {quoted(size.spelling)} is not known before the loops", size.place)
    if number is not None and number < 1:
        raise UnsupportedError(size.op, f"the size {quoted(size.spelling)} is not positive", size.place)


def _tile_count(hint: str, count: str, size: str, wide: str, code: Code) -> str:
    """Divides and rounds up, in a way that cannot overflow."""
    whole = code.arithmetic(f"{hint}.whole_tiles", "udiv", count, size, wide)
    rest = code.arithmetic(f"{hint}.rest", "urem", count, size, wide)
    partial = code.intrinsic(f"{hint}.partial_tiles", "umin", rest, code.integer(1, wide), wide)
    return code.arithmetic(f"{hint}.tiles", "add", whole, partial, wide)

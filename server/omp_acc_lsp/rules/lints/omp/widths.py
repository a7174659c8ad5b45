"""Operands that verify with any integer type, but that translation hands on without a cast."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.omp.declare_target import is_device_module
from omp_acc_lsp.dialects.omp.renamed import operands_of
from omp_acc_lsp.dialects.sections import bounds_with_needed_extent
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.fixes.integers import cast_fixes
from omp_acc_lsp.rules.lints.common.sections import has_bounds
from omp_acc_lsp.rules.lints.devices import device_type_of
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on, severity_in
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import quoted, quoted_list


class _Width(NamedTuple):
    """Operands that must have one width. Those that the verifier wants of one type are in one row."""

    groups: tuple[str, ...]
    subject: str
    bits: int
    behaviour: Translates = Translates.FAILS_ON_OPERAND_WIDTH


_DEVICE_NUMBER = _Width(("device",), "the device number", 32, Translates.FAILS_ON_DEVICE_NUMBER_WIDTH)
_WIDTHS = {
    "omp.teams": [
        _Width(("num_teams_lower", "num_teams_upper"), "`num_teams`", 32),
        _Width(("thread_limit",), "`thread_limit`", 32),
    ],
    "omp.masked": [_Width(("filtered_thread_id",), "`filter`", 32)],
    "omp.parallel": [_Width(("num_threads",), "`num_threads` on a device", 32, Translates.FAILS_ON_THREAD_COUNT_WIDTH)],
    "omp.map.bounds": [_Width(("lower_bound", "upper_bound"), "a bound", 64)],
    "omp.target_allocmem": [_DEVICE_NUMBER],
    "omp.target_freemem": [_DEVICE_NUMBER],
}
_SHARED_BY_RUNTIME = ("omp.wsloop", "omp.distribute", "omp.workshare.loop_wrapper")


def _bits(type_: Type) -> int | None:
    """An `index` is taken for 64 bits, as on every target that offloads."""
    return 64 if type_.name == "index" else type_.width


def _finding(
    uses: Sequence[Use], subject: str, wanted: list[str], behaviour: Translates, context: CheckContext
) -> Finding:
    message = (
        f"{subject} must be {quoted_list(wanted)}, not {quoted(uses[0].type or '')}, or {seen_on(behaviour)} fails"
    )
    is_wide = (_bits(context.types.parse(uses[0].type)) or 0) > 32
    fixes = cast_fixes(uses, wanted[-1 if is_wide else 0], context)
    return Finding(uses[0].place, message, (), fixes, severity_in(context.registry, behaviour))


@op_rule("runtime-width", *_WIDTHS, severity=Severity.WARNING, only_if=lambda layout: layout.operands)
def clause_width(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An integer has a width that the OpenMP runtime does not take, and translation does not cast it.

    `num_teams`, the `thread_limit` of `omp.teams`, `filter`, and on a device `num_threads`, are `i32`. The bounds of
    a map are `i64`. A worksharing or `distribute` loop counts in either. A tile size has the type of its loop, and a
    chunk size is an integer. The fix adds a cast.

    ```diff
     llvm.func @f(%wide: i64) {
    -  omp.teams num_teams(to %wide : i64) {
    +  %count = llvm.trunc %wide : i64 to i32
    +  omp.teams num_teams(to %count : i32) {
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    for groups, subject, bits, behaviour in _WIDTHS[op.name]:
        uses = [use for use in operands_of(op, *groups) if _bits(context.types.parse(use.type)) not in (None, bits)]
        if uses and (op.name != "omp.parallel" or _is_compiled_for_device(op, context)):
            yield _finding(uses, subject, [f"i{bits}"], behaviour, context)


def _is_compiled_for_device(op: Op, context: CheckContext) -> bool:
    return context.query(is_device_module) and device_type_of(op, context) != "host"


@op_rule("runtime-width", "omp.map.info", severity=Severity.WARNING, only_if=has_bounds)
def extent_width(op: Op, context: CheckContext) -> Iterator[Finding]:
    for bounds in bounds_with_needed_extent(op):
        if uses := [use for use in bounds.group("extent") if _bits(context.types.parse(use.type)) not in (None, 64)]:
            yield _finding(uses, "this extent", ["i64"], Translates.FAILS_ON_OPERAND_WIDTH, context)


def _is_shared_by_runtime(wrapper: Op) -> bool:
    """An `omp.loop` becomes a worksharing or `distribute` loop, unless it binds to one thread."""
    if wrapper.name != "omp.loop":
        return wrapper.name in _SHARED_BY_RUNTIME
    binding = attribute_text(wrapper, "bind_kind") or (wrapper.parent.name if wrapper.parent else "")
    return binding.removeprefix("omp.") in ("parallel", "teams")


@op_rule("runtime-width", "omp.loop_nest", severity=Severity.WARNING)
def counter_width(op: Op, context: CheckContext) -> Iterator[Finding]:
    bits = _bits(context.types.parse(op.uses[0].type)) if op.operands else None
    if bits is None or bits in (32, 64):
        return
    wrapper = op.parent.parent if op.parent and op.parent.name == "omp.simd" else op.parent
    if wrapper is None or not wrapper.is_readable or not _is_shared_by_runtime(wrapper):
        return
    # Only for static chunks on the host does translation widen the counter.
    is_static = attribute_text(wrapper, "schedule_kind") == "static" and "ordered" not in wrapper.attributes
    has_chunks = wrapper.group("dist_schedule_chunk_size") or (is_static and wrapper.group("schedule_chunk"))
    if bits > 64 or not has_chunks or _is_compiled_for_device(op, context):
        subject = f"the induction variable of an {quoted(wrapper.name)}"
        finding = _finding(op.uses, subject, ["i32", "i64"], Translates.FAILS_ON_OPERAND_WIDTH, context)
        yield finding._replace(related=[(wrapper.place, "the runtime shares out this loop")])


@op_rule("runtime-width", "omp.wsloop", severity=Severity.WARNING)
def chunk_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    for use in op.group("schedule_chunk"):
        if (type_ := context.types.parse(use.type)).is_known and not type_.is_integer_or_index:
            outcome = f"{seen_on(Translates.FAILS_ON_OPERAND_WIDTH)} fails"
            yield Finding(use.place, f"the chunk size must be an integer, not {quoted(type_.text)}, or {outcome}")


@op_rule("runtime-width", "omp.tile", severity=Severity.WARNING)
def tile_size_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    for handle, size in zip(op.group("applyees"), op.group("sizes"), strict=False):
        loops = context.unit.users_of(handle.value) if handle.value else ()
        for count in (use for loop in loops if loop.name == "omp.canonical_loop" for use in loop.group("tripCount")):
            bits = [_bits(context.types.parse(use.type)) for use in (count, size)]
            if None not in bits and bits[0] != bits[1]:
                subject = "like the trip count of its loop, this tile size"
                finding = _finding([size], subject, [f"i{bits[0]}"], Translates.FAILS_ON_TILE_SIZE_TYPE, context)
                yield finding._replace(fixes=())  # the cast would have to precede the loop

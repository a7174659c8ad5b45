"""Recognizes the syntax of older releases and of drafts that never landed, and offers to rewrite it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, safe_if
from omp_acc_lsp.rules.fixes import old_clauses, old_declarations
from omp_acc_lsp.text.phrases import quoted


class OldSyntax(NamedTuple):
    note: str
    fixes: Sequence[Fix]  # none where the rewrite is not mechanical


class _Row(NamedTuple):
    ops: str | tuple[str, ...]  # prefixes of the ops' names
    rewrite: Callable[[Op, CheckContext], list[Fix] | None]
    note: str
    new_part: tuple[str, ...] = ()  # the arguments of `Registry.has` for what replaced it, unless all tables have that


RENAMED_OPS = {
    "omp.bounds": "omp.map.bounds",
    "omp.cancellationpoint": "omp.cancellation_point",
    "omp.map_info": "omp.map.info",
    "omp.ordered_region": "omp.ordered.region",
    "omp.reduction.declare": "omp.declare_reduction",
    "omp.simdloop": "omp.simd",
    "omp.target_update_data": "omp.target_update",
}
REMOVED_OPS = {"omp.reduction": "load from the reduction's block argument, combine, and store to it"}

_OLD, _DRAFT = "this is an old spelling", "this is a draft spelling that no release accepts"

# Old syntax that does not parse.
_UNREADABLE = (
    _Row("omp.", old_clauses.types_by_entry, f"{_OLD}: since LLVM 20 the types come after all the entries"),
    _Row("omp.", old_clauses.reduction_without_argument, f"{_OLD}: since LLVM 20 an entry is `@r %x -> %arg`"),
    _Row("omp.", old_clauses.typed_condition, f"{_OLD}: since LLVM 20 a condition has no type"),
    _Row(
        "omp.target_data",
        old_clauses.device_use_without_argument,
        f"{_OLD}: since LLVM 20 an entry is `%x -> %arg`",
    ),
    _Row(
        ("omp.wsloop", "omp.simd", "omp.taskloop"),
        old_clauses.loop_in_wrapper,
        f"{_OLD}: the loop is now an `omp.loop_nest` inside the construct",
    ),
    _Row("omp.private", old_declarations.draft_privatizer, f"{_DRAFT}: write `{{type = private}} @name : type`"),
    _Row(
        "acc.",
        old_clauses.recipe_on_construct,
        f"{_OLD}: since LLVM 22 the data op names the recipe",
        ("acc.private", "recipe"),
    ),
)
_ALLOC = _Row(
    "omp.private",
    old_declarations.alloc_region,
    f"{_OLD}: LLVM 21 replaced `alloc` with `init`",
    ("omp.private", "init_region"),
)
# Old syntax that parses, and that the verifier then rejects.
_READABLE = (
    _Row(
        "omp.map.info",
        old_clauses.integer_map_type,
        f"{_OLD}: since LLVM 22 the map type is not an integer",
        ("#omp.clause_map_flags",),
    ),
    _Row("omp.", old_clauses.repeated_arguments, f"{_OLD}: since LLVM 20 no label repeats the arguments"),
)


def old_syntax(op: Op, context: CheckContext) -> OldSyntax | None:
    """Returns a note and fixes if an op that has a finding is written in an old syntax."""
    if op.name in REMOVED_OPS:
        return OldSyntax(f"this op of old releases is gone: {REMOVED_OPS[op.name]}", ())
    if op.name == "omp.declare_mapper" and (fixes := old_declarations.draft_mapper(op, context)) is not None:
        note = f"{_DRAFT}: a mapper has its variable and its maps in a region"
        return OldSyntax(note, fixes if op.definition else ())
    for row in (*(_UNREADABLE if op.node.layout.is_opaque else _READABLE), _ALLOC):
        if (
            op.name.startswith(row.ops)
            and (not row.new_part or context.registry.has(*row.new_part))
            and (fixes := row.rewrite(op, context)) is not None
        ):
            return OldSyntax(row.note, fixes)
    if name := RENAMED_OPS.get(op.name):
        change = Change(op.place, f'"{name}"' if op.is_generic else name)
        # The operands of `omp.simdloop` included its loop's bounds.
        fix = Fix(f"Change to {quoted(name)}", [change], safe_if(op.name != "omp.simdloop"))
        return OldSyntax(f"{_OLD} of {quoted(name)}", [fix])
    return None


def with_old_syntax_note(finding: Finding, op: Op, context: CheckContext) -> Finding:
    """Replaces a finding's guess at a typo with the better explanation, if `op` is written in an old syntax."""
    old = old_syntax(op, context)
    if old is None:
        return finding
    return finding._replace(message=f"{finding.message.partition('; did you mean')[0]}; {old.note}", fixes=old.fixes)

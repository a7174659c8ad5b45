"""Rewrites old and draft privatizers and mappers. A function returns None unless the op has its old syntax."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host.constants import LITERALS
from omp_acc_lsp.dialects.host.memory import ALLOCAS
from omp_acc_lsp.ir.core import Op, Region
from omp_acc_lsp.rewrite.editing import Change, indented, insert_before, prepend, remove_clause, remove_op
from omp_acc_lsp.rewrite.fresh_names import with_names
from omp_acc_lsp.rewrite.op_text import region_lines
from omp_acc_lsp.rewrite.variables import allocated_type
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix, safe_if
from omp_acc_lsp.rules.fixes.arguments import insert_arguments
from omp_acc_lsp.rules.fixes.copy_regions import remove_region
from omp_acc_lsp.rules.fixes.names import names_near
from omp_acc_lsp.rules.fixes.token_lists import TokenView
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.tree import REGION_TOKEN

# The only ops in the `alloc` region of a plain variable.
_ONLY_ALLOCATING = (*ALLOCAS, *LITERALS, "fir.shape", "hlfir.declare", "omp.yield")
_ALIGNMENT = re.compile(r"\balignment\s*=")
_MAX_MOVED = 200


def alloc_region(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `omp.private {type = private} @p : !llvm.ptr alloc { ... }`."""
    written, region = TokenView(op), op.regions[0] if op.regions else None
    if region is None or REGION_TOKEN not in written.tokens:
        return None
    keyword = written.tokens.index(REGION_TOKEN) - 1
    if op.is_generic and len(region.arguments) == 1 and "type" in op.attributes:
        stated, prefix = op.attribute_place("type"), "type = "
    elif written.tokens[keyword] == "alloc" and t.is_type(t.kind_of(written.tokens[keyword - 1])):
        stated, prefix = written.place(keyword - 1), ""
    else:
        return None
    if not _is_one_block(region):
        return []
    alloca, held = _allocation(region)
    retyped = [Change(stated, prefix + held)] if held else []
    if held and _only_allocates(region):
        return [Fix.safe("State the allocated type in place of `alloc`", *retyped, remove_region(region))]
    if op.is_generic and not held:
        return None  # as likely an `init` region that lacks an argument
    renamed = [] if op.is_generic else [Change(written.place(keyword), "init")]
    return [Fix.guess("Turn `alloc` into `init`", *retyped, *renamed, *_as_init(region, alloca, context))]


def draft_privatizer(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `omp.private @p : (T) -> T { ... }`."""
    written, tokens = TokenView(op), op.node.tokens
    if len(tokens) < 9 or tokens[1][0] != "@" or (*tokens[2:4], *tokens[5:7]) != (":", "(", ")", "->"):
        return None
    if tokens[8] is not REGION_TOKEN or not op.regions or not _is_one_block(region := op.regions[0]):
        return []
    kind, signature = prepend(written.place(1), "{type = private} "), written.place(3, 8)
    alloca, held = _allocation(region)
    if op.context.registry.has("omp.private", "alloc_region"):
        changes = [Change(signature, f"{tokens[4]} alloc")]
    elif held and _only_allocates(region):
        changes = [Change(signature, held), remove_clause(written.place(8))]
    else:
        changes = [Change(signature, f"{held or tokens[4]} init"), *_as_init(region, alloca, context)]
    # The draft did not tell `private` from `firstprivate`, except by what its body did.
    return [Fix("Rewrite the privatizer", [kind, *changes], safe_if(bool(held) and _only_allocates(region)))]


def _is_one_block(region: Region) -> bool:
    is_typed = len(region.arguments) == 1 and region.arguments[0].type is not None
    return region.node.is_whole and len(region.blocks) == 1 and is_typed


def _allocation(region: Region) -> tuple[Op | None, str | None]:
    """Returns the alloca whose result the region yields, and the type that it allocates."""
    ops = region.blocks[0].ops
    source = ops[-1].uses[0].defining_op if ops and ops[-1].operands else None
    if source and source.name == "hlfir.declare" and source.operands:
        source = source.uses[0].defining_op
    held = allocated_type(source) if source and source.name in ALLOCAS else None
    return source if held else None, held


def _only_allocates(region: Region) -> bool:
    """Returns whether the region can be removed. An alignment would be lost, since a privatizer cannot state one."""
    return all(op.name in _ONLY_ALLOCATING and not _is_aligned(op) for op in region.ops)


def _is_aligned(op: Op) -> bool:
    return op.name in ALLOCAS and any(token[0] in "{<" and _ALIGNMENT.search(token) for token in op.node.tokens)


def _as_init(region: Region, alloca: Op | None, context: CheckContext) -> list[Change]:
    """Makes the variable an argument of the region, and removes its allocation."""
    name = alloca.results[0].name if alloca else names_near(region.op, context).value("private")
    added = insert_arguments(region, {1: [f"{name}: {region.arguments[0].type}"]})
    return [*added, remove_op(alloca)] if alloca else added


def draft_mapper(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `omp.declare_mapper @m : %var : T : U map_entries(...)`."""
    tokens = op.node.tokens
    if len(tokens) < 8 or (tokens[1][0], tokens[2], tokens[3][0], tokens[4], tokens[6]) != ("@", ":", "%", ":", ":"):
        return None
    symbol, variable, pointer, held = tokens[1:8:2]
    entries = next((clause for clause in op.node.layout.clauses if clause.keyword == "map_entries"), None)
    needed = _needed_by(op, variable)
    if entries is None or needed is None:
        return []
    moved = {op}
    for inner in reversed(needed):
        if all(use.op in moved for result in inner.results for use in context.unit.uses_of(result)):
            moved.add(inner)
    # A name that stays outside may not be defined again inside.
    kept = [result.name for inner in needed if inner not in moved for result in inner.results]
    kept += [variable] * (op.operands[0] is not None or "#" in variable)
    fresh = names_near(op, context)
    names = {name: fresh.value(f"mapper_{name[1:].partition('#')[0]}") for name in dict.fromkeys(kept)}
    body = [with_names(inner.whole_place.text, names) for inner in needed]
    body.append(f"omp.declare_mapper.info {with_names(op.tokens_place(entries.tokens).text, names)}")
    inside = region_lines([names.get(variable, variable)], pointer, body)
    lines = [f"omp.declare_mapper {symbol} : {held} {{", *inside, "}"]
    if op.parent is None:
        changes = [Change(op.whole_place, "\n".join(indented(op.whole_place, lines)).lstrip())]
    else:
        changes = [insert_before(op.top_level, [*lines, ""]), remove_op(op)]
    removals = (remove_op(inner) for inner in needed if inner in moved)
    return [Fix.guess("Move the maps into the mapper", *changes, *removals)]


def _needed_by(mapper: Op, variable: str) -> list[Op] | None:
    """Returns the ops that compute the maps from `variable`, in order, or None if they need anything else."""
    ordered: dict[Op, None] = {}
    seen: set[Op] = set()

    def visit(op: Op) -> bool:
        seen.add(op)
        for source in (use.defining_op for use in op.uses if use.spelling != variable):
            if source is None or source.regions or len(seen) > _MAX_MOVED or not (source in seen or visit(source)):
                return False
            ordered[source] = None
        return True

    return list(ordered) if visit(mapper) and mapper not in ordered else None

"""Expands a directive in a comment into its ops."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.dialects.atomics import atomic_ops
from omp_acc_lsp.dialects.omp.constructs import is_loop_wrapper
from omp_acc_lsp.ir.core import Block, Op
from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_scope import ModuleScope
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.ir.value_names import module_values
from omp_acc_lsp.ir.visibility import InsertionPoint
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.changed_tables import refusing_changed_ops
from omp_acc_lsp.lowering.emitter.constructs import Emitter
from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.comments import DirectiveComment, comment_at
from omp_acc_lsp.lowering.emitter.frontend.directive import Directive, DirectiveError
from omp_acc_lsp.lowering.emitter.frontend.legality import read_directive
from omp_acc_lsp.lowering.emitter.recipes import Recipes
from omp_acc_lsp.lowering.emitter.scope import ValueScope
from omp_acc_lsp.rewrite.editing import insert_before
from omp_acc_lsp.rewrite.fresh_names import names_in, without_shadowing
from omp_acc_lsp.rewrite.op_text import terminator_text
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import line_break_at
from omp_acc_lsp.text.phrases import quoted, quoted_list
from omp_acc_lsp.text.spans import Edit

_TITLE = "Expand the OpenACC directive"
_COMPUTE_OPS = {f"acc.{name}": name for name in words.COMPUTE}
_FIXED_CONTENTS = ("omp.sections", *atomic_ops("capture"))
_IN_COMPUTE = ("loop", *words.COMPUTE, *(f"{name} loop" for name in words.COMPUTE))


class Expansion(NamedTuple):
    title: str
    edits: Sequence[Edit] = ()
    reason: str = ""  # why there are no edits


def expansion_at(snapshot: Snapshot, buffer: Buffer, offset: int) -> Expansion | None:
    """Returns the expansion of the directive in the comment at `offset`, or None if there is no such comment."""
    comment = comment_at(buffer, offset)
    if comment is None:
        return None
    try:
        return _expansion(snapshot, comment)
    except DirectiveError as error:
        excerpt = comment.text[slice(*error.span)]
        is_named = not excerpt.strip() or quoted(excerpt.lower()) in str(error).lower()
        return Expansion(_TITLE, reason=str(error) if is_named else f"at {quoted(excerpt)}: {error}")


def _expansion(snapshot: Snapshot, comment: DirectiveComment) -> Expansion:
    directive = read_directive(comment.text)
    owner, block, passed = _block_at(snapshot, comment.span.start, directive)
    around = [owner, *owner.ancestors()]
    _check_nesting(directive, around)
    (_, module, unit), root = snapshot.locate(owner), owner.top_level
    if _has_fixed_contents(owner, block, unit):
        raise DirectiveError(directive.span, f"{quoted(directive.name)} cannot be directly in {quoted(owner.name)}")
    shared = module_values(module)
    builder = Builder(owner.context, [*names_in(root), *shared])
    point = InsertionPoint(block.region, block, passed)
    names = ValueScope(point, ModuleScope(unit, module), is_fortran=directive.is_fortran)
    recipes = Recipes(owner.context, module.table.symbols)
    trips = Typed(builder.fresh("trips"), "index") if directive.name.endswith("loop") else None
    if trips:
        builder.lines.append(f"{trips.name} = arith.constant 1 : index // the loop's bound goes here")
    compute = next((_COMPUTE_OPS[op.name] for op in around if op.name in _COMPUTE_OPS), "")
    with refusing_changed_ops(directive, owner.context.registry, builder.lines, recipes.lines):
        Emitter(directive, builder, names, recipes).emit(trips, compute)
    if block.region and not block.ops and _needs_terminator(owner):
        builder.lines.append(terminator_text(block.region))

    line_break = line_break_at(snapshot.text, comment.span.end)
    edits = [Edit(comment.span, line_break.join(comment.indentation + line for line in builder.lines))]
    if recipes.lines:
        place, text = insert_before(root, without_shadowing(recipes.lines, shared))
        edits.insert(0, Edit(snapshot.span_of(place), re.sub(r"\r?\n", line_break, text)))
    if held := next(iter(names.assumed.values()), None):
        return Expansion(f"{_TITLE}, assuming {quoted(held)} behind {quoted_list(names.assumed, 'and')}", edits)
    return Expansion(_TITLE, edits)


def _block_at(snapshot: Snapshot, offset: int, directive: Directive) -> tuple[Op, Block, int]:
    """Returns the op and the block around `offset`, and how many of the block's ops come before it."""
    owner, place = snapshot.op_at(offset), snapshot.place_at(offset)
    here = place.span.start if place else 0
    regions = owner.regions if owner and owner.segment.kind == "op" else ()
    region = next((one for one in regions if one.node.span.start < here < one.node.span.end), None)
    if owner is None or region is None:
        raise DirectiveError(directive.span, f"{quoted(directive.name)} must be between the ops of a function")
    labelled = bisect_left(region.blocks, here, key=lambda block: block.label.start if block.label else 0)
    if region.blocks and not labelled:
        raise DirectiveError(directive.span, f"{quoted(directive.name)} must be after the label of the block")
    block = region.blocks[labelled - 1] if region.blocks else Block(region)
    passed = bisect_left(block.ops, here, key=lambda op: op.node.start)
    if passed and block.ops[passed - 1].has_trait("IsTerminator"):
        raise DirectiveError(directive.span, f"{quoted(directive.name)} must be before the block's terminator")
    return owner, block, passed


def _has_fixed_contents(owner: Op, block: Block, unit: Unit) -> bool:
    if owner.name in _FIXED_CONTENTS or is_loop_wrapper(owner):
        return True

    def tilings(loop: Op) -> set[Op]:
        handle = loop.operand("cli") if loop.name == "omp.canonical_loop" else None
        uses = unit.uses_of(handle.value) if handle and handle.value else ()
        return {use.op for use in uses if use.op.name == "omp.tile"}

    # Loops that are tiled together must be perfectly nested.
    return bool(outer := tilings(owner)) and any(outer & tilings(inner) for inner in block.ops)


def _needs_terminator(owner: Op) -> bool:
    definition = owner.definition
    return definition is not None and definition.is_omp_or_acc and not owner.has_trait("NoTerminator")


def _check_nesting(directive: Directive, around: Sequence[Op]) -> None:
    on_device = next((op for op in around if op.name in _COMPUTE_OPS or op.name == "acc.loop"), None)
    if on_device and directive.name not in _IN_COMPUTE:
        raise DirectiveError(directive.span, f"{quoted(directive.name)} cannot be inside {quoted(on_device.name)}")

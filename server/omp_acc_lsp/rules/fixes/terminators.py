"""Adds, replaces and moves the terminator of a block."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.dialects.terminators import MAPPER_INFO
from omp_acc_lsp.ir.core import Block, Op, Region, Value
from omp_acc_lsp.rewrite.editing import Change, insert_at_end, remove_op
from omp_acc_lsp.rewrite.op_text import region_ending, terminator_text
from omp_acc_lsp.rules.findings import Fix, safe_if
from omp_acc_lsp.text.phrases import quoted


def add_terminator(block: Block) -> list[Fix]:
    region = block.region
    if region is None or (values := _yielded(block, region)) is None:
        return []
    line = terminator_text(region, values)
    is_safe = _is_only_exit(block, region) and all(_is_only_candidate(value, region) for value in values)
    return [Fix(f"Add {_title(region, values)}", [insert_at_end(block, [line])], safe_if(is_safe))]


def _is_only_exit(block: Block, region: Region) -> bool:
    """Returns whether the block must be the region's exit. Any other block may be missing a branch instead."""
    return block is region.blocks[-1] and all(op.name != region_ending(region).name for op in region.ops)


def _is_only_candidate(value: Value, region: Region) -> bool:
    """Returns whether a privatizer must yield this argument. It may build a new value, as for a `!fir.boxchar`."""
    if region_ending(region).argument is None:
        return False
    is_used = any(value in inner.operands for inner in region.op.walk())
    return is_used or _latest(region.op, [result for op in region.ops for result in op.results], value.type) is None


def replace_terminator(terminator: Op) -> list[Fix]:
    """Replaces a terminator with the one that its region needs."""
    region = terminator.block.region
    if region is None or (values := _yielded(terminator.block, region)) is None:
        return []
    line = terminator_text(region, values)
    if line == terminator.whole_place.text:
        return []
    return [Fix.guess(f"Change to {_title(region, values)}", Change(terminator.whole_place, line))]


def move_terminator(terminator: Op) -> list[Fix]:
    """Moves or removes a terminator that more ops follow."""
    block, name = terminator.block, quoted(terminator.name)
    if block.ops[-1].has_trait("IsTerminator"):
        return [Fix.guess(f"Remove this {name}", remove_op(terminator))]
    moved = insert_at_end(block, [terminator.whole_place.text])
    return [Fix.guess(f"Move {name} to the end of the block", remove_op(terminator), moved)]


def _title(region: Region, values: Sequence[Value]) -> str:
    name = quoted(region_ending(region).name)
    return f"{name} of {quoted(', '.join(value.spelling for value in values))}" if values else name


def _yielded(block: Block, region: Region) -> list[Value] | None:
    """Returns the values that the terminator should yield, or None if one is needed and there is no candidate."""
    ending, op = region_ending(region), region.op
    results = [result for inner in block.ops for result in inner.results if result.type]
    if ending.name == MAPPER_INFO:
        return [result for result in results if result.owner.name == "omp.map.info"]
    if op.name == "omp.iterator":
        item = _latest(op, results, op.context.types.parse(next(iter(op.result_types), None)).element.text)
        return [item] if item else None
    if op.results:
        latest = (_latest(op, results, result.type) for result in op.results)
        found = [value for value in latest if value]
        return found if len(found) == len(op.results) else None
    if not ending.yields:
        return []
    arguments = [argument for argument in region.arguments if argument.type]
    if ending.argument is not None:
        return arguments[ending.argument : ending.argument + 1] or None
    declared = op.attributes.get("type")
    wanted = declared.text if declared else arguments[0].type if arguments else None
    # A combiner that works in place leaves its result in the first argument; `init` fills the last.
    in_place = arguments if region.keyword == "init" else arguments[::-1]
    value = _latest(op, [*in_place, *results], wanted)
    return [value] if value else None


def _latest(op: Op, values: Sequence[Value], type_: str | None) -> Value | None:
    fitting = (value for value in reversed(values) if not op.context.types.differ(value.type, type_))
    return next(fitting, None) if type_ else None

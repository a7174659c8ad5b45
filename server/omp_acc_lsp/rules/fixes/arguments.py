"""Adds block arguments, and the clause entries that define them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.clauses import ClauseEntry
from omp_acc_lsp.ir.core import Op, Place, Region, Value
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.rewrite.editing import Change, append, indented, insert_inside, prepend, remove_clause, with_attribute
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.op_text import terminator_text
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix, safe_if
from omp_acc_lsp.rules.fixes.clauses import clause_ranks
from omp_acc_lsp.rules.fixes.names import names_near
from omp_acc_lsp.rules.fixes.token_lists import TokenView
from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.syntax.tree import REGION_TOKEN
from omp_acc_lsp.text.phrases import counted
from omp_acc_lsp.text.spans import Span


class NewEntry(NamedTuple):
    operand: str
    argument: str
    type: str


def insert_arguments(region: Region, new: Mapping[int, Sequence[str]]) -> list[Change]:
    """Inserts each `%name: type` of `new` into the entry block. Its key is the number of arguments before it."""
    label = region.blocks[0].label if region.blocks else None
    listed = f"({', '.join(text for texts in new.values() for text in texts)})"
    if label is None:
        name = FreshNames(is_reserved=lambda name: region.block_named(name) is not None).block("entry")
        lines = [f"{name}{listed}:", *[f"  {terminator_text(region)}"] * (not region.blocks)]
        return [insert_inside(region.place, region.place, indented(region.place, lines))]
    written = TokenView(region.op, label)
    if written.tokens[1] != "(":
        return [append(written.place(0), listed)]
    return list(written.insert(written.inside(1), new))


def remove_label(region: Region) -> Change:
    label = region.blocks[0].label
    assert label is not None
    return remove_clause(Place(region.op.segment, Span(label.start, label.end)))


def add_missing_arguments(op: Op, entries: Sequence[ClauseEntry], context: CheckContext) -> list[Fix]:
    region = op.regions[0]
    types = [entry.operand.type for entry in entries]
    if not all(types):
        return []
    taken = _match(region.arguments, types, context)
    from_end = _match(region.arguments[::-1], types[::-1], context)
    is_certain = taken is not None and taken == [len(types) - 1 - index for index in reversed(from_end or ())]
    present = set(range(len(region.arguments)) if taken is None else taken)
    undefined = _undefined_inside(op, context)
    names = names_near(op, context)
    new: dict[int, list[str]] = defaultdict(list)
    position = 0
    for index, type_ in enumerate(types):
        if index in present:
            position += 1
            continue
        # A name that the body uses and nothing defines is likely the lost argument.
        name = next((name for name, used in undefined.items() if not context.types.differ(used, type_)), None)
        if name:
            is_certain = False
            del undefined[name]
        new[position].append(f"{name or names.value('arg')}: {type_}")
    title = f"Add {counted(len(types) - len(present), 'block argument')}"
    return [Fix(title, insert_arguments(region, new), safe_if(is_certain))]


def _match(arguments: Sequence[Value], types: Sequence[str | None], context: CheckContext) -> list[int] | None:
    """Returns the index of the earliest entry that each argument can belong to, or None if they do not fit in order."""
    left = iter(enumerate(types))
    found = [next((i for i, type_ in left if not context.types.differ(type_, value.type)), -1) for value in arguments]
    return None if -1 in found else found


def _undefined_inside(op: Op, context: CheckContext) -> dict[str, str | None]:
    undefined = context.unit.link_errors.undefined.items()
    return {name: use.stated_type for name, (use, *_) in undefined if op in use.op.ancestors()}


def add_entries(op: Op, group: str, entries: Sequence[NewEntry], *, resizes: bool = True) -> list[Change]:
    """Appends `%operand -> %argument` entries to a clause. Returns no changes if the op is too broken for that.

    Without `resizes`, the caller updates the segment sizes of the generic form.
    """
    return list(_add_generic(op, group, entries, resizes) if op.is_generic else _add_custom(op, group, entries))


def _add_custom(op: Op, group: str, entries: Sequence[NewEntry]) -> Iterator[Change]:
    assert op.definition is not None
    written, keyword, clauses = TokenView(op), op.definition.operands[group].clause, op.node.layout.clauses
    pairs = ", ".join(f"{entry.operand} -> {entry.argument}" for entry in entries)
    types = ", ".join(entry.type for entry in entries)
    if present := next((clause for clause in clauses if clause.keyword == keyword), None):
        for half, text in zip(
            written.halves(written.inside(present.tokens.first + 1)) or (), (pairs, types), strict=True
        ):
            yield append(written.place(*half), f", {text}")
        return
    ranks = clause_ranks(op.definition)
    later = (clause.tokens.first for clause in clauses if ranks.get(clause.keyword, 0) > ranks[keyword])
    yield prepend(written.place(next(later, written.tokens.index(REGION_TOKEN))), f"{keyword}({pairs} : {types}) ")


def _add_generic(op: Op, group: str, entries: Sequence[NewEntry], resizes: bool) -> Iterator[Change]:
    assert op.definition is not None
    sizes = {name: len(op.group(name)) for name in op.definition.operands}

    def end_among(groups: Sequence[str]) -> int:
        return sum(sizes[name] for name in takewhile(group.__ne__, groups)) + sizes[group]

    operand_position, argument_position = end_among(list(sizes)), end_among(op.definition.argument_groups)
    sizes[group] += len(entries)
    resized = with_attribute(op, f"{SEGMENT_SIZES} = array<i32: {', '.join(map(str, sizes.values()))}>")
    if resized is None or len(op.regions[0].arguments) < argument_position:
        return
    written = TokenView(op)
    signature = max(written.outermost(Tokens(0, len(written.tokens)), ":")) + 1
    operands = written.inside(op.node.layout.name_token + 1)
    if resizes:
        yield resized
    yield from written.insert(operands, {operand_position: [entry.operand for entry in entries]})
    yield from written.insert(written.inside(signature), {operand_position: [entry.type for entry in entries]})
    yield from insert_arguments(op.regions[0], {argument_position: [f"{e.argument}: {e.type}" for e in entries]})

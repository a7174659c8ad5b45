"""Checks of a declaration's regions, which privatizers, reductions and recipes share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.ir.core import Op, Place, Region
from omp_acc_lsp.ir.op_queries import has_readable_arguments
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.core.blocks import may_be_terminator
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.text.phrases import counted, listed, quoted


def region_title(region: Region) -> str:
    return f"the `{region.keyword}` region" if region.keyword else "the region"


def region_place(region: Region) -> Place:
    """Returns the place of the keyword before the region, or else of its opening brace."""
    brace = region.place
    clauses = (region.op.tokens_place(clause.tokens) for clause in region.op.node.layout.clauses)
    before = [place for place in clauses if place.span.end <= brace.span.start]
    return before[-1] if before and before[-1].text == region.keyword else brace


def argument_count(region: Region, meanings: Sequence[str]) -> Iterator[Finding]:
    if len(region.arguments) != len(meanings) and has_readable_arguments(region):
        wanted = f"{counted(len(meanings), 'argument')} ({listed(meanings, 'and')})"
        yield Finding(region.blocks[0].place, f"{region_title(region)} takes {wanted}, but has {len(region.arguments)}")


def exits(region: Region) -> Iterator[Op]:
    """Yields the terminators that leave the region."""
    for block in region.blocks:
        if block.ops and may_be_terminator(op := block.ops[-1]) and not (op.node.layout.successors or op.is_erroneous):
            yield op


def yields_one(terminator: Op, wanted: str | None, context: CheckContext) -> Iterator[Finding]:
    assert terminator.block.region is not None
    title = region_title(terminator.block.region)
    if not terminator.is_readable:
        return
    if len(terminator.operands) != 1:
        of_type = f", of type {quoted(wanted)}" if wanted else ""
        yield Finding(terminator.place, f"{title} must yield one value{of_type}, but yields {len(terminator.operands)}")
    elif wanted and (found := (use := terminator.uses[0]).type) and context.types.differ(found, wanted):
        yield Finding(use.place, f"{title} must yield {quoted(wanted)}, but this is {quoted(found)}")


def required_regions(op: Op, *names: str) -> Iterator[Finding]:
    for region in op.regions:
        if region.name in names and not region.blocks and region.node.is_whole:
            yield Finding(region_place(region), f"{region_title(region)} cannot be empty")


def arguments_of_type(
    region: Region, count: int | None, wanted: str | None, context: CheckContext
) -> Iterator[Finding]:
    """Checks that the first `count` arguments have the type that the declaration is for."""
    for argument in region.arguments[:count]:
        if wanted and argument.type and context.types.differ(argument.type, wanted):
            message = (
                f"this argument of {region_title(region)} must be {quoted(wanted)}, but is {quoted(argument.type)}"
            )
            yield Finding(argument.place, message, [(region.op.attribute_place("type"), "the declared type")])


def yields_of_type(region: Region, wanted: str | None, context: CheckContext) -> Iterator[Finding]:
    for op in region.ops:
        if op.name == f"{region.op.dialect}.yield":
            yield from yields_one(op, wanted, context)

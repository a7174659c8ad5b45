"""Hover."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.clause_hover import describe_entry, ranges_table, segment_sizes_table
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
from omp_acc_lsp.ide.symbol_hover import describe_symbol
from omp_acc_lsp.ide.targets import AliasDefinition, ClauseKeyword, Entity, OpName, Symbol, target_at
from omp_acc_lsp.model.clauses import clause_ranges, entry_of
from omp_acc_lsp.model.fields import SEGMENT_SIZES
from omp_acc_lsp.model.ir import Block, Op, Value
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.text.phrases import counted
from omp_acc_lsp.text.spans import Span


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover(snapshot: Snapshot, offset: int) -> Hover | None:
    target = target_at(snapshot, offset)
    markdown = target and _describe(target.entity, snapshot)
    return Hover(target.span, markdown) if target and markdown else None


def _describe(entity: Entity, snapshot: Snapshot) -> str:
    match entity:
        case Value():
            signature = f"{entity.spelling} : {entity.type}" if entity.type else entity.spelling
            return md.paragraphs(md.code_block(signature), _origin(entity, snapshot))
        case Block():
            return _describe_block(entity)
        case Symbol(declaration):
            return describe_symbol(declaration, snapshot)
        case AliasDefinition(alias=alias):
            return md.code_block(f"{alias.name} = {alias.value}")
        case OpName(op):
            description = describe_op(op.name)
            return description and md.paragraphs(md.code_block(op.name), description, ranges_table(op))
        case ClauseKeyword(op, keyword):
            return _describe_keyword(op, keyword)


def _origin(value: Value, snapshot: Snapshot) -> str:
    if entry := entry_of(value):
        return describe_entry(entry, value.owner, snapshot)
    owner, region = value.owner, value.block.region
    if value.op:
        return (
            f"Result {value.index} of {md.code(owner.name)}."
            if len(owner.results) > 1
            else f"Result of {md.code(owner.name)}."
        )
    if owner.node.reading.is_opaque and value.node is owner.node:
        return f"Block argument of {md.code(owner.name)}."
    if region and value.block is not region.blocks[0]:
        return f"Argument {value.index} of the block {md.code(value.block.place.text)}."
    keyword = region.keyword if region else ""
    where = (
        f"the {md.code(keyword)} region of "
        if keyword and len(owner.definition.regions if owner.definition else ()) > 1
        else ""
    )
    unowned = " No clause defines it." if clause_ranges(owner) else ""
    return md.paragraphs(f"Block argument {value.index} of {where}{md.code(owner.name)}.{unowned}", ranges_table(owner))


def _describe_block(block: Block) -> str:
    arguments = ", ".join(f"{argument.name}: {argument.type or '?'}" for argument in block.arguments)
    predecessors = sum(block in other.successors for other in block.region.blocks) if block.region else 0
    signature = f"{block.place.text}({arguments})" if arguments else block.place.text
    return md.paragraphs(md.code_block(signature), f"Block with {counted(predecessors, 'predecessor')}.")


def _describe_keyword(op: Op, keyword: str) -> str:
    if keyword == SEGMENT_SIZES:
        return md.paragraphs(segment_sizes_table(op), ranges_table(op))
    if op.definition and keyword in op.fields.dictionary_of and keyword in op.definition.attributes:
        keyword = op.definition.attributes[keyword].clause or keyword
    description = describe_clause(op.name, keyword)
    return description and md.paragraphs(f"{md.code(keyword)} of {md.code(op.name)}", description, ranges_table(op))

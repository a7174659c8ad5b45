"""Builds the hover text for what is at the cursor."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.dialects.host.memory import DECLARES
from omp_acc_lsp.dialects.host.source_names import flang_name
from omp_acc_lsp.dialects.omp.clauses import clause_ranges, entry_of
from omp_acc_lsp.dialects.transfers.constructs import ROLES
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
from omp_acc_lsp.ide.hover.clauses import describe_entry, ranges_table, segment_sizes_table
from omp_acc_lsp.ide.hover.directives import data_op_facts, device_types_table, directive_block
from omp_acc_lsp.ide.hover.enum_cases import case_at
from omp_acc_lsp.ide.hover.fortran_types import in_fortran
from omp_acc_lsp.ide.hover.host_ops import describe_host_op
from omp_acc_lsp.ide.hover.names import describe_name, name_at
from omp_acc_lsp.ide.hover.symbols import describe_symbol
from omp_acc_lsp.ide.hover.types import describe_type, type_at
from omp_acc_lsp.ide.short_types import abbreviated
from omp_acc_lsp.ide.targets import AliasDefinition, ClauseKeyword, OpName, Symbol, Target, target_at
from omp_acc_lsp.ir.core import Block, Op, Value
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.phrases import counted
from omp_acc_lsp.text.spans import Span

_MAX_RESULTS = 12


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover(snapshot: Snapshot, offset: int) -> Hover | None:
    target = target_at(snapshot, offset)
    if target and (markdown := _describe(target, snapshot)):
        return Hover(target.span, markdown)
    found = name_at(snapshot, offset) or case_at(snapshot, offset) or type_at(snapshot, offset)
    return Hover(*found) if found else None


def _describe(target: Target, snapshot: Snapshot) -> str:
    match entity := target.entity:
        case Value() if entity.size > 1 and target.span == snapshot.span_of(entity.place):
            return _describe_results(entity)
        case Value():
            return md.paragraphs(
                md.code_block(_signature(entity)),
                describe_name(flang_name(entity)),
                _meaning(entity),
                _origin(entity, snapshot),
                data_op_facts(entity.op, snapshot) if entity.op else "",
            )
        case Block():
            return _describe_block(entity)
        case Symbol(declaration):
            return describe_symbol(declaration, snapshot)
        case AliasDefinition():
            return _describe_alias(entity, snapshot.op_at(target.span.start), snapshot)
        case OpName(op):
            return _describe_op(op, snapshot)
        case ClauseKeyword(op, keyword):
            return _describe_keyword(op, keyword)


def _describe_alias(definition: AliasDefinition, user: Op | None, snapshot: Snapshot) -> str:
    """Describes an alias, the value at the end of its chain, and the declaration if that value is a symbol."""
    alias = definition.alias
    value = definition.chunk.context.attribute_reader.followed(alias.value)
    declaration = snapshot.resolve(value, user) if user and value.startswith("@") else None
    return md.paragraphs(
        md.code_block(f"{alias.name} = {abbreviated(alias.value)}"),
        f"Stands for {md.code(abbreviated(value))}." if value != alias.value else "",
        describe_symbol(declaration, snapshot) if declaration else "",
        describe_type(definition.chunk.context.types.parse(alias.name)),
    )


def _meaning(value: Value) -> str:
    return in_fortran(value.owner.context.types.parse(value.type))


def _signature(value: Value) -> str:
    return f"{value.spelling} : {abbreviated(value.type)}" if value.type else value.spelling


def _describe_results(first: Value) -> str:
    """Describes the results that share one name."""
    results = first.owner.results[first.index : first.index + first.size]
    lines = [*map(_signature, results[:_MAX_RESULTS]), *["…"] * (len(results) > _MAX_RESULTS)]
    # Both results of a `hlfir.declare` are the variable, and the first says the most about it.
    is_one_thing = first.owner.name in DECLARES or len({result.type for result in results}) == 1
    meaning = _meaning(first) if is_one_thing else ""
    origin = f"Results {first.index}-{results[-1].index} of {md.code(first.owner.name)}."
    return md.paragraphs(md.code_lines(lines), describe_name(flang_name(first)), meaning, origin)


def _describe_op(op: Op, snapshot: Snapshot) -> str:
    if op.definition and not op.definition.is_omp_or_acc:
        return describe_host_op(op, op.definition)
    description, directive = describe_op(op.definition), directive_block(op, snapshot)
    if not description and not directive:
        return ""
    return md.paragraphs(
        md.code_block(op.name),
        directive,
        _transfers(op, snapshot),
        data_op_facts(op, snapshot),
        description,
        ranges_table(op),
        device_types_table(op),
    )


def _transfers(op: Op, snapshot: Snapshot) -> str:
    if op.name not in ROLES:
        return ""
    from omp_acc_lsp.ide.transfers import hover_table  # most hovers do not need it

    return hover_table(op, snapshot)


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
    if owner.node.layout.is_opaque and value.node is owner.node:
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
    arguments = ", ".join(f"{argument.name}: {abbreviated(argument.type or '?', 40)}" for argument in block.arguments)
    predecessors = sum(block in other.successors for other in block.region.blocks) if block.region else 0
    signature = f"{block.place.text}({arguments})" if arguments else block.place.text
    return md.paragraphs(md.code_block(signature), f"Block with {counted(predecessors, 'predecessor')}.")


def _describe_keyword(op: Op, keyword: str) -> str:
    if keyword == SEGMENT_SIZES:
        return md.paragraphs(segment_sizes_table(op), ranges_table(op))
    if op.definition and keyword in op.fields.dictionary_of and keyword in op.definition.attributes:
        keyword = op.definition.attributes[keyword].clause or keyword
    description = describe_clause(op.definition, keyword)
    title = f"{md.code(keyword)} of {md.code(op.name)}"
    return description and md.paragraphs(title, description, ranges_table(op), device_types_table(op, keyword))

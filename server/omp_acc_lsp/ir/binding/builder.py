"""Builds ops, regions, blocks and values from their syntax. What a name refers to is left to the linker."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.ir.changed_ops import GuardedOp
from omp_acc_lsp.ir.core import Block, Op, Region, Value
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.syntax.tree import Node, Segment


class Builder:
    def __init__(self, context: ChunkContext) -> None:
        self._context = context
        self.ops: list[Op] = []  # at any depth, in the order of the text

    def ops_of(self, nodes: Sequence[Node], segment: Segment, block: Block) -> list[Op]:
        context, note, built = self._context, self.ops.append, []
        definition_of = context.table.ops.get
        make_op = GuardedOp if context.registry.differences else Op
        for node in nodes:
            op = make_op(node.name, node, segment, context, block, node.layout.definition or definition_of(node.name))
            built.append(op)
            note(op)
            if results := node.layout.results:
                tokens = node.tokens
                if len(results) == 1:
                    _, token, source, size, _ = results[0]
                    op.results = (Value(tokens[token], source and source(tokens), block, op, 0, node, token, size),)
                else:
                    op.results = _results_of(op)
                if node.layout.signature_alias is not None:
                    _type_results_by_alias(op)
            if node.regions:
                self._add_regions(op)
        return built

    def _add_regions(self, op: Op) -> None:
        node, layout, definition = op.node, op.node.layout, op.definition
        names = list(definition.regions) if definition and layout.is_generic else layout.regions
        isolated_by = op if definition and "IsIsolatedFromAbove" in definition.traits else op.block.isolated_by
        is_in_table = op.block.is_in_inner_table or op.may_be_symbol_table
        op.regions = regions = []
        for number, written in enumerate(node.regions):
            if not layout.regions[number]:
                continue
            region = Region(op, written, names[number] if number < len(names) else "?", [])
            regions.append(region)
            entry = Block(region, None, [], [], [], isolated_by, is_in_table)
            for token, own_region, _, source in layout.arguments:
                if own_region == number:
                    add_argument(entry, node, token, source and source(node.tokens))
            for label, nodes in written.blocks:
                block = Block(region, None, [], [], [], isolated_by, is_in_table) if region.blocks else entry
                region.blocks.append(block)
                if label is not None:
                    _add_label(block, label)
                block.ops = self.ops_of(nodes, op.segment, block)
            if entry.arguments and not region.blocks:
                region.blocks.append(entry)


def _results_of(op: Op) -> tuple[Value, ...]:
    node, tokens = op.node, op.node.tokens
    return tuple(
        [
            Value(tokens[token], source and source(tokens), op.block, op, index, node, token, size, number)
            for index, token, source, size, number in node.layout.results
        ]
    )


def _type_results_by_alias(op: Op) -> None:
    if len(types := op.result_types) == len(op.results):
        for value, type_ in zip(op.results, types, strict=True):
            value.type = type_


def _add_label(block: Block, label: Node) -> None:
    block.label = label
    # A label that could not be read lists its arguments as operands.
    for token, source in [(one.token, one.type) for one in label.layout.arguments] or label.layout.operands:
        add_argument(block, label, token, source and source(label.tokens))


def add_argument(block: Block, node: Node, token: int, type_: str | None) -> Value:
    argument = Value(node.tokens[token], type_, block, None, len(block.arguments), node, token)
    block.arguments.append(argument)
    return argument

"""Regions and blocks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from omp_acc_lsp.ir.values import Place, Value
from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.syntax.tree import Node, RegionNode, Segment
from omp_acc_lsp.text.spans import Span

if TYPE_CHECKING:
    from omp_acc_lsp.ir.core import Op
    from omp_acc_lsp.ir.symbols import SymbolTable


@dataclass(slots=True, eq=False)
class Block:
    region: Region | None  # None for the block of a module
    label: Node | None = None
    arguments: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)
    successors: list[Block] = field(default_factory=list)
    isolated_by: Op | None = None  # the nearest op around it that is isolated from above
    is_in_inner_table: bool = False  # whether an op around it may be a symbol table

    @property
    def parent(self) -> Op | None:
        return self.region.op if self.region else None

    @property
    def has_label_after_arguments(self) -> bool:
        """Whether it has a label although its op names its arguments, which is an error."""
        op = self.parent
        if op is None or self.label is None or op.node.layout.is_opaque:
            return False
        return bool(self.arguments) and self.arguments[0].node is op.node

    @property
    def place(self) -> Place:
        """The block's name, or the brace before an entry block that has none."""
        assert self.region is not None
        if self.label is None:
            return self.region.place
        return Place(self.region.op.segment, self.label.span_of(self.region.op.segment.text, Tokens(0, 1)))


@dataclass(slots=True, eq=False)
class Region:
    op: Op
    node: RegionNode
    name: str
    blocks: list[Block] = field(default_factory=list)
    # This is the cache of `symbols.table_inside`. It is valid as long as the op is in the same segment.
    symbols: tuple[Segment, SymbolTable] | None = None

    @property
    def keyword(self) -> str:
        """The keyword before the region in custom form, such as `init`."""
        slot = self.op.definition and self.op.definition.regions.get(self.name)
        return slot.clause if slot else ""

    @property
    def arguments(self) -> list[Value]:
        return self.blocks[0].arguments if self.blocks else []

    @property
    def ops(self) -> Iterator[Op]:
        blocks = self.blocks
        return iter(blocks[0].ops) if len(blocks) == 1 else (op for block in blocks for op in block.ops)

    @property
    def place(self) -> Place:
        """The opening brace."""
        return Place(self.op.segment, Span(self.node.span.start, self.node.span.start + 1))

    def block_named(self, name: str) -> Block | None:
        return next((block for block in self.blocks if block.label and block.label.tokens[0] == name), None)

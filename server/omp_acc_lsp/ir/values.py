"""Values and their uses, and the places at which the parts of the IR are written."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.syntax.tree import Node, Segment
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.spans import Span

if TYPE_CHECKING:
    from omp_acc_lsp.ir.core import Block, Op


class Place(NamedTuple):
    """A span within a segment. It stays valid when edits elsewhere move the segment in the file."""

    segment: Segment
    span: Span

    @property
    def text(self) -> str:
        return self.segment.text[slice(*self.span)]


@dataclass(slots=True, eq=False)
class Value:
    name: str  # without the `#1` that picks one of several results
    type: str | None
    block: Block
    op: Op | None  # None for a block argument
    index: int  # among the op's results or the block's arguments
    node: Node
    token: int
    size: int = 1  # how many results share the name
    number: int = 0  # which of them this is

    @property
    def spelling(self) -> str:
        return f"{self.name}#{self.number}" if self.size > 1 else self.name

    @property
    def owner(self) -> Op:
        """The op that has it as a result, or as an argument of one of its blocks."""
        owner = self.op or self.block.parent
        assert owner is not None  # a module's block has no arguments
        return owner

    @property
    def place(self) -> Place:
        segment = self.owner.segment
        return Place(segment, self.node.span_of(segment.text, Tokens(self.token, self.token + 1)))


class Use(NamedTuple):
    """An operand of an op."""

    op: Op
    position: int

    @property
    def value(self) -> Value | None:
        return self.op.operands[self.position]

    @property
    def defining_op(self) -> Op | None:
        return self.value.op if self.value else None

    @property
    def spelling(self) -> str:
        return self.op.node.tokens[self.op.node.layout.operands[self.position].token]

    @property
    def place(self) -> Place:
        return self.op.token_place(self.op.node.layout.operands[self.position].token)

    @property
    def stated_type(self) -> str | None:
        layout = self.op.node.layout
        if layout.signature_alias is not None:
            inputs = (self.op.aliased_signature or Type()).inner_texts
            return inputs[self.position] if len(inputs) == len(layout.operands) else None
        source = layout.operands[self.position].type
        return source and source(self.op.node.tokens)

    @property
    def type(self) -> str | None:
        return (self.value and self.value.type) or self.stated_type

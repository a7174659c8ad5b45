"""Ops whose names were resolved together, and what went wrong in doing so."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from omp_acc_lsp.model.fields import Context
from omp_acc_lsp.model.ir import Block, Op, Use, Value
from omp_acc_lsp.syntax.tokens import is_type


@dataclass(slots=True)
class ScopeFaults:
    undefined: dict[str, list[Use]] = field(default_factory=dict)  # by name
    redefined: list[tuple[Value, Value]] = field(default_factory=list)  # the later one first
    missing_results: list[tuple[Use, Value]] = field(default_factory=list)  # `%a#2` of two
    not_dominated: list[Use] = field(default_factory=list)
    across_isolation: list[tuple[Use, Op]] = field(default_factory=list)
    respelled: list[Use] = field(default_factory=list)  # the stated type is another text than the value's
    miscounted_results: list[Op] = field(default_factory=list)
    undefined_blocks: list[tuple[Op, int]] = field(default_factory=list)  # with the token
    redefined_blocks: list[tuple[Block, Block]] = field(default_factory=list)
    branches_to_entry: list[tuple[Op, int]] = field(default_factory=list)
    labels_after_arguments: list[Block] = field(default_factory=list)


@dataclass(eq=False)
class Unit:
    """One op of a module. Ops that share values at module level, as lit tests do, are one unit together."""

    context: Context
    roots: Sequence[Op]
    ops: Sequence[Op]  # at any depth, in the order of the text
    faults: ScopeFaults

    @cached_property
    def verified_ops(self) -> Sequence[Op]:
        names = self.context.table.verified_ops
        return [op for op in self.ops if op.name in names]

    @cached_property
    def stated_types(self) -> set[str]:
        """The types with a sigil or a body that the omp and acc ops, and the labels of their blocks, spell out."""
        nodes = [op.node for op in self.verified_ops]
        nodes += [block.label for node in nodes for region in node.regions for block in region.blocks if block.label]
        tokens = set().union(*(node.tokens for node in nodes))
        return {token for token in tokens if token[0] == "!" or (token[-1] == ">" and is_type(token))}

    @cached_property
    def unknown_ops(self) -> Sequence[Op]:
        return [op for op in self.ops if op.node.reading.definition is None and op.definition is None]

    @cached_property
    def _uses(self) -> dict[Value | None, list[Use]]:
        uses: dict[Value | None, list[Use]] = defaultdict(list)
        for op in self.ops:
            for position, value in enumerate(op.operands):
                uses[value].append(Use(op, position))
        return uses

    def uses_of(self, value: Value) -> Sequence[Use]:
        return self._uses.get(value, ())


def visible_values(op: Op) -> Iterator[Value]:
    """The values that are defined before `op` in the blocks around it, nearest first."""
    for inner in (op, *op.ancestors()):
        if inner is not op and inner.has_trait("IsIsolatedFromAbove"):
            return
        blocks = inner.block.region.blocks if inner.block.region else [inner.block]
        for block in reversed(blocks[: blocks.index(inner.block) + 1]):
            earlier = block.ops[: block.ops.index(inner)] if block is inner.block else block.ops
            yield from (result for other in reversed(earlier) for result in other.results)
            yield from block.arguments

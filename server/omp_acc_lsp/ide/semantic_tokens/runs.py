"""Splits the inside of a large op into runs of statements, so that an edit changes the tokens of only one run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from omp_acc_lsp.ir.core import Block, Op, Region
from omp_acc_lsp.syntax.tree import Node

# A statement is an op, or the label of a block.
Statement: TypeAlias = Op | Block

# These two lengths are in characters.
_LARGE = 16_000
_MIN_RUN_LENGTH = 1_000
_ONE_IN = 8


def statements(region: Region) -> list[Statement]:
    found: list[Statement] = []
    for block in region.blocks:
        found += [block, *block.ops] if block.label else block.ops
    return found


def node_of(statement: Statement) -> Node:
    node = statement.node if isinstance(statement, Op) else statement.label
    assert node is not None  # a block without a label is no statement
    return node


def is_split(statement: Statement) -> bool:
    """Returns whether an op is split into runs. A symbol table is not, since its runs would depend on each other."""
    if not isinstance(statement, Op) or statement.node.end - statement.node.start < _LARGE or not statement.regions:
        return False
    return not statement.may_be_symbol_table


def runs(region: Region) -> Iterator[Sequence[Statement]]:
    """Yields the runs of a region. A large op is a run by itself, and the text decides where the others end."""
    run: list[Statement] = []
    start = region.node.span.start
    for statement in statements(region):
        node = node_of(statement)
        if node.end - node.start >= _LARGE:
            yield from filter(None, (run, [statement]))
            run, start = [], node.end
            continue
        run.append(statement)
        if (length := node.end - start) >= _MIN_RUN_LENGTH and (length >= _LARGE or hash(node.tokens) % _ONE_IN == 0):
            yield run
            run, start = [], node.end
    if run:
        yield run

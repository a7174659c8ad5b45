"""Finds the type of a value of the input, its value if it is a constant, and where it is available."""

from __future__ import annotations

import re

from omp_acc_lsp.ir.core import Op, Region, Value
from omp_acc_lsp.ir.dominance import Dominance
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.syntax.tokens import is_location
from omp_acc_lsp.syntax.types.model import Type, parse_type

# They depend on nothing, so an outlined function repeats them.
CONSTANTS = frozenset(f"llvm.mlir.{name}" for name in ("constant", "addressof", "undef", "poison", "zero"))

_CHARACTER = re.compile(rb"\\[0-9A-Fa-f]{2}|\\?.")


def integer_of(value: Value | None) -> int | None:
    """Returns an integer constant as a signed number, or None for any other value."""
    op = value and value.op
    stated = op.attributes.get("value") if op and op.name == "llvm.mlir.constant" else None
    type_ = parse_type(value.type if value else None)
    if stated is None or stated.integer is None or stated.type not in ("", "index", type_.name):
        return None
    if not type_.is_signless_integer or not type_.width:
        return None
    half = 1 << type_.width - 1
    return (stated.integer + half) % (2 * half) - half if half > 1 else stated.integer


def is_static_allocation(op: Op) -> bool:
    return op.name == "llvm.alloca" and integer_of(op.operands[0]) is not None


def has_dynamic_allocation(region: Region) -> bool:
    """Returns whether the region takes stack whose size or number of copies is not known."""
    allocations = (op for op in region.ops if op.name == "llvm.alloca")
    return any(not is_static_allocation(op) or op.block is not region.blocks[0] for op in allocations)


def always_runs_after(op: Op, first: Op) -> bool:
    """Returns whether `first` dominates `op`."""
    region = first.block.region
    beside = next((outer for outer in (op, *op.ancestors()) if outer.block.region is region), None)
    if beside is None or region is None:
        return False
    if beside.block is first.block:
        return beside.node.start > first.node.start
    return first.block is region.blocks[0] or Dominance(region).dominates(first.block, beside.block)


def global_type(op: Op) -> str | None:
    if op.name != "llvm.mlir.global":
        return None
    if stated := attribute_text(op, "global_type"):
        return stated
    # A string gives its own type.
    text = next((token for token in op.node.tokens if token[0] == '"'), None)
    return text and f"!llvm.array<{len(_CHARACTER.findall(text[1:-1].encode()))} x i8>"


def type_of(value: Value) -> str | None:
    """Returns a value's type, even for the llvm ops whose result type the parser leaves unknown."""
    op = value.op
    if value.type or op is None or op.dialect != "llvm" or len(op.results) > 1:
        return value.type
    tokens = [token for token in op.node.tokens if not is_location(token)]
    if op.name == "llvm.extractvalue":
        return _member(op.context.types.parse(tokens[-1]), tokens[tokens.index("[") + 1 : tokens.index("]") : 2])
    if tokens[-2] == "->" or op.name == "llvm.intr.stacksave":
        return tokens[-1]
    return None


def _member(aggregate: Type, indices: list[str]) -> str | None:
    for index in indices:
        aggregate = aggregate.element if aggregate.is_array else aggregate.member(int(index))
    return aggregate.text or None

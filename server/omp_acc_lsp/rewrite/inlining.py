"""Copies the ops of a region that is isolated from above to another place, under new names."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Block, Op, Region, Value
from omp_acc_lsp.rewrite.editing import Label
from omp_acc_lsp.rewrite.fresh_names import NAME_OR_TEXT, FreshNames
from omp_acc_lsp.rewrite.op_text import in_region
from omp_acc_lsp.syntax.separation import substitute
from omp_acc_lsp.syntax.tree import Node
from omp_acc_lsp.syntax.types.model import parse_type
from omp_acc_lsp.text.lines import indentation_at

_EXIT = "omp.yield"


class Inlined(NamedTuple):
    lines: list[str]
    result: str | None  # what the region yields


class RegionCopy:
    """One copy of a region. Its arguments become `arguments`, and its other names start with `name_hint`."""

    def __init__(self, region: Region, arguments: Sequence[str], names: FreshNames, name_hint: str) -> None:
        self.region = region
        self._text = region.op.segment.text
        self.names = names
        self.name_hint = name_hint
        self._arguments = {value.name: given for value, given in zip(region.arguments, arguments, strict=True)}
        self._renamed: dict[str, str] = {}

    def renamed(self, written: str) -> str:
        """Returns a piece of the region's text with the names that the copy uses."""
        return substitute(NAME_OR_TEXT, self._rename, written)

    def lines(self, node: Node) -> list[str]:
        """Returns the copy of an op or a label, without the indentation that it has in the region."""
        return unindented(self.renamed(self._text[node.start : node.end]), node, self._text)

    def substitute(self, value: Value, name: str) -> None:
        """Makes the copy use `name` for a value whose definition is left out."""
        self._arguments[value.name] = name

    def _rename(self, match: re.Match[str]) -> str:
        name = match[1]
        if name is None:
            return match[0]
        if name in self._arguments:
            return self._arguments[name]
        if name not in self._renamed:
            fresh = self.names.value if name[0] == "%" else self.names.block
            self._renamed[name] = fresh(f"{self.name_hint}.{name[1:]}")
        return self._renamed[name] + (match[2] or "")


def unindented(written: str, node: Node, text: str) -> list[str]:
    """Splits `written`, the new text of a node of `text`, into lines and removes the node's indentation."""
    if "\n" not in written:
        return [written]
    indent = indentation_at(text, node.start)
    return [line.removeprefix(indent).rstrip() for line in written.split("\n")]


def exits_of(region: Region) -> list[Op]:
    return [block.ops[-1] for block in region.blocks if block.ops and block.ops[-1].name == _EXIT]


def is_used(argument: Value) -> bool:
    region = argument.block.region
    assert region is not None
    return any(argument in op.operands for outer in region.ops for op in outer.walk())


def inline(region: Region, arguments: Sequence[str], into: Block, names: FreshNames, name_hint: str) -> Inlined:
    """Returns lines that do what `region` does. They go between two ops of `into`, and may split that block."""
    is_wrapped = len(region.blocks) > 1 and not _may_branch(into)
    return inline_copy(RegionCopy(region, arguments, names, name_hint), is_wrapped=is_wrapped)


def inline_copy(copy: RegionCopy, *, is_wrapped: bool = False, omitted: Collection[Op] = ()) -> Inlined:
    region, names, name_hint = copy.region, copy.names, copy.name_hint
    exits = exits_of(region)
    if not is_wrapped and exits == region.blocks[-1].ops[-1:]:
        lines = _blocks(copy, {exits[0]: []}, omitted)
        return Inlined(lines, next((copy.renamed(use.spelling) for use in exits[0].uses), None))

    type_ = next((use.type for exit_ in exits for use in exit_.uses), None)
    result = names.value(name_hint) if type_ else None
    yielded = {op: f"{copy.renamed(op.uses[0].spelling)} : {type_}" if type_ else "" for op in exits}
    if is_wrapped:
        body = _blocks(copy, {op: [f"scf.yield {value}".rstrip()] for op, value in yielded.items()}, omitted)
        opening = f"{result} = scf.execute_region -> {type_} {{" if type_ else "scf.execute_region {"
        return Inlined([opening, *in_region(body), "}"], result)

    done = names.block(f"{name_hint}.done")
    branching = {block.ops[-1].dialect for block in region.blocks} - {"omp"}
    is_llvm = "llvm" in branching or not branching
    result_type = parse_type(type_)
    needs_cf = result_type.dialect == "fir" or result_type.name in ("memref", "index")
    branch = f"{'llvm' if is_llvm and not needs_cf else 'cf'}.br {done}"
    lines = _blocks(copy, {op: [f"{branch}({value})" if value else branch] for op, value in yielded.items()}, omitted)
    return Inlined([*lines, Label(f"{done}({result}: {type_}):" if type_ else f"{done}:")], result)


def _blocks(copy: RegionCopy, in_place_of: dict[Op, list[str]], omitted: Collection[Op]) -> list[str]:
    """Returns the copied blocks. The entry block gets no label, since nothing branches to it."""
    lines: list[str] = []
    for block in copy.region.blocks:
        if block.label and block is not copy.region.blocks[0]:
            first, *rest = copy.lines(block.label)
            lines += [Label(first), *rest]
        for op in block.ops:
            if op not in omitted:
                lines += in_place_of[op] if op in in_place_of else copy.lines(op.node)
    return lines


def _may_branch(block: Block) -> bool:
    """Returns whether the region of `block` is known to allow several blocks."""
    if block.region is None:
        return False
    owner = block.region.op
    is_open = owner.name in FUNCTIONS or (owner.dialect == "omp" and not owner.has_trait("SingleBlock"))
    return is_open or len(block.region.blocks) > 1

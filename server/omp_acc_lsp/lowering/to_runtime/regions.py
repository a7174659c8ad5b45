"""Writes the region of a construct into a function: its blocks join the function's, and its ops keep their text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from omp_acc_lsp.dialects.host.functions import RETURNS
from omp_acc_lsp.ir.core import Block, Op, Region, Value
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.to_runtime.comments import keep_clause_comments, keep_comments
from omp_acc_lsp.lowering.to_runtime.table import EXITS, constructs
from omp_acc_lsp.rewrite.fresh_names import with_names
from omp_acc_lsp.rewrite.inlining import unindented
from omp_acc_lsp.text.phrases import quoted

if TYPE_CHECKING:
    from omp_acc_lsp.lowering.to_runtime.code import Code


def lower(op: Op, code: Code) -> None:
    code.output.rewrite.checkpoint()
    keep_clause_comments(code, op)
    if op in code.parts:
        code.parts.pop(op)()
    elif write := constructs()[op.name].lower:
        write(op, code)


def write_region(code: Code, region: Region, name_hint: str) -> list[str]:
    # A use may come before its definition in the text, so all names are chosen first.
    labels = {_label(block): code.names.keep(_label(block)) for block in region.blocks[1:]}
    _name(code, [value for block in region.blocks for value in _defined_in(block)])
    exits = [block.ops[-1] for block in region.blocks if block.ops and block.ops[-1].name in EXITS]
    falls_through = exits == [op for block in region.blocks[-1:] for op in block.ops[-1:]]
    done = None if falls_through else code.names.block(f"{name_hint}.done")

    text, position, is_after_copy = region.op.segment.text, region.node.span.start, False
    for block in region.blocks:
        if block.label:
            keep_comments(code, text[position : block.label.start], is_after_copy=is_after_copy)
            position, is_after_copy = block.label.end, False
        if block is not region.blocks[0]:
            code.label(
                labels[_label(block)], *((code.name_of(value), code.type_of(value)) for value in block.arguments)
            )
        for op in block.ops:
            keep_comments(code, text[position : op.node.start], is_after_copy=is_after_copy)
            position, is_after_copy = op.node.end, op not in exits and _write(code, op, labels)
            for clean_up in code.cleanups.pop(op, ()) if op in exits else ():
                clean_up()
            if done and op in exits:
                code.add(f"llvm.br {done}")
    keep_comments(code, text[position : region.node.span.end], is_after_copy=is_after_copy)
    if done:
        code.label(done)
    return [code.use(use) for use in exits[0].uses] if len(exits) == 1 else []


def copied(code: Code, op: Op, labels: Mapping[str, str] | None = None) -> list[str]:
    """Returns the lines of an op that is not lowered, with the names that its values have in `code`."""
    # The labels inside an op's own regions are in a scope of their own.
    names = {} if op.regions or not labels else {token: labels[token] for token in op.node.tokens if token in labels}
    inner = [value for each in op.walk() for value in defined_inside(each)] if op.regions else []
    names |= {name: code.names.keep(name) for name in dict.fromkeys(value.name for value in inner)}
    names |= {value.name: code.name_of(value).partition("#")[0] for value in op.results}
    own = set(inner)
    for each in op.walk() if op.regions else (op,):
        for value, operand in zip(each.operands, each.node.layout.operands, strict=True):
            if value is not None and value not in own:
                names[each.node.tokens[operand.token]] = code.name_of(value)
    written = op.segment.text[op.node.start : op.node.end]
    if any(old != new for old, new in names.items()):
        written = with_names(written, names)
    return unindented(written, op.node, op.segment.text)


def defined_inside(op: Op) -> Iterator[Value]:
    """Yields the values that are defined directly in the op's regions."""
    for region in op.regions:
        yield from region.arguments
        for block in region.blocks:
            yield from _defined_in(block)


def _write(code: Code, op: Op, labels: Mapping[str, str]) -> bool:
    """Lowers, copies or drops an op, and returns whether it was copied."""
    if op in code.preludes:
        code.preludes.pop(op)()
    if op in code.parts or code.output.is_replaced(op):
        lower(op, code)
        return False
    if op.name in RETURNS:
        raise UnsupportedError(op, f"{quoted(op.name)} leaves a construct other than by its end")
    if op.name.startswith("llvm.intr.dbg.") and code.is_outlined:
        code.comment(f"{op.name} is left out: what it describes is in the scope of another function")
        return False
    code.add(*copied(code, op, labels))
    return True


def _defined_in(block: Block) -> list[Value]:
    """Returns the values that a block defines, except for entry arguments, which the construct binds."""
    is_entry = block.region is not None and block is block.region.blocks[0]
    return [*(() if is_entry else block.arguments), *(result for op in block.ops for result in op.results)]


def _name(code: Code, values: list[Value]) -> None:
    names = {name: code.names.keep(name) for name in dict.fromkeys(value.name for value in values)}
    for value in values:
        code.bind(value, names[value.name] + value.spelling.removeprefix(value.name))


def _label(block: Block) -> str:
    assert block.label is not None  # only an entry block has none
    return block.label.tokens[0]

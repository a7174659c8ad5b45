"""Replaces constructs with their lowered code, and adds the functions and globals that this code needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Block, Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.lowering.abi import narrow_pointer_attribute
from omp_acc_lsp.lowering.privatizers.placement import stack_block
from omp_acc_lsp.lowering.privatizers.variables import alloca_space
from omp_acc_lsp.lowering.rewriter import CannotRewriteError, Rewriter, UnsupportedError
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.faults import refuse_faults
from omp_acc_lsp.lowering.to_runtime.output import Output
from omp_acc_lsp.lowering.to_runtime.regions import defined_inside, lower
from omp_acc_lsp.lowering.to_runtime.table import (
    EXITS,
    check,
    check_use_of_description,
    foreign_attributes,
    is_description,
)
from omp_acc_lsp.rewrite import editing
from omp_acc_lsp.rewrite.fresh_names import names_in
from omp_acc_lsp.text.phrases import quoted

_MORE_ON_LINE = re.compile(r"[ \t]*[^\s]")
_IN_FIR = (
    "the module is in FIR, which `tco --emit-final-mlir` must convert first; `lower` runs it with `--with-toolchain` "
    "or `--toolchain DIR`, and so does the preview `omp-to-runtime, after tco`"
)


def check_module(module: Module, op: Op) -> None:
    """Raises `UnsupportedError` at `op` unless the module is for a 64-bit host and has no FIR left."""
    if any(other.dialect in ("fir", "hlfir") for unit in module.units for other in unit.ops):
        raise UnsupportedError(op, _IN_FIR)
    for outer in module.with_ancestors:
        for name in ("omp.is_target_device", "omp.is_gpu"):
            if (flag := outer.attribute(name)) and flag.text == "true":
                raise UnsupportedError(op, f"the module has {quoted(name)}, and device code is not generated")
    if attribute := narrow_pointer_attribute(module):
        raise UnsupportedError(op, f"the module's {quoted(attribute)} says that its pointers are not 64 bits wide")
    if space := alloca_space(module):
        raise UnsupportedError(
            op, f"the stack is in address space {space}, as on a device, whose code is not generated"
        )


def lower_constructs(outermost: Sequence[Op], lowers: Callable[[Op], bool], module: Module, rewrite: Rewriter) -> None:
    """Lowers `outermost`, which is in source order. `lowers` is true for these and for the inner ops to lower."""
    ops = [op for outer in outermost for op in outer.walk() if op.dialect == "omp" and lowers(op)]
    for op in ops:
        _check(op, rewrite)
    refuse_faults(ops, module, rewrite.snapshot)
    output, function = Output(module, rewrite, lowers), None
    for function, own in groupby(outermost, lambda op: op.top_level):
        _lower_in(function, list(own), output)
        rewrite.lines_after(function, [line for lines in output.functions for line in lines])
        output.functions.clear()
        if module.op is None:
            rewrite.lines_before(function, output.aliases)
            output.aliases.clear()
    if function:
        rewrite.lines_after(function, [*output.globals, *filter(None, output.declarations.values())])
    if around := [outer.op for outer in module.with_ancestors if outer.op]:
        rewrite.lines_before(around[-1], output.aliases)


def _check(op: Op, rewrite: Rewriter) -> None:
    if op.name not in EXITS:
        check(op)
    *around, function = [op, *op.ancestors()]
    if function.name not in FUNCTIONS:
        raise UnsupportedError(op, f"{quoted(op.name)} is not in a function of its module")
    if foreign := next((outer for outer in around if outer.dialect != "omp"), None):
        raise UnsupportedError(op, f"it is inside {quoted(foreign.name)}, which must become the llvm dialect first")
    if op.name in EXITS and op.parent is function:
        raise UnsupportedError(op, f"{quoted(op.name)} ends no construct")
    if is_description(op):
        unit = rewrite.snapshot.locate(op).unit
        for use in (use for result in op.results for use in unit.uses_of(result)):
            check_use_of_description(use)
    for name in foreign_attributes(op):
        rewrite.note(op, f"{quoted(name)} is no attribute of {quoted(op.name)}, and goes with it")


def _lower_in(function: Op, outermost: list[Op], output: Output) -> None:
    reserved, taken = set(names_in(function)), _kept_names(function, outermost)
    frames: dict[Block, Code] = {}
    replacements = []
    for op in outermost:
        entry = stack_block(op.block)
        if entry not in frames:
            frames[entry] = Code(output, function, reserved, taken)
            # The frames of one function share its scope for names.
            frames[entry].names = next(iter(frames.values())).names
        try:
            lower(op, frames[entry])
        except CannotRewriteError as error:
            raise UnsupportedError(op, str(error)) from None
        except RecursionError:
            raise UnsupportedError(op, "the constructs in it nest too deeply") from None
        replacements.append((op, frames[entry].take_lines()))
    for entry, code in frames.items():
        output.rewrite.lines_before(entry.ops[0], code.prologue)
    output.rewrite.erase(op for op, lines in replacements if not lines)
    for op, lines in replacements:
        if lines:
            output.rewrite.replace(op.whole_place, _in_place_of(op, lines))


def _kept_names(function: Op, replaced: Sequence[Op]) -> set[str]:
    names: set[str] = set()
    waiting, skipped = [function], set(replaced)
    while waiting:
        op = waiting.pop()
        names.update(value.name for value in defined_inside(op))
        names.update(block.label.tokens[0] for region in op.regions for block in region.blocks if block.label)
        waiting += (inner for inner in op.children if inner.regions and inner not in skipped)
    return names


def _in_place_of(op: Op, lines: Sequence[str]) -> str:
    text = "\n".join(editing.indented(op.whole_place, lines)).lstrip()
    hides_the_rest = "//" in lines[-1] and _MORE_ON_LINE.match(op.segment.text, op.node.end)
    return f"{text}\n{editing.indentation(op.whole_place)}" if hides_the_rest else text

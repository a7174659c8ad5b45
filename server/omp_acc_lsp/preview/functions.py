"""Finds the function at the cursor again in what became of its module."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.text.lines import line_start, skip_spaces
from omp_acc_lsp.text.spans import Span


class Function(NamedTuple):
    """A function, or any other symbol of a module, such as a mapper."""

    name: str
    modules: tuple[str, ...]  # the names of the enclosing modules, without the unnamed one that a tool adds
    chunk: int
    lines: range


def op_on_line(snapshot: Snapshot, offset: int) -> Op | None:
    """Returns the op at `offset`. In a line's indentation, that is the op that starts after it."""
    return snapshot.op_at(max(offset, skip_spaces(snapshot.text, line_start(snapshot.text, offset))))


def function_at(snapshot: Snapshot, offset: int) -> Function | None:
    op = op_on_line(snapshot, offset)
    if op is None or op.segment.kind != "op":
        return None
    root = op.top_level
    chunk, module, _ = snapshot.locate(root)
    name = declared_name(root)
    return Function(name, _names(module), snapshot.chunks.index(chunk), _lines(snapshot, root)) if name else None


def function_in(function: Function, snapshot: Snapshot) -> Op | None:
    chunk = snapshot.chunks[min(function.chunk, len(snapshot.chunks) - 1)]
    modules = (module for module in chunk.modules if _names(module) == function.modules)
    return next(filter(None, (module.table.symbols.get(function.name) for module in modules)), None)


def lines_in_mlir(function: Function, snapshot: Snapshot) -> range:
    """Returns the lines of the function, which are empty if it is not there."""
    found = function_in(function, snapshot)
    return _lines(snapshot, found) if found else range(0)


def lines_in_llvm_ir(function: Function, text: str) -> range:
    """Returns the lines of the function and its outlined regions. tco renames `_QPsolve` to `solve_`."""
    names = [function.name, *([f"{function.name[3:]}_"] if function.name.startswith("_QP") else [])]
    name = "|".join(map(re.escape, names))
    # LLVM outlines a region into a function that is named after the one that held it.
    own = rf'@"?(?:(?:{name})(?:\.\.omp_par[\w.]*)?|__omp_offloading_\w+_(?:{name})_l[\w.]+)"?\('
    found = list(re.finditer(rf"^define [^@\n]*{own}.*\n(?:[^}}\n].*\n|\n)*\}}", text, re.MULTILINE))
    if not found:
        return range(0)
    end = found[0].end()
    for following in found[1:]:
        if "\ndefine " in text[end : following.start()]:
            break
        end = following.end()
    return _lines_of(text, Span(found[0].start(), end))


def _names(module: Module) -> tuple[str, ...]:
    return tuple(name for outer in module.with_ancestors if outer.op and (name := declared_name(outer.op)))


def _lines(snapshot: Snapshot, op: Op) -> range:
    return _lines_of(snapshot.text, snapshot.span_of(op.whole_place))


def _lines_of(text: str, span: Span) -> range:
    return range(text.count("\n", 0, span.start), text.count("\n", 0, span.end) + 1)

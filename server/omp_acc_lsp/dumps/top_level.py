"""Finds the top-level ops of a section by their indentation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from omp_acc_lsp.dumps.contents import Content, op_name_on
from omp_acc_lsp.dumps.layout import OP_START, opens_region
from omp_acc_lsp.syntax.parser.op_scanner import MODULES
from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, symbol_path, unquoted
from omp_acc_lsp.text.lines import indentation_at, line_end
from omp_acc_lsp.text.spans import Span

_MAX_NESTED_MODULES = 16
_CUSTOM_NAME = re.compile(rf"\s*[\w$.]+(?: \w+(?:\(\w+\))?| {QUOTED}| \{{[^{{}}]*\}})* ({SYMBOL_NAME})")
_GENERIC_NAME = re.compile(rf"[{{ ]sym_name = ({QUOTED})")
_FIRST_INDENTATION = re.compile(r"\n([ \t]*)[^\s^]")


class Key(NamedTuple):
    """What identifies a top-level op from one section to the next."""

    modules: tuple[str, ...]  # the names of the nested modules around it
    name: str | None = None
    # This tells apart the ops of one name. Without a name, 0 is the module itself, and each run of ops has the next.
    number: int = 0

    @property
    def is_module(self) -> bool:
        return self.name is None and not self.number


class PrintedOp(NamedTuple):
    key: Key
    op_name: str
    span: Span  # in the body of the section
    content: Content  # that of a module is its first and its last line


class FoundOp(NamedTuple):
    span: Span
    op_name: str
    name: str | None


def op_at(body: str, span: Span) -> FoundOp:
    first = body[span.start : min(line_end(body, span.start), span.end)]
    if first.lstrip().startswith('"'):
        found = _GENERIC_NAME.search(first) or _GENERIC_NAME.search(body, _last_line(body, span), span.end)
        name = unquoted(found[1]) if found else None
    else:
        name = symbol_path(found[1])[0] if (found := _CUSTOM_NAME.match(first)) else None
    return FoundOp(span, op_name_on(first) or "", name)


def _last_line(body: str, span: Span) -> int:
    return max(body.rfind("\n", *span) + 1, span.start)


def in_module(
    body: str, module: FoundOp, path: tuple[str, ...], content_of: Callable[[str], Content]
) -> Iterator[PrintedOp]:
    """Yields a module and its ops, with those of the modules inside it."""
    inside = Span(line_end(body, module.span.start), _last_line(body, module.span))
    if inside.end <= inside.start or not opens_region(body[module.span.start : inside.start]):
        yield PrintedOp(Key(path), module.op_name, module.span, content_of(body[slice(*module.span)]))
        return
    own = f"{body[module.span.start : inside.start]}\n{body[inside.end : module.span.end]}"
    yield PrintedOp(Key(path), module.op_name, module.span, content_of(own))
    seen: Counter[object] = Counter()
    for op in _with_runs_joined(_ops_in(body, inside, indentation_at(body, module.span.start))):
        if op.op_name in MODULES and len(path) < _MAX_NESTED_MODULES:
            seen[MODULES] += op.name is None
            yield from in_module(body, op, (*path, op.name or str(seen[MODULES])), content_of)
        else:
            key = Key(path, op.name, seen[op.name] + (op.name is None))
            seen[op.name] += 1
            yield PrintedOp(key, op.op_name, op.span, content_of(body[slice(*op.span)]))


def _ops_in(body: str, inside: Span, outer_indentation: str) -> Iterator[FoundOp]:
    first = _FIRST_INDENTATION.search(body, *inside)
    if first is None:
        return
    starts = [match.start() + 1 for match in re.compile(rf"\n{first[1]}{OP_START}").finditer(body, *inside)]
    is_indented = first[1] != outer_indentation
    starts = starts if is_indented else starts[:1]
    for start, following in zip(starts, [*starts[1:], inside.end], strict=False):
        end = following
        while body[end - 1].isspace():
            end -= 1
        op = op_at(body, Span(start, end))
        yield op if is_indented else op._replace(name=None)


def _with_runs_joined(ops: Iterator[FoundOp]) -> Iterator[FoundOp]:
    """Joins neighbours that declare no symbol, since only their position identifies them and they may share values."""
    for is_unnamed, run in groupby(ops, lambda op: op.name is None and op.op_name not in MODULES):
        members = list(run)
        yield from (
            [members[0]._replace(span=Span(members[0].span.start, members[-1].span.end))] if is_unnamed else members
        )

"""Indents as LLVM does: ops by their depth, and a label level with the op whose region has it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from omp_acc_grammar.registry import MAX_REGISTRIES, Registry
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lit.script import chunks_of
from omp_acc_lsp.syntax.parser.brackets import body_end, brace_balance
from omp_acc_lsp.syntax.tokens import STRING_OR_COMMENT
from omp_acc_lsp.syntax.tree import Node, Segment
from omp_acc_lsp.text.lines import line_before, line_end, line_start
from omp_acc_lsp.text.spans import Edit, Span, common_ends

_INDENTATION = re.compile(r"^[ \t]*+(?=\S)", re.MULTILINE)
_DIALECT_BODY = re.compile(rf"{STRING_OR_COMMENT}|[#!](\w+)[\w.$-]*<")
_DEPTH_CHANGE = {"module": 1, "end": -1}
_MAX_TAB_SIZE = 64
_MAX_MODULES_DEEP = 100  # without this limit, the indentation would grow with the square of the text


class Style(NamedTuple):
    tab_size: int = 2
    uses_spaces: bool = True

    def indentation(self, level: int, extra: int = 0) -> str:
        """Returns the indentation of a line. The `extra` columns that align it are spaces, even if tabs are used."""
        width = max(level * self.tab_size + extra, 0)
        tabs = 0 if self.uses_spaces else min(level, width // self.tab_size)
        return "\t" * tabs + " " * (width - tabs * self.tab_size)

    def width(self, indentation: str) -> int:
        return len(indentation.expandtabs(self.tab_size))


class _Range(NamedTuple):
    """A range of a segment that ends where the next starts: an op's or a label's own text, or the comments between."""

    start: int
    level: int
    op_start: int | None = None  # None for comments


class _Move(NamedTuple):
    """Records how the indentation of a line changed."""

    old_width: int
    level: int
    extra: int = 0


def formatting_edits(snapshot: Snapshot, style: Style, within: Span | None = None) -> list[Edit]:
    """Indents the lines that `within` touches. An op's continuation lines move with its first line, even outside it."""
    style = style._replace(tab_size=min(max(style.tab_size, 1), _MAX_TAB_SIZE))
    within = within or Span(0, len(snapshot.text))
    edits: list[Edit] = []
    for chunk, (start, text) in zip(snapshot.chunks, chunks_of(snapshot.text), strict=True):
        if within.touches(Span(start, start + len(text))) and _modules_are_closed(chunk):
            indenter = _Indenter(text, style, _whole_lines(text, within.shifted(-start)), snapshot.registry)
            edits += (Edit(span.shifted(start), new) for span, new in indenter.edits(chunk))
    return edits


def _modules_are_closed(chunk: Chunk) -> bool:
    """Returns whether every module is closed. Otherwise the depth of no op is known."""
    return not chunk.stray_ends and all(module.end for module in chunk.modules[1:])


def _whole_lines(text: str, span: Span) -> Span:
    """Extends a span to whole lines. A selection that ends at the start of a line does not include that line."""
    return Span(line_start(text, max(span.start, 0)), line_end(text, max(span.end - 1, span.start, 0)))


class _Indenter:
    """Indents one chunk. Offsets count from the start of its `text`."""

    def __init__(self, text: str, style: Style, lines: Span, registry: Registry) -> None:
        self._text = text
        self._style = style
        self._lines = lines
        self._registry = registry
        self._moves: dict[int, _Move] = {}  # by the start of the line

    def edits(self, chunk: Chunk) -> Iterator[Edit]:
        base = depth = 0
        for segment in chunk.segments:
            span = Span(base, base + len(segment.text))
            if depth <= _MAX_MODULES_DEEP and span.touches(self._lines) and (ranges := _ranges(segment, depth)):
                yield from self._indent(span, ranges)
            base, depth = span.end, depth + _DEPTH_CHANGE.get(segment.kind, 0)
        yield from self._indent(Span(base, len(self._text)), [_Range(0, 0)])

    def _indent(self, span: Span, ranges: list[_Range]) -> Iterator[Edit]:
        starts = [range_.start + span.start for range_ in ranges]
        verbatim: list[Span] | None = None
        for line in _INDENTATION.finditer(self._text, *span):
            index = bisect_right(starts, line.end()) - 1
            range_, width = ranges[index], self._style.width(line[0])
            if range_.op_start is None or starts[index] == line.end():
                if not self._lines.start <= line.start() <= self._lines.end:
                    continue
                move = _Move(width, range_.level)
            else:
                verbatim = list(self._verbatim(span)) if verbatim is None else verbatim
                leader = self._leader(starts[index], range_.op_start + span.start)
                if leader is None or any(start < line.start() < end for start, end in verbatim):
                    continue
                move = _Move(width, leader.level, leader.extra + width - leader.old_width)
            self._moves[line.start()] = move
            if (wanted := self._style.indentation(move.level, move.extra)) != line[0]:
                yield _difference(line.start(), line[0], wanted)

    def _leader(self, range_start: int, op_start: int) -> _Move | None:
        """Returns the change that continuation lines follow: that of the closing brace's line, or of the op's first."""
        anchor = op_start if line_before(self._text, range_start).strip() else range_start
        return self._moves.get(line_start(self._text, anchor))

    def _verbatim(self, span: Span) -> Iterator[Span]:
        """Yields the bodies of unregistered dialects' types and attributes, which LLVM keeps as text."""
        for match in _DIALECT_BODY.finditer(self._text, *span):
            if match[1] and match[1] not in _known_dialects(self._registry):
                yield Span(match.end(), body_end(self._text, match.end() - 1) or match.end())


@lru_cache(MAX_REGISTRIES)
def _known_dialects(registry: Registry) -> frozenset[str]:
    return frozenset(name.partition(".")[0] for name in registry.table.ops)


def _difference(start: int, old: str, new: str) -> Edit:
    shared = common_ends(old, new).head
    return Edit(Span(start + shared, start + len(old)), new[shared:])


def _ranges(segment: Segment, depth: int) -> list[_Range] | None:
    """Splits a segment into ranges. Returns None for a resource section and for an op whose braces do not balance."""
    found = [_Range(0, depth)]
    if segment.kind == "aliases":
        for alias in sorted((*segment.aliases, *segment.locations), key=lambda alias: alias.span):
            end = alias.value_span(segment.text).end
            found += _Range(alias.span.start, depth, alias.span.start), _Range(end, depth)
        return found
    if segment.node is None or brace_balance(segment.text) != _DEPTH_CHANGE.get(segment.kind, 0):
        return None
    if segment.kind == "op":
        return found if _add_op(segment.node, depth, found) else None
    # The rest is a module's first line, its closing brace or its label.
    level = depth if segment.kind == "module" else max(depth - 1, 0)
    return [*found, _Range(segment.node.start, level, segment.node.start)]


def _add_op(node: Node, level: int, found: list[_Range]) -> bool:
    """Adds the ranges of an op to `found`, and returns whether all its regions are complete."""
    found.append(_Range(node.start, level, node.start))
    for region in node.regions:
        found.append(_Range(region.span.start + 1, level + 1))
        for label, ops in region.blocks:
            if label:
                found[-1] = found[-1]._replace(level=level)  # the comments above a label are about it
                found += _Range(label.start, level, label.start), _Range(label.end, level + 1)
            if not all(_add_op(op, level + 1, found) for op in ops):
                return False
        if not region.is_whole:
            return False
        found.append(_Range(region.span.end - 1, level, node.start))
    found.append(_Range(node.end, level))
    return True

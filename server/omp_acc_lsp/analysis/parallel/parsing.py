"""Parses top-level ops in a second process.

It guesses from indentation where they start. A segment depends only on the text from its start on, and is used only if
the first process arrives at the same offset, so a wrong guess does no harm.
"""

from __future__ import annotations

import marshal
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from omp_acc_lsp.analysis.parallel.process import SecondProcess
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.formats.shapes import Shape, Shapes, shape_of
from omp_acc_lsp.syntax.parser.chunks import Code, Separator, Source
from omp_acc_lsp.syntax.parser.segments import Parser
from omp_acc_lsp.syntax.tree import BlockNode, Node, RegionNode, Segment
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span

_FINDS_MODULE = re.compile(r'(?:^|\n)(?:module|"builtin\.module)').search


class _UnusualError(Exception):
    """An op's layout cannot be told from its tokens. This ends the second process."""


class ParallelParser:
    """Adds segments to `parsed`, by their offsets. Each distinct layout and sequence of tokens is sent only once."""

    def __init__(
        self, buffer: Buffer, separators: Sequence[Separator], shapes: Shapes, parsed: dict[int, Segment]
    ) -> None:
        self._code = Code(buffer, ())
        self._shapes = shapes
        self._parsed = parsed
        self._layouts: list[OpLayout] = []
        self._heads: list[tuple[str, tuple[str, ...], OpLayout]] = []
        self._process = SecondProcess(_messages(buffer, separators, shapes, parsed))

    def close(self) -> None:
        self._process.close()

    def receive(self) -> None:
        for message in self._process.received():
            shapes, heads, start, end, lookahead, is_well_indented, root = marshal.loads(message)
            if start in self._parsed:
                self._process.stop()  # the two have met
                return
            self._layouts += map(partial(_layout_of, self._shapes), shapes)
            self._heads += [(name, tokens, self._layouts[layout]) for name, tokens, layout in heads]
            segment = Segment("op", self._code.slice(start, end), self._nodes([root])[0], lookahead=lookahead)
            segment.is_well_indented, self._parsed[start] = is_well_indented, segment

    def _nodes(self, encoded: list[Any]) -> list[Node]:
        nodes, heads = [], self._heads
        for head, start, end, regions in encoded:
            name, tokens, layout = heads[head]
            nodes.append(Node(name, start, end, tokens, layout, regions and tuple(map(self._region, regions))))
        return nodes

    def _region(self, encoded: Any) -> RegionNode:
        start, end, blocks = encoded
        nodes = [BlockNode(self._nodes(label)[0] if label else None, self._nodes(ops)) for label, ops in blocks]
        return RegionNode(Span(start, end), nodes)


def _layout_of(shapes: Shapes, shape: tuple[bool, Shape]) -> OpLayout:
    is_label, kinds = shape
    return shapes.read_label(kinds) if is_label else shapes.read_op(kinds)


def _messages(
    buffer: Buffer, separators: Sequence[Separator], shapes: Shapes, parsed: dict[int, Segment]
) -> Iterator[bytes]:
    code, encoder = Code(buffer, separators), _Encoder(shapes)
    for span in reversed(code.chunk_spans):
        text = code.slice(*span)
        parser = Parser(Source(span.start, text), shapes, cache(partial(code.brace_balance, span)))
        indent = "  " if _FINDS_MODULE(text) else ""
        for line in reversed(list(re.finditer(rf'\n{indent}["a-z]', text))):
            base = line.start() - text.endswith(" ", 0, line.start())  # a CR has become a space
            segment = None if span.start + base in parsed else parser.segment_at(base)
            if segment and segment.node and segment.is_ordinary:
                yield encoder.encoded(span.start + base, segment, segment.node)


class _Encoder:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._layouts: dict[OpLayout, int] = {}
        self._heads: dict[tuple[tuple[str, ...], OpLayout], int] = {}
        self._new_shapes: list[tuple[bool, Shape]] = []
        self._new_heads: list[tuple[str, tuple[str, ...], int]] = []

    def encoded(self, start: int, segment: Segment, root: Node) -> bytes:
        self._new_shapes, self._new_heads = [], []
        [node] = self._nodes([root])
        extent = start, start + len(segment.text), segment.lookahead, segment.is_well_indented
        return marshal.dumps((self._new_shapes, self._new_heads, *extent, node))  # it keeps strings interned

    def _nodes(self, nodes: Sequence[Node]) -> list[Any]:
        known = self._heads.get
        return [
            (
                head if (head := known((node.tokens, node.layout))) is not None else self._new_head(node),
                node.start,
                node.end,
                [*map(self._region, node.regions)] if node.regions else (),
            )
            for node in nodes
        ]

    def _region(self, region: RegionNode) -> object:
        return *region.span, [(label and self._nodes([label]), self._nodes(ops)) for label, ops in region.blocks]

    def _new_head(self, node: Node) -> int:
        if node.layout not in self._layouts:
            shape = node.tokens[0].startswith("^"), shape_of(node)
            if _layout_of(self._shapes, shape) is not node.layout:
                raise _UnusualError
            self._new_shapes.append(shape)
            self._layouts[node.layout] = len(self._layouts)
        self._new_heads.append((node.name, node.tokens, self._layouts[node.layout]))
        return self._heads.setdefault((node.tokens, node.layout), len(self._heads))

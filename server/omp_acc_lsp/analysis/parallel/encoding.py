"""Turns the syntax trees that a fork has parsed into bytes, and back.

A tree goes as columns with one row for each node. One pickler writes all the trees, so a token, or the tokens of a
repeated line, go only once. A layout goes as its shape the first time, and as a number after that.
"""

from __future__ import annotations

from io import BytesIO
from operator import attrgetter
from pickle import Pickler, Unpickler
from sys import intern
from typing import Any

from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.formats.shapes import Shape, Shapes, shape_of
from omp_acc_lsp.syntax.tree import BlockNode, Node, RegionNode
from omp_acc_lsp.text.spans import Span

_row_of = attrgetter("name", "start", "end", "tokens", "layout")


class _UnusualError(Exception):
    """An op's layout cannot be told from its tokens. This ends the second process."""


def _layout_of(shapes: Shapes, is_label: bool, shape: Shape) -> OpLayout:
    return shapes.read_label(shape) if is_label else shapes.read_op(shape)


class Encoder:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._numbers: dict[OpLayout, int] = {}
        self._stream = BytesIO()
        self._pickler = Pickler(self._stream)

    def encoded(self, root: Node, details: object) -> bytes:
        nodes, regions = [root], []
        for row, node in enumerate(nodes):  # the list grows meanwhile
            for region in node.regions:
                blocks = []
                for label, ops in region.blocks:
                    nodes += [label] if label else []
                    blocks.append((label is not None, len(nodes), len(nodes) + len(ops)))
                    nodes += ops
                regions.append((row, *region.span, blocks))
        *columns, layouts = zip(*map(_row_of, nodes), strict=True)
        new_shapes = [self._new_shape(node) for node in nodes if node.layout not in self._numbers]
        self._stream.seek(0)
        self._stream.truncate()
        self._pickler.dump((details, new_shapes, *columns, [*map(self._numbers.get, layouts)], regions))
        return self._stream.getvalue()

    def _new_shape(self, node: Node) -> tuple[bool, Shape]:
        shape = node.tokens[0].startswith("^"), shape_of(node)
        if _layout_of(self._shapes, *shape) is not node.layout:
            raise _UnusualError
        self._numbers[node.layout] = len(self._numbers)
        return shape


class Decoder:
    """It has to be given all the messages of one `Encoder`, in their order."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._layouts: list[OpLayout] = []
        self._stream = BytesIO()
        self._unpickler = Unpickler(self._stream)

    def decoded(self, message: bytearray) -> tuple[Node, Any]:
        self._stream.seek(0)
        self._stream.truncate()
        self._stream.write(message)
        self._stream.seek(0)
        details, new_shapes, names, starts, ends, tokens, layouts, regions = self._unpickler.load()
        self._layouts += [_layout_of(self._shapes, *shape) for shape in new_shapes]
        nodes = [*map(Node, map(intern, names), starts, ends, tokens, map(self._layouts.__getitem__, layouts))]
        for row, start, end, blocks in regions:
            own = [BlockNode(nodes[at - 1] if has_label else None, nodes[at:stop]) for has_label, at, stop in blocks]
            node = nodes[row]
            node.regions = (*node.regions, RegionNode(Span(start, end), own))
            node.tokens = (*map(intern, node.tokens),)  # `REGION_TOKEN` is recognized by its identity
        return nodes[0], details

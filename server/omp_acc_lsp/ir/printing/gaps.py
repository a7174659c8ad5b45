"""Finds where the pieces of a printed op go in the op's current text."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.text.spans import Span


def gaps_around_regions(op: Op) -> list[Place]:
    """Returns the text before, between and after the regions that have blocks, without results and location."""
    node = op.node
    spans = list(node.token_spans(op.segment.text))
    end = spans[-2].end if t.kind_of(node.tokens[-1]) == t.LOCATION else node.end
    inner_bounds = (bound for region in op.regions if region.blocks for bound in region.node.span)
    bounds = [spans[node.layout.name_token].start, *inner_bounds, end]
    return [Place(op.segment, Span(*pair)) for pair in zip(bounds[::2], bounds[1::2], strict=True)]

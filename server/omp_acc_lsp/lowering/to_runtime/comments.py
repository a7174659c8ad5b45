"""Carries the comments of the input over into the lowered code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from omp_acc_lsp.ir.core import Op

if TYPE_CHECKING:
    from omp_acc_lsp.lowering.to_runtime.code import Code

_COMMENT = re.compile(r"//[^\r\n]*")
# What MLIR's printer says of a block is no longer true once blocks are split.
_PREDECESSORS = re.compile(r"// (?:pred: |[0-9]+ preds: |no predecessors)")


def keep_comments(code: Code, gap: str, *, is_after_copy: bool = False) -> None:
    """Copies the comments in `gap`, a text between tokens. One after an op that was just copied stays on its line."""
    for match in _COMMENT.finditer(gap) if "//" in gap else ():
        if is_after_copy and "\n" not in gap[: match.start()]:
            code.append_to_line(match[0].rstrip())
        elif not _PREDECESSORS.match(match[0]):
            code.add(match[0].rstrip())


def keep_clause_comments(code: Code, op: Op) -> None:
    """Copies the comments among the clauses of an op that is being lowered."""
    text = op.segment.text
    if text.find("//", op.node.start, op.node.end) >= 0:
        for before, after in pairwise(op.node.token_spans(text)):
            keep_comments(code, text[before.end : after.start])


def ops_with_comments(op: Op, code: Code) -> Iterator[Op]:
    """Yields the ops of a region that is not copied, and copies the comments between them on the way."""
    text, region = op.segment.text, op.regions[0]
    position = region.node.span.start
    for block in region.blocks:
        if block.label:
            keep_comments(code, text[position : block.label.start])
            position = block.label.end
        for part in block.ops:
            keep_comments(code, text[position : part.node.start])
            keep_clause_comments(code, part)
            position = part.node.end
            yield part
    keep_comments(code, text[position : region.node.span.end])

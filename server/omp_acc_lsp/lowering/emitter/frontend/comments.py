"""Finds a directive in the comments of a document."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.lowering.emitter.frontend.source_text import SENTINEL
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span

_MAX_LINES = 100
_COMMENT = re.compile(r"([ \t]*)//+[ \t]*(.*)", re.DOTALL)
_STARTS_DIRECTIVE = re.compile(SENTINEL).match
_IS_CONTINUED = re.compile(r"\\[ \t]*$|(?<!&)&[ \t]*(?:!(?!=).*)?$").search


class DirectiveComment(NamedTuple):
    span: Span  # of whole lines, without the last one's break
    indentation: str
    text: str


def comment_at(buffer: Buffer, offset: int) -> DirectiveComment | None:
    """Returns the directive comment at `offset`, with its continuation lines. No op may share those lines."""

    def comment(line: int) -> re.Match[str] | None:
        return _COMMENT.match(buffer.line(line)) if line >= 0 else None

    first = line = buffer.line_of(offset)
    if not (head := comment(first)):
        return None
    while line - first < _MAX_LINES and (above := comment(first - 1)) and _IS_CONTINUED(above[2]):
        first, head = first - 1, above
    if not _STARTS_DIRECTIVE(head[2]):
        return None
    lines = [head[2]]
    while len(lines) <= _MAX_LINES and _IS_CONTINUED(lines[-1]) and (below := comment(first + len(lines))):
        lines.append(below[2])
    span = Span(buffer.line_span(first).start, buffer.line_span(first + len(lines) - 1).end)
    return DirectiveComment(span, head[1], "\n".join(lines))

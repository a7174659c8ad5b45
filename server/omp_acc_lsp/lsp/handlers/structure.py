"""Folding and selection ranges."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.ide.folding import Fold, folds
from omp_acc_lsp.ide.selection import selection_spans
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session

_FOLD_KINDS = {
    "comments": lsp.FoldingRangeKind.Comment,
    "aliases": lsp.FoldingRangeKind.Imports,
    "chunk": lsp.FoldingRangeKind.Region,
}
# Each range is nested in the JSON of the one before, and serialising that recurses.
_MAX_SELECTIONS = 60


def _folding_range(fold: Fold, document: Document, *, by_lines: bool) -> lsp.FoldingRange | None:
    document.checkpoint()
    start, end = map(document.position, fold.span)
    # The line of a closing brace stays in view, since it may open the next region.
    last = end.line - (by_lines and fold.kind == "braces")
    if last <= start.line:
        return None
    found = lsp.FoldingRange(start_line=start.line, end_line=last, kind=_FOLD_KINDS.get(fold.kind))
    if not by_lines and fold.kind == "braces":
        found.start_character, found.end_character = start.character, end.character
    return found


def within_limit(found: list[lsp.FoldingRange], session: Session) -> list[lsp.FoldingRange]:
    """Keeps the longest folds, if the client limits their number."""
    limit = session.capability("text_document.folding_range.range_limit")
    if limit and len(found) > limit:
        longest = sorted(found, key=lambda each: each.start_line - each.end_line)[:limit]
        return sorted(longest, key=lambda each: each.start_line)
    return found


def _selection_range(document: Document, position: lsp.Position) -> lsp.SelectionRange:
    *inner, outermost = selection_spans(document.analysis.snapshot, document.offset(position))
    selection = lsp.SelectionRange(range=document.range(outermost))
    for span in reversed(inner[:_MAX_SELECTIONS]):
        selection = lsp.SelectionRange(range=document.range(span), parent=selection)
    return selection


def register(session: Session) -> None:
    @session.document_feature(lsp.TEXT_DOCUMENT_FOLDING_RANGE, if_closed=[])
    def on_folding(document: Document, params: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
        by_lines = bool(session.capability("text_document.folding_range.line_folding_only"))
        ranges = (_folding_range(fold, document, by_lines=by_lines) for fold in folds(document.analysis.snapshot))
        # An editor has room for one fold on a line. The last to start there is the one nearest to what it hides.
        return within_limit(list({each.start_line: each for each in ranges if each}.values()), session)

    @session.document_feature(lsp.TEXT_DOCUMENT_SELECTION_RANGE)
    def on_selection(document: Document, params: lsp.SelectionRangeParams) -> list[lsp.SelectionRange] | None:
        return [_selection_range(document, position) for position in params.positions]

"""Adapts a fix to the line breaks of its document, and applies fixes in bulk."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Callable, Sequence
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.lit_tests import fixable_in_bulk
from omp_acc_lsp.analysis.reporting.new_names import NewNames
from omp_acc_lsp.analysis.reporting.porting import destination, port_file, port_in_bulk
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.rules.findings import Applicability, Diagnostic, QuickFix
from omp_acc_lsp.syntax.separation import separated
from omp_acc_lsp.syntax.tokens import comments_in
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import line_break_at
from omp_acc_lsp.text.spans import Edit, Span, Unchanged, apply_edits

# One fix may bring another to light, and two might undo each other for ever.
_MAX_ROUNDS = 50

_Round = tuple[list[Edit], int]  # the edits, and the number of fixes that they make up


class Fixed(NamedTuple):
    analysis: Analysis  # of the new text
    fixes: int
    edit: Edit  # from the old text to the new


def edits_of(fix: QuickFix, buffer: Buffer) -> list[Edit]:
    """Returns the edits with the document's line breaks. Rules write LF, and see CRLF as a space and an LF."""
    text, first = buffer.text, int(buffer.text.startswith("\ufeff"))

    def whole(offset: int) -> int:
        return max(first, offset - (offset > 0 and text.startswith("\r\n", offset - 1)))

    def fitted(inserted: str, offset: int) -> str:
        line_break = line_break_at(text, whole(offset))
        return (inserted.replace(" \n", "\n") if line_break == "\r\n" else inserted).replace("\n", line_break)

    edits = (Edit(Span(whole(start), whole(end)), fitted(inserted, start)) for (start, end), inserted in fix.edits)
    return separated(text, edits)


def fix_all(analysis: Analysis, settings: Settings, *, unsafe: bool = False) -> Fixed | None:
    """Applies the safe fixes of what is shown, and with `unsafe` the unsafe ones too. `analysis` stays as it is.

    Ops of an earlier release are ported first, since their errors hide the others.
    """
    least = Applicability.UNSAFE if unsafe else Applicability.SAFE

    def next_round(current: Analysis) -> _Round:
        if ported := port_in_bulk(current, settings, unsafe=unsafe):
            return edits_of(ported.fix, current.buffer), ported.ops
        chosen = _compatible_fixes(fixable_in_bulk(shown(current, settings), current), current, least)
        return [edit for fix in chosen for edit in fix], len(chosen)

    return _in_rounds(analysis, next_round)


def port_all(analysis: Analysis) -> Fixed | None:
    """Ports the whole text, one release at a time. `analysis` stays as it is."""
    registry = destination(analysis)

    def next_round(current: Analysis) -> _Round:
        ported = port_file(current, registry)
        return (edits_of(ported.fix, current.buffer), ported.ops) if ported else ([], 0)

    return _in_rounds(analysis, next_round)


def _in_rounds(analysis: Analysis, next_round: Callable[[Analysis], _Round]) -> Fixed | None:
    fixes, original = 0, len(analysis.buffer.text)
    untouched = Unchanged(original, original)
    for _ in range(_MAX_ROUNDS):
        edits, count = next_round(analysis)
        if not edits:
            break
        text = analysis.buffer.text
        fixes += count
        for edit in edits:
            untouched = untouched.after(edit, len(text))
        analysis = analysis.trial()
        analysis.edit(Edit(Span(0, len(text)), apply_edits(text, edits)))
    text = analysis.buffer.text
    head, tail = untouched
    return Fixed(analysis, fixes, Edit(Span(head, original - tail), text[head : len(text) - tail])) if fixes else None


def _compatible_fixes(diagnostics: Sequence[Diagnostic], analysis: Analysis, least: Applicability) -> list[list[Edit]]:
    """Chooses fixes that do not touch each other. The rest are tried in the next round, if still needed."""
    chosen: list[list[Edit]] = []
    taken: list[Span] = []
    buffer, names = analysis.buffer, NewNames(analysis.snapshot)

    def is_free(span: Span) -> bool:
        index = bisect_left(taken, span)
        return not any(span.touches(other) for other in taken[max(index - 1, 0) : index + 1])

    for diagnostic in diagnostics:
        edits = next((edits_of(fix, buffer) for fix in diagnostic.fixes if fix.applicability >= least), [])
        if edits and all(is_free(span) for span, _ in edits) and _keeps_comments(edits, buffer.text):
            chosen.append(names.made_unique(edits, diagnostic.span.start))
            for span, _ in edits:
                insort(taken, span)
    return chosen


def _keeps_comments(edits: Sequence[Edit], text: str) -> bool:
    removed = (comment for span, _ in edits for comment in comments_in(text[slice(*span)]))
    return all(any(comment.rstrip() in edit.text for edit in edits) for comment in removed)

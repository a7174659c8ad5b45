"""Tests are text: `‸` is the cursor, and a comment of carets marks a range on the line above it."""

import re
from textwrap import dedent
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.text.spans import Span

CURSOR = "‸"
_CARETS = re.compile(r"^ *//[ ^]*\^ *(.*)$")


class Marked(NamedTuple):
    text: str
    cursor: int | None
    marks: list[tuple[Span, str]]  # each with the words after its line's carets

    @property
    def spans(self):
        return sorted(span for span, _ in self.marks)


def marked(source):
    text, marks, cursor, line_start = "", [], None, 0
    for line in dedent(source).lstrip("\n").splitlines(keepends=True):
        if carets := _CARETS.match(line):
            runs = re.finditer(r"\^+", line[: carets.start(1)])
            marks += [(Span(*run.span()).shifted(line_start), carets[1]) for run in runs]
            continue
        line_start = len(text)
        if CURSOR in line:
            cursor = line_start + line.index(CURSOR)
        text += line.replace(CURSOR, "")
    return Marked(text, cursor, marks)


def findings(text, release=22):
    """Returns the diagnostics of a text, except hints."""
    return [diagnostic for diagnostic in Analysis(text, release).diagnostics if diagnostic.severity != "hint"]


def reported(text, release="auto", *, is_fortran=False):
    """Returns what the user is shown, which includes the findings about comments."""
    return shown(Analysis(text, release, is_fortran=is_fortran), Settings(release))


def check_diagnostics(source, release=22):
    """Each mark reads `severity code` or `severity code: a part of the message`. Returns the plain text."""
    text, _, marks = marked(source)
    found = findings(text, release)
    wanted = sorted((span, *words.partition(": ")[::2]) for span, words in marks)
    assert [(text[slice(*d.span)], d.span, f"{d.severity} {d.code}") for d in found] == [
        (text[slice(*span)], span, label) for span, label, _ in wanted
    ], [d.message for d in found]
    for diagnostic, (_, _, phrase) in zip(found, wanted, strict=True):
        assert phrase in diagnostic.message
    return text

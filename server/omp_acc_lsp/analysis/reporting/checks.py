"""Applies the rules about `RUN` lines and FileCheck's directives to a document."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.dialects.releases import Release
from omp_acc_lsp.lit.filecheck.checks import MAX_RUNS
from omp_acc_lsp.lit.rules.catalog import lit_rules
from omp_acc_lsp.lit.rules.rule import Fault, LitTest
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.lines import line_end, line_start
from omp_acc_lsp.text.spans import Edit, Span, common_ends


class _Result(NamedTuple):
    text: str
    release: tuple[Release, bool]  # and whether it is guessed
    sensitive: re.Pattern[str]  # an edit can change the diagnostics only on a line that has this
    diagnostics: list[Diagnostic]


_results: WeakKeyDictionary[Analysis, _Result] = WeakKeyDictionary()


def check_diagnostics(analysis: Analysis, settings: Settings) -> list[Diagnostic]:
    """Returns the diagnostics in text order. After an edit of code alone, the earlier ones are only moved."""
    text, earlier = analysis.buffer.text, _results.get(analysis)
    release = analysis.release._replace(evidence=None), settings.release == "auto"
    result = _moved(earlier, text) if earlier and earlier.release == release else None
    _results[analysis] = result = result or _checked(text, release, is_fortran=analysis.is_fortran)
    if analysis.script.always_fails:
        excuse = " (this test is expected to fail)"
        return [
            one._replace(
                severity=Severity.INFO, message=one.message + excuse, fixes=tuple(f.as_guess() for f in one.fixes)
            )
            if one.severity is Severity.ERROR
            else one
            for one in result.diagnostics
        ]
    return result.diagnostics


def _checked(text: str, release: tuple[Release, bool], *, is_fortran: bool) -> _Result:
    test = LitTest(text, release[0], is_release_guessed=release[1], is_fortran=is_fortran)
    if test.has_too_many_runs:
        message = f"this test runs FileCheck more than {MAX_RUNS} times, so its directives are not checked"
        note = Diagnostic(test.run_lines[0].span, Severity.INFO, "limit-exceeded", message)
        return _Result(text, release, re.compile(""), [note])
    found = {
        (fault.span, rule.code): Diagnostic(
            fault.span, fault.severity or rule.severity, rule.code, fault.message, fault.related, fault.fixes
        )
        for rule in lit_rules()
        for fault in cast("Iterable[Fault]", rule.check(test))
    }
    marks = ["!", "#", r"^[Cc*]\s", r"/\*"] if is_fortran else []
    words = map(re.escape, ("//", "--- ", "END.", "-check-prefix", *test.prefixes, *test.words_sought_in_code))
    sensitive = re.compile("|".join([*marks, *words, r"[A-Z]{3}:", "(?i:file-?check)"]), re.MULTILINE)
    return _Result(text, release, sensitive, [found[key] for key in sorted(found)])


def _moved(earlier: _Result, text: str) -> _Result | None:
    old = earlier.text
    if old is text:
        return earlier
    head, tail = common_ends(old, text)
    for version in (old, text):
        if earlier.sensitive.search(version, line_start(version, head), line_end(version, len(version) - tail)):
            return None
    growth = len(text) - len(old)

    def moved(span: Span) -> Span:
        return span.shifted(growth) if span.start > head else span

    diagnostics = [
        one._replace(
            span=moved(one.span),
            related=tuple(related._replace(span=moved(related.span)) for related in one.related),
            fixes=tuple(fix._replace(edits=tuple(Edit(moved(at), new) for at, new in fix.edits)) for fix in one.fixes),
        )
        for one in earlier.diagnostics
    ]
    return earlier._replace(text=text, diagnostics=diagnostics)

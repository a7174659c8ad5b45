"""Applies expectations, ignore comments, settings and the limit on their number to the verifier's diagnostics."""

from __future__ import annotations

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.catalog import all_codes
from omp_acc_lsp.analysis.reporting.expectations import sort_by_expectations
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.suppression import unsuppressed
from omp_acc_lsp.lit.expectations import EXPECTED_ERROR
from omp_acc_lsp.rules.core.ignore_comments import MARK, ignore_comments, invalid_ignore
from omp_acc_lsp.rules.findings import Diagnostic, Severity

MAX_SHOWN = 2000  # more would only slow an editor down

_LIMIT = "limit-exceeded"
_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


def shown(analysis: Analysis, settings: Settings) -> list[Diagnostic]:
    """Returns the diagnostics that the user sees, in text order."""
    found = _reported(analysis, settings)
    # If settings or comments have hidden the errors at which verification stopped, there is room for later ones.
    if sum(one.severity is Severity.ERROR for one in found) <= MAX_SHOWN and analysis.lift_error_limit():
        found = _reported(analysis, settings)
    return most_severe(found)


def most_severe(found: list[Diagnostic]) -> list[Diagnostic]:
    """Keeps the most severe diagnostics, and adds a note at the first one that is left out."""
    if len(found) <= MAX_SHOWN:
        return found
    ranked = sorted(found, key=lambda one: (one.code != _LIMIT, _RANKS[one.severity]))
    message = f"only {MAX_SHOWN:,} diagnostics of a file are shown, errors first; the next is here"
    note = Diagnostic(ranked[MAX_SHOWN - 1].span, Severity.INFO, _LIMIT, message)
    return sorted([*ranked[: MAX_SHOWN - 1], note], key=lambda diagnostic: diagnostic[:4])


def _of_checks(analysis: Analysis, settings: Settings) -> list[Diagnostic]:
    # A test whose only `RUN` line lacks its colon is not known to be a test.
    if not (
        analysis.script.is_test or (any(map(analysis.buffer.has, ("FileCheck", "RUN "))) and analysis.snapshot.is_read)
    ):
        return []
    from omp_acc_lsp.analysis.reporting.checks import check_diagnostics  # here, so that only a test pays for it

    return check_diagnostics(analysis, settings)


def _reported(analysis: Analysis, settings: Settings) -> list[Diagnostic]:
    buffer, levels = analysis.buffer, settings.severities
    has_expectations = buffer.has(EXPECTED_ERROR) or analysis.script.tolerates_errors
    has_comments = buffer.has(MARK)
    of_checks = _of_checks(analysis, settings)
    if not (has_expectations or has_comments or levels or of_checks):
        return analysis.diagnostics
    unexcused, excused = sort_by_expectations(analysis) if has_expectations else (analysis.diagnostics, [])
    comments = list(ignore_comments(buffer, is_fortran=analysis.is_fortran)) if has_comments else []
    invalid = invalid_ignore(comments, all_codes()) if comments else ()
    found = [
        diagnostic._replace(severity=severity)
        for diagnostic in (*unexcused, *of_checks, *invalid)
        if (severity := levels.get(diagnostic.code, diagnostic.severity))
    ]
    # A setting can hide what a test expects, but cannot make it fail.
    found += (diagnostic for diagnostic in excused if levels.get(diagnostic.code, diagnostic.severity))
    return sorted(unsuppressed(found, comments, analysis), key=lambda diagnostic: diagnostic[:4])

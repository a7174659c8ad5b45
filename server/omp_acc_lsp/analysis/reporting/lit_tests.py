"""Applies what a test's `RUN` lines decide to each of its chunks."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lit.expectations import EXPECTED_ERROR
from omp_acc_lsp.lit.rules.catalog import lit_rules
from omp_acc_lsp.lit.script import ErrorPolicy
from omp_acc_lsp.lit.split_file import parts_of
from omp_acc_lsp.rules.findings import Diagnostic, Severity


class Policies:
    """Says what an error at some offset means for the test."""

    def __init__(self, analysis: Analysis) -> None:
        self._of_part = cache(analysis.script.policy)
        self._parts = parts_of(analysis.buffer.text) if analysis.script.has_parts else []

    def at(self, offset: int) -> ErrorPolicy:
        index = bisect_right(self._parts, offset, key=lambda part: part.start) - 1
        return self._of_part(self._parts[index].name if index >= 0 else None)


def fixable_in_bulk(shown: Sequence[Diagnostic], analysis: Analysis) -> Sequence[Diagnostic]:
    """Returns the diagnostics whose fixes may be applied in bulk. In a test, those are the errors that fail it.

    Any other edit might break a test that passes, since a `CHECK` line can depend on any text and any line number.
    """
    snapshot = analysis.snapshot
    if not analysis.script.is_test:
        return shown
    policies = Policies(analysis)
    # LLVM does not raise what only the settings have made an error.
    raised = {one[:3] for one in analysis.diagnostics if one.severity is Severity.ERROR}
    # LLVM may report an error on another line than we do, where an expectation that seems unmet is met.
    lines = map(analysis.buffer.line_span, analysis.buffer.lines_with(EXPECTED_ERROR))
    expecting = {snapshot.chunk_at(line.end) for line in lines}

    def fails_test(offset: int) -> bool:
        policy = policies.at(offset)
        return policy.is_fatal and not (policy.counts_expectations and snapshot.chunk_at(offset) in expecting)

    refused = {rule.code for rule in lit_rules() if rule.severity is Severity.ERROR and not analysis.script.may_fail}
    return [one for one in shown if one.code in refused or (one[:3] in raised and fails_test(one.span.start))]

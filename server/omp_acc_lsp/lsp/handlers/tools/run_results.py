"""The results of a document's last run, as diagnostics and hovers. They hold only for the text that was run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import skip_spaces
from omp_acc_lsp.text.spans import Span

if TYPE_CHECKING:
    from omp_acc_lsp.toolchain.check_results import CheckResult
    from omp_acc_lsp.toolchain.lit_runner import Outcome

SOURCE = "RUN"
_CODE = "test-failure"


class RunResults(NamedTuple):
    buffer: Buffer
    outcome: Outcome
    checks: Sequence[CheckResult]

    @property
    def failures(self) -> list[CheckResult]:
        """Those that have failed the test, which excludes any that `not` or `XFAIL` expects."""
        has_failed = self.outcome.verdict == "failed"
        return [check for check in self.checks if has_failed and check.error and check.step.failure]

    def diagnostics(self) -> Iterator[Diagnostic]:
        yield from (Diagnostic(check.span, Severity.ERROR, _CODE, check.message) for check in self.failures)
        line = self.outcome.line
        if line is not None and all(self.buffer.line_of(check.span.start) != line for check in self.failures):
            start, end = self.buffer.line_span(line)
            span = Span(skip_spaces(self.buffer.text, start), end)
            yield Diagnostic(span, Severity.ERROR, _CODE, self.outcome.summary)


last_runs: WeakKeyDictionary[Document, RunResults] = WeakKeyDictionary()


def current_results(document: Document) -> RunResults | None:
    results = last_runs.get(document)
    return results if results and results.buffer is document.buffer else None

"""Reports an `expected-error` comment of a lit test that matches no error."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.rules.rule import text_rule
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span

_UNMET = "unmet-expectation"


@text_rule(_UNMET, Severity.WARNING)
def unmet_expectation(comment: Span, line: int, op: Op | None) -> Iterator[Diagnostic]:
    """An `expected-error` points at an omp or acc op that has no error, so the lit test fails.

    It is reported only if the `RUN` lines do nothing but verify, since a pass or a translation has errors of its own.

    ```diff
     // RUN: mlir-opt --verify-diagnostics %s
     func.func @f() {
    -  // expected-error @below {{must be nested}}
       omp.barrier
       return
     }
    ```
    """
    if op is not None and op.dialect in OMP_AND_ACC and op.is_readable:
        message = f"an error is expected on line {line + 1}, but this {quoted(op.name)} has none there"
        yield Diagnostic(comment, Severity.WARNING, _UNMET, message)

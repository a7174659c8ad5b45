"""What is reported about a pass dump itself, as opposed to the IR in it."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.rules.rule import text_rule
from omp_acc_lsp.text.phrases import printable, quoted, shortened
from omp_acc_lsp.text.spans import Related, Span

_LONGEST_MESSAGE = 300


@text_rule("tool-message", Severity.INFO)
def tool_message(line: Span, kind: str, text: str, op: Span | None) -> Iterator[Diagnostic]:
    """A tool wrote this diagnostic into a pass dump.

    It links to the op that it is about, where the dump shows which one that is.
    """
    message = f"the tool's {kind}: {printable(shortened(text, _LONGEST_MESSAGE))}"
    yield Diagnostic(line, Severity.INFO, "tool-message", message, (Related(op, "about this op"),) if op else ())


@text_rule("failed-pass", Severity.INFO)
def failed_pass(header: Span, name: str) -> Iterator[Diagnostic]:
    """A pass in a dump failed, or left IR that does not verify."""
    yield Diagnostic(header, Severity.INFO, "failed-pass", f"{quoted(name)} failed, and this is the IR that it left")


@text_rule("incomplete-section", Severity.INFO)
def incomplete_section(header: Span) -> Iterator[Diagnostic]:
    """A section of a pass dump ends before its IR does, as when the tool crashed. It is not checked or compared."""
    yield Diagnostic(header, Severity.INFO, "incomplete-section", "this section is cut off, so it is not checked")

"""Shows on a CHECK line what it has matched in the last run, and what its variables held."""

from __future__ import annotations

from typing import TYPE_CHECKING

from omp_acc_lsp.ide.hover import Hover
from omp_acc_lsp.ide.markdown import code, code_lines, escaped, facts, paragraphs
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.tools.run_results import current_results

if TYPE_CHECKING:
    from omp_acc_lsp.toolchain.check_results import CheckResult

_MOST_LINES = 8
_LONGEST_LINE = 1000


def with_run_results(found: Hover | None, document: Document, offset: int) -> Hover | None:
    """Adds the results to whatever else there is to say about that place."""
    results = current_results(document)
    here = [check for check in results.checks if check.span.start <= offset <= check.span.end] if results else []
    if not (results and here):
        return found
    has_many = len({check.step.run_line for check in results.checks}) > 1
    parts = [_described(check, f" in the run of line {check.step.run_line + 1}" * has_many) for check in here]
    markdown = "\n\n---\n\n".join([found.markdown, *parts] if found else parts)
    return found._replace(markdown=markdown) if found else Hover(span=here[0].span, markdown=markdown)


def _described(check: CheckResult, where: str) -> str:
    traced, numbers = check.traced, [line.number + 1 for line in check.lines]
    if traced is None:
        return f"**Not reached**{where}: FileCheck stopped at an earlier failure."
    if traced.error:
        title = paragraphs(f"**Failed**{where}: {escaped(traced.error)}", f"{check.lead}:" if numbers else "")
    elif numbers:
        title = f"**Matched** {_lines(numbers[0], numbers[-1])} of the output{where}:"
    else:
        searched = traced.searched or range(1)
        title = f"**Absent** from {_lines(searched.start + 1, searched.stop)} of the output{where}."
    shown = code_lines([line.text for line in check.lines[:_MOST_LINES]], longest=_LONGEST_LINE) if numbers else ""
    values = facts((code(name), code(value) if value else "empty") for name, value in check.variables.items())
    return paragraphs(title, shown, values)


def _lines(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first} to {last}"

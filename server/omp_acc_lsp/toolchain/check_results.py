"""Says what each CHECK line of a run has matched, or why it has failed and which output comes nearest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.directives import Directive, directives_in
from omp_acc_lsp.lit.filecheck.matching import Matcher, canonical, likeness
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.check_trace import CheckStep, Traced, trace
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.process import decoded

_LEAST_LIKENESS = 0.4
_MOST_LINES_COMPARED = 5000
_LONGEST_QUOTE = 400


class OutputLine(NamedTuple):
    number: int  # in FileCheck's input, from 0
    text: str


class CheckResult(NamedTuple):
    """What became of one directive in one run of FileCheck."""

    span: Span  # of the directive with its pattern
    directive: Directive
    step: CheckStep
    traced: Traced | None  # None if FileCheck did not come to it
    lines: list[OutputLine]  # what it matched, or else the nearest miss
    is_out_of_order: bool = False  # the nearest miss matches, but lies outside the range that was searched

    @property
    def error(self) -> str:
        return self.traced.error if self.traced else ""

    @property
    def variables(self) -> dict[str, str]:
        return self.traced.used | self.traced.captured if self.traced else {}

    @property
    def lead(self) -> str:
        """Introduces the first of `lines` for a directive that has failed."""
        where = f"line {self.lines[0].number + 1} of the output"
        if self.is_out_of_order:
            return f"It matches {where}, which is out of order"
        return f"It matches {where}" if self.traced and self.traced.matched else f"The nearest miss is {where}"

    @property
    def message(self) -> str:
        """Explains a failure."""
        parts = [self.error]
        if self.lines:
            parts += [f"{self.lead}: {shortened(self.lines[0].text, _LONGEST_QUOTE)}"]
        if self.variables:
            parts += [", ".join(f"{name} = {shortened(value)}" for name, value in self.variables.items())]
        return "\n".join(parts)


async def results_of(steps: Sequence[CheckStep], buffer: Buffer) -> list[CheckResult]:
    """Runs FileCheck once more for each step. The verdict is known already, so a step that cannot be is left out."""
    found: list[CheckResult] = []
    for step in steps:
        with suppress(ToolError):
            found += _results(step, await trace(step), buffer)
    return found


def _results(step: CheckStep, traces: dict[int, Traced], buffer: Buffer) -> Iterator[CheckResult]:
    switches = step.options.switches
    output = Buffer(canonical(decoded(step.given), switches))
    matcher = Matcher(output.text, switches)
    read = range(step.copy.first_line, step.copy.first_line + Buffer(step.copy.text).line_count)
    for directive in directives_in(buffer.text, step.options):
        if (line := buffer.line_of(directive.span.start)) not in read:
            continue
        traced, is_out_of_order = traces.get(line), False
        numbers = traced.matched if traced else []
        if traced and traced.error and traced.searched:
            numbers, is_out_of_order = _nearest(directive, traced, traced.searched, output, matcher)
        lines = [OutputLine(number, output.line(number).strip()) for number in numbers]
        span = Span(directive.span.start, directive.pattern_span.end)
        yield CheckResult(span, directive, step, traced, lines, is_out_of_order)


def _nearest(
    directive: Directive, traced: Traced, searched: range, output: Buffer, matcher: Matcher
) -> tuple[list[int], bool]:
    """FileCheck's own guess compares the text of a regular expression with the output, so it comes last."""
    pattern = directive.pattern
    scores = {line: likeness(pattern, output.line(line), traced.used) for line in searched[:_MOST_LINES_COMPARED]}
    # The line on which the search starts has been matched already.
    best = max(scores, key=lambda line: (scores[line], line != searched.start))
    matches = matcher.matches(pattern, Span(0, output.line_span(searched.start).start), traced.used)
    earlier = [output.line_of(match.span.start) for match in matches]
    if earlier and scores[best] < likeness(pattern, output.line(earlier[-1]), traced.used) * 0.75:
        return earlier[-1:], True
    if scores[best] >= _LEAST_LIKENESS:
        return [best], False
    return ([] if traced.suggested is None else [traced.suggested]), False


def located(report: str, result: CheckResult) -> tuple[str, int]:
    """Returns a report that has FileCheck's input, and the line of it at which a failure is best seen."""
    given = decoded(result.step.given).rstrip("\n")
    if (start := report.rfind(f"\n{given}\n")) < 0:
        report = f"{report}\n// Input of {result.step.step.tool}\n"
        start, report = len(report) - 1, f"{report}{given}\n"
    searched = result.traced.searched if result.traced else None
    line = result.lines[0].number if result.lines else searched.start if searched else 0
    return report, Buffer(report).line_of(start + 1) + line

"""What is known of each run of FileCheck before anything is written."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.lit.directives import read_directives
from omp_acc_lsp.lit.filecheck.directives import directives_in
from omp_acc_lsp.lit.filecheck.matching import Matcher
from omp_acc_lsp.lit.filecheck.options import filecheck_runs
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.split_file import parts_of
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.check_trace import CheckStep
from omp_acc_lsp.toolchain.process import decoded
from omp_acc_lsp.toolchain.update_checks import selection
from omp_acc_lsp.toolchain.update_checks.names import Names
from omp_acc_lsp.toolchain.update_checks.output import Output
from omp_acc_lsp.toolchain.update_checks.sources import Source, homes, origins
from omp_acc_lsp.toolchain.update_checks.volatile import volatile_spans


class Run:
    def __init__(
        self,
        buffer: Buffer,
        check: CheckStep,
        moved_input: bytes,
        sources: Sequence[Source],
        *,
        checks_all: bool,
        only: Source | None,
    ) -> None:
        self.options = options = check.options
        self.output = output = Output(decoded(check.given), options.switches)
        self.names = Names(output)
        is_same = moved_input == check.given
        self.volatile = volatile_spans(output, output if is_same else Output(decoded(moved_input), options.switches))
        parts = parts_of(buffer.text)
        span = next((part.span for part in parts if check.file.endswith(f"/{part.name}")), Span(0, len(buffer.text)))
        last = buffer.line_of(span.end) + (span.end > buffer.line_span(buffer.line_of(span.end)).start)
        self.region = range(buffer.line_of(span.start), last)  # the lines that FileCheck reads
        found = ((buffer.line_of(one.span.start), one) for one in directives_in(buffer.text, options))
        self.directives = {line: directive for line, directive in found if line in self.region}
        run_lines = read_directives(buffer.text).run_lines
        self.all_prefixes = {prefix for run in filecheck_runs(run_lines) for prefix in run.options.prefixes}
        # Several parts may have a function of one name.
        command = next(one.command for one in run_lines if check.run_line in one.lines)
        read = [range(*map(buffer.line_of, part.span)) for part in parts if f"/{part.name}" in command]
        origin = origins(output, [one for one in sources if not read or any(one.lines.start in part for part in read)])
        self.homes = {
            section: _above_expectations(buffer, line) for section, line in homes(output, origin, last).items()
        }
        self.own = set(output.sections)  # those whose checks may change
        if only:
            self.own = {section for section, source in origin.items() if source == only}
            self.own |= selection.declarations(output, self.own)
        self.selected = selection.selected(output, self.own)
        whole = {one for one in self.own & origin.keys() if selection.has_lost_constructs(output, one, origin[one])}
        if checks_all or (not (self.selected or whole) and (only or not self.directives)):
            whole = self.own
        self.whole = selection.everything(output, whole)  # the lines that are checked with no gap between them
        # `--implicit-check-not` allows its text only where a directive matches it.
        matcher, within = Matcher(output.text, options.switches), Span(0, len(output.text))
        allowed = (
            match for text in options.implicit_nots for match in matcher.matches(parse_pattern(text), within, {})
        )
        self.implicitly_excluded = {output.line_at(match.span.start) for match in allowed}
        self.selected |= self.whole | self.implicitly_excluded


def _above_expectations(buffer: Buffer, line: int) -> int:
    """An `expected-error @below` must stay next to its op."""
    while line and buffer.line(line - 1).lstrip().startswith("//") and "expected-" in buffer.line(line - 1):
        line -= 1
    return line

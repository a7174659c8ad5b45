"""Gets the diagnostics of the user's optimizer, which verifies the host dialects too, and drops duplicates."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.expectations import possible_lines
from omp_acc_lsp.analysis.reporting.lines import line_of_op_at
from omp_acc_lsp.analysis.reporting.lit_tests import Policies
from omp_acc_lsp.lit.expectations import expected_errors
from omp_acc_lsp.lit.script import chunks_of
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.syntax.tokens import has_code
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Related, Span
from omp_acc_lsp.toolchain.discovery import Tool
from omp_acc_lsp.toolchain.messages import Message, failure, messages_in
from omp_acc_lsp.toolchain.process import LIMITS, Limits, decoded, encoded
from omp_acc_lsp.toolchain.transforms import ALLOW_UNREGISTERED, run_on_module, without_expectations

CODE = "toolchain"

_FLAGS = (ALLOW_UNREGISTERED, "--mlir-print-op-on-diagnostic=false", "-")
_MAX_PROCESSES = min(os.cpu_count() or 1, 4)
_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING}
# The location of an op or an argument. It is removed, or the tool would report in the Fortran source.
_LOCATION = re.compile(r'(?<=[^=,\s] )loc\((?:#[\w.$-]++|"[^"\\\n]*+":[0-9]++:[0-9]++|unknown)\)')
_TOKEN = re.compile(r'"[^"\n]*+"|[%@^#!]?[\w.$-]++|\S')


class _Report(NamedTuple):
    """A diagnostic of the tool, whose spans count from the start of a chunk."""

    diagnostic: Diagnostic
    is_placed: bool  # if not, it is put on the first line of the chunk


class Checked(NamedTuple):
    chunk: Span
    reports: Sequence[_Report]


class Checker:
    """Checks one document. It runs the tool only on the chunks that have changed since the last check."""

    def __init__(self, limits: Limits = LIMITS) -> None:
        self._limits = limits
        self._known: dict[tuple[Tool, int, str], list[_Report]] = {}

    async def check(self, tool: Tool, text: str) -> list[Checked]:
        """Raises `ToolError` if the tool cannot start or passes a limit. A crash is a finding like any other."""
        keys = {start: (tool, tool.changed_at, part) for start, part in chunks_of(text)}
        self._known = {key: self._known[key] for key in keys.values() if key in self._known}
        waiting = iter([key for key in dict.fromkeys(keys.values()) if key not in self._known])

        async def work() -> None:
            for key in waiting:
                self._known[key] = await self._reports(tool, key[-1])

        # A process for each chunk, since with `--split-input-file` one crash would hide all that follows it.
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(_MAX_PROCESSES):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [Checked(Span(start, start + len(key[-1])), self._known[key]) for start, key in keys.items()]

    async def _reports(self, tool: Tool, text: str) -> list[_Report]:
        buffer = Buffer(_LOCATION.sub(lambda match: " " * len(match[0]), without_expectations(text)))
        first = next((line for line in range(buffer.line_count) if has_code(buffer.line(line))), None)
        if first is None:
            return []
        finished = await run_on_module(tool, _FLAGS, buffer.text, self._limits)
        start = _span(buffer, first + 1, 0)
        reports = _placed(messages_in(decoded(finished.errors)), buffer, start)
        if finished.crash:
            reports.append(_Report(Diagnostic(start, Severity.WARNING, CODE, str(failure(tool, finished))), False))
        elif finished.status and not reports:
            raise failure(tool, finished)
        return reports


def _placed(messages: Iterator[Message], buffer: Buffer, fallback: Span) -> list[_Report]:
    reports: list[_Report] = []
    takes_notes = False
    for message in messages:
        span = _span(buffer, message.line, message.column) if message.is_in_input else fallback
        if message.kind in _SEVERITIES:
            elsewhere = f" (at {message.file}:{message.line})" if message.line and not message.is_in_input else ""
            diagnostic = Diagnostic(span, _SEVERITIES[message.kind], CODE, message.text + elsewhere)
            reports.append(_Report(diagnostic, message.is_in_input))
        elif message.kind == "note" and takes_notes and message.is_in_input:
            diagnostic, is_placed = reports.pop()
            related = (*diagnostic.related, Related(span, message.text))
            reports.append(_Report(diagnostic._replace(related=related), is_placed))
        takes_notes = takes_notes if message.kind == "note" else message.kind in _SEVERITIES
    return list(dict.fromkeys(reports))


def _span(buffer: Buffer, line: int, column: int) -> Span:
    """Returns the token at LLVM's line and byte column, both from 1, or the last character at a line's end."""
    start, text = buffer.line_span(line - 1).start, buffer.line(line - 1).rstrip()
    token = _TOKEN.search(text, len(encoded(text)[: max(column - 1, 0)].decode(errors="ignore")))
    return Span(*(token.span() if token else (max(len(text) - 1, 0), len(text)))).shifted(start)


def new_diagnostics(checked: Sequence[Checked], analysis: Analysis) -> list[Diagnostic]:
    """Returns the diagnostics that we do not report ourselves and the test does not expect.

    `analysis` must be of the text that was checked.
    """
    if not any(reports for _, reports in checked):
        return []
    buffer = analysis.buffer
    ours = [diagnostic for diagnostic in analysis.diagnostics if diagnostic.severity is Severity.ERROR]
    policies = Policies(analysis)
    expectations = [one for one in expected_errors(buffer) if policies.at(one.span.start).counts_expectations]
    known_lines = {line for error in ours for line in possible_lines(error, analysis)}
    known_lines |= {line_of_op_at(error.span.start, analysis) for error in ours}
    known_lines |= {target for _, target in expectations if target is not None}
    known = [error.span for error in ours] + [span for span, _ in expectations]
    found = []
    for chunk, reports in checked:
        # A diagnostic without a location cannot be told apart from a known error.
        has_error = not all(report.is_placed for report in reports) and any(map(chunk.touches, known))
        for diagnostic, is_placed in reports:
            span = diagnostic.span.shifted(chunk.start)
            if diagnostic.severity is Severity.ERROR and policies.at(span.start).excuse:
                is_known = True
            elif not is_placed:
                is_known = has_error
            elif diagnostic.severity is Severity.ERROR:
                is_known = buffer.line_of(span.start) in known_lines
            else:
                is_known = buffer.text.find("expected-warning", *chunk) >= 0
            if not is_known:
                related = tuple(one.shifted(chunk.start) for one in diagnostic.related)
                found.append(diagnostic._replace(span=span, related=related))
    return found

"""The command `omp-acc-lsp check`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.analysis.reporting.settings import Settings, SettingsError, settings_for
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS, print_error
from omp_acc_lsp.cli.github_report import GithubReport
from omp_acc_lsp.cli.jobs import Job, outcomes
from omp_acc_lsp.cli.progress import with_progress
from omp_acc_lsp.cli.reports import JsonReport, Report
from omp_acc_lsp.cli.sarif_report import SarifReport
from omp_acc_lsp.cli.text_report import TextReport
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.phrases import printable

_MACHINE_REPORTS: dict[str, type[Report]] = {"json": JsonReport, "github": GithubReport, "sarif": SarifReport}


class Options(NamedTuple):
    release: str | None = None  # None leaves it to the settings
    format_name: str = "text"
    color: str = "auto"
    is_strict: bool = False
    fixes: bool = False
    processes: int | None = None
    unsafe_fixes: bool = False


def check(paths: Sequence[str], options: Options) -> int:
    run = _Run(options)
    return run.filter(paths) if options.fixes and inputs.STANDARD_INPUT in paths else run.check(paths)


def _report(options: Options) -> Report:
    if options.format_name in _MACHINE_REPORTS:
        return _MACHINE_REPORTS[options.format_name]()
    is_terminal = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return TextReport(options.color == "always" or (options.color == "auto" and is_terminal))


class _Run:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._piped: bytes | None = None  # standard input under `--fix`, at first as it came and then fixed
        self._failures: set[str] = set()

    def filter(self, paths: Sequence[str]) -> int:
        """Prints standard input whatever goes wrong, since an editor puts the output in the place of its buffer."""
        try:
            self._piped = inputs.read_bytes(inputs.STANDARD_INPUT)
        except inputs.UnreadableError as error:
            self.report_failure(error)
            return BAD_USAGE
        try:
            with redirect_stdout(sys.stderr):  # the text has standard output to itself
                return self.check(paths)
        finally:
            sys.stdout.buffer.write(self._piped)

    def check(self, paths: Sequence[str]) -> int:
        report, jobs = _report(self._options), list(self._jobs(paths))
        counts: Counter[Severity] = Counter()
        checked = 0
        with closing(outcomes(jobs, self._options.processes)) as results:
            for outcome in with_progress(results, len(jobs)):
                if outcome.failure:
                    self.report_failure(outcome.failure)
                if outcome.output is not None:
                    self._piped = outcome.output
                if file := outcome.file:
                    if outcome.fixes and self._options.format_name == "text":
                        print(f"{printable(file.name)}: {outcome.fixes} fixed", file=sys.stderr)
                    checked += 1
                    counts.update(diagnostic.severity for diagnostic in file.diagnostics)
                    report.add(file)
        report.finish(checked, counts)
        has_failed = counts[Severity.ERROR] or (self._options.is_strict and counts[Severity.WARNING])
        return BAD_USAGE if self._failures else FOUND_ERRORS if has_failed else SUCCESS

    def _jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        """Yields a job for each file, except where the settings are invalid and so what to check is unknown."""

        @cache
        def settings_in(folder: Path) -> Settings | None:
            try:
                return settings_for(folder).with_release(self._options.release)
            except SettingsError as error:
                self.report_failure(error)
                return None

        for name in inputs.files_in(paths, self.report_failure):
            if settings := settings_in(Path(name).parent):
                data = self._piped if name == inputs.STANDARD_INPUT else None
                yield Job(name, settings, self._options.fixes, self._options.unsafe_fixes, data)

    def report_failure(self, reason: object) -> None:
        if str(reason) not in self._failures:
            self._failures.add(str(reason))
            print_error(reason)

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

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.reporting.settings import Settings, SettingsError, settings_for
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS, print_error
from omp_acc_lsp.cli.github_report import print_annotations
from omp_acc_lsp.cli.jobs import Job, Outcome, outcomes
from omp_acc_lsp.cli.reports import CheckedFile, print_json
from omp_acc_lsp.cli.sarif_report import print_sarif
from omp_acc_lsp.cli.text_report import TextReport, has_color, print_summary
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.phrases import printable


class Options(NamedTuple):
    release: str | Registry | None = None  # None leaves it to the settings
    format_name: str = "text"
    color: str = "auto"
    is_strict: bool = False
    fixes: bool = False
    processes: int | None = None
    unsafe_fixes: bool = False
    with_toolchain: bool = False
    toolchain: Path | None = None  # the folder that is searched for tools before PATH


def check(paths: Sequence[str], options: Options) -> int:
    run = _Run(options)
    return run.filter(paths) if options.fixes and inputs.STANDARD_INPUT in paths else run.check(paths)


def _with_progress(results: Iterator[Outcome], total: int) -> Iterator[Outcome]:
    """Counts files on a terminal. The count is shown only while waiting, so it never mixes with the results."""
    if total < 2 or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield from results
        return
    for done in range(total):
        sys.stdout.flush()
        print(f"{done}/{total} files checked", end="\r", file=sys.stderr, flush=True)
        try:
            result = next(results)
        finally:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
        yield result


class _Run:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._piped: bytes | None = None  # standard input under `--fix`, at first as it came and then fixed
        self._failures: set[str] = set()
        self._checked = 0
        self._counts: Counter[Severity] = Counter()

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
        options, counts, jobs = self._options, self._counts, list(self._jobs(paths))
        text = TextReport(has_color(options.color)).print_all
        formats = {"text": text, "json": print_json, "github": print_annotations, "sarif": print_sarif}
        with closing(outcomes(jobs, options.processes)) as results:
            formats[options.format_name](self._checked_files(_with_progress(results, len(jobs))))
        if options.format_name in ("text", "github"):
            print_summary(self._checked, counts)
        has_failed = counts[Severity.ERROR] or (options.is_strict and counts[Severity.WARNING])
        return BAD_USAGE if self._failures else FOUND_ERRORS if has_failed else SUCCESS

    def _checked_files(self, results: Iterator[Outcome]) -> Iterator[CheckedFile]:
        for outcome in results:
            if outcome.failure:
                self.report_failure(outcome.failure)
            if outcome.output is not None:
                self._piped = outcome.output
            for file in outcome.files:
                if outcome.fixes and self._options.format_name == "text":
                    print(f"{printable(file.name)}: {outcome.fixes} fixed", file=sys.stderr)
                self._checked += 1
                self._counts.update(diagnostic.severity for diagnostic in file.diagnostics)
                yield file

    def _jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        """Yields a job for each file, except where the settings are invalid and so what to check is unknown."""
        options = self._options

        @cache
        def settings_in(folder: Path) -> Settings | None:
            try:
                return settings_for(folder).with_release(options.release)
            except SettingsError as error:
                self.report_failure(error)
                return None

        trees = set(filter(inputs.tree_files, paths))
        for name in inputs.files_in(paths, self.report_failure, trees):
            if settings := settings_in(inputs.settings_folder(name)):
                data = self._piped if name == inputs.STANDARD_INPUT else None
                yield Job(
                    name, settings, options.fixes, options.unsafe_fixes, data, options.with_toolchain, options.toolchain
                )

    def report_failure(self, reason: object) -> None:
        if str(reason) not in self._failures:
            self._failures.add(str(reason))
            print_error(reason)

"""`omp-acc-lsp check`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Sequence

from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS
from omp_acc_lsp.cli.reports import CheckedFile, JsonReport, Report
from omp_acc_lsp.cli.text_report import TextReport
from omp_acc_lsp.rules.analysis import Analysis
from omp_acc_lsp.rules.findings import Severity


def check(paths: Sequence[str], release: int, format_name: str, color: str) -> int:
    is_terminal = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    report: Report = (
        JsonReport() if format_name == "json" else TextReport(color == "always" or (color == "auto" and is_terminal))
    )
    counts: Counter[Severity] = Counter()
    checked = unreadable = 0

    def complain(error: inputs.UnreadableError) -> None:
        nonlocal unreadable
        unreadable += 1
        print(f"omp-acc-lsp: {error}", file=sys.stderr)

    for name in inputs.files_in(paths, complain):
        try:
            analysis = Analysis(inputs.read(name).text, release)
        except inputs.UnreadableError as error:
            complain(error)
            continue
        checked += 1
        counts.update(diagnostic.severity for diagnostic in analysis.diagnostics)
        report.add(CheckedFile(name, analysis.buffer, analysis.diagnostics))
    report.finish(checked, counts)
    return BAD_USAGE if unreadable else FOUND_ERRORS if counts[Severity.ERROR] else SUCCESS

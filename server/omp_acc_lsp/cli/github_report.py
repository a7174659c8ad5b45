"""The format of `check` that GitHub Actions turns into annotations."""

from __future__ import annotations

from collections.abc import Iterable

from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.rules.findings import Severity

# GitHub shows few annotations for a step, and hints would take their place.
_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_IN_MESSAGE = str.maketrans({char: f"%{ord(char):02X}" for char in "%\r\n"})
_IN_PROPERTY = str.maketrans({char: f"%{ord(char):02X}" for char in "%\r\n:,"})


def print_annotations(files: Iterable[CheckedFile]) -> None:
    for file in files:
        for diagnostic in (found for found in file.diagnostics if found.severity in _COMMANDS):
            (line, column), (end_line, end_column) = map(file.position, diagnostic.span)
            # GitHub takes columns only within one line.
            columns = {"col": column, "endColumn": end_column} if line == end_line else {}
            values = {"file": file.name, "line": line, "endLine": end_line, **columns, "title": diagnostic.code}
            properties = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in values.items())
            notes = (f"line {file.position(span.start)[0]}: {note}" for span, note in diagnostic.related)
            message = "\n".join([diagnostic.message, *notes]).translate(_IN_MESSAGE)
            print(f"::{_COMMANDS[diagnostic.severity]} {properties}::{message}")

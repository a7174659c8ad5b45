"""What the output formats of `check` are given, and the JSON format."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.text.buffer import Buffer


class CheckedFile(NamedTuple):
    name: str
    buffer: Buffer
    diagnostics: Sequence[Diagnostic]
    # If the buffer has only some lines of the file, as for a streamed dump, these are their numbers from 0.
    line_numbers: Sequence[int] = ()

    def position(self, offset: int) -> tuple[int, int]:
        """Returns the line and the column, both counted from 1."""
        line, column = self.buffer.line_and_column(offset)
        return (self.line_numbers[line] if self.line_numbers else line) + 1, column + 1


def print_json(files: Iterable[CheckedFile]) -> None:
    print(json.dumps([json_row(file, diagnostic) for file in files for diagnostic in file.diagnostics], indent=2))


def json_row(file: CheckedFile, diagnostic: Diagnostic) -> dict[str, Any]:
    def place(offset: int, prefix: str = "") -> dict[str, int]:
        return dict(zip((f"{prefix}line", f"{prefix}column"), file.position(offset), strict=True))

    return {
        "file": file.name,
        **place(diagnostic.span.start),
        **place(diagnostic.span.end, "end_"),
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "related": [place(span.start) | {"message": message} for span, message in diagnostic.related],
    }

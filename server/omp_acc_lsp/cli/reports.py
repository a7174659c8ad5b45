"""The interface of the output formats of `check`, and the JSON format."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.buffer import Buffer


class CheckedFile(NamedTuple):
    name: str
    buffer: Buffer
    diagnostics: Sequence[Diagnostic]

    def position(self, offset: int) -> tuple[int, int]:
        """Returns the line and the column, both counted from 1."""
        line, column = self.buffer.line_and_column(offset)
        return line + 1, column + 1


class Report(Protocol):
    def add(self, file: CheckedFile) -> None: ...

    def finish(self, files: int, counts: Mapping[Severity, int]) -> None: ...


class JsonReport:
    def __init__(self) -> None:
        self._rows: list[dict[str, Any]] = []

    def add(self, file: CheckedFile) -> None:
        def place(offset: int, prefix: str = "") -> dict[str, int]:
            return dict(zip((f"{prefix}line", f"{prefix}column"), file.position(offset), strict=True))

        self._rows += (
            {
                "file": file.name,
                **place(diagnostic.span.start),
                **place(diagnostic.span.end, "end_"),
                "severity": diagnostic.severity,
                "code": diagnostic.code,
                "message": diagnostic.message,
                "related": [place(span.start) | {"message": message} for span, message in diagnostic.related],
            }
            for diagnostic in file.diagnostics
        )

    def finish(self, files: int, counts: Mapping[Severity, int]) -> None:
        print(json.dumps(self._rows, indent=2))

"""The format of `check` that code scanning reads: SARIF 2.1.0."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from omp_acc_lsp import __version__
from omp_acc_lsp.analysis.reporting.reference import Entry, entries
from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.spans import Span

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note", Severity.HINT: "note"}
_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_BRACKETS = str.maketrans({"[": r"\[", "]": r"\]", "\\": r"\\"})
_TOOLCHAIN = Entry("toolchain", Severity.ERROR, "Your own `mlir-opt` or `fir-opt` reports this.", "", False)


def print_sarif(files: Iterable[CheckedFile]) -> None:
    results = [_result(file, diagnostic) for file in files for diagnostic in file.diagnostics]
    from_tool = [_TOOLCHAIN] if any(result["ruleId"] == _TOOLCHAIN.code for result in results) else []
    driver = {"name": "omp-acc-lsp", "version": __version__, "rules": list(map(_rule, [*entries(), *from_tool]))}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    print(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2))


def _result(file: CheckedFile, diagnostic: Diagnostic) -> dict[str, Any]:
    path = Path(file.name)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))

    def location(span: Span) -> dict[str, Any]:
        numbers = (*file.position(span.start), *file.position(span.end))
        region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), numbers, strict=True))
        return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}

    return {
        "ruleId": diagnostic.code,
        "level": _LEVELS[diagnostic.severity],
        "message": _message(diagnostic.message),
        "locations": [location(diagnostic.span)],
        "relatedLocations": [
            {"id": number, "message": _message(note), **location(span)}
            for number, (span, note) in enumerate(diagnostic.related)
        ],
    }


def _rule(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.code,
        "shortDescription": _message(entry.prose.splitlines()[0]),
        "fullDescription": _message(" ".join(entry.prose.split())),
        "help": _message(entry.prose),
        "defaultConfiguration": {"level": _LEVELS[entry.severity]},
    }


def _message(text: str) -> dict[str, str]:
    """Escapes a message, since in SARIF `{0}` is a placeholder and `[text](target)` is a link."""
    return {"text": (text.translate(_BRACKETS) if "](" in text else text).translate(_BRACES)}

"""The command `omp-acc-lsp doctor`."""

from __future__ import annotations

import asyncio
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from omp_acc_grammar.registry import Registry
from omp_acc_grammar.table import RELEASES
from omp_acc_lsp import __version__
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import (
    FILE_NAME,
    TOOLCHAIN,
    Settings,
    SettingsError,
    settings_file,
    settings_for,
)
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, SUCCESS
from omp_acc_lsp.cli.own_tables import tables_of
from omp_acc_lsp.cli.signals import run_async
from omp_acc_lsp.dialects.releases import Release
from omp_acc_lsp.text.phrases import printable
from omp_acc_lsp.toolchain.catalog import version_of
from omp_acc_lsp.toolchain.discovery import TOOL_NAMES, Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.tables import cache_file

_Row = tuple[str, str]

_USES = {
    "mlir-opt": "its passes, and checks on save",
    "fir-opt": "its passes, and checks of FIR on save",
    "mlir-translate": "the translation to LLVM IR",
    "tco": "the translation of FIR to LLVM IR",
    "FileCheck": "the checks of RUN lines",
    "flang": "the RUN lines of Fortran tests",
    "bbc": "the RUN lines of Fortran tests",
}


def doctor(release: str | None, folder: Path | None) -> int:
    """Fails only if the settings cannot be read. A missing tool is no error, since none is needed."""
    here = Path.cwd()
    try:
        settings, problem = settings_for(here), None
    except SettingsError as error:
        settings, problem = Settings(), str(error)
    choice, error_in_tree = tables_of(folder) if folder and release == TOOLCHAIN else (release or settings.release, "")
    in_force = Analysis("", choice).release
    toolchain = Toolchain.for_release(folder, in_force)
    sections = {
        f"omp-acc-lsp {__version__}": [
            ("Python", f"{platform.python_version()} ({sys.executable})"),
            ("LLVM releases", ", ".join(map(str, RELEASES))),
        ],
        f"Settings in {here}": list(_settings(here, settings, problem, release)),
        "Tables": [
            *([("problem", error_in_tree)] if error_in_tree else []),
            *(
                _own_tables(in_force.registry, folder)
                if folder and in_force.registry.is_from_tree
                else [_bundled(choice, in_force)]
            ),
        ],
        "Toolchain (optional)": run_async(_tools(toolchain)),
    }
    print("\n\n".join("\n".join(map(printable, _lines(title, rows))) for title, rows in sections.items()))
    return BAD_USAGE if problem else SUCCESS


def _lines(title: str, rows: list[_Row]) -> Iterator[str]:
    width = max(len(label) for label, _ in rows)
    yield title
    yield from (f"  {label:{width}}  {value}" for label, value in rows)


def _settings(here: Path, settings: Settings, problem: str | None, flag: str | None) -> Iterator[_Row]:
    yield "file", problem or str(settings_file(here) or f"none: no {FILE_NAME} here or above")
    reason = "from --llvm" if flag else "detected per file" if settings.release == "auto" else "from the file"
    yield "llvm", f"{flag or settings.release} ({reason})"
    for code, severity in sorted(settings.severities.items()):
        yield f"rules.{code}", severity or "off"


def _bundled(choice: str | Registry, release: Release) -> _Row:
    return (
        "in force",
        "bundled, for the release of each file" if choice == "auto" else f"bundled, of {release.registry.name}",
    )


def _own_tables(registry: Registry, folder: Path) -> Iterator[_Row]:
    yield "in force", f"those of {registry.name}, from the ODS files of {folder}"
    yield "cache", str(cache_file(folder))
    if registry.has_unseen_code:
        yield "C++", "not that of a bundled release, so what it decides is shown as info"
    if differences := registry.differences:
        changed = {*differences.redefined_ops, *differences.added_fields, *differences.lost_fields}
        listed = {"new ops": differences.added_ops, "removed ops": differences.removed_ops, "changed ops": changed}
        yield from ((label, ", ".join(sorted(names))) for label, names in listed.items() if names)
    yield from [("opaque", f"{owner}: {part}") for owner, part in registry.table.opaque_parts()] or [
        ("opaque", "nothing")
    ]


async def _tools(toolchain: Toolchain) -> list[_Row]:
    async def row(name: str) -> _Row:
        tool = toolchain.find(name)
        if tool is None:
            return name, f"not found (for {_USES[name]})"
        try:
            return name, f"{tool.path} ({await version_of(tool)})"
        except ToolError as error:
            return name, f"{tool.path} (does not run: {error})"

    places = f"{toolchain.folder} (from --toolchain), then PATH" if toolchain.folder else "PATH"
    preference = f", preferring LLVM {toolchain.release}" if toolchain.release else ""
    async with asyncio.TaskGroup() as group:
        rows = [group.create_task(row(name)) for name in TOOL_NAMES]
    return [("looked in", places + preference), *(task.result() for task in rows)]

"""Has the user's optimizer verify a file, for `check --with-toolchain`."""

from __future__ import annotations

from pathlib import Path

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.shown import MAX_SHOWN
from omp_acc_lsp.cli.signals import run_async
from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.text.phrases import printable
from omp_acc_lsp.toolchain.checking import Checker, new_diagnostics
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError


def tool_diagnostics(name: str, analysis: Analysis, folder: Path | None) -> tuple[list[Diagnostic], str]:
    """Returns what only the tool reports about the file `name`, or else the reason why it could not verify it."""
    text = analysis.buffer.text
    try:
        tool = Toolchain.for_release(folder, analysis.release).require_optimizer(text)
    except ToolError as error:
        # This leaves out the file's name, so that it is reported once however many files there are.
        return [], printable(f"--with-toolchain: {error}; name the folder of your LLVM with --toolchain DIR")
    try:
        checked = run_async(Checker().check(tool, text))
    except ToolError as error:
        return [], printable(f"{name}: not verified by the toolchain: {error}")
    found = new_diagnostics(checked, analysis)[:MAX_SHOWN]
    return [one._replace(message=f"{printable(str(tool))}: {one.message}") for one in found], ""

"""The command `omp-acc-lsp update-checks`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import SettingsError, settings_for
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS, print_error
from omp_acc_lsp.cli.signals import run_async
from omp_acc_lsp.syntax.suffixes import is_fortran_file
from omp_acc_lsp.text.differences import hunks_between
from omp_acc_lsp.text.phrases import printable
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.update_checks.update import Test, update_checks


def update_files(
    names: Sequence[str], release: str | Registry | None, folder: Path | None, *, as_diff: bool, checks_all: bool
) -> int:
    """Updates each test. One that fails is left as it is, and does not stop the others."""
    status = SUCCESS
    for name in dict.fromkeys(names):
        try:
            _update(name, release, folder, as_diff=as_diff, checks_all=checks_all)
        except ToolError as error:
            print_error(f"{printable(name)}: not updated: {error}")
            status = max(status, FOUND_ERRORS)
        except (SettingsError, inputs.UnreadableError) as error:
            print_error(error)
            status = BAD_USAGE
    return status


def _update(name: str, release: str | Registry | None, folder: Path | None, *, as_diff: bool, checks_all: bool) -> None:
    if name == inputs.STANDARD_INPUT:
        raise inputs.UnreadableError(name, "a test must be a file, since its name says how it is compiled")
    before, is_fortran = inputs.read(name), is_fortran_file(name)
    analysis = Analysis(before.text, release or settings_for(Path(name).parent).release, is_fortran=is_fortran)
    test = Test(before.text, Path(name).name, is_fortran, Toolchain.for_release(folder, analysis.release))
    text, notes = run_async(update_checks(test, checks_all=checks_all))
    after = before._replace(text=text)
    for note in notes:
        print(f"{printable(name)}: note: {note}", file=sys.stderr)
    if as_diff:
        body = hunks_between("".join(before), "".join(after))
        sys.stdout.buffer.write(
            (body and f"--- {name}\toriginal\n+++ {name}\tupdated\n{body}").encode(errors="surrogateescape")
        )
    elif after != before:
        try:
            inputs.replace(name, before.encoded(), after.encoded())
        except OSError as error:
            raise inputs.UnreadableError(name, f"cannot write the checks: {error.strerror or error}") from None
        print(f"{printable(name)}: updated", file=sys.stderr)

"""The command `omp-acc-lsp lower`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import SettingsError, settings_for
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS, print_error
from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.cli.text_report import print_refusal
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.lowering.pipeline import RefusedError, UnknownPassError, diff, lowered, passes_named


def list_passes() -> int:
    width = max(map(len, all_passes()))
    for name, pass_ in all_passes().items():
        print(f"{name:{width}}  {pass_.summary}")
    return SUCCESS


def lower(name: str, release: str | Registry | None, pass_names: Sequence[str], *, as_diff: bool) -> int:
    try:
        passes = passes_named(pass_names)
        with inputs.opened(name) as source:
            if source.is_dump:
                raise inputs.UnreadableError(name, "this is a pass dump; `omp-acc-lsp extract` makes a module of it")
            mark, before = inputs.decode(name, source.whole())
        after, notes = lowered(Analysis(before, release or settings_for(Path(name).parent).release), passes)
    except (UnknownPassError, SettingsError, inputs.UnreadableError) as error:
        print_error(error)
        return BAD_USAGE
    except RefusedError as refusal:
        print_refusal(CheckedFile(name, refusal.analysis.buffer, refusal.diagnostics))
        print_error(refusal)
        return FOUND_ERRORS
    for note in notes:
        source = name if note.is_in_original else f"<input of {note.pass_name}>"
        print(f"{source}:{note.line}:{note.column}: note: {note.message} [{note.pass_name}]", file=sys.stderr)
    # Writing bytes keeps the line endings. LLVM's tools refuse a byte-order mark, but `patch` needs it.
    sys.stdout.buffer.write((diff(mark + before, mark + after, name, passes) if as_diff else after).encode())
    return SUCCESS

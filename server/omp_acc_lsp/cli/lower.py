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
from omp_acc_lsp.cli.signals import run_async
from omp_acc_lsp.cli.text_report import print_refusal
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.lowering.passes.omp_to_runtime import NAME as TO_RUNTIME
from omp_acc_lsp.lowering.pipeline import RefusedError, UnknownPassError, diff, lowered, passes_named
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.phrases import printable
from omp_acc_lsp.text.spans import Edit, Span
from omp_acc_lsp.toolchain.errors import ToolError


def list_passes() -> int:
    width = max(map(len, all_passes()))
    for name, pass_ in all_passes().items():
        print(f"{name:{width}}  {pass_.summary}")
    return SUCCESS


def lower(
    name: str,
    release: str | Registry | None,
    pass_names: Sequence[str],
    *,
    as_diff: bool,
    with_toolchain: bool,
    folder: Path | None,
) -> int:
    input_name, notes = name, []
    try:
        passes = passes_named(pass_names)
        mark, before = inputs.read_module(name)
        analysis = Analysis(before, release or settings_for(Path(name).parent).release)
        for pass_ in passes:
            if pass_.name == TO_RUNTIME and (with_toolchain or folder) and (tco := _convert(analysis, folder)):
                print(
                    f"{printable(name)}: note: `{tco} --emit-final-mlir` has converted the FIR first", file=sys.stderr
                )
                input_name = f"<output of {tco}>"
            source_name = name if analysis.buffer.text == before else f"<input of {pass_.name}>"
            notes += [(source_name, note) for note in lowered(analysis, [pass_]).notes]
    except (UnknownPassError, SettingsError, inputs.UnreadableError) as error:
        print_error(error)
        return BAD_USAGE
    except ToolError as error:
        print_error(f"{printable(name)}: the FIR was not converted: {error}")
        return FOUND_ERRORS
    except RefusedError as refusal:
        print_refusal(CheckedFile(input_name, refusal.analysis.buffer, refusal.diagnostics))
        print_error(refusal)
        return FOUND_ERRORS
    for source_name, note in notes:
        print(f"{source_name}:{note.line}:{note.column}: note: {note.message} [{note.pass_name}]", file=sys.stderr)
    after = analysis.buffer.text
    # Writing bytes keeps the line endings. LLVM's tools refuse a byte-order mark, but `patch` needs it.
    sys.stdout.buffer.write((diff(mark + before, mark + after, name, passes) if as_diff else after).encode())
    return SUCCESS


def _convert(analysis: Analysis, folder: Path | None) -> str | None:
    """Replaces FIR by what tco makes of it, and returns that tool's name. Errors are left for the pass to report."""
    # These are imported here, so that `lower` starts sooner without a toolchain.
    from omp_acc_lsp.preview.conversion import in_llvm_dialect
    from omp_acc_lsp.toolchain.discovery import Toolchain

    text, toolchain = analysis.buffer.text, Toolchain.for_release(folder, analysis.release)
    if any(found.severity is Severity.ERROR for found in analysis.diagnostics):
        return None
    converted = run_async(in_llvm_dialect(text, toolchain))
    if converted == text:
        return None
    analysis.edit(Edit(Span(0, len(text)), converted))
    return printable(str(toolchain.require("tco")))

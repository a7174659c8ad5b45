"""The command `omp-acc-lsp emit`."""

from __future__ import annotations

import sys
from pathlib import Path

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import SettingsError, settings_for
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS, print_error
from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.cli.text_report import print_refusal
from omp_acc_lsp.lowering.emitter.frontend.directive import DirectiveError
from omp_acc_lsp.lowering.emitter.whole_module import module_for
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.buffer import Buffer


def emit(directive: str, release: str | Registry | None) -> int:
    try:
        registry = Analysis("", release or settings_for(Path.cwd()).release).release.registry
        sys.stdout.write(module_for(directive, registry))
    except SettingsError as error:
        print_error(error)
        return BAD_USAGE
    except DirectiveError as error:
        diagnostic = Diagnostic(span=error.span, severity=Severity.ERROR, code="bad-directive", message=str(error))
        print_refusal(CheckedFile("<directive>", Buffer(directive), [diagnostic]))
        return FOUND_ERRORS
    return SUCCESS

"""Gets the tables of the user's tree for a command that was given `--llvm toolchain`."""

from __future__ import annotations

import sys
from pathlib import Path

from omp_acc_lsp.cli.signals import run_async
from omp_acc_lsp.text.phrases import printable
from omp_acc_lsp.toolchain.tables import TreeTables, cached_tables, extracted_tables


def tables_of(folder: Path) -> TreeTables:
    if cached := cached_tables(folder):
        return cached
    if sys.stderr.isatty():
        print(printable(f"Reading the ODS files of {folder}"), file=sys.stderr)
    return run_async(extracted_tables(folder))

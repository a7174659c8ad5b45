"""What the commands that take `--symbol` share."""

from __future__ import annotations

from collections.abc import Collection

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.cli.inputs import UnreadableError
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted


def snapshot_of(name: str, analysis: Analysis) -> Snapshot:
    """Raises `UnreadableError` if the file `name` was not parsed at all, for instance because it is past a limit."""
    if not analysis.snapshot.is_read:
        raise UnreadableError(name, analysis.diagnostics[0].message)
    return analysis.snapshot


def declared_symbols(snapshot: Snapshot) -> set[str]:
    return {symbol for module in snapshot.modules for symbol in module.table.symbols}


def no_such_symbol(name: str, symbol: str, known: Collection[str]) -> UnreadableError:
    # A Fortran procedure's symbol ends with its name.
    meant = next((one for one in sorted(known) if one.endswith(f"P{symbol.lower()}")), None) or nearest(symbol, known)
    return UnreadableError(name, f"there is no symbol {quoted(symbol_token(symbol))}{did_you_mean(meant)}")

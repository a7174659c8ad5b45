"""The command `omp-acc-lsp transfers`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import SettingsError, settings_for
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS, print_error
from omp_acc_lsp.cli.symbols import declared_symbols, no_such_symbol, snapshot_of
from omp_acc_lsp.dialects.transfers.constructs import ROLES, function_of
from omp_acc_lsp.ide.transfers import Row, Table, as_text, tables_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.text.phrases import printable


def transfers(name: str, release: str | Registry | None, symbol: str | None, output_format: str) -> int:
    try:
        text = inputs.read_module(name).text
        snapshot = snapshot_of(name, Analysis(text, release or settings_for(Path(name).parent).release))
        functions = _functions(name, snapshot, symbol and symbol.removeprefix("@"))
    except (SettingsError, inputs.UnreadableError) as error:
        print_error(error)
        return BAD_USAGE
    tables = sorted((one for function in functions for one in tables_of(function, snapshot)), key=lambda one: one.line)
    if output_format == "json":
        print(json.dumps([_as_json(table, row) for table in tables for row in table.rows], indent=2))
    else:
        print(as_text(tables, name) or "No construct maps a variable.\n", end="")
    broken = [op for function in functions for op in function.walk() if op.is_erroneous]
    if broken:
        line = snapshot.buffer.line_of(snapshot.span_of(broken[0].place).start) + 1
        print(printable(f"{name}:{line}: error: this op cannot be read, so the result may be wrong"), file=sys.stderr)
    return FOUND_ERRORS if broken else SUCCESS


def _functions(name: str, snapshot: Snapshot, symbol: str | None) -> list[Op]:
    ops = (op for module in snapshot.modules for root in module.ops for op in root.walk())
    functions = dict.fromkeys(function_of(op) for op in ops if op.name in ROLES or op.is_erroneous)
    if symbol is None:
        return list(functions)
    known = declared_symbols(snapshot).union(filter(None, map(declared_name, functions)))
    if symbol not in known:
        raise no_such_symbol(name, symbol, known)
    return [function for function in functions if declared_name(function) == symbol]


def _as_json(table: Table, row: Row) -> dict[str, object]:
    transfer = row.transfer
    return {
        "line": table.line,
        "op": table.construct.name,
        "symbol": table.symbol or None,
        "variable": row.variable,
        "to_device": transfer.to_device,
        "from_device": transfer.from_device,
        "bytes": transfer.item.size and transfer.item.size.constant,
        "implicit": "implicit" in transfer.item.flags,
        "present": transfer.is_present,
    }

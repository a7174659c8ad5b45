"""The protocol's nearest kind for each kind of symbol."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.ir import symbols

_KINDS = {
    None: lsp.SymbolKind.Namespace,
    symbols.MODULE: lsp.SymbolKind.Module,
    symbols.FUNCTION: lsp.SymbolKind.Function,
    symbols.GLOBAL: lsp.SymbolKind.Variable,
    symbols.CRITICAL: lsp.SymbolKind.Constant,
    symbols.ROUTINE: lsp.SymbolKind.Interface,
}


def protocol_kind(kind: symbols.SymbolKind | None) -> lsp.SymbolKind:
    return _KINDS.get(kind, lsp.SymbolKind.Class)

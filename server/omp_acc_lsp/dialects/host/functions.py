"""Functions, calls and returns in the host dialects."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.syntax.tokens import symbol_path

FUNCTIONS = ("func.func", "llvm.func")
CALLS = ("func.call", "fir.call", "llvm.call", "llvm.invoke")
RETURNS = ("llvm.return", "func.return")


def callee_of(op: Op) -> tuple[str, ...] | None:
    """Returns the symbol that a direct call names."""
    if op.name not in CALLS:
        return None
    if op.is_generic:
        callee = op.attributes.get("callee")
        return symbol_path(callee.text) if callee and callee.kind == "symbol" else None
    return next((symbol_path(token) for token in op.node.tokens if token[0] == "@" and len(token) > 1), None)

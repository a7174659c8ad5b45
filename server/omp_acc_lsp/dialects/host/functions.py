"""Functions, calls and returns in the host dialects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.ir.signatures import parameter_types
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


class Signature(NamedTuple):
    parameters: Sequence[str | None]
    results: Sequence[str | None]
    is_variadic: bool


def signature_of(function: Op) -> Signature | None:
    parameters = parameter_types(function)
    if parameters is None:
        return None
    if function.is_generic:
        stated = function.context.types.parse(attribute_text(function, "function_type"))
        return Signature(parameters, stated.result_texts, "..." in stated.parameters)
    tokens = function.node.tokens
    results = [source(tokens) for source in function.node.layout.types.get("returned", ())]
    is_void = function.name == "llvm.func" and results == ["!llvm.void"]
    return Signature(parameters, [] if is_void else results, "..." in tokens)

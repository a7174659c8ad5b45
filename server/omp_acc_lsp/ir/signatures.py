"""The parameters of a function, in either form."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.syntax.types.parser import FUNCTION


def parameter_types(function: Op) -> list[str | None] | None:
    """Returns the types of the parameters, or None if even their number is unknown."""
    if not function.is_readable:
        return None
    if not function.is_generic:
        return [source(function.node.tokens) for source in function.node.layout.types.get("parameters", ())]
    stated = function.attributes.get("function_type")
    signature = function.context.types.parse(stated.text if stated else None)
    return list(signature.inner_texts) if signature.name in (FUNCTION, "!llvm.func") else None

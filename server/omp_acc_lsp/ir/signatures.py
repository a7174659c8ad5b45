"""The parameters of a function, in either form."""

from __future__ import annotations

import re

from omp_acc_lsp.ir.core import Op

_LLVM_FUNCTION = re.compile(r"!llvm\.func<.*?(\([^()]*\))\s*>")


def parameter_types(function: Op) -> list[str | None] | None:
    """None if not even their number is known."""
    if not function.is_readable:
        return None
    if not function.is_generic:
        return [source(function.node.tokens) for source in function.node.layout.types.get("parameters", ())]
    stated = function.attributes.get("function_type")
    if stated is None:
        return None
    if llvm := _LLVM_FUNCTION.fullmatch(function.context.types.canonical(stated.text)):
        # Inside a type of its own dialect, `!llvm.ptr` is `ptr`.
        return [re.sub(r"^ptr\b", "!llvm.ptr", name) for name in re.findall(r"[^\s,().][^,()]*", llvm[1])]
    signature = function.context.function_type(stated.text)
    return None if signature is None else list(signature[0])

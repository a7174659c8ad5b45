"""The types of the llvm dialect."""

from __future__ import annotations

from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.syntax.types.parser import FUNCTION

_FOREIGN = ("index", "none", "complex", "tuple", "memref", "tensor", FUNCTION)


def is_foreign_to_llvm(type_: Type) -> bool:
    """Returns whether it is certain that LLVM IR has no such type."""
    is_signed = type_.is_integer and not type_.is_signless_integer
    return is_signed or type_.name in _FOREIGN or type_.dialect in ("fir", "hlfir")


def type_of_string(text: str) -> str | None:
    """Returns the type of a string constant, unless it has bytes that are not UTF-8, which `text` spells as escapes."""
    return None if "\\x" in text else f"!llvm.array<{len(text.encode(errors='replace'))} x i8>"

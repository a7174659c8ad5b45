"""Finds syntax errors inside builtin, llvm and FIR types. It takes what it does not know to be right."""

from __future__ import annotations

import re
from collections.abc import Container

from omp_acc_lsp.syntax.tokens import is_alias, is_type
from omp_acc_lsp.syntax.types.model import MAX_TYPE_DEPTH, Type
from omp_acc_lsp.syntax.types.parser import FIR_BOXES, FIR_POINTERS, FUNCTION, LLVM_WITHOUT_BODY

# The outline that each type must have: an `x` after each dimension, a `T` for each inner type, and a comma before
# each parameter.
_OUTLINES = {
    name: re.compile(outline)
    for names, outline in {
        "memref tensor": r"(?:\*x|(?:(?:[0-9]+|\?)x)*)T(?:,.+)?",
        "vector": r"(?:(?:[0-9]+|\[[0-9]+\])x)*T",
        "complex !omp.iterated !acc.private_type": "T",
        "!omp.affinity_entry_ty": "TT",
        "tuple": "T*",
        "!llvm.ptr": r"(?:,[0-9]+)?",
        "!llvm.array": r"-?[0-9]+xT",
        "!llvm.struct": r"T*(?:,packed|,opaque)?",
        " ".join(FIR_POINTERS + FIR_BOXES): r"T(?:,.+)?",
        "!fir.array": r"(?:\*x|(?:(?:[0-9]+|\?)x)+)T(?:,.+)?",
        "!fir.logical !fir.boxchar !fir.shape !fir.shapeshift !fir.shift !fir.slice": r",[0-9]+",
        "!fir.char": r",[0-9]+(?:,(?:[0-9]+|\?))?",
    }.items()
    for name in names.split()
}
# ODS does not list these types, or only earlier releases have them.
_UNLISTED = {*(f"llvm.{name}" for name in LLVM_WITHOUT_BODY), "llvm.vec", "fir.real", "fir.complex"}


def syntax_error_in(type_: Type, known_types: Container[str]) -> str | None:
    """Returns the name of the innermost part of the type that is certainly wrong, if there is one."""
    error, level = None, [type_]
    for _ in range(MAX_TYPE_DEPTH):
        for part in level:
            if part.dialect and part.is_known and part.name[1:] not in known_types and part.name[1:] not in _UNLISTED:
                return part.name
        error = next((part.name.removeprefix("!llvm.") for part in level if _is_malformed(part)), error)
        # Records are skipped: flang writes them, and they are most of the text of its types.
        inner = (inner for part in level if part.name != "!fir.type" for inner in part.inner + part.results)
        if not (level := list(dict.fromkeys(inner))):
            break
    return error


def _is_malformed(type_: Type) -> bool:
    has_body = type_.text.endswith(">")
    if type_.name not in _OUTLINES:
        return has_body and type_.name.isidentifier()  # no other builtin type has a body
    if not has_body:
        return not type_.is_opaque_pointer
    outline = [
        *(f"{size}x" for size in type_.dimensions),
        *("T" if _may_be_type(inner) else "_" for inner in type_.inner),
        *(f",{parameter}" for parameter in type_.parameters),
    ]
    return not _OUTLINES[type_.name].fullmatch("".join(outline))


def _may_be_type(type_: Type) -> bool:
    if not type_.name:  # it may be an undefined alias, or `!dialect<"anything">`
        return type_.text.startswith("!") and is_alias(type_.text.partition("<")[0])
    return bool(type_.dialect) or type_.name == FUNCTION or is_type(type_.name) or type_.name in _OUTLINES

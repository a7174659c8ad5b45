"""Finds syntax errors inside builtin, llvm and FIR types. It takes what it does not know to be right."""

from __future__ import annotations

import re
from collections.abc import Collection, Container
from functools import lru_cache

from omp_acc_lsp.syntax.tokens import is_alias, is_type, is_word
from omp_acc_lsp.syntax.types.extents import without_extents
from omp_acc_lsp.syntax.types.model import MAX_TYPE_DEPTH, Type, parse_type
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
        "!fir.array": r"(?:\*x|(?:(?:[0-9]+|\?)x)*)T(?:,.+)?",
        "!fir.logical !fir.boxchar !fir.shape !fir.shapeshift !fir.shift !fir.slice": r",-?[0-9]+",
        "!fir.boxproc !fir.tdesc": "T",
        "!fir.vector": "[0-9]+xT",
        "!fir.int !fir.unsigned": r",[0-9]+",
        "!hlfir.expr": r"(?:(?:[0-9]+|\?)x)*T(?:,\?)?",
        "!llvm.func": r"T*(?:,\.\.\.)?",
        "!fir.type": r"T*(?:,.+)?",
        "!fir.char": r",-?[0-9]+(?:,(?:-?[0-9]+|\?))?",
    }.items()
    for name in names.split()
}
# ODS does not list these types, or only earlier releases have them.
_UNLISTED = {*(f"llvm.{name}" for name in LLVM_WITHOUT_BODY), "llvm.vec", "fir.real", "fir.complex"}


def syntax_error_in(text: str, known_types: Container[str]) -> str | None:
    """Returns the name of the innermost part of the type that is certainly wrong, if there is one."""
    # No extent is a syntax error, so only a faulty type has to be read with its own.
    return _error_in(without_extents(text)[0], known_types) and _error_in(text, known_types)


def _error_in(text: str, known_types: Container[str]) -> str | None:
    names, error = _names_and_error(text, 0)
    return min((name for name in names if is_unknown_name(name, known_types)), default=error)


def is_unknown_name(name: str, known_types: Container[str]) -> bool:
    return name[0] == "!" and name[1:] not in known_types and name[1:] not in _UNLISTED


@lru_cache(4096)
def _names_and_error(text: str, depth: int) -> tuple[frozenset[str], str | None]:
    """Returns the names of the dialects' types in a type, and its malformed part. Many types share large records."""
    names, error, inner_texts = _outermost_level(text)
    for inner in inner_texts if depth < MAX_TYPE_DEPTH else ():
        inner_names, inner_error = _names_and_error(inner, depth + 1)
        names, error = names | inner_names, inner_error or error
    return names, error


@lru_cache(4096)
def _outermost_level(text: str) -> tuple[frozenset[str], str | None, Collection[str]]:
    """Does the same for one level, which may appear at many depths, and adds the distinct types inside it."""
    type_ = parse_type(text)
    names = frozenset([type_.name] if type_.dialect and type_.is_known else [])
    error = type_.name.removeprefix("!llvm.") if _is_malformed(type_) else None
    return names, error, dict.fromkeys(type_.inner_texts + type_.result_texts)


def _is_malformed(type_: Type) -> bool:
    has_body = type_.text.endswith(">")
    if type_.name not in _OUTLINES:
        return has_body and type_.name.isidentifier()  # no other builtin type has a body
    if not has_body:
        return not type_.is_opaque_pointer
    if type_.name == "!fir.type" and not (type_.identifier and all(map(is_word, type_.member_names))):
        return True
    outline = [
        *(f"{size}x" for size in type_.dimensions),
        *("T" if _may_be_type(inner) else "_" for inner in type_.inner + type_.results),
        *(f",{parameter}" for parameter in type_.parameters),
    ]
    return not _OUTLINES[type_.name].fullmatch("".join(outline))


def _may_be_type(type_: Type) -> bool:
    if not type_.name:  # it may be an undefined alias, or `!dialect<"anything">`
        return type_.text.startswith("!") and is_alias(type_.text.partition("<")[0])
    return bool(type_.dialect) or type_.name == FUNCTION or is_type(type_.name) or type_.name in _OUTLINES

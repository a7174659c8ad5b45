"""Finds slips inside builtin, llvm and FIR types. What it does not know, it takes to be right."""

from __future__ import annotations

import re
from collections.abc import Container

from omp_acc_lsp.syntax.tokens import QUOTED

# A type is reduced from the inside: each `name<...>` that is right becomes this mark.
_DONE = "¤"
_SCALAR = r"[su]?i[0-9]+|index|none|f(?:16|32|64|80|128)|bf16|tf32|f[468]E[0-9]M[0-9]\w*"
# The canonical text has no `!llvm.` before an inner type.
_LLVM_WITHOUT_BODY = ("ptr", "void", "token", "label", "metadata", "ppc_fp128", "x86_amx")
_TYPE = rf"(?:{_DONE}|{_SCALAR}|{'|'.join(_LLVM_WITHOUT_BODY)}|![\w.$-]+)"
_TYPES = rf"(?:{_TYPE}(?:,{_TYPE})*)?"
_SHAPED = rf"(?:\*x|(?:(?:[0-9]+|\?)x)*){_TYPE}(?:,.+)?"
_FIR_WRAPPER = rf"{_TYPE}(?:,.+)?"

_BODIES = {
    name: body
    for names, body in {
        "memref tensor": _SHAPED,
        "vector": rf"(?:(?:[0-9]+|\[[0-9]+\])x)*{_TYPE}",
        "complex": _TYPE,
        "tuple": _TYPES,
        "ptr": r"[0-9]+",
        "array": rf"-?[0-9]+x{_TYPE}",
        "struct": rf'""|(?:"",)?(?:opaque|(?:packed)?\({_TYPES}\))',
        "!fir.ref !fir.ptr !fir.heap !fir.box !fir.class !fir.llvm_ptr": _FIR_WRAPPER,
        "!fir.array": rf"(?:\*:|(?:(?:[0-9]+|\?)x)+){_FIR_WRAPPER}",
        "!fir.logical !fir.boxchar !fir.shape !fir.shapeshift !fir.shift !fir.slice": r"[0-9]+",
        "!fir.char": r"[0-9]+(?:,(?:[0-9]+|\?))?",
    }.items()
    for name in names.split()
}
_USUAL = re.compile(
    r"(?:!fir\.(?:ref|box|heap|ptr)<)*+(?:!fir\.array<(?:[0-9?]x|[0-9]++x)++)?[if](?:32|64)>++"
).fullmatch
_OTHER_HEADS = ("func", "vec", "target", "strided", "affine_map")
_INNERMOST = re.compile(r"([!#][\w.$-]+|[a-wyzA-Z_]\w*)<([^<>]*)>")
_DIALECT_TYPE = re.compile(r"!((?:omp|acc|llvm|fir|hlfir)\.[\w.$]*)")
# Those that ODS does not list, or that only earlier releases have.
_UNLISTED = {*(f"llvm.{name}" for name in _LLVM_WITHOUT_BODY), "llvm.vec", "fir.real", "fir.complex"}


def _is_usual(type_: str) -> bool:
    """A number or an array of them, behind any of FIR's pointers: most of flang's types."""
    return _USUAL(type_) is not None and type_.count("<") == type_.count(">")


def syntax_error_in(canonical: str, known_types: Container[str]) -> str | None:
    """The name of the part of a canonical type that is wrong, if one surely is."""
    if _is_usual(canonical) or "->" in canonical or len(canonical) > 2000:
        return None
    text = re.sub(QUOTED, '""', canonical)
    for name in _DIALECT_TYPE.findall(text):
        if name not in known_types and name not in _UNLISTED:
            return f"!{name}"
    text = text.removeprefix("!llvm.")
    while match := _INNERMOST.search(text):
        head, body = match.groups()
        is_right = re.fullmatch(_BODIES[head], body) if head in _BODIES else head[0] in "!#" or head in _OTHER_HEADS
        if not is_right:
            return head
        text = f"{text[: match.start()]}{_DONE}{text[match.end() :]}"
    return text if text in _BODIES and text != "ptr" else None

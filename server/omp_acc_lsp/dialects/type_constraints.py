"""The types that satisfy each of the type constraints of the omp and acc ops."""

from __future__ import annotations

import re
from typing import NamedTuple


class _Family(NamedTuple):
    title: str
    heads: re.Pattern[str]
    usual: tuple[str, ...] = ()  # a type that starts so is of the family


_POINTERS = r"memref|!llvm\.ptr|!fir\.(?:ref|ptr|heap|llvm_ptr)"
_POINTER = _Family("a pointer or a ranked memref", re.compile(_POINTERS), ("!fir.ref<",))
TYPE_FAMILIES = {
    "integer": _Family("an integer", re.compile(r"[su]?i[0-9]+")),
    "integer_or_index": _Family("an integer or an index", re.compile(r"[su]?i[0-9]+|index")),
    "omp_pointer": _POINTER,
    "acc_pointer": _POINTER,
    "acc_variable": _Family(
        "a pointer, a ranked memref or a FIR box",
        re.compile(rf"{_POINTERS}|!fir\.(?:box|class)"),
        ("!fir.ref<", "!fir.box<"),
    ),
}

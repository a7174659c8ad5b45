"""What lowered code may call in LLVM's OpenMP runtimes, and the constants that they understand."""

from __future__ import annotations

from enum import IntFlag
from typing import NamedTuple

PTR = "!llvm.ptr"
I64 = "i64"


class Function(NamedTuple):
    symbol: str  # with its `@`
    parameters: tuple[str, ...]
    result: str | None = None

    @property
    def declaration(self) -> str:
        return f"llvm.func {self.symbol}({', '.join(self.parameters)}){f' -> {self.result}' if self.result else ''}"


# The handle, the base, the first byte, the size in bytes, the map type and the name.
MAPPER_PARAMETERS = (PTR, PTR, PTR, I64, I64, PTR)

MAPPER_NUM_COMPONENTS = Function("@__tgt_mapper_num_components", (PTR,), I64)
PUSH_MAPPER_COMPONENT = Function("@__tgt_push_mapper_component", MAPPER_PARAMETERS)


class MapType(IntFlag):
    """The low bits of a map type. Those from `MEMBER_OF_SHIFT` on number the entry's parent, from 1."""

    TO = 0x1
    FROM = 0x2
    ALWAYS = 0x4
    DELETE = 0x8
    PTR_AND_OBJ = 0x10
    TARGET_PARAM = 0x20
    RETURN_PARAM = 0x40
    PRIVATE = 0x80
    LITERAL = 0x100
    IMPLICIT = 0x200
    CLOSE = 0x400
    PRESENT = 0x1000
    OMPX_HOLD = 0x2000
    ATTACH = 0x4000

    @property
    def in_words(self) -> str:
        return " | ".join(str(flag.name).lower() for flag in self) or "alloc"


MEMBER_OF_SHIFT = 48

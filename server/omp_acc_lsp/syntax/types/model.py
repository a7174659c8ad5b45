"""A parsed type, and the queries on it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from omp_acc_lsp.syntax.tokens import is_alias
from omp_acc_lsp.syntax.types.parser import (
    FIR_BOXES,
    FIR_POINTERS,
    FUNCTION,
    TypeSyntax,
    is_known_name,
    parse_outermost,
)

MAX_TYPE_DEPTH = 64  # a walk through a type goes no deeper, and its result is then unknown

_POINTERS = frozenset([*FIR_POINTERS, "!llvm.ptr", "memref"])
_ARRAYS = ("!fir.array", "!llvm.array")
_AGGREGATES = ("!fir.type", "!llvm.struct", "tuple")
_INTEGER = re.compile(r"[su]?i([0-9]{1,8})")
_FLOAT = re.compile(r"(?:b?f|!llvm\.ppc_fp)(16|32|64|80|128)|f([468])E[0-9]M[0-9]\w*")


class Type(TypeSyntax):
    """An immutable type. A query for a part that it lacks returns the empty type, which is false, so queries chain.

    `==` compares the text. `comparison.compare` tells whether two texts mean the same type.
    """

    __slots__ = ()

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def is_known(self) -> bool:
        """Whether it is builtin or of a dialect that we parse. Nothing may be concluded about any other type."""
        return is_known_name(self.name)

    @property
    def dialect(self) -> str:
        """`fir` for `!fir.ref<i32>`, and empty for a builtin type."""
        return self.name[1:].partition(".")[0] if self.name.startswith("!") else ""

    @property
    def inner(self) -> tuple[Type, ...]:
        return tuple(map(parse_type, self.inner_texts))

    @property
    def results(self) -> tuple[Type, ...]:
        return tuple(map(parse_type, self.result_texts))

    @property
    def is_integer(self) -> bool:
        """Whether it is an integer of a stated width, which `index` is not."""
        return _INTEGER.fullmatch(self.name) is not None

    @property
    def is_signless_integer(self) -> bool:
        return self.is_integer and self.name.startswith("i")

    @property
    def is_integer_or_index(self) -> bool:
        return self.is_integer or self.name == "index"

    @property
    def is_float(self) -> bool:
        return self.name == "tf32" or _FLOAT.fullmatch(self.name) is not None

    @property
    def width(self) -> int | None:
        """The number of bits of an integer or a float."""
        match = _INTEGER.fullmatch(self.name) or _FLOAT.fullmatch(self.name)
        return int(match[1] or match[2]) if match else None

    @property
    def is_pointer(self) -> bool:
        """Whether omp and acc take it as pointer-like: an `!llvm.ptr`, a memref, or one of FIR's four pointers."""
        return self.name in _POINTERS

    @property
    def is_opaque_pointer(self) -> bool:
        return self.name == "!llvm.ptr"

    @property
    def is_fir_pointer(self) -> bool:
        return self.name in FIR_POINTERS

    @property
    def is_box(self) -> bool:
        """Whether it is a Fortran descriptor, which is a `!fir.box` or a `!fir.class`."""
        return self.name in FIR_BOXES

    @property
    def is_volatile(self) -> bool:
        return "volatile" in self.parameters

    @property
    def is_array(self) -> bool:
        return self.name in _ARRAYS

    @property
    def element(self) -> Type:
        """The type directly inside a pointer, a box, a shaped type or a complex number."""
        has_element = self.inner_texts and self.name not in (*_AGGREGATES, "!llvm.func", FUNCTION)
        return parse_type(self.inner_texts[0] if has_element else "")

    @property
    def pointee(self) -> Type:
        """What a pointer points to. For a memref that is one element, and an `!llvm.ptr` does not say."""
        return self.element if self.is_pointer else parse_type("")

    @property
    def layers(self) -> list[Type]:
        """This type, followed by what is inside each of its FIR pointers, boxes and arrays."""
        found = [self]
        while len(found) < MAX_TYPE_DEPTH and ((last := found[-1]).is_fir_pointer or last.is_box or last.is_array):
            found.append(last.element)
        return found

    def walk(self) -> Iterator[Type]:
        """Yields this type and those inside it, level by level."""
        level = [self]
        for _ in range(MAX_TYPE_DEPTH):
            yield from level
            if not (texts := [text for part in level for text in part.inner_texts + part.result_texts]):
                break
            level = [*map(parse_type, texts if len(texts) == 1 else dict.fromkeys(texts))]

    @property
    def layout(self) -> str:
        """The layout of a memref, or an alias that may be one. It is empty if there is none."""
        first = self.parameters[0] if self.name == "memref" and self.parameters else ""
        return first if first.startswith(("strided<", "affine_map<")) or is_alias(first) else ""

    @property
    def is_unranked(self) -> bool:
        return "*" in self.dimensions

    @property
    def shape(self) -> tuple[int | None, ...]:
        """The extents in the order of the text, with None for each that is not a constant."""
        return tuple(int(size) if size.isdecimal() and len(size) < 19 else None for size in self.dimensions)

    @property
    def members(self) -> tuple[Type, ...]:
        """The members of a record, a struct or a tuple. A recursive type has none where it refers to itself."""
        return self.inner if self.name in _AGGREGATES else ()

    def member(self, index: int | None) -> Type:
        is_there = self.name in _AGGREGATES and index is not None and 0 <= index < len(self.inner_texts)
        return parse_type(self.inner_texts[index or 0] if is_there else "")

    @property
    def has_dynamic_size(self) -> bool:
        """Whether an extent or a length is known only at run time. Those behind a pointer or a box do not count."""
        if None in self.shape:
            return True
        item = self.element if self.dimensions else self
        if item.name == "!fir.type":
            return any(parameter != "packed" for parameter in item.parameters)
        return item.name == "!fir.char" and "?" in item.parameters


@lru_cache(2048)
def parse_type(text: str | None) -> Type:
    """Parses a type without following aliases. For a type from a document, use `Types.parse`, which follows them."""
    return Type(*parse_outermost(text or ""))

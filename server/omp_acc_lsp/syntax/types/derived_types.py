"""Types that an op does not state, since they follow from one that it does."""

from __future__ import annotations

import re
from collections.abc import Callable

from omp_acc_lsp.syntax.tokens import without_trivia

_FIR_POINTER = re.compile(r"!fir\.(?:ref|ptr|heap|llvm_ptr)<(.*?)(?:,\s*volatile\s*)?>", re.DOTALL)
# With a layout or a memory space, the item type is left unknown.
_MEMREF = re.compile(r"memref<(?:[0-9?*]+x)*([^,]*)>")


def pointee(pointer: str) -> str | None:
    """What a FIR pointer or a memref holds."""
    pointer = without_trivia(pointer) if "//" in pointer or pointer.startswith("memref") else pointer
    match = _FIR_POINTER.fullmatch(pointer) or _MEMREF.fullmatch(pointer)
    return match[1].strip() if match else None


def _boolean(compared: str) -> str | None:
    is_scalar = re.fullmatch(r"\w+|!llvm\.ptr(?:<[0-9]+>)?", compared)
    return "i1" if is_scalar else None


DERIVATIONS: dict[str, Callable[[str], str | None]] = {
    "pointee": pointee,
    "boolean": _boolean,
    "fir_ref": "!fir.ref<{}>".format,
    "fir_heap": "!fir.heap<{}>".format,
}

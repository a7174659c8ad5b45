"""Takes the extents out of the text of a type. Many of a program's array types differ in nothing else."""

from __future__ import annotations

import re
from functools import lru_cache

from omp_acc_lsp.syntax.tokens import TRIVIA

# An extent of 0, and one that is too large to be a size, stay in the text.
_EXTENT = re.compile(rf"([<x]){TRIVIA}0*+([1-9][0-9]{{0,8}}+)(?={TRIVIA}x)")


@lru_cache(4096)
def without_extents(text: str) -> tuple[str, tuple[str, ...]]:
    """Returns the text with 1 for each extent, and the extents: `memref<1x1xf32>` and 4, 8 for `memref<4x8xf32>`."""
    pieces = _EXTENT.split(text)
    extents = tuple(pieces[2::3])
    pieces[2::3] = "1" * len(extents)
    return "".join(pieces), extents

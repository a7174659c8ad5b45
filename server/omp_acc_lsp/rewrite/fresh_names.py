"""Names for new values and blocks."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.syntax.tokens import SUFFIX

_LOCAL_NAME = re.compile(rf"[%^]{SUFFIX}")


class Names:
    """Hands out each name once. One that is `reserved` goes only to who asks for it with `keep`."""

    def __init__(self, taken: Iterable[str] = (), reserved: Container[str] = ()) -> None:
        self._taken = set(taken)
        self._reserved = reserved
        self._next: dict[str, int] = {}

    def value(self, name_hint: str) -> str:
        return self._fresh("%", name_hint)

    def block(self, name_hint: str) -> str:
        return self._fresh("^", name_hint)

    def keep(self, name: str) -> str:
        """`name` itself if it is still free, else one like it."""
        if name in self._taken:
            return self._fresh(name[0], name[1:])
        self._taken.add(name)
        return name

    def _fresh(self, sigil: str, name_hint: str) -> str:
        # A name that starts with a digit has only digits.
        name = first = f"{sigil}{'v' * name_hint[0].isdigit()}{name_hint}"
        while name in self._taken or name in self._reserved:
            self._next[first] = self._next.get(first, 0) + 1
            name = f"{first}_{self._next[first]}"
        self._taken.add(name)
        return name


def names_in(root: Op) -> list[str]:
    """Of the values and blocks in an op of a module."""
    return _LOCAL_NAME.findall(root.segment.text)

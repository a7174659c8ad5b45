"""Makes names for new values, blocks, symbols and aliases that collide with no existing name."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import count

from omp_acc_lsp.ir.core import Op, Region
from omp_acc_lsp.ir.value_names import VALUE_NAME
from omp_acc_lsp.syntax.separation import substitute
from omp_acc_lsp.syntax.tokens import STRING_OR_COMMENT, SUFFIX, TRIVIA

# Strings and comments match too, without a group, so that the names in them are skipped.
NAME_OR_TEXT = re.compile(rf"{STRING_OR_COMMENT}|([%^]{SUFFIX})({TRIVIA}#[0-9]+)?")
_LOCAL_NAME = re.compile(rf"[%^]{SUFFIX}")


class FreshNames:
    """Hands out each name once. It avoids those that are `taken`, and those for which `is_reserved` holds."""

    def __init__(self, taken: Iterable[str] = (), is_reserved: Callable[[str], bool] = lambda _: False) -> None:
        self._taken = set(taken)
        self._is_reserved = is_reserved
        self._last_number: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._taken

    def fresh(self, name: str) -> str:
        """Returns `name` if it is free, and otherwise adds a suffix to it. A name like `%12` gets another number."""
        prefix = name[0] if name[0] in "%^" and name[1:].isdigit() else f"{name}_"
        while name in self._taken or self._is_reserved(name):
            self._last_number[prefix] = self._last_number.get(prefix, 0) + 1
            name = f"{prefix}{self._last_number[prefix]}"
        self._taken.add(name)
        return name

    def value(self, name_hint: str) -> str:
        return self.fresh(f"%{_identifier(name_hint)}")

    def block(self, name_hint: str) -> str:
        return self.fresh(f"^{_identifier(name_hint)}")

    def keep(self, name: str) -> str:
        """Works like `fresh`, but may return a reserved name. This is for the value that it was reserved for."""
        if name in self._taken:
            return self.fresh(name[0] + _identifier(name[1:]))
        self._taken.add(name)
        return name


def _identifier(name_hint: str) -> str:
    """Adds a letter before a leading digit, since MLIR allows only digits in a name that starts with one."""
    return "v" * name_hint[0].isdigit() + name_hint


def names_in(root: Op) -> list[str]:
    """Returns the names of all values and blocks in a top-level op."""
    return _LOCAL_NAME.findall(root.segment.text)


def free_label(region: Region) -> str:
    """Returns the first name like `^bb0` that no block of the region has."""
    return next(name for number in count() if not region.block_named(name := f"^bb{number}"))


def with_names(text: str, names: Mapping[str, str]) -> str:
    """Renames the values and blocks in a text. A key like `%a` also applies to `%a#1`, unless that is a key itself."""

    def rename(match: re.Match[str]) -> str:
        return names.get(match[0]) or (names[match[1]] + (match[2] or "") if match[1] in names else match[0])

    return substitute(NAME_OR_TEXT, rename, text)


def without_shadowing(lines: Sequence[str], outer_names: Collection[str]) -> list[str]:
    """Renames the values in new `lines` that would redefine one of `outer_names`."""
    own = set(VALUE_NAME.findall("\n".join(lines)))
    if own.isdisjoint(outer_names):
        return list(lines)
    names = FreshNames([*own, *outer_names])
    renamed = {old: names.fresh(old) for old in sorted(own) if old in outer_names}
    return [with_names(line, renamed) for line in lines]

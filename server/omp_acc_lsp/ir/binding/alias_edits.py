"""Finds the units whose meaning an edit of aliases can have changed. The others need not be bound again."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from omp_acc_lsp.syntax.tokens import SUFFIX

_names_in = re.compile(rf"[!#]{SUFFIX}").findall
_FEW_NAMES = 20  # searching for each of so few is quicker than listing all the names in a text


def changed_aliases(old: Mapping[str, str], new: Mapping[str, str]) -> set[str]:
    """Returns the aliases that were added, removed or given another value."""
    return {name for name, _ in old.items() ^ new.items()}


def affected_aliases(old: Mapping[str, str], new: Mapping[str, str]) -> set[str]:
    """Returns the changed aliases, and those that are defined in terms of them."""
    users: dict[str, list[str]] = defaultdict(list)
    for name, value in new.items():
        for used in _names_in(value):
            users[used].append(name)
    affected, pending = set(), list(changed_aliases(old, new))
    while pending:
        affected.add(name := pending.pop())
        pending += users.pop(name, ())
    return affected


def may_mention(text: str, names: Collection[str]) -> bool:
    if len(names) <= _FEW_NAMES:
        return any(map(text.__contains__, names))
    return any(map(names.__contains__, _names_in(text)))

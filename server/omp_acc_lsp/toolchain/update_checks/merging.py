"""Joins the new directives of several runs, and gives each the prefixes of exactly the runs that need it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from omp_acc_lsp.toolchain.update_checks.draft import NewCheck

Readers = Mapping[str, frozenset[int]]  # the runs that read each prefix, by their numbers


class Merged(NamedTuple):
    of_runs: dict[int, NewCheck]
    prefixes: list[str]
    unserved: set[int]  # the runs that need it, but whose prefixes are all shared with one that does not

    @property
    def first(self) -> NewCheck:
        return next(iter(self.of_runs.values()))

    @property
    def kind(self) -> str:
        return "NEXT" if all(new.may_be_next for new in self.of_runs.values()) else self.first.kind


def merged(drafts: Sequence[Sequence[NewCheck]], readers: Readers) -> list[Merged]:
    """Returns the lines in the order of the test. Each run's own lines stay in their order."""
    found: list[Merged] = []
    for family in _families(readers):
        slots: dict[int, list[dict[int, NewCheck]]] = defaultdict(list)
        for run in sorted(family):
            for slot in {new.slot for new in drafts[run]}:
                slots[slot] = list(_joined(slots[slot], run, [new for new in drafts[run] if new.slot == slot]))
        found += (_with_prefixes(of_runs, readers) for lines in slots.values() for of_runs in lines)
    return sorted(found, key=lambda line: line.first.slot)


def _families(readers: Readers) -> list[frozenset[int]]:
    """Groups the runs that share prefixes. The lines of different groups are not interleaved."""
    families: list[frozenset[int]] = []
    for runs in readers.values():
        families = [*(one for one in families if not one & runs), runs.union(*(one for one in families if one & runs))]
    return sorted(families, key=min)


def _joined(lines: list[dict[int, NewCheck]], run: int, own: Sequence[NewCheck]) -> Iterator[dict[int, NewCheck]]:
    def key(new: NewCheck) -> tuple[str, str, bool]:
        return new.kind, new.pattern, new.may_be_next and not any(map(str.isalpha, new.pattern))

    keys = [key(next(iter(line.values()))) for line in lines]
    for tag, i, k, j, m in SequenceMatcher(None, keys, list(map(key, own)), autojunk=False).get_opcodes():
        if tag == "equal":
            yield from (line | {run: new} for line, new in zip(lines[i:k], own[j:m], strict=True))
        else:
            yield from (*lines[i:k], *({run: new} for new in own[j:m]))


def _with_prefixes(of_runs: dict[int, NewCheck], readers: Readers) -> Merged:
    left, prefixes = set(of_runs), []
    for prefix in sorted(readers, key=lambda prefix: -len(readers[prefix])):
        if readers[prefix] <= left:
            prefixes.append(prefix)
            left -= readers[prefix]
    return Merged(of_runs, prefixes, left)

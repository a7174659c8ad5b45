"""Loads the table of a release."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from omp_acc_grammar.definitions import Definition

TABLES = Path(__file__).parent / "tables"
RELEASES = tuple(sorted(int(file.stem.removeprefix("llvm-")) for file in TABLES.glob("llvm-*.json")))
LATEST_RELEASE = RELEASES[-1] if RELEASES else 0


class Definitions(Mapping[str, Definition]):
    """Definitions by name. Each is built at its first use, since a file needs few of them."""

    def __init__(self, rows: Mapping[str, Any]) -> None:
        self._rows = rows
        self._built: dict[str, Definition] = {}

    def __getitem__(self, name: str) -> Definition:
        if name not in self._built:
            self._built[name] = Definition.from_row(name, self._rows[name])
        return self._built[name]

    def get(self, name: str) -> Definition | None:  # type: ignore[override]  # several times faster than `Mapping`'s
        return self._built.get(name) or (self[name] if name in self._rows else None)

    def __contains__(self, name: object) -> bool:
        return name in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def having_trait(self, trait: str) -> frozenset[str]:
        return frozenset(name for name, row in self._rows.items() if trait in row.get("traits", ()))


class Table(NamedTuple):
    release: int
    ops: Definitions
    attributes: Definitions
    types: Definitions
    forms: Definitions  # syntax that belongs to no one op: the generic form and a block's label
    omp_acc_ops: frozenset[str]
    terminators: frozenset[str]


@cache
def load_table(release: int) -> Table:
    """The omp and acc dialects of `release`, with the host dialects that all releases share."""
    own, host = (json.loads((TABLES / f"{name}.json").read_bytes()) for name in (f"llvm-{release}", "host"))
    sections = ("ops", "attributes", "types", "forms")
    ops, attributes, types, forms = (Definitions(host[key] | own.get(key, {})) for key in sections)
    return Table(release, ops, attributes, types, forms, frozenset(own["ops"]), ops.having_trait("IsTerminator"))

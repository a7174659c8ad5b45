"""Loads the table of a release."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from omp_acc_grammar.definitions import OMP_AND_ACC, Definition

TABLES = Path(__file__).parent / "tables"
# The releases that users can choose. One joins when it has its rules and descriptions as well as a table.
RELEASES = (20, 21, 22, 23)
LATEST_RELEASE = RELEASES[-1]
# A text that shows no sign of its release is read as this one.
DEFAULT_RELEASE = 22
# `host.json` has the host dialects of this release, and `host-N.json` what is different in another.
HOST_RELEASE = 22

Row = dict[str, Any]
# These are the rows of `ops`, `attributes`, `types` and `dialects` by name, as a table's file has them.
Sections = dict[str, dict[str, Row]]
# In a file of differences, this row stands for one that the release does not have.
REMOVED: Row = {"removed": True}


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

    def has_same_row(self, name: str, other: Definitions) -> bool:
        return bool(self._rows[name] == other._rows[name])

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
    dialects: frozenset[str]
    extracted_dialects: frozenset[str]  # the rows of these were made from the ODS files of this release

    def opaque_parts(self) -> list[tuple[str, str]]:
        """Lists what the extractor did not know, each part with the op or `#attribute` that has it."""
        owners = {name: self.ops[name] for name in sorted(self.omp_acc_ops)}
        owners |= {f"#{name}": definition for name, definition in self.attributes.items() if definition.is_omp_or_acc}
        return [(owner, part) for owner, definition in owners.items() for part in definition.opaque_parts]


@cache
def load_table(release: int) -> Table:
    """Returns the bundled table of `release`."""
    return table_of(read_sections(TABLES / f"llvm-{release}.json"), release)


def table_of(own: Sections, release: int) -> Table:
    """Joins the rows of some dialects to the other host dialects, as they are in the nearest bundled release."""
    host, replaced = host_sections(min(max(release, RELEASES[0]), LATEST_RELEASE)), own.get("dialects", {})
    ops, attributes, types, forms = (
        Definitions(_without_dialects(host[key], replaced) | own.get(key, {}))
        for key in ("ops", "attributes", "types", "forms")
    )
    omp_acc_ops = frozenset(name for name in own["ops"] if dialect_of(name) in OMP_AND_ACC)
    dialects = frozenset((*OMP_AND_ACC, *_host_base()["dialects"]))
    extracted = frozenset((*OMP_AND_ACC, *host["dialects"], *replaced))
    return Table(
        release, ops, attributes, types, forms, omp_acc_ops, ops.having_trait("IsTerminator"), dialects, extracted
    )


def dialect_of(name: str) -> str:
    return name.partition(".")[0]


def _without_dialects(rows: dict[str, Row], dialects: Collection[str]) -> dict[str, Row]:
    return {name: row for name, row in rows.items() if dialect_of(name) not in dialects} if dialects else rows


@cache
def _host_base() -> Sections:
    return read_sections(TABLES / "host.json")


def host_sections(release: int) -> Sections:
    if release == HOST_RELEASE:
        return _host_base()
    changes = read_sections(TABLES / f"host-{release}.json")
    return {
        key: {name: row for name, row in (rows | changes.get(key, {})).items() if row != REMOVED}
        for key, rows in _host_base().items()
    }


def read_sections(file: Path) -> Sections:
    sections: Sections = json.loads(file.read_bytes())
    return sections

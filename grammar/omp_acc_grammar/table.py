"""Loads the table of a release."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from omp_acc_grammar.definitions import Definition

TABLES = Path(__file__).parent / "tables"
# The releases that users can choose. One joins when it has its rules and descriptions as well as a table.
RELEASES = (20, 21, 22, 23)
LATEST_RELEASE = RELEASES[-1]
# A text that shows no sign of its release is read as this one.
DEFAULT_RELEASE = 22

Row = dict[str, Any]
Sections = dict[str, dict[str, Row]]  # the rows of `ops`, `attributes` and `types` by name, as a table's file has them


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

    def opaque_parts(self) -> list[tuple[str, str]]:
        """Lists what the extractor did not know, each part with the op or `#attribute` that has it."""
        owners = {name: self.ops[name] for name in sorted(self.omp_acc_ops)}
        owners |= {f"#{name}": definition for name, definition in self.attributes.items()}
        return [(owner, part) for owner, definition in owners.items() for part in definition.opaque_parts]


@cache
def load_table(release: int) -> Table:
    """Returns the bundled table of `release`."""
    return table_of(read_sections(TABLES / f"llvm-{release}.json"), release)


def table_of(own: Sections, release: int) -> Table:
    """Joins rows of the omp and acc dialects to the host dialects, as they are in `release`."""
    changes = (file for file in sorted(TABLES.glob("host-*.json")) if int(file.stem.removeprefix("host-")) <= release)
    layers = [*map(read_sections, (TABLES / "host.json", *changes)), own]
    ops, attributes, types, forms = (
        Definitions({name: row for layer in layers for name, row in layer.get(key, {}).items()})
        for key in ("ops", "attributes", "types", "forms")
    )
    return Table(release, ops, attributes, types, forms, frozenset(own["ops"]), ops.having_trait("IsTerminator"))


def read_sections(file: Path) -> Sections:
    sections: Sections = json.loads(file.read_bytes())
    return sections

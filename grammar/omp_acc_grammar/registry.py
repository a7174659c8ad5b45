"""The LLVM that a document is checked against."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from omp_acc_grammar.behaviours import Behaviour, TranslationGap, behaviours_of, translation_gaps_of
from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_grammar.differences import Differences, differences_between
from omp_acc_grammar.table import LATEST_RELEASE, RELEASES, Sections, Table, load_table, table_of
from omp_acc_grammar.unfamiliar import stop_if_guarded

# A cache keeps results for this many registries, so that tables which were replaced are freed in the end.
MAX_REGISTRIES = 16


@dataclass(frozen=True, slots=True, eq=False)
class Registry:
    """Holds the tables in force, and the behaviours of the LLVM that they come from.

    Caches are keyed on it, and compare it by identity: tables that are loaded again make a new registry, which
    shares no cached result with the old one.
    """

    name: str  # for messages, such as `LLVM 22`
    table: Table = field(repr=False)
    # The table is certain to describe these dialects as this LLVM has them. Its other rows are from another release.
    exact_dialects: frozenset[str] = field(repr=False)
    behaviours: frozenset[Behaviour] = field(repr=False)
    translation_gaps: Mapping[str, Sequence[TranslationGap]] = field(repr=False)  # by the name of the op
    skips_unknown_clauses: bool = False  # the text is for a newer LLVM than the table
    # The remaining fields are set only for tables from the user's tree.
    is_from_tree: bool = False
    differences: Differences | None = field(default=None, repr=False)  # from the nearest bundled table
    has_unseen_code: bool = False  # it is not of a bundled release, so its C++ may do what we have never seen

    @property
    def complete_dialects(self) -> frozenset[str]:
        """The table has every op that these dialects had in the release that it was made from."""
        return self.table.dialects

    @property
    def unseen_code_note(self) -> str:
        """This is appended to an error that has been softened, since C++ that we have not seen decides it."""
        return f" (C++ decides this, and in {self.name} it may be right)"

    def has(self, owner: str, part: str = "") -> bool:
        """Returns whether an op or an `#attribute` exists, and has the operand group, attribute or region `part`."""
        if self.differences and part in self.differences.lost_fields.get(owner, ()):
            stop_if_guarded(owner, part)  # it is not absent in the way that it is in an older release
        found = self.table.attributes.get(owner[1:]) if owner[0] == "#" else self.table.ops.get(owner)
        if found is None:
            return False
        return not part or part in found.operands or part in found.attributes or part in found.regions

    def holds(self, behaviour: Behaviour) -> bool:
        return behaviour in self.behaviours


def registry_of(table: Table, name: str) -> Registry:
    """Makes a registry for any table, whether or not its release is one that we know."""
    release = table.release
    return Registry(name, table, table.extracted_dialects, behaviours_of(release), translation_gaps_of(release))


def registry_of_tree(sections: Sections, version: str) -> Registry:
    """Makes a registry for the tables of the user's tree. `version` is such as `22.1.8`, or empty if it is unknown."""
    major, _, rest = version.partition(".")
    release = int(major or LATEST_RELEASE)
    table, nearest = table_of(sections, release), min(RELEASES, key=lambda number: abs(number - release))
    # LLVM numbers its releases from N.1.0. N.0.0 is the main branch on its way there.
    is_bundled_release = release in RELEASES and bool(rest) and not rest.startswith("0")
    return replace(
        registry_of(table, f"your LLVM {version}".strip()),
        exact_dialects=table.extracted_dialects
        if is_bundled_release
        else frozenset((*OMP_AND_ACC, *sections.get("dialects", ()))),
        is_from_tree=True,
        differences=differences_between(load_table(nearest), table),
        has_unseen_code=not is_bundled_release,
    )


@cache
def bundled(release: int) -> Registry:
    """Returns the registry of a release whose tables come with this package."""
    return registry_of(load_table(release), f"LLVM {release}")


@cache
def newer_than(release: int) -> Registry:
    """Returns the registry for an LLVM that has changed since a bundled release, in ways that no table shows."""
    return replace(bundled(release), exact_dialects=frozenset(OMP_AND_ACC), skips_unknown_clauses=True)

"""Infers the release of a text that does not name one, from the syntax of its omp and acc ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary, ref

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import DEFAULT_RELEASE, RELEASES
from omp_acc_lsp.dialects.releases import NEWER_CLAUSES, Release, chosen, is_newer_syntax, releases_that_read
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.unit import Unit


class Detector:
    """Infers a document's release, and keeps what it has found out about each unit."""

    def __init__(self) -> None:
        self._evidence: WeakKeyDictionary[Unit, _Evidence] = WeakKeyDictionary()
        self._foreign: WeakKeyDictionary[Module, list[Unit]] = WeakKeyDictionary()

    def release_of(self, snapshot: Snapshot) -> Release:
        """Returns the release that reads the most ops. `snapshot` has been read by the likeliest one."""
        first = snapshot.registry.table.release
        modules = snapshot.modules

        def units() -> Iterator[_Evidence]:
            return (self._evidence_in(unit) for module in modules for unit in module.units)

        unusual = [self._evidence_in(unit) for module in modules for unit in self._with_foreign_ops(module)]
        foreign = [(unit.op(index), readers) for unit in unusual for index, readers in unit.foreign.items()]
        newer = next((op for op, readers in foreign if not readers and is_newer_syntax(op)), None)
        if newer and (newer.definition is None or not any(unit.has_older_dictionary for unit in units())):
            return chosen("main")._replace(evidence=newer)
        # The sign that made another release the likeliest may be in a comment or a name, so an op must confirm it.
        own = (
            None if first == DEFAULT_RELEASE else next((op for unit in units() for op in unit.against_default()), None)
        )
        best = first if own else DEFAULT_RELEASE
        if any(readers for _, readers in foreign):
            preferred = (best, DEFAULT_RELEASE, *reversed(RELEASES))
            best = min(preferred, key=lambda release: sum(unit.unread[release] for unit in units()))
        if best == DEFAULT_RELEASE:
            return Release(bundled(best))
        evidence = own if best == first else next((op for op, readers in foreign if best in readers), own)
        return Release(bundled(best), evidence=evidence)

    def _with_foreign_ops(self, module: Module) -> list[Unit]:
        """Returns the units that have an op which the first release cannot read. An edit seldom changes the list."""
        if (found := self._foreign.get(module)) is None:
            candidates, change = module.units, module.replacement
            if change and (earlier := change.earlier()) and (before := self._foreign.get(earlier)) is not None:
                changed = change.added.union(before) - change.removed
                candidates = list(filter(changed.__contains__, module.units) if len(changed) > 1 else changed)
            found = self._foreign[module] = [unit for unit in candidates if self._evidence_in(unit).foreign]
        return found

    def _evidence_in(self, unit: Unit) -> _Evidence:
        if (found := self._evidence.get(unit)) is None:
            found = self._evidence[unit] = _Evidence(unit)
        return found


class _Evidence:
    """What the syntax of one unit shows. It refers to ops by their index, since an op would keep its unit alive."""

    def __init__(self, unit: Unit) -> None:
        self._unit = ref(unit)
        self._first = unit.context.table.release
        generic = (op for op in unit.omp_acc_ops if op.is_generic and _has_foreign_parts(op))
        unknown = (op for op in unit.unknown_ops if op.dialect in OMP_AND_ACC)
        readers = {op: releases_that_read(op) for op in (*unit.unreadable_ops, *generic, *unknown)}
        # These are the ops that the first release cannot read, each with the releases that can.
        self.foreign = {
            index: readers[op]
            for index, op in enumerate(unit.ops if readers else ())
            if op in readers and self._first not in readers[op]
        }

    def _ops(self) -> Sequence[Op]:
        unit = self._unit()
        assert unit is not None
        return unit.ops

    def op(self, index: int) -> Op:
        return self._ops()[index]

    def against_default(self) -> list[Op]:
        """Returns the first op that the first release reads and the default release does not, if there is one."""
        return [self.op(index) for index in self._against_default]

    @cached_property
    def _against_default(self) -> list[int]:
        for index, op in self._dialect_ops():
            if DEFAULT_RELEASE not in (readers := releases_that_read(op)) and self._first in readers:
                return [index]
        return []

    @cached_property
    def unread(self) -> dict[int, int]:
        """How many ops each release cannot read."""
        readers = [releases_that_read(op) for _, op in self._dialect_ops()]
        return {release: sum(release not in one for one in readers) for release in RELEASES}

    @cached_property
    def has_older_dictionary(self) -> bool:
        """Whether an op in custom form has an attribute in its dictionary that a newer LLVM writes as a clause."""
        return any(
            not op.is_generic and NEWER_CLAUSES & op.fields.dictionary_of.keys() for _, op in self._dialect_ops()
        )

    def _dialect_ops(self) -> Iterator[tuple[int, Op]]:
        return ((index, op) for index, op in enumerate(self._ops()) if op.dialect in OMP_AND_ACC)


def _has_foreign_parts(op: Op) -> bool:
    """Returns whether an op in generic form has regions or attributes that its definition lacks."""
    definition = op.definition
    assert definition is not None
    dropped = (name for name in op.fields.dictionary_of if name not in definition.attributes)
    return len(op.regions) != len(definition.regions) or any(
        name != SEGMENT_SIZES and "." not in name for name in dropped
    )

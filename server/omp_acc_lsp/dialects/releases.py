"""Works out which LLVM release a text is written for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_grammar.registry import Registry, bundled
from omp_acc_grammar.table import DEFAULT_RELEASE, LATEST_RELEASE, RELEASES
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import SEGMENT_SIZES, ChunkContext, Fields, read_fields
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.shapes import shapes_of
from omp_acc_lsp.syntax.tree import REGION_TOKEN, Node
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import line_before

RELEASE_CHOICES = ("auto", *map(str, RELEASES), "main")

# A text that states its release has one of these.
_PRODUCER_ATTRIBUTES = ("llvm.ident", "fir.defaultkind")

_IDENT = re.compile(r'llvm\.ident\s*=\s*"[^"\n]*?(?:clang|flang|LLVM)[\w-]* version ([0-9]{1,3})\b')
# Names that LLVM has added since the latest release that has a table.
_NEWER = re.compile(r"\bomp\.(?:error|interop\.\w+)\b")


class Release(NamedTuple):
    """The registry that reads a text, and how it was chosen."""

    registry: Registry
    # Set if the text is for a release without a table, such as `LLVM 19`. Then no table is an authority on it.
    unsupported_release: str = ""
    evidence: Op | None = None  # the op whose syntax decided

    @property
    def number(self) -> int:
        return self.registry.table.release

    @property
    def name(self) -> str:
        """The LLVM that the text is written for, as messages call it."""
        return self.unsupported_release or self.registry.name


def chosen(choice: str | Registry) -> Release:
    if isinstance(choice, Registry):
        return Release(choice)
    if choice == "main":
        return Release(bundled(LATEST_RELEASE), f"an LLVM after {LATEST_RELEASE}")
    return Release(bundled(int(choice)))


def latest() -> Registry:
    """Returns the registry that reads a text first, when its syntax has to tell its release."""
    return bundled(DEFAULT_RELEASE)


def stated_in(buffer: Buffer) -> Release | None:
    """Returns the release of the compiler that wrote the text, if the text shows it."""
    if not any(map(buffer.has, _PRODUCER_ATTRIBUTES)):
        return None
    text, position = buffer.text, -1
    while (position := text.find("llvm.ident", position + 1)) >= 0:
        ident = _IDENT.match(text, position)
        if ident and not line_before(text, position).lstrip().startswith("//"):
            number = int(ident[1])
            nearest = min(max(number, RELEASES[0]), LATEST_RELEASE)
            return Release(bundled(nearest), "" if nearest == number else f"LLVM {number}")
    # flang names itself since 20. Only before that does it spell out each entry of the data layout.
    is_old_flang = "#dlti.dl_spec<#dlti.dl_entry<" in text and "fir.defaultkind" in text and "RUN:" not in text
    return Release(bundled(RELEASES[0]), f"a flang before {RELEASES[0]}") if is_old_flang else None


def newer_name_in(op: Op) -> str | None:
    """Returns a name in the op's own text that only a release after the latest has."""
    found = (_NEWER.search(token) for token in (op.name, *op.node.tokens) if token[:1] not in '"%@')
    return next((match[0] for match in found if match), None)


def releases_that_read(op: Op) -> list[int]:
    """Returns the releases in whose syntax an omp or acc op is written, whether or not it verifies there."""
    regions = iter(op.node.regions)
    shape = tuple(
        (t.REGION if next(regions).blocks else t.EMPTY_BRACES) if token is REGION_TOKEN else t.kind_of(token)
        for token in op.node.tokens
    )
    layouts: dict[int, tuple[Fields, set[str]]] = {}
    for release in RELEASES:
        registry = bundled(release)
        table = registry.table
        if op.name in table.omp_acc_ops:
            definition, layout = table.ops[op.name], shapes_of(registry).read_op(shape)
            node = Node(op.name, op.node.start, op.node.end, op.node.tokens, layout, op.node.regions)
            fields = read_fields(node, definition, ChunkContext(registry, op.context.aliases))
            has_its_regions = not layout.is_generic or len(node.regions) == len(definition.regions)
            if fields.is_complete and has_its_regions:
                layouts[release] = fields, {*definition.attributes, SEGMENT_SIZES}
    # A release silently drops a property that it lacks, so a property is evidence for the releases that have it.
    properties = {name for fields, own in layouts.values() for name in own & fields.attributes.keys() if op.is_generic}
    return [release for release, (_, own) in layouts.items() if properties <= own] or list(layouts)


def _dialect_ops(unit: Unit) -> Iterator[Op]:
    yield from unit.omp_acc_ops
    yield from (op for op in unit.unknown_ops if op.dialect in OMP_AND_ACC)


def _has_foreign_parts(op: Op) -> bool:
    """Returns whether an op in generic form has regions or attributes that its definition lacks."""
    definition = op.definition
    assert definition is not None
    dropped = (name for name in op.fields.dictionary_of if name not in definition.attributes)
    return len(op.regions) != len(definition.regions) or any(
        name != SEGMENT_SIZES and "." not in name for name in dropped
    )


class Detector:
    """Infers a document's release from its syntax. It is given snapshots that the latest release has read."""

    def __init__(self) -> None:
        # The keys are indices into `unit.ops`, since an op would keep its unit alive.
        self._foreign: WeakKeyDictionary[Unit, Mapping[int, list[int]]] = WeakKeyDictionary()
        self._unread: WeakKeyDictionary[Unit, Mapping[int, int]] = WeakKeyDictionary()

    def release_of(self, snapshot: Snapshot) -> Release:
        """Returns the newest of the releases that read the most ops."""
        units = [unit for chunk in snapshot.chunks for module in chunk.modules for unit in module.units]
        foreign = [(unit.ops[index], readers) for unit in units for index, readers in self._foreign_ops(unit).items()]
        if newer := next((op for op, readers in foreign if not readers and newer_name_in(op)), None):
            return chosen("main")._replace(evidence=newer)
        if not any(readers for _, readers in foreign):
            return Release(latest())
        preferred = (DEFAULT_RELEASE, *reversed(RELEASES))
        best = min(preferred, key=lambda release: sum(self._unread_ops(unit)[release] for unit in units))
        return Release(bundled(best), evidence=next((op for op, readers in foreign if best in readers), None))

    def _foreign_ops(self, unit: Unit) -> Mapping[int, list[int]]:
        """Returns the ops that the latest release cannot read, each with the releases that can."""
        if (found := self._foreign.get(unit)) is None:
            generic = (op for op in unit.omp_acc_ops if op.node.layout.is_generic and _has_foreign_parts(op))
            unknown = (op for op in unit.unknown_ops if op.dialect in OMP_AND_ACC)
            candidates = {op: releases_that_read(op) for op in (*unit.unreadable_ops, *generic, *unknown)}
            foreign = {op: readers for op, readers in candidates.items() if DEFAULT_RELEASE not in readers}
            found = {index: foreign[op] for index, op in enumerate(unit.ops) if op in foreign} if foreign else {}
            self._foreign[unit] = found
        return found

    def _unread_ops(self, unit: Unit) -> Mapping[int, int]:
        if (found := self._unread.get(unit)) is None:
            readers = [releases_that_read(op) for op in _dialect_ops(unit)]
            found = self._unread[unit] = {release: sum(release not in one for one in readers) for release in RELEASES}
        return found

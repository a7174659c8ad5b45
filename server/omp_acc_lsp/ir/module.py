"""Modules, and the chunks that they are in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar
from weakref import ref

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.symbols import SymbolTable
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.tree import Segment, Segments

Item = TypeVar("Item")
_mentioned_symbols = attrgetter("mentioned_symbols")


@dataclass(eq=False)
class Module:
    """A module, or the top level of a chunk, which LLVM wraps in one."""

    op: Op | None = None  # its text up to the opening brace
    end: Op | None = None  # from the closing brace on, where the generic form has its attributes
    units: list[Unit] = field(default_factory=list)
    children: list[Module] = field(default_factory=list)
    last_op: Op | None = None
    table: SymbolTable = field(default_factory=SymbolTable)
    replacement: Replacement | None = None
    _tallies: dict[Callable[[Unit], Collection[Any]], dict[Any, int]] = field(default_factory=dict)
    # The reference is weak, so that what a keystroke replaces is freed at once, without the cycle collector.
    _parent: ref[Module] | None = None

    @property
    def parent(self) -> Module | None:
        return self._parent() if self._parent else None

    @property
    def with_ancestors(self) -> list[Module]:
        """This module and those around it, nearest first."""
        return [self, *(self.parent.with_ancestors if self.parent else ())]

    @property
    def ops(self) -> Iterator[Op]:
        """The ops directly inside this module, except nested modules."""
        return (op for unit in self.units for op in unit.roots)

    def attribute(self, name: str) -> Attribute | None:
        return next((op.attributes[name] for op in (self.op, self.end) if op and name in op.attributes), None)

    def add_child(self, child: Module) -> None:
        assert child.op is not None
        child._parent = ref(self)
        self.children.append(child)
        self.table.nested[child.op] = child.table

    @property
    def mentions(self) -> Mapping[str, int]:
        """The number of units that refer to each symbol, which may be 0."""
        return self.tally(_mentioned_symbols)

    def tally(self, items_of: Callable[[Unit], Collection[Item]]) -> Mapping[Item, int]:
        """Counts the units that have each item, which may be 0. After most edits, only the new units are asked.

        `items_of` must cache its results, since it is also asked about the units that an edit has replaced.
        """
        if items_of not in self._tallies:
            self._tallies[items_of] = dict(Counter(chain.from_iterable(map(items_of, self.units))))
        return self._tallies[items_of]

    def with_replaced(self, changes: Sequence[tuple[Member, Member]]) -> Module:
        """Returns the next version, without children, in which some ops replace others that had the same name."""
        table = self.table.with_replaced({new.name: new.root for _, new in changes if new.name is not None})
        module = Module(self.op, self.end, list(self.units), [], self.last_op, table)
        module.replacement = Replacement(ref(self), {old.unit for old, _ in changes}, {new.unit for _, new in changes})
        for old, new in changes:
            module.units[self.units.index(old.unit)] = new.unit
            module.last_op = new.root if old.root is module.last_op else module.last_op
        for items_of, tally in self._tallies.copy().items():  # a fork on another thread may add to it
            change = Counter(item for _, new in changes for item in items_of(new.unit))
            change.subtract(item for old, _ in changes for item in items_of(old.unit))
            counts = {item: tally.get(item, 0) + more for item, more in change.items() if more}
            module._tallies[items_of] = tally | counts if counts else tally
        return module


class Replacement(NamedTuple):
    """How a module differs from its previous version."""

    earlier: ref[Module]
    removed: set[Unit]
    added: set[Unit]


class Member(NamedTuple):
    """The op of a segment."""

    module: int  # the index of the module that it is in
    root: Op
    unit: Unit
    name: str | None  # of the symbol that it declares
    is_alone: bool  # whether it shares no values with other segments, so that later snapshots may reuse its unit


@dataclass(eq=False)
class Chunk:
    start: int
    parsed: Segments
    context: ChunkContext
    alias_segments: Sequence[Segment]
    modules: list[Module] = field(default_factory=list)  # the top level first
    members: dict[Segment, Member] = field(default_factory=dict)
    stray_ends: list[Op] = field(default_factory=list)
    is_intact: bool = True  # false once a later version has given some of its units another context

    @property
    def segments(self) -> Sequence[Segment]:
        return self.parsed.items

    @property
    def unusual_segments(self) -> Sequence[Segment]:
        return [self.parsed.items[index] for index in self.parsed.unusual]

    @property
    def op_segments(self) -> Mapping[Segment, tuple[Module, Op, Unit]]:
        """The module, op and unit of each segment that has an op, in text order."""
        return _OpSegments(self)


class _OpSegments(Mapping[Segment, tuple[Module, Op, Unit]]):
    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk

    def __getitem__(self, segment: Segment) -> tuple[Module, Op, Unit]:
        member = self._chunk.members[segment]
        return self._chunk.modules[member.module], member.root, member.unit

    def __iter__(self) -> Iterator[Segment]:
        return filter(self._chunk.members.__contains__, self._chunk.segments)

    def __len__(self) -> int:
        return len(self._chunk.members)

"""Assembles the segments of a chunk into modules, and reuses the units that an edit did not touch."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, repeat
from typing import NamedTuple
from weakref import ref

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.binding.binder import bind, rebind
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.symbols import SymbolTable, declared_name
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.parser.reparsing import ReparsedOps
from omp_acc_lsp.syntax.tree import Segment, Segments

_VALUES = re.compile(r"%(?:[0-9]+|[\w$.-]+)").findall


@dataclass(eq=False)
class Module:
    """A module, or the top level of a chunk, which LLVM wraps in one."""

    op: Op | None = None  # its text up to the opening brace
    end: Op | None = None  # from the closing brace on, where the generic form has its attributes
    units: list[Unit] = field(default_factory=list)
    children: list[Module] = field(default_factory=list)
    last_op: Op | None = None
    table: SymbolTable = field(default_factory=SymbolTable)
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


class _Bound(NamedTuple):
    root: Op
    unit: Unit
    name: str | None  # of the symbol that it declares


@dataclass(eq=False)
class Chunk:
    start: int
    parsed: Segments
    context: ChunkContext
    alias_segments: Sequence[Segment]
    modules: list[Module] = field(default_factory=list)  # the top level first
    # The module, op and unit of each segment that has an op.
    op_segments: dict[Segment, tuple[Module, Op, Unit]] = field(default_factory=dict)
    stray_ends: list[Op] = field(default_factory=list)
    bound_alone: dict[Segment, _Bound] = field(default_factory=dict)  # one-segment units, for the next snapshot

    @property
    def segments(self) -> Sequence[Segment]:
        return self.parsed.items

    @property
    def unusual_segments(self) -> Sequence[Segment]:
        return [self.parsed.items[index] for index in self.parsed.unusual]


class Assembler:
    """Builds the chunks that an edit touched, and reuses what it can of their previous versions."""

    def __init__(self, registry: Registry, earlier: Sequence[Chunk], on_binding: Callable[[Segment], None]) -> None:
        self._registry = registry
        self._earlier = earlier
        self._on_binding = on_binding
        self._contexts = {tuple(chunk.alias_segments): chunk.context for chunk in earlier}
        self._bound: dict[ChunkContext, dict[Segment, _Bound]] = {}  # only read, since a fork may have them too
        for context, chunks in groupby(sorted(earlier, key=lambda chunk: id(chunk.context)), lambda one: one.context):
            first, *others = (chunk.bound_alone for chunk in chunks)
            self._bound[context] = dict(chain(first.items(), *map(dict.items, others))) if others else first

    def chunk(self, start: int, parsed: Segments, reparsed_ranges: Mapping[Segment, ReparsedOps]) -> Chunk:
        others = [(index, parsed.items[index]) for index in parsed.unusual if parsed.items[index].kind != "op"]
        alias_segments = tuple(segment for _, segment in others if segment.aliases)
        chunk = Chunk(start, parsed, self._context_of(alias_segments), alias_segments)
        known = self._bound.setdefault(chunk.context, {})
        for segment, reparsed in reparsed_ranges.items():
            if (earlier := known.get(reparsed.earlier)) and not earlier.root.results:
                chunk.bound_alone[segment] = _bound(rebind(earlier.unit, segment, reparsed))
        has_values = any(one.node and one.node.layout.result_names for one in chunk.unusual_segments)
        for module, members in self._nest(chunk, others).items():
            self._fill(chunk, module, members, _sharing_values(members) if has_values else [])
        return chunk

    def _context_of(self, segments: tuple[Segment, ...]) -> ChunkContext:
        if segments not in self._contexts:
            aliases = {alias.name: alias.value for segment in segments for alias in segment.aliases}
            same = (chunk.context for chunk in self._earlier[:4] if chunk.context.aliases == aliases)
            self._contexts[segments] = next(same, None) or ChunkContext(self._registry, aliases)
        return self._contexts[segments]

    def _alone(self, chunk: Chunk, segments: Sequence[Segment]) -> list[_Bound]:
        known = self._bound[chunk.context].get
        found = [known(one) or chunk.bound_alone.get(one) or self._bind(one, chunk.context) for one in segments]
        chunk.bound_alone.update(zip(segments, found, strict=True))
        return found

    def _bind(self, segment: Segment, context: ChunkContext) -> _Bound:
        self._on_binding(segment)
        return _bound(bind([segment], context))

    def _nest(self, chunk: Chunk, others: Sequence[tuple[int, Segment]]) -> Mapping[Module, list[Segment]]:
        """Returns the segments of each module. `others` are those that are not plain ops, with their indices."""
        module, position = Module(), 0
        members: dict[Module, list[Segment]] = {module: []}
        for index, segment in others:
            members[module] += chunk.segments[position : index + (segment.kind == "module")]
            position = index + 1
            if segment.kind not in ("module", "end"):
                continue
            ((root, unit, _),) = self._alone(chunk, [segment])
            chunk.op_segments[segment] = module, root, unit
            if segment.kind == "module":
                inner = Module(root, _parent=ref(module))
                module.children.append(inner)
                module.table.nested[root], members[inner], module = inner.table, [], inner
            elif module.parent is None:
                chunk.stray_ends.append(root)
            else:
                module.end, module = root, module.parent
        members[module] += chunk.segments[position:]
        chunk.modules += members
        return members

    def _fill(self, chunk: Chunk, module: Module, members: Sequence[Segment], sharing: Sequence[Segment]) -> None:
        if not members:
            return
        if sharing:
            unit = bind(sharing, chunk.context)
            shared = {op.segment: _Bound(op, unit, declared_name(op)) for op in unit.roots}
            bound = [shared.get(segment) or self._alone(chunk, [segment])[0] for segment in members]
        else:
            bound = self._alone(chunk, members)
        roots, units, names = zip(*bound, strict=True)
        module.units = [unit, *(other for other in units if other is not unit)] if sharing else list(units)
        if module.table.nested:
            module.units = [unit for unit in module.units if unit.roots[0] not in module.table.nested]
        chunk.op_segments.update(zip(members, zip(repeat(module), roots, units), strict=True))
        module.last_op = roots[-1]
        module.table.fill(names, roots)


def _bound(unit: Unit) -> _Bound:
    return _Bound(unit.roots[0], unit, declared_name(unit.roots[0]))


def _sharing_values(members: Sequence[Segment]) -> list[Segment]:
    """Returns the ops of a module that define a value at its top level, or may use such a value."""
    nodes = [segment.node for segment in members if segment.node and segment.node.layout.result_names]
    if not nodes:
        return []
    names = {node.tokens[result.token] for node in nodes for result in node.layout.result_names}
    return [segment for segment in members if segment.kind == "op" and not names.isdisjoint(_VALUES(segment.text))]

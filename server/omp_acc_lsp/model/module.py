"""Puts the segments of a chunk together into modules, keeping the units that an edit did not touch."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from omp_acc_grammar.table import Table
from omp_acc_lsp.model.binder import bind
from omp_acc_lsp.model.fields import Context
from omp_acc_lsp.model.ir import Op
from omp_acc_lsp.model.symbols import SymbolTable, declared_name
from omp_acc_lsp.model.unit import Unit
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.tree import Segment


@dataclass(eq=False)
class Module:
    """A module, or the top level of a chunk, which LLVM wraps in one."""

    op: Op | None = None  # its text up to the opening brace
    end: Op | None = None  # from the closing brace on, where the generic form has its attributes
    parent: Module | None = None
    units: list[Unit] = field(default_factory=list)
    children: list[Module] = field(default_factory=list)
    last_op: Op | None = None
    table: SymbolTable = field(default_factory=SymbolTable)

    @property
    def ops(self) -> Iterator[Op]:
        """The ops directly inside, modules apart."""
        return (op for unit in self.units for op in unit.roots)

    def attribute(self, name: str) -> Attribute | None:
        return next((op.attributes[name] for op in (self.op, self.end) if op and name in op.attributes), None)


@dataclass
class Bindings:
    """What one snapshot has bound, for the next to reuse."""

    contexts: dict[tuple[tuple[str, str], ...], Context] = field(default_factory=dict)  # by their aliases
    # For each segment that was bound alone, its unit and the symbol that it declares.
    units: dict[Segment, tuple[Unit, str | None]] = field(default_factory=dict)


@dataclass(eq=False)
class Chunk:
    start: int
    segments: Sequence[Segment]
    context: Context
    modules: list[Module] = field(default_factory=list)  # the top level first
    homes: dict[Segment, tuple[Module, Op, Unit]] = field(default_factory=dict)  # of each segment with an op
    stray_ends: list[Op] = field(default_factory=list)


class Assembler:
    """Builds the chunks of one snapshot from what the snapshot before it has bound."""

    def __init__(self, table: Table, earlier: Bindings) -> None:
        self._table = table
        self._earlier = earlier
        self.bindings = Bindings()

    def chunk(self, start: int, segments: Sequence[Segment]) -> Chunk:
        aliases = tuple((alias.name, alias.value) for segment in segments for alias in segment.aliases)
        context = self.bindings.contexts.get(aliases) or self._earlier.contexts.get(aliases)
        context = self.bindings.contexts[aliases] = context or Context(self._table, dict(aliases))
        chunk = Chunk(start, segments, context)
        for module, members in self._nest(chunk).items():
            self._fill(chunk, module, members)
        return chunk

    def _alone(self, segment: Segment, context: Context) -> tuple[Unit, str | None]:
        found = self._earlier.units.get(segment)
        if found is None or found[0].context is not context:
            unit = bind([segment], context)
            found = unit, declared_name(unit.roots[0])
        self.bindings.units[segment] = found
        return found

    def _nest(self, chunk: Chunk) -> Mapping[Module, list[Segment]]:
        module = Module()
        chunk.modules.append(module)
        members: dict[Module, list[Segment]] = {module: []}
        for segment in chunk.segments:
            if segment.kind in ("op", "module"):
                members[module].append(segment)
            if segment.kind not in ("module", "end"):
                continue
            unit = self._alone(segment, chunk.context)[0]
            chunk.homes[segment] = module, unit.roots[0], unit
            if segment.kind == "module":
                module = Module(unit.roots[0], parent=module)
                chunk.modules.append(module)
                members[module] = []
            elif module.parent is None:
                chunk.stray_ends.append(unit.roots[0])
            else:
                module.end, module = unit.roots[0], module.parent
        for module in chunk.modules:
            if module.parent and module.op:
                module.parent.children.append(module)
                module.parent.table.nested[module.op] = module.table
        return members

    def _fill(self, chunk: Chunk, module: Module, members: Sequence[Segment]) -> None:
        shared = bind(sharing, chunk.context) if (sharing := _sharing_values(members)) else None
        shared_roots = {op.segment: op for op in shared.roots} if shared else {}
        module.units += [shared] if shared else []
        for segment in members:
            if shared and segment in shared_roots:
                unit, op = shared, shared_roots[segment]
                name = declared_name(op)
            else:
                unit, name = self.bindings.units.get(segment) or self._alone(segment, chunk.context)
                op = unit.roots[0]
                if segment.kind == "op":
                    module.units.append(unit)
            chunk.homes[segment] = module, op, unit
            module.last_op = op
            if name is not None:
                module.table.add(name, op)


def _sharing_values(members: Sequence[Segment]) -> list[Segment]:
    """The ops of a module that define a value at its level, or may mention one."""
    nodes = [segment.node for segment in members if segment.node and segment.node.reading.result_names]
    if not nodes:
        return []
    names = {node.tokens[result.token] for node in nodes for result in node.reading.result_names}
    values = re.compile(r"%(?:[0-9]+|[\w$.-]+)").findall
    return [segment for segment in members if segment.kind == "op" and not names.isdisjoint(values(segment.text))]

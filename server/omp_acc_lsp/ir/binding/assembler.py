"""Assembles the segments of a chunk into modules, and reuses the units that an edit did not touch."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.binding.alias_edits import affected_aliases, may_mention
from omp_acc_lsp.ir.binding.binder import bind, rebind
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.module import Chunk, Member, Module
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.parser.reparsing import ReparsedOps
from omp_acc_lsp.syntax.tree import Segment, Segments

_VALUES = re.compile(r"%(?:[0-9]+|[\w$.-]+)").findall


@dataclass
class Draft:
    """The work done so far on one text. If it is interrupted, the next attempt goes on from here."""

    segments: dict[int, Segment] = field(default_factory=dict)  # by offset
    contexts: dict[tuple[Segment, ...], ChunkContext] = field(default_factory=dict)  # by the segments with aliases
    units: dict[Segment, Unit] = field(default_factory=dict)


class Assembler:
    """Builds the chunks that an edit touched, and reuses what it can of their previous versions."""

    def __init__(
        self,
        registry: Registry,
        earlier: Sequence[Chunk] = (),
        on_binding: Callable[[Segment], None] = lambda _: None,
        draft: Draft | None = None,
        *,
        changes_in_place: bool = False,
    ) -> None:
        self._registry = registry
        self._earlier = earlier
        self._on_binding = on_binding
        self._changes_in_place = changes_in_place
        draft = draft or Draft()
        self._new_units, self._contexts = draft.units, draft.contexts
        self._contexts.update((tuple(chunk.alias_segments), chunk.context) for chunk in earlier)
        tables = [chunk.members for chunk in earlier]  # they are only read, since a fork may have them too
        self._known = tables[0] if len(tables) == 1 else dict(chain(*map(dict.items, tables)))
        self._affected: dict[tuple[ChunkContext, ChunkContext], set[str]] = {}

    def chunk(
        self,
        start: int,
        parsed: Segments,
        reparsed_ranges: Mapping[Segment, ReparsedOps] | None = None,
        replaced: Sequence[int] | None = None,
    ) -> Chunk:
        """`replaced` has the indices of the new segments, if the others are where they were in the earlier chunk."""
        others = [(index, parsed.items[index]) for index in parsed.unusual if parsed.items[index].kind != "op"]
        alias_segments = tuple(segment for _, segment in others if segment.aliases)
        chunk = Chunk(start, parsed, self.context_of(alias_segments), alias_segments)
        for segment, reparsed in reparsed_ranges.items() if reparsed_ranges else ():
            earlier = self._known.get(reparsed.earlier)
            if earlier and earlier.is_alone and earlier.unit.context is chunk.context:
                self._new_units[segment] = rebind(earlier.unit, segment, reparsed)
        has_values = any(map(_has_results, chunk.unusual_segments))
        if replaced is None or has_values or not self._patch(chunk, replaced):
            for number, (module, segments) in enumerate(self._nest(chunk, others).items()):
                self._fill(chunk, module, number, segments, _sharing_values(segments) if has_values else [])
        return chunk

    def context_of(self, segments: tuple[Segment, ...]) -> ChunkContext:
        if segments not in self._contexts:
            aliases = {alias.name: alias.value for segment in segments for alias in segment.aliases}
            same = (chunk.context for chunk in self._earlier[:4] if chunk.context.aliases == aliases)
            self._contexts[segments] = next(same, None) or ChunkContext(self._registry, aliases)
        return self._contexts[segments]

    def _member(self, segment: Segment, context: ChunkContext, module: int) -> Member:
        known = self._known.get(segment)
        if known and known.is_alone and (known.unit.context is context or self._carry_over(known.unit, context)):
            return known if known.module == module else known._replace(module=module)
        if (unit := self._new_units.get(segment)) is None or unit.context is not context:
            unit = self._new_units[segment] = bind([segment], context)
        self._on_binding(segment)
        return Member(module, unit.roots[0], unit, declared_name(unit.roots[0]), is_alone=True)

    def _carry_over(self, unit: Unit, context: ChunkContext) -> bool:
        """Gives a unit the context with the edited aliases, unless it may use one of them."""
        segment, contexts = unit.roots[0].segment, (unit.context, context)
        if segment.is_shared or not self._changes_in_place:
            return False
        if contexts not in self._affected:
            self._affected[contexts] = affected_aliases(unit.context.aliases, context.aliases)
            for chunk in self._earlier:
                chunk.is_intact = False
        if may_mention(segment.text, self._affected[contexts]):
            return False
        unit.context = context
        for op in unit.ops:
            op.context = context
        return True

    def _patch(self, chunk: Chunk, replaced: Sequence[int]) -> bool:
        """Fills a chunk from its previous version, if the new ops take the places and the names of the old ones.

        Nearly every keystroke is of this kind, and then the other ops are not visited.
        """
        if len(self._earlier) != 1 or len((earlier := self._earlier[0]).segments) != len(chunk.segments):
            return False
        pairs = [(earlier.segments[index], chunk.segments[index]) for index in replaced]
        if earlier.context is not chunk.context or not earlier.is_intact or not all(map(_are_alike, pairs)):
            return False
        if any(map(_has_results, earlier.unusual_segments)) or any(one.table.duplicates for one in earlier.modules):
            return False
        changes = [
            (before, self._member(new, chunk.context, before.module))
            for old, new in pairs
            if (before := earlier.members.get(old))
        ]
        if any(before.name != after.name for before, after in changes):
            return False
        chunk.members = earlier.members.copy()
        for old, _ in pairs:
            chunk.members.pop(old, None)
        chunk.members.update((after.root.segment, after) for _, after in changes)
        chunk.stray_ends = earlier.stray_ends
        chunk.modules += _patched(earlier.modules, changes)
        return True

    def _nest(self, chunk: Chunk, others: Sequence[tuple[int, Segment]]) -> Mapping[Module, list[Segment]]:
        """Returns the segments of each module. `others` are those that are not plain ops, with their indices."""
        module, position = Module(), 0
        segments: dict[Module, list[Segment]] = {module: []}
        numbers = {module: 0}
        for index, segment in others:
            segments[module] += chunk.segments[position : index + (segment.kind == "module")]
            position = index + 1
            if segment.kind not in ("module", "end"):
                continue
            root = chunk.members.setdefault(segment, self._member(segment, chunk.context, numbers[module])).root
            if segment.kind == "module":
                inner = Module(root)
                module.add_child(inner)
                numbers[inner], segments[inner], module = len(numbers), [], inner
            elif module.parent is None:
                chunk.stray_ends.append(root)
            else:
                module.end, module = root, module.parent
        segments[module] += chunk.segments[position:]
        chunk.modules += segments
        return segments

    def _fill(
        self, chunk: Chunk, module: Module, number: int, segments: Sequence[Segment], sharing: Sequence[Segment]
    ) -> None:
        if not segments:
            return
        shared = [bind(sharing, chunk.context)] if sharing else []
        together = {
            op.segment: Member(number, op, unit, declared_name(op), is_alone=False)
            for unit in shared
            for op in unit.roots
        }
        members = [together.get(one) or self._member(one, chunk.context, number) for one in segments]
        chunk.members.update(zip(segments, members, strict=True))
        nested = module.table.nested
        module.units = shared + [one.unit for one in members if one.is_alone and one.root not in nested]
        module.last_op = members[-1].root
        module.table.fill([one.name for one in members], [one.root for one in members])


def _are_alike(pair: tuple[Segment, Segment]) -> bool:
    """Returns whether one segment can replace the other without a change to how the modules nest."""
    return pair[0].kind == pair[1].kind and pair[0].kind not in ("module", "end")


def _has_results(segment: Segment) -> bool:
    return bool(segment.node and segment.node.layout.result_names)


def _patched(modules: Sequence[Module], changes: Sequence[tuple[Member, Member]]) -> list[Module]:
    copies: dict[Module, Module] = {}
    for number, module in enumerate(modules):
        copies[module] = module.with_replaced([change for change in changes if change[0].module == number])
        if module.parent:
            copies[module.parent].add_child(copies[module])
    return list(copies.values())


def _sharing_values(segments: Sequence[Segment]) -> list[Segment]:
    """Returns the ops of a module that define a value at its top level, or may use such a value."""
    nodes = [segment.node for segment in segments if segment.node and segment.node.layout.result_names]
    if not nodes:
        return []
    names = {node.tokens[result.token] for node in nodes for result in node.layout.result_names}
    return [segment for segment in segments if segment.kind == "op" and not names.isdisjoint(_VALUES(segment.text))]

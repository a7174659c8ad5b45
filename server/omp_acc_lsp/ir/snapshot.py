"""One version of a document, parsed and resolved."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import NamedTuple
from weakref import WeakSet

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.binding.assembler import Assembler, Draft
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.formats.shapes import shapes_of
from omp_acc_lsp.syntax.parser.chunk_parser import ChunkParser
from omp_acc_lsp.syntax.parser.chunks import DEFAULT_SEPARATORS, Code, Separator
from omp_acc_lsp.syntax.parser.reuse import Reuse
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.syntax.tree import ParseError, Segment, Segments
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span, Unchanged


class OpLocation(NamedTuple):
    """The chunk, module and unit that contain an op."""

    chunk: Chunk
    module: Module
    unit: Unit


class SupersededError(RuntimeError):
    """A snapshot was read after a later one had taken over its ops."""


class Snapshot:
    """The IR of one version of a text.

    It reuses whatever has not changed since `earlier`, and always equals a snapshot that was built from scratch.
    `unchanged` says where the two texts differ, and allows a long op to be updated in place. That supersedes `earlier`,
    and every snapshot that shares its ops: reading their IR then raises `SupersededError`. `freeze` prevents this.
    """

    def __init__(
        self,
        text: str | Buffer,
        registry: Registry,
        earlier: Snapshot | None = None,
        unchanged: Unchanged | None = None,
        on_progress: Callable[[float], None] | None = None,
        separators: Sequence[Separator] = DEFAULT_SEPARATORS,
        draft: Draft | None = None,
    ) -> None:
        self.buffer = Buffer(text) if isinstance(text, str) else text
        self.registry = registry
        self._is_superseded = False
        earlier = earlier if earlier and earlier.registry is registry and earlier.is_read else None
        sharers = earlier._sharers if earlier else None
        # This comes first, because `on_progress` may abandon the work when some ops are already changed.
        if sharers and unchanged:
            for snapshot in sharers:
                snapshot._supersede()
        # The snapshots that have ops in common which may yet be changed in place. It is None once this one is frozen.
        self._sharers: WeakSet[Snapshot] | None = sharers if sharers and not unchanged else WeakSet()
        self._sharers.add(self)
        self._code: Code | None = Code(self.buffer, separators, earlier._code if earlier else None, unchanged)
        old = earlier._chunks if earlier else []
        reading = _Reading(self._code, registry, on_progress or (lambda _: None), draft or Draft())
        self._chunks: list[Chunk] = reading.chunks(old, changes_in_place=unchanged is not None)

    @classmethod
    def unread(cls, text: str, registry: Registry, reason: ParseError) -> Snapshot:
        """Returns a snapshot without ops for a text that was refused, with `reason` as its only error."""
        return cls._of(Buffer(text), registry, Segments([Segment("other", text, parse_errors=[reason])], [0], [0]))

    @classmethod
    def of_parts(cls, buffer: Buffer, registry: Registry, parts: Sequence[Span]) -> Snapshot:
        """Returns a snapshot of only some parts of a text with one chunk. Each part is a run of whole segments."""
        code, row = Code(buffer, ()), Segments()
        for part in parts:
            parsed = ChunkParser(code, part, shapes_of(registry), Reuse(Segments())).segments(lambda _: None)
            row.extend(parsed, range(len(parsed.items)), part.start)
        return cls._of(buffer, registry, row)

    @classmethod
    def _of(cls, buffer: Buffer, registry: Registry, parsed: Segments) -> Snapshot:
        snapshot = cls("", registry)
        snapshot.buffer, snapshot._code, snapshot._chunks = buffer, None, [Assembler(registry).chunk(0, parsed)]
        return snapshot

    @property
    def text(self) -> str:
        """The whole text, which is slow to get after an edit of a huge one. `buffer` gives parts of it."""
        return self.buffer.text

    def freeze(self) -> None:
        """Keeps this snapshot readable for good. Later ones will parse an edited op again instead of changing it."""
        for segment in self.segments:
            segment.is_shared = True
        if self._sharers:
            self._sharers.discard(self)
        self._sharers = None

    def _supersede(self) -> None:
        # Every query starts from one of these cached properties, so no query needs a check of its own.
        self._is_superseded = True
        for name in ("chunks", "_all_segments", "_indices"):
            vars(self).pop(name, None)

    @cached_property
    def chunks(self) -> list[Chunk]:
        if self._is_superseded:
            raise SupersededError("this snapshot was superseded by a later one; fork the analysis to keep it")
        return self._chunks

    @property
    def modules(self) -> list[Module]:
        """The modules of all chunks, with the nested ones."""
        return [module for chunk in self.chunks for module in chunk.modules]

    @property
    def is_read(self) -> bool:
        return self._code is not None

    @cached_property
    def _all_segments(self) -> Segments:
        return _concatenated(self.chunks)

    @property
    def segments(self) -> Sequence[Segment]:
        return self._all_segments.items

    @cached_property
    def _indices(self) -> dict[Segment, int]:
        return dict(zip(self._all_segments.items, count()))

    def span_of(self, place: Place) -> Span:
        return place.span.shifted(self.start_of(place.segment))

    def start_of(self, segment: Segment) -> int:
        row, index = self._all_segments, segment.index_hint
        if index >= len(row.items) or row.items[index] is not segment:
            index = segment.index_hint = self._indices[segment]
        return row.starts[index]

    def chunk_at(self, offset: int) -> Chunk:
        return self.chunks[max(bisect_right(self.chunks, offset, key=lambda chunk: chunk.start) - 1, 0)]

    def place_at(self, offset: int) -> Place | None:
        """Returns an empty place at `offset`, or None in the whitespace at the end of a chunk."""
        index = bisect_right(self._all_segments.starts, offset) - 1
        # The end of one segment is the start of the next, which begins with whitespace.
        if index > 0 and self._all_segments.starts[index] == offset and self.buffer.slice(offset, offset + 1).isspace():
            index -= 1
        if index < 0 or not 0 <= (inside := offset - self._all_segments.starts[index]) <= len(
            self.segments[index].text
        ):
            return None
        return Place(self.segments[index], Span(inside, inside))

    def locate(self, op: Op) -> OpLocation:
        chunk = self.chunk_at(self.start_of(op.segment))
        module, _, unit = chunk.op_segments[op.segment]
        return OpLocation(chunk, module, unit)

    def op_at(self, offset: int) -> Op | None:
        """Returns the innermost op that contains `offset` or ends there."""
        place = self.place_at(offset)
        entry = place and self.chunk_at(self.start_of(place.segment)).op_segments.get(place.segment)
        if place is None or entry is None:
            return None
        _, root, unit = entry
        ops = unit.ops_under(root)
        index = bisect_right(ops, place.span.start, key=lambda op: op.node.start)
        found = ops[index - 1] if index else None
        while found and found.node.end < place.span.start:
            found = found.parent
        return found

    def resolve(self, spelling: str, op: Op) -> Op | None:
        """Returns the declaration of a symbol that `op` refers to."""
        return symbols.resolve(symbol_path(spelling), op, self.locate(op).module.table.lookup)


def _concatenated(chunks: Sequence[Chunk]) -> Segments:
    """Returns the segments of all the chunks, with offsets from the start of the text."""
    if len(chunks) == 1 and chunks[0].start == 0:
        return chunks[0].parsed
    row = Segments()
    for chunk in chunks:
        row.extend(chunk.parsed, range(len(chunk.segments)), chunk.start)
    return row


class _Reading:
    """Parses and binds the chunks that an edit touched, and reports its progress."""

    def __init__(self, code: Code, registry: Registry, on_progress: Callable[[float], None], draft: Draft) -> None:
        self._code = code
        self._registry = registry
        self._on_progress = on_progress
        self._draft = draft
        self._parsed = self._bound = 0

    def chunks(self, old: list[Chunk], *, changes_in_place: bool) -> list[Chunk]:
        spans, edited = self._code.chunk_spans, self._code.edited_lines
        before = sum(span.end < edited.start for span in spans)
        after = sum(span.start > edited.new_end for span in spans)
        touched, chunks = old[before : len(old) - after], old[:before]
        reuse = Reuse(_concatenated(touched), edited)
        assembler = Assembler(self._registry, touched, self._on_binding, self._draft, changes_in_place=changes_in_place)
        for span in spans[before : len(spans) - after]:
            parser = ChunkParser(self._code, span, shapes_of(self._registry), reuse)
            parsed = parser.segments(self._on_reaching, self._draft.segments)
            replaced = parser.replaced if len(spans) == len(old) else None
            chunks.append(assembler.chunk(span.start, parsed, parser.reparsed_ranges, replaced))
        return chunks + [replace(chunk, start=chunk.start + edited.growth) for chunk in old[len(old) - after :]]

    def _on_reaching(self, offset: int) -> None:
        self._parsed = offset
        self._on_progress(min((offset + self._bound) / (2 * self._code.buffer.length + 1), 1))

    def _on_binding(self, segment: Segment) -> None:
        self._bound += len(segment.text)
        self._on_reaching(self._parsed)

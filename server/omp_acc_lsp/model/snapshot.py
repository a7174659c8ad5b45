"""One version of a document, parsed and resolved."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from omp_acc_lsp.model import symbols
from omp_acc_lsp.model.ir import Op, Place
from omp_acc_lsp.model.module import Assembler, Bindings, Chunk, Module
from omp_acc_lsp.model.unit import Unit
from omp_acc_lsp.syntax.parser import chunks_of, parse
from omp_acc_lsp.syntax.reuse import Reuse
from omp_acc_lsp.syntax.shapes import shapes_of
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Span


class Home(NamedTuple):
    """Where an op lives."""

    chunk: Chunk
    module: Module
    unit: Unit


class Snapshot:
    """Shares with `earlier` all that the change left alone, and equals one that was built without it."""

    def __init__(self, text: str, release: int, earlier: Snapshot | None = None) -> None:
        self.text = text
        self.release = release
        shapes = shapes_of(release)
        earlier = earlier if earlier and earlier.release == release else None
        reuse = Reuse(earlier.segments if earlier else ())
        assembler = Assembler(shapes.table, earlier._bindings if earlier else Bindings())
        self.chunks = [assembler.chunk(start, parse(part, shapes, reuse)) for start, part in chunks_of(text)]
        self._bindings: Bindings = assembler.bindings
        self.segments: Sequence[Segment] = [segment for chunk in self.chunks for segment in chunk.segments]

    @cached_property
    def _starts(self) -> list[int]:
        return [
            start
            for chunk in self.chunks
            for start in list(accumulate((len(segment.text) for segment in chunk.segments), initial=chunk.start))[:-1]
        ]

    @cached_property
    def _start_of(self) -> dict[Segment, int]:
        return dict(zip(self.segments, self._starts, strict=True))

    def span_of(self, place: Place) -> Span:
        return place.span.shifted(self._start_of[place.segment])

    def chunk_at(self, offset: int) -> Chunk:
        return self.chunks[max(bisect_right(self.chunks, offset, key=lambda chunk: chunk.start) - 1, 0)]

    def place_at(self, offset: int) -> Place | None:
        """An empty place at `offset`, unless that is in the blanks at the end of a chunk."""
        index = bisect_right(self._starts, offset) - 1
        # The end of one segment is the start of the next, which begins with blanks.
        if index > 0 and self._starts[index] == offset and self.text[offset : offset + 1].isspace():
            index -= 1
        if index < 0 or not 0 <= (inside := offset - self._starts[index]) <= len(self.segments[index].text):
            return None
        return Place(self.segments[index], Span(inside, inside))

    def home_of(self, op: Op) -> Home:
        chunk = self.chunk_at(self._start_of[op.segment])
        module, _, unit = chunk.homes[op.segment]
        return Home(chunk, module, unit)

    def op_at(self, offset: int) -> Op | None:
        """The innermost op whose text has `offset`."""
        place = self.place_at(offset)
        home = place and self.chunk_at(self._start_of[place.segment]).homes.get(place.segment)
        if place is None or home is None:
            return None
        found, candidates = None, [home[1]]
        while (index := bisect_right(candidates, place.span.start, key=lambda op: op.node.start) - 1) >= 0:
            if candidates[index].node.end < place.span.start:
                break
            found = candidates[index]
            candidates = [op for region in found.regions for op in region.ops]
        return found

    def resolve(self, spelling: str, op: Op) -> Op | None:
        """The declaration of a symbol that stands in `op`."""
        return symbols.resolve(symbol_path(spelling), op, self.home_of(op).module.table.lookup)

    def references_to(self, declaration: Op) -> Iterator[Place]:
        name = symbols.declared_name(declaration)
        if name is None:
            return
        needle = name if name.isascii() and name.isprintable() and not {'"', "\\"} & set(name) else '@"'
        for segment, (module, root, _) in self.home_of(declaration).chunk.homes.items():
            for op in root.walk() if needle in segment.text else ():
                if not any(needle in token for token in op.node.tokens):
                    continue
                for spelling, place in symbols.mentions_in(op):
                    path = symbol_path(spelling)
                    prefixes = (path[: index + 1] for index, part in enumerate(path) if part == name)
                    if any(symbols.resolve(prefix, op, module.table.lookup) is declaration for prefix in prefixes):
                        yield place

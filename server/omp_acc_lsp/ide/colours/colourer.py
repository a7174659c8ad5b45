"""Colours a document, and after an edit only what the edit touched."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field

from omp_acc_lsp.ide.colours.roles import Role, symbol_role
from omp_acc_lsp.ide.colours.segments import Painter
from omp_acc_lsp.model.ir import Op
from omp_acc_lsp.model.module import Chunk
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Span


@dataclass(frozen=True, eq=False)
class Stretch:
    """The colours of a stretch of text. It is the same object for as long as they are the same."""

    text: str
    pieces: array[int]  # the start, the end and the role of each in turn
    root: Op | None = None
    symbol_roles: dict[tuple[str, ...], Role] = field(default_factory=dict)  # all that it knows of other segments


class Colourer:
    def __init__(self) -> None:
        self._known: dict[Segment, Stretch] = {}

    def stretches(self, snapshot: Snapshot, within: Span) -> Iterator[tuple[int, Stretch]]:
        """Those that touch `within`, in order, each with its offset."""
        self._known = {segment: self._known[segment] for segment in snapshot.segments if segment in self._known}
        position = 0
        for chunk in snapshot.chunks:
            yield from _between(snapshot, Span(position, chunk.start), within)
            position = chunk.start
            for segment in chunk.segments:
                end = position + len(segment.text)
                if position <= within.end and within.start <= end:
                    yield position, self._stretch(segment, chunk)
                position = end
        yield from _between(snapshot, Span(position, len(snapshot.text)), within)

    def _stretch(self, segment: Segment, chunk: Chunk) -> Stretch:
        module, root, _ = chunk.homes.get(segment) or (chunk.modules[0], None, None)
        known = self._known.get(segment)
        if (
            known is not None
            and known.root is root
            and all(symbol_role(module.table.lookup(path)) is role for path, role in known.symbol_roles.items())
        ):
            return known
        symbol_roles = {}

        def lookup(path: tuple[str, ...]) -> Op | None:
            declaration = module.table.lookup(path)
            symbol_roles[path] = symbol_role(declaration)
            return declaration

        pieces = Painter(segment.text, lookup).paint(root)
        stretch = self._known[segment] = Stretch(segment.text, pieces, root, symbol_roles)
        return stretch


def _between(snapshot: Snapshot, span: Span, within: Span) -> Iterator[tuple[int, Stretch]]:
    """The comments at the end of a chunk, and the line that parts it from the next."""
    if span.start < span.end and span.touches(within):
        text = snapshot.text[slice(*span)].replace("\r\n", " \n").replace("\r", "\n")
        yield span.start, Stretch(text, Painter(text, lambda _: None).paint(None))

"""Computes the semantic tokens of a document, and after an edit only those that the edit touched."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from omp_acc_lsp.ide.semantic_tokens.roles import Role, symbol_role
from omp_acc_lsp.ide.semantic_tokens.runs import is_split
from omp_acc_lsp.ide.semantic_tokens.segments import Classifier, Lookup, Run
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Span


@dataclass(frozen=True, eq=False)
class TokenRange:
    """The semantic tokens of a range of text. The same object is reused for as long as they do not change."""

    text: str
    pieces: array[int]  # the start, the end and the role of each in turn
    root: Op | None = None
    symbol_roles: dict[tuple[str, ...], Role] = field(default_factory=dict)  # its only dependency on other segments

    def is_valid_in(self, module: Module) -> bool:
        return all(symbol_role(module.table.lookup(path)) is role for path, role in self.symbol_roles.items())


class Highlighter:
    def __init__(self) -> None:
        self._of_segments: dict[Segment, TokenRange] = {}
        self._of_runs: dict[tuple[str, Hashable], TokenRange] = {}  # the most recently used is last

    def token_ranges(self, snapshot: Snapshot, within: Span) -> Iterator[tuple[int, TokenRange]]:
        """Yields the ranges that touch `within`, in order, each with its offset."""
        self._forget(snapshot)
        position = 0
        for chunk in snapshot.chunks:
            yield from _between(snapshot, Span(position, chunk.start), within)
            position = chunk.start
            passed = bisect_left(chunk.segments, within.start, key=snapshot.start_of)
            if passed > 1:
                position = snapshot.start_of(chunk.segments[passed - 1])
            for segment in chunk.segments[max(passed - 1, 0) :]:
                if position > within.end:
                    return
                if within.start <= position + len(segment.text):
                    parts = self._of_segment(segment, chunk, within.shifted(-position))
                    yield from ((position + offset, token_range) for offset, token_range in parts)
                position += len(segment.text)
        yield from _between(snapshot, Span(position, len(snapshot.text)), within)

    def _forget(self, snapshot: Snapshot) -> None:
        for segment in self._of_segments.keys() - snapshot.segments:
            del self._of_segments[segment]
        surplus = sum(len(text) for text, _ in self._of_runs) - 2 * len(snapshot.text)
        while surplus > 0:
            surplus -= len(self._of_runs.pop(next(iter(self._of_runs))).text)

    def _of_segment(self, segment: Segment, chunk: Chunk, within: Span) -> Iterator[tuple[int, TokenRange]]:
        module, root, unit = chunk.op_segments.get(segment) or (chunk.modules[0], None, None)
        if root is not None and unit is not None and is_split(root):
            classifier, ops = Classifier(segment.text, module.table.lookup), unit.ops_under(root)
            for span, part in classifier.classify_around_runs(root):
                if span.touches(within):
                    text = segment.text[slice(*span)]
                    yield (
                        span.start,
                        self._of_run(text, part, ops, module) if isinstance(part, Run) else TokenRange(text, part),
                    )
            return
        known = self._of_segments.get(segment)
        if known is None or known.root is not root or not known.is_valid_in(module):
            known = _classified(
                segment.text, root, module, lambda lookup: Classifier(segment.text, lookup).classify(root)
            )
            self._of_segments[segment] = known
        yield 0, known

    def _of_run(self, text: str, run: Run, ops: Sequence[Op], module: Module) -> TokenRange:
        key = text, run.cache_key(ops)
        known = self._of_runs.pop(key, None)
        if known is None or not known.is_valid_in(module):
            known = _classified(text, None, module, run.classify)
        self._of_runs[key] = known
        return known


def _classified(text: str, root: Op | None, module: Module, classify: Callable[[Lookup], array[int]]) -> TokenRange:
    symbol_roles = {}

    def lookup(path: tuple[str, ...]) -> Op | None:
        declaration = module.table.lookup(path)
        symbol_roles[path] = symbol_role(declaration)
        return declaration

    return TokenRange(text, classify(lookup), root, symbol_roles)


def _between(snapshot: Snapshot, span: Span, within: Span) -> Iterator[tuple[int, TokenRange]]:
    """Yields the tokens of the comments at the end of a chunk, and of the separator after it."""
    if span.start < span.end and span.touches(within):
        text = snapshot.text[slice(*span)].replace("\r\n", " \n").replace("\r", "\n")
        yield span.start, TokenRange(text, Classifier(text, lambda _: None).classify(None))

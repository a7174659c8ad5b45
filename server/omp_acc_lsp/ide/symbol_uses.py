"""Finds the uses of one symbol in a whole document."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from heapq import merge

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_mentions import Mention, mentions_in, occurrences_in_aliases
from omp_acc_lsp.text.spans import Span

_GOES_ON = re.compile(r"[A-Za-z0-9_]").match


def spans_of(snapshot: Snapshot, mentions: Iterable[Mention], *, whole: bool = False) -> list[Span]:
    return [
        snapshot.span_of(op.place_within(token, name.whole if whole else name.span)) for op, token, name in mentions
    ]


def uses_of(snapshot: Snapshot, declaration: Op) -> Iterator[Mention]:
    """Yields the uses of a symbol. It searches the text of the units that mention it, so no index needs updating."""
    name = symbols.declared_name(declaration)
    if name is None:
        return
    op_segments, seen = snapshot.locate(declaration).chunk.op_segments, set()
    segments = [
        one
        for one, (_, _, unit) in op_segments.items()
        if name in unit.mentioned_symbols or name in unit.declared_names
    ]
    segments.sort(key=snapshot.start_of)
    offsets = (snapshot.start_of(segment) + at for segment in segments for at in _offsets_of(name, segment.text))
    for op in map(snapshot.op_at, offsets):
        if op is not None and op not in seen and op.segment in op_segments:
            seen.add(op)
            module, _, _ = op_segments[op.segment]
            named = (mention for mention in mentions_in(op) if mention.name.path[-1] == name)
            yield from (mention for mention in named if mention.declaration(module) is declaration)


def uses_in_aliases(snapshot: Snapshot, declaration: Op) -> list[Span]:
    name = symbols.declared_name(declaration)
    if name is None:
        return []
    found = occurrences_in_aliases(snapshot.locate(declaration).chunk, name)
    return [snapshot.span_of(one.place) for one in found if declaration in one.declarations(name)]


def _offsets_of(name: str, text: str) -> Iterator[int]:
    """Yields the offsets where the name may appear: bare, in quotes, or in quotes with an escape."""
    bare = (at for at in _found(f"@{name}", text) if not _GOES_ON(text, at + 1 + len(name)))
    escaped = (at for at in _found("\\", text) if text.find('@"', max(at - len(name) - 2, 0), at) >= 0)
    return merge(bare, _found(f'@"{name}"', text), escaped)


def _found(needle: str, text: str) -> Iterator[int]:
    """Yields each offset of `needle`. This is several times faster than `re`, which does not skip ahead."""
    offset = -1
    while (offset := text.find(needle, offset + 1)) >= 0:
        yield offset

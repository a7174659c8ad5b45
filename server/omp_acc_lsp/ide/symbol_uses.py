"""The references to symbols in an op, and those to one declaration in a whole document."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from heapq import merge
from typing import NamedTuple

from omp_acc_lsp.ide.places import op_finder, start_of
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_mentions import alias_mentions
from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, SYMBOL_PATH, symbol_path
from omp_acc_lsp.text.spans import Span

_PATH = re.compile(rf"{QUOTED}|//.*|({SYMBOL_PATH})")
_NAME = re.compile(rf"//.*|({SYMBOL_NAME})")
_GOES_ON = re.compile(r"[A-Za-z0-9_]").match
_MAX_NAMES = 64  # of one path. Each is looked up from the first, so a longer one would cost its square


class Name(NamedTuple):
    """One name of a reference: `@outer::@inner` has two. The spans are within its token."""

    path: tuple[str, ...]  # up to and with it
    span: Span
    whole: Span


class Mention(NamedTuple):
    op: Op
    token: int
    name: Name

    def declaration(self, module: Module) -> Op | None:
        return symbols.resolve(self.name.path, self.op, module.table.lookup)


@lru_cache(maxsize=1024)
def _names_in(token: str) -> Sequence[Name]:
    names = []
    for reference in (match for match in _PATH.finditer(token) if match[1]):
        path: tuple[str, ...] = ()
        for part in [part for part in _NAME.finditer(token, *reference.span()) if part[1]][:_MAX_NAMES]:
            path += symbol_path(part[0])
            names.append(Name(path, Span(*part.span()), Span(*reference.span())))
    return names


def mentions_in(op: Op) -> list[Mention]:
    """But for the name that the op declares."""
    tokens = op.node.tokens
    indices = [index for index, token in enumerate(tokens) if "@" in token and token[0] != '"']
    if indices and symbols.declared_name(op) is not None:
        declared, spans = symbols.declared_name_place(op).span, list(op.node.token_spans(op.segment.text))
        indices = [index for index in indices if spans[index] != declared]
    return [Mention(op, index, name) for index in indices for name in _names_in(tokens[index])]


def spans_of(snapshot: Snapshot, mentions: Iterable[Mention], *, whole: bool = False) -> list[Span]:
    return [
        snapshot.span_of(op.place_within(token, name.whole if whole else name.span)) for op, token, name in mentions
    ]


def uses_of(snapshot: Snapshot, declaration: Op) -> Iterator[Mention]:
    """A search of the units that mention it says which ops to look at, so there is no index for an edit to spoil."""
    name = symbols.declared_name(declaration)
    if name is None:
        return
    homes, seen = snapshot.home_of(declaration).chunk.homes, set()
    segments = [
        one for one, (_, _, unit) in homes.items() if name in unit.mentioned_symbols or name in unit.declared_names
    ]
    segments.sort(key=partial(start_of, snapshot))
    offsets = (start_of(snapshot, segment) + at for segment in segments for at in _offsets_of(name, segment.text))
    for op in map(op_finder(snapshot), offsets):
        if op is not None and op not in seen and (home := homes.get(op.segment)):
            seen.add(op)
            named = (mention for mention in mentions_in(op) if mention.name.path[-1] == name)
            yield from (mention for mention in named if mention.declaration(home[0]) is declaration)


def uses_in_aliases(snapshot: Snapshot, declaration: Op) -> list[Span]:
    name = symbols.declared_name(declaration)
    if name is None:
        return []
    mentions = alias_mentions(snapshot.home_of(declaration).chunk, name)
    return [snapshot.span_of(mention.place) for mention in mentions if declaration in mention.declarations(name)]


def _offsets_of(name: str, text: str) -> Iterator[int]:
    """Where it may be: bare, in quotes, or in quotes with an escape."""
    bare = (at for at in _found(f"@{name}", text) if not _GOES_ON(text, at + 1 + len(name)))
    escaped = (at for at in _found("\\", text) if text.find('@"', max(at - len(name) - 2, 0), at) >= 0)
    return merge(bare, _found(f'@"{name}"', text), escaped)


def _found(needle: str, text: str) -> Iterator[int]:
    """Several times faster than `re`, which does not skip ahead."""
    offset = -1
    while (offset := text.find(needle, offset + 1)) >= 0:
        yield offset

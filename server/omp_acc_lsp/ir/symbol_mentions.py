"""Every place that may name a symbol: each part of a path, in ops, in aliases and in strings that stand for one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Span

_PATH = re.compile(rf"{t.QUOTED}|//.*|({t.SYMBOL_PATH})")
_ALIAS = re.compile(rf"{t.QUOTED}|([!#][\w$-]++)(?![.<])")
_LAST_STRING = re.compile(rf"{t.QUOTED}$")


class User(NamedTuple):
    """From where a symbol is looked up."""

    op: Op | None
    module: Module
    own: Module | None = None  # if the op is a module, whose attributes may speak of what is in it

    def lookup(self, path: tuple[str, ...]) -> Op | None:
        table = self.module.table
        found = symbols.resolve(path, self.op, table.lookup) if self.op else table.lookup(path)
        return found or (self.own.table.lookup(path) if self.own else None)


class Mention(NamedTuple):
    place: Place  # of one name
    outer: tuple[str, ...]  # the names before it in its path
    users: Sequence[User]  # its op; or in an alias, each op that has the alias

    def declarations(self, name: str) -> list[Op | None]:
        """What each user would find if `name` stood here."""
        return [user.lookup((*self.outer, name)) for user in self.users]


def mentions_named(chunk: Chunk, name: str) -> Iterator[Mention]:
    for segment in chunk.segments:
        # Any name can be spelled with escapes.
        if name not in segment.text and "\\" not in segment.text:
            continue
        if segment.kind == "aliases":
            yield from _in_aliases(chunk, segment, name)
        elif segment in chunk.homes:
            for op in chunk.homes[segment][1].walk():
                if any(name in token or "\\" in token for token in op.node.tokens):
                    for spelling, place in _spellings(op):
                        yield from _parts(spelling, place, name, [_user(chunk, op)])


def alias_mentions(chunk: Chunk, name: str) -> Iterator[Mention]:
    """The mentions of a symbol in the values of aliases, locations apart."""
    for segment in chunk.alias_segments:
        yield from _in_aliases(chunk, segment, name)


def _user(chunk: Chunk, op: Op) -> User:
    return User(op, chunk.homes[op.segment][0], next((module for module in chunk.modules if op is module.op), None))


def _spellings(op: Op) -> Iterator[tuple[str, Place]]:
    yield from symbols.mentions_in(op)
    if op.definition is None and not op.is_generic and symbols.declared_name(op) is not None:
        # What an unknown op seems to declare may as well be a reference to another op's symbol.
        place = symbols.declared_name_place(op)
        yield place.text, place
    # Before 22, the function of an `acc.routine` is a string in generic form.
    for key, slot in op.definition.attributes.items() if op.definition and op.definition.is_omp_or_acc else ():
        if slot.kind == "symbol_name" and key != "sym_name" and key in op.fields.dictionary_of:
            entry = op.attribute_place(key)
            if found := _LAST_STRING.search(entry.text):
                yield found[0], entry._replace(span=Span(*found.span()).shifted(entry.span.start))


def _parts(spelling: str, place: Place, name: str, users: Sequence[User]) -> Iterator[Mention]:
    outer: tuple[str, ...] = ()
    for part in re.finditer(f"{t.SYMBOL_NAME}|{t.QUOTED}|//.*", spelling):
        if part[0].startswith("//"):
            continue
        own = t.unquoted(part[0].removeprefix("@"))
        if own == name:
            yield Mention(place._replace(span=Span(*part.span()).shifted(place.span.start)), outer, users)
        outer += (own,)


def _in_aliases(chunk: Chunk, segment: Segment, name: str) -> Iterator[Mention]:
    for alias in (*segment.aliases, *segment.locations):
        if "@" not in alias.value:
            continue
        start = alias.value_span(segment.text).start
        for path in _PATH.finditer(alias.value):
            if path[1] and name in t.symbol_path(path[1]):
                place = Place(segment, Span(*path.span()).shifted(start))
                yield from _parts(path[1], place, name, _users_of_alias(chunk, alias.name))


def _users_of_alias(chunk: Chunk, alias: str) -> list[User]:
    """Also by way of other aliases, which come after it. One that no op has is looked up in every module."""
    names = {alias}
    for other, value in chunk.context.aliases.items():
        if not names.isdisjoint(_ALIAS.findall(value)):
            names.add(other)
    users = [
        _user(chunk, op)
        for segment, (_, root, _) in chunk.homes.items()
        if not names.isdisjoint(_ALIAS.findall(segment.text))
        for op in root.walk()
        if not names.isdisjoint(_ALIAS.findall(" ".join(op.node.tokens)))
    ]
    return users or [User(None, module) for module in chunk.modules]

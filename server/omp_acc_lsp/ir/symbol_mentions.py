"""Finds the names of symbols in the text of ops and aliases, whatever the attribute around them means."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Span

_NAME = re.compile(rf"//.*|({t.SYMBOL_NAME})")
_ALIAS = re.compile(rf"{t.QUOTED}|([!#][\w$-]++)(?![.<])")
_LAST_STRING = re.compile(rf"{t.QUOTED}$")
# Each name of a path is looked up from the first one, so the cost of a path is the square of its length.
_MAX_DEPTH = 64


class Name(NamedTuple):
    """One name in a symbol reference. `@outer::@inner` has two."""

    whole_path: tuple[str, ...]
    depth: int  # its index in `whole_path`
    span: Span
    whole: Span  # of the reference

    @property
    def path(self) -> tuple[str, ...]:
        return self.whole_path[: self.depth + 1]


class Mention(NamedTuple):
    """A name in a token of an op. The spans of `name` count from the start of that token."""

    op: Op
    token: int
    name: Name

    def declaration(self, module: Module) -> Op | None:
        return symbols.resolve(self.name.path, self.op, module.table.lookup)


class User(NamedTuple):
    """The point from which a symbol is looked up."""

    op: Op | None
    module: Module
    own: Module | None = None  # set if the op is a module, whose attributes may name the symbols inside it

    def lookup(self, path: tuple[str, ...]) -> Op | None:
        table = self.module.table
        found = symbols.resolve(path, self.op, table.lookup) if self.op else table.lookup(path)
        return found or (self.own.table.lookup(path) if self.own else None)


class Occurrence(NamedTuple):
    """A name that renaming a symbol may have to change. Unlike a `Mention`, it may be in an alias or a string."""

    place: Place
    outer: tuple[str, ...]  # the names before it in its path
    users: Sequence[User]  # its op, or each op that uses its alias

    def declarations(self, name: str) -> list[Op | None]:
        """Returns what each user would find if `name` were written here."""
        return [user.lookup((*self.outer, name)) for user in self.users]


@lru_cache(maxsize=1024)
def _names_in(text: str) -> Sequence[Name]:
    names = []
    for reference in symbols.paths_in(text):
        parts = [part for part in _NAME.finditer(text, *reference.span()) if part[1]]
        path = tuple(t.unquoted(part[0][1:]) for part in parts)
        names += [Name(path, depth, Span(*part.span()), Span(*reference.span())) for depth, part in enumerate(parts)]
    return names


def _tokens_with_symbols(op: Op) -> Iterator[tuple[int, str]]:
    for index, token in enumerate(op.node.tokens):
        if "@" in token and token[0] != '"' and (token[0] != "@" or index != symbols.name_token(op)):
            yield index, token


def mentions_in(op: Op) -> list[Mention]:
    """Returns the names in the op's own text, except the one that it declares."""
    tokens = _tokens_with_symbols(op)
    return [Mention(op, index, name) for index, token in tokens for name in _names_in(token) if name.depth < _MAX_DEPTH]


def occurrences_of(chunk: Chunk, name: str) -> Iterator[Occurrence]:
    for segment in chunk.segments:
        # Any name can be written with escapes.
        if name not in segment.text and "\\" not in segment.text:
            continue
        if segment.kind == "aliases":
            yield from _in_aliases(chunk, segment, name)
        elif segment in chunk.op_segments:
            for op in chunk.op_segments[segment][1].walk():
                if any(name in token or "\\" in token for token in op.node.tokens):
                    yield from (Occurrence(place, outer, [_user(chunk, op)]) for place, outer in _in_op(op, name))


def occurrences_in_aliases(chunk: Chunk, name: str) -> Iterator[Occurrence]:
    """Searches the aliases of types and attributes, but not those of locations."""
    for segment in chunk.alias_segments:
        yield from _in_aliases(chunk, segment, name)


def _user(chunk: Chunk, op: Op) -> User:
    return User(
        op, chunk.op_segments[op.segment][0], next((module for module in chunk.modules if op is module.op), None)
    )


def _named(name: str, text: str) -> list[Name]:
    return [one for one in _names_in(text) if one.whole_path[one.depth] == name]


def _in_op(op: Op, name: str) -> Iterator[tuple[Place, tuple[str, ...]]]:
    for index, token in _tokens_with_symbols(op):
        yield from ((op.place_within(index, one.span), one.path[:-1]) for one in _named(name, token))
    if op.definition is None and not op.is_generic and symbols.declared_name(op) is not None:
        # What an unknown op seems to declare may just as well be a reference to another op's symbol.
        index, place = symbols.name_token(op) or 0, symbols.declared_name_place(op)
        yield from ((op.place_within(index, one.span), one.path[:-1]) for one in _named(name, place.text))
    # Before LLVM 22, the generic form of `acc.routine` names its function with a string.
    for key, slot in op.definition.attributes.items() if op.definition and op.definition.is_omp_or_acc else ():
        if slot.kind == "symbol_name" and key != "sym_name" and key in op.fields.dictionary_of:
            entry = op.attribute_place(key)
            if (found := _LAST_STRING.search(entry.text)) and t.unquoted(found[0]) == name:
                yield entry._replace(span=Span(*found.span()).shifted(entry.span.start)), ()


def _in_aliases(chunk: Chunk, segment: Segment, name: str) -> Iterator[Occurrence]:
    for alias in (*segment.aliases, *segment.locations):
        for one in _named(name, alias.value) if "@" in alias.value else ():
            place = Place(segment, one.span.shifted(alias.value_span(segment.text).start))
            yield Occurrence(place, one.path[:-1], _users_of_alias(chunk, alias.name))


def _users_of_alias(chunk: Chunk, alias: str) -> list[User]:
    """Returns the ops that use an alias, also through later aliases. If there are none, returns every module."""
    names = {alias}
    for other, value in chunk.context.aliases.items():
        if not names.isdisjoint(_ALIAS.findall(value)):
            names.add(other)
    users = [
        _user(chunk, op)
        for segment, (_, root, _) in chunk.op_segments.items()
        if not names.isdisjoint(_ALIAS.findall(segment.text))
        for op in root.walk()
        if not names.isdisjoint(_ALIAS.findall(" ".join(op.node.tokens)))
    ]
    return users or [User(None, module) for module in chunk.modules]

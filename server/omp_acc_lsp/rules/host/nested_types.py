"""What a type may hold, and the members of a type that has a name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.host.typed_op import differ, named
from omp_acc_lsp.rules.rule import chunk_rule, is_any_op, op_rule
from omp_acc_lsp.rules.unit_cache import cached_by_unit, tallied
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import counted, quoted

_NOT_IN_MEMORY = "!fir.ref !fir.tdesc !fir.shape !fir.shapeshift !fir.slice !fir.field !fir.len"
_CANNOT_HOLD = {
    outer: frozenset(inner.split())
    for outers, inner in {
        "!fir.ref": _NOT_IN_MEMORY,
        "!fir.type": f"{_NOT_IN_MEMORY} !fir.shift !fir.boxchar",
        "!fir.box": "!fir.box !fir.class",
        "!fir.class": f"{_NOT_IN_MEMORY} !fir.box !fir.class !fir.boxchar index",
        "complex": "index none complex !llvm.ptr !fir.logical !fir.char",
        "vector": "none complex vector memref tuple",
        "memref": "none tuple tensor",
        "!llvm.array !llvm.struct !llvm.func": "!llvm.void !llvm.func",
    }.items()
    for outer in outers.split()
}


@op_rule("malformed-type", is_any_op, only_if=lambda layout: layout.compound_type_tokens, is_local=True)
def impossible_element(op: Op, context: CheckContext) -> Iterator[Finding]:
    for token in op.node.layout.compound_type_tokens:
        if message := _impossible_element(context.types.parse(op.node.tokens[token])):
            yield Finding(op.token_place(token), message)
            return


@lru_cache(4096)
def _impossible_element(type_: Type) -> str | None:
    parts = (part for part in type_.walk() if part.name in _CANNOT_HOLD)
    found = ((part, inner) for part in parts for inner in part.inner if inner.name in _CANNOT_HOLD[part.name])
    return next((f"{quoted(part.name)} cannot hold {named(inner)}" for part, inner in found), None)


@chunk_rule("redefined-type")
def redefined_type(chunk: Chunk) -> Iterator[Finding]:
    """A `!fir.type` or an `!llvm.struct` lists other members than it does where its name first appears.

    ```diff
     llvm.func @f(!llvm.struct<"pair", (i32, f32)>)
    -llvm.func @g(!llvm.struct<"pair", (i64, f32)>)
    +llvm.func @g(!llvm.struct<"pair", (i32, f32)>)
    ```
    """
    spellings: dict[tuple[str, str | None], list[Type]] = {}
    for type_ in {type_ for module in chunk.modules for type_, units in module.tally(_named_types).items() if units}:
        spellings.setdefault((type_.name, type_.identifier), []).append(type_)
    for _, types in sorted(spellings.items()):
        if any(_difference(types[0], other) for other in types[1:]):
            units = [unit for module in chunk.modules for unit in module.units]
            (first, place), *others = _first_places(units, types).items()
            for other, other_place in others:
                if difference := _difference(first, other):
                    message = f"{quoted(first.identifier or '')} is already defined {difference}"
                    yield Finding(other_place, message, [(place, "first defined here")])


@tallied
def _named_types(unit: Unit) -> Sequence[Type]:
    return _named_types_in(unit) if unit.context.aliases or _may_spell_named_type(unit) else ()


@cached_by_unit
def _may_spell_named_type(unit: Unit) -> bool:
    return any("type<" in op.segment.text or "struct" in op.segment.text for op in unit.roots)


@cached_by_unit
def _named_types_in(unit: Unit) -> Sequence[Type]:
    types = unit.context.types
    stated = [types.parse(one) for one in map(types.expanded, unit.stated_types) if "type" in one or "struct" in one]
    return tuple(set(chain.from_iterable(map(_named_parts, stated))))


@lru_cache(4096)
def _named_parts(type_: Type) -> Sequence[Type]:
    return [part for part in type_.walk() if part.identifier and part.members]


@lru_cache(4096)
def _difference(first: Type, other: Type) -> str | None:
    if len(first.members) != len(other.members):
        return f"with {counted(len(first.members), 'member')}, not {len(other.members)}"
    for was, now in zip(first.member_names, other.member_names, strict=True):
        if was != now:
            return f"with the member {quoted(was)} in the place of {quoted(now)}"
    pairs = zip(first.members, other.members, strict=True)
    return next((f"with {named(was)} in the place of {named(now)}" for was, now in pairs if differ(was, now)), None)


def _first_places(units: Sequence[Unit], types: Sequence[Type]) -> dict[Type, Place]:
    """Returns where each of the types is first written, in the order of the text."""
    places: dict[Type, Place] = {}
    for unit in units:
        missing = {type_ for type_ in _named_types(unit) if type_ in types and type_ not in places}
        for op in unit.ops if missing else ():
            for token in op.node.layout.compound_type_tokens:
                for part in filter(missing.__contains__, _named_parts(unit.context.types.parse(op.node.tokens[token]))):
                    places.setdefault(part, op.token_place(token))
    return places

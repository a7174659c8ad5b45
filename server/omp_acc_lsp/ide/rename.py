"""Renames a value, a block, a symbol or an alias, unless a name would then refer to something else."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.ide.navigation import branches_to, mentions_of_alias
from omp_acc_lsp.ide.targets import AliasDefinition, Symbol, alias_definitions, target_at
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Block, Op, Place, Value
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.printing.attributes import string
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_mentions import occurrences_of
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.separation import separated
from omp_acc_lsp.text.lines import LINE_BREAK
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Edit, Span

_SIGILS = "%^@#!"
_IS_SUFFIX = re.compile(t.SUFFIX).fullmatch
_IS_STRING = re.compile(r'"(?:[^"\\]|\\["\\nt]|\\[0-9A-Fa-f]{2})+"').fullmatch


class RenameError(Exception):
    """Says why the new name is refused."""


class OldName(NamedTuple):
    span: Span
    text: str  # with its sigil


def name_at(snapshot: Snapshot, offset: int) -> OldName | None:
    """Returns what a rename at `offset` would change."""
    target = target_at(snapshot, offset)
    match target and target.entity:
        case _ if target is None:
            return None
        case Value(name=name):
            return OldName(Span(target.span.start, target.span.start + len(name)), name)
        case Symbol(declaration):
            return OldName(target.span, t.symbol_token(symbols.declared_name(declaration) or ""))
        case Block() | AliasDefinition():
            return OldName(target.span, snapshot.text[slice(*target.span)])
    return None


def rename(snapshot: Snapshot, offset: int, new_name: str) -> list[Edit]:
    """Returns the edits of a rename, or raises `RenameError`. `new_name` may omit its sigil."""
    target, new_name = target_at(snapshot, offset), new_name.strip()
    match target and target.entity:
        case Value() as value:
            edits = _value(snapshot, value, _with_sigil("%", new_name, "a value"))
        case Block() as block:
            edits = _block(snapshot, block, _with_sigil("^", new_name, "a block"))
        case Symbol(declaration):
            edits = _symbol(snapshot, declaration, _symbol_name(new_name))
        case AliasDefinition(chunk, _, alias):
            edits = _alias(snapshot, chunk, alias.name, _with_sigil(alias.name[0], new_name, "this alias"))
        case _:
            raise RenameError("Only a value, a block, a symbol or an alias that is defined can be renamed.")
    return separated(snapshot.text, {edit for edit in edits if snapshot.text[slice(*edit.span)] != edit.text})


# ---- Legal names


def _without_sigil(sigil: str, name: str, noun: str) -> str:
    if not name.removeprefix(sigil):
        raise RenameError("The new name is empty.")
    if name[0] in _SIGILS and name[0] != sigil:
        raise RenameError(f"The name of {noun} starts with {quoted(sigil)}, not with {quoted(name[0])}.")
    return name.removeprefix(sigil)


def _with_sigil(sigil: str, name: str, noun: str) -> str:
    bare, is_alias = _without_sigil(sigil, name, noun), sigil in "#!"
    # With a dot, an alias would be a dialect's own type or attribute.
    if not _IS_SUFFIX(bare) or (is_alias and "." in bare):
        raise RenameError(
            f"{quoted(sigil + bare)} is not a legal name for {noun}. Use only digits, or letters, digits and "
            f"{quoted('_$-' if is_alias else '_$-.')} with no digit first."
        )
    return sigil + bare


def _symbol_name(name: str) -> str:
    """Checks a symbol's new name. Any text is allowed, but one that looks like a path must be written in quotes."""
    bare = _without_sigil("@", name, "a symbol")
    if bare.isprintable() and _IS_STRING(bare):
        return t.unquoted(bare)
    if not bare.isprintable() or re.search(r'["\\@]|::', bare):
        raise RenameError(f'{quoted(name)} is not a legal name for a symbol. Write it as a string: `@"..."`.')
    return bare


def _line_of(snapshot: Snapshot, where: Place | Span) -> int:
    span = where if isinstance(where, Span) else snapshot.span_of(where)
    return len(LINE_BREAK.findall(snapshot.text, 0, span.start)) + 1


def _collision(snapshot: Snapshot, name: str, other: Place) -> RenameError:
    return RenameError(f"{quoted(name)} is already defined on line {_line_of(snapshot, other)}.")


def _capture(snapshot: Snapshot, name: str, use: Place | Span) -> RenameError:
    line = _line_of(snapshot, use)
    return RenameError(f"{quoted(name)} is used on line {line} without a definition, and would then refer to this one.")


# ---- Values


def _value(snapshot: Snapshot, value: Value, new: str) -> Iterator[Edit]:
    if new == value.name:
        return
    scope, reach = _scope(snapshot, value), _reach(snapshot, value)
    for op in _ops_near(snapshot, value, new):
        arguments = (argument for region in op.regions for block in region.blocks for argument in block.arguments)
        for other in (*op.results, *arguments):
            if other.name == new and (its := _reach(snapshot, other)).start < reach.end and reach.start < its.end:
                raise _collision(snapshot, new, other.place)
        # A use of a name that is not in scope is a forward reference to the next definition.
        for place in _unresolved(op, new):
            if snapshot.span_of(place).start < scope.end and not (op.node.layout.is_opaque and op.regions):
                raise _capture(snapshot, new, place)
    unit = snapshot.locate(value.owner).unit
    spans = [snapshot.span_of(value.place), *_uses(snapshot, value)]
    # Unresolved uses are renamed too, such as `%a#2` of two results, or a second mention in an unknown op that defines
    # it.
    unresolved = (snapshot.span_of(place) for op in unit.ops for place in _unresolved(op, value.name))
    spans += (span for span in unresolved if scope.start <= span.start < scope.end)
    yield from (Edit(Span(span.start, span.start + len(value.name)), new) for span in spans)


def _ops_near(snapshot: Snapshot, value: Value, name: str) -> Iterator[Op]:
    """Yields the ops that may have `name` where `value` is in scope. Not even an isolated op may shadow a name."""
    location = snapshot.locate(value.owner)
    for segment, (_, root, unit) in location.chunk.op_segments.items():
        is_shared = unit is location.unit or value.block.region is None
        if (is_shared or root.results) and name in segment.text:
            yield from root.walk() if is_shared else [root]


def _unresolved(op: Op, name: str) -> Iterator[Place]:
    if None in op.operands:
        yield from (use.place for use in op.uses if use.value is None and t.split_value(use.spelling)[0] == name)


def _uses(snapshot: Snapshot, value: Value) -> list[Span]:
    """Returns the uses of all the results that share the value's name."""
    first = value.index - value.number
    values = value.op.results[first : first + value.size] if value.op else [value]
    unit = snapshot.locate(value.owner).unit
    return [snapshot.span_of(use.place) for each in values for use in unit.uses_of(each)]


def _scope(snapshot: Snapshot, value: Value) -> Span:
    """Returns the span from the definition to the end of its region. A result is defined after its op's regions."""
    owner, region = value.owner, value.block.region
    if region is None:
        chunk, module, _ = snapshot.locate(owner)
        last = (
            module.end.whole_place if module.end else Place(chunk.segments[-1], Span(0, len(chunk.segments[-1].text)))
        )
        return Span(snapshot.span_of(owner.whole_place).end, snapshot.span_of(last).end + 1)
    if value.op:
        span = Span(value.node.end, region.node.span.end + 1)
    elif value.node is not owner.node:
        span = Span(value.node.start, region.node.span.end)
    else:
        span = owner.whole_place.span if owner.node.layout.is_opaque else region.node.span
    return snapshot.span_of(Place(owner.segment, span))


def _reach(snapshot: Snapshot, value: Value) -> Span:
    """Returns the scope, extended back to any forward reference. These must not overlap for two values of one name."""
    scope = _scope(snapshot, value)
    return Span(min([scope.start, *(use.start for use in _uses(snapshot, value))]), scope.end)


# ---- Blocks, symbols and aliases


def _block(snapshot: Snapshot, block: Block, new: str) -> Iterator[Edit]:
    region, old = block.region, block.place.text
    if region is None or new == old:
        return
    if other := region.block_named(new):
        raise _collision(snapshot, new, other.place)
    yield Edit(snapshot.span_of(block.place), new)
    if captured := next(branches_to(snapshot, region, new), None):
        raise _capture(snapshot, new, captured)
    if region.block_named(old) is block:
        yield from (Edit(span, new) for span in branches_to(snapshot, region, old))


def _symbol(snapshot: Snapshot, declaration: Op, new: str) -> Iterator[Edit]:
    old, token = symbols.declared_name(declaration), t.symbol_token(new)
    if old is None or new == old:
        return
    chunk = snapshot.locate(declaration).chunk
    if other := snapshot.resolve(token, declaration):
        raise _collision(snapshot, token, symbols.declared_name_place(other))
    for mention in occurrences_of(chunk, new):
        if declaration in mention.declarations(old) and not any(mention.declarations(new)):
            raise _capture(snapshot, token, mention.place)
    places = [symbols.declared_name_place(declaration)]
    for mention in occurrences_of(chunk, old):
        meant = set(mention.declarations(old)) - {None}
        if declaration not in meant:
            continue
        if len(meant) > 1:
            line = _line_of(snapshot, mention.place)
            raise RenameError(f"The alias on line {line} is also used for another {quoted(t.symbol_token(old))}.")
        if other := next(filter(None, mention.declarations(new)), None):
            raise _collision(snapshot, token, symbols.declared_name_place(other))
        places.append(mention.place)
    yield from (Edit(snapshot.span_of(place), token if place.text[0] == "@" else string(new)) for place in places)


def _alias(snapshot: Snapshot, chunk: Chunk, old: str, new: str) -> Iterator[Edit]:
    if new == old:
        return
    if other := next(alias_definitions(chunk, new), None):
        raise _collision(snapshot, new, Place(other.segment, other.alias.span))
    if captured := next(mentions_of_alias(snapshot, chunk, new), None):
        raise _capture(snapshot, new, captured)
    yield from (Edit(span, new) for span in mentions_of_alias(snapshot, chunk, old))

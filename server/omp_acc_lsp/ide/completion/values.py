"""Completes an operand with the values that fit it, each followed by what the syntax requires after it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, islice

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Group
from omp_acc_lsp.dialects.host.memory import DECLARES
from omp_acc_lsp.dialects.host.source_names import source_name
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.items import MAX_DETAIL_LENGTH, Completion, Kind, Placeholder, Template, shortlist
from omp_acc_lsp.ide.completion.pieces import Piece, joined
from omp_acc_lsp.ide.completion.ranking import type_ranker
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import SnippetBuilder
from omp_acc_lsp.ide.completion.words import Token
from omp_acc_lsp.ir import visibility
from omp_acc_lsp.ir.core import Value
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import ExpectedToken, TypeList
from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.text.spans import Edit, Span

_MAX_RANKED = 500  # only the nearest values are ranked, so that a keystroke does not walk a long function
_READS_NOTHING = (el.Location, el.ImpliedAttribute, el.InferredType, el.AttributeDictionary, el.AnyOrder)


def visible_values(site: Site) -> Iterator[Value]:
    """Yields the values that dominate the cursor and are not outside an isolated op around it, nearest first."""
    seen = set()
    for value in _dominating(site):
        if value.spelling not in seen:
            seen.add(value.spelling)
            yield value


def _dominating(site: Site) -> Iterator[Value]:
    yield from visibility.visible_values(site.position)
    if not any(op.has_trait("IsIsolatedFromAbove") for op in site.position.ancestors):
        for op in reversed(site.ops_sharing_values):
            if op.segment is not site.segment and site.snapshot.start_of(op.segment) < site.span.start:
                yield from op.results


def type_named(site: Site, spelling: str) -> str | None:
    """Returns the type of a value that is written in the op."""
    for value in site.op.operands if site.op else ():
        if value and value.spelling == spelling:
            return value.type
    return next((value.type for value in _dominating(site) if spelling in (value.spelling, value.name)), None)


def values(site: Site, expected_tokens: Sequence[ExpectedToken] = ()) -> Iterator[Completion]:
    """Yields the values that fit. If nothing is expected, as in an op of unknown syntax, every visible value does."""
    operands = [_Operand(site, expected) for expected in expected_tokens] or [_Operand(site, None)]
    fitting = (
        (value, operand)
        for value in visible_values(site)
        if (operand := next((operand for operand in operands if operand.takes(value)), None))
    )
    nearest = sorted(islice(fitting, _MAX_RANKED), key=lambda pair: pair[1].rank(pair[0].type))
    named = chain(
        ((_filter_text(pair[0]), pair) for pair in nearest),
        # Finding a source name takes time, so among the distant values only declared variables are matched by theirs.
        ((_filter_text(pair[0]) if _is_variable(pair[0]) else pair[0].spelling, pair) for pair in fitting),
    )
    for _, (value, operand) in shortlist(named, site.typed):
        yield Completion(
            value.spelling,
            Kind.VALUE,
            (value.spelling, *operand.suffix(value)),
            detail=shortened(value.type or "", MAX_DETAIL_LENGTH),
            documentation=_origin(value),
            filter_text=_filter_text(value),
            other_edits=operand.type_edits(value),
            source_name=_variable_name(value),
        )


def _is_variable(value: Value) -> bool:
    return value.op is None or value.op.name in DECLARES


def _variable_name(value: Value) -> str:
    name = source_name(value)
    return "" if name == value.name[1:] else shortened(name, MAX_DETAIL_LENGTH)


def _filter_text(value: Value) -> str:
    """Returns a text by which both `%12` and `%total` find the value `%12` of the variable `total`.

    It is one word, since an editor keeps its list open for as long as what is typed matches, even a space or a comma.
    """
    return "_".join([value.spelling, *re.findall(r"\w+", _variable_name(value))])


def _origin(value: Value) -> str:
    if value.owner.definition is None:
        return ""
    entry = entry_of(value) if value.op is None and value.owner.is_readable else None
    role = "Result" if value.op else f"`{entry.clause.keyword}` argument" if entry else "Block argument"
    return f"{role} of `{value.owner.name}`"


class _Operand:
    """The operand position that is being completed."""

    def __init__(self, site: Site, expected: ExpectedToken | None) -> None:
        self._site = site
        self._expected = expected
        self._name = expected.element.group if expected and isinstance(expected.element, el.Operands) else ""
        self._group = self._group_of_op()
        types = site.chunk.context.types
        self._type_fits = cache(lambda type_: self._group is None or legality.type_fits(type_, self._group, types))

    def _group_of_op(self) -> Group | None:
        op = self._site.op
        if op is None or op.definition is None:
            return None
        if not op.is_generic:
            return op.definition.operands.get(self._name)
        index = len(self._site.trace.untyped.get(self._name, ()))
        name = next((name for name, members in op.fields.groups.items() if index in members), "")
        return op.definition.operands.get(name) if self._site.span.start < self._site.span.end else None

    def takes(self, value: Value) -> bool:
        op, group = self._site.op, self._group
        return (
            op is None or group is None or (self._type_fits(value.type) and legality.origin_fits(value, op, group.name))
        )

    @cached_property
    def rank(self) -> Callable[[str | None], int]:
        """Ranks a value's type. Lower is better."""
        definition = self._site.op.definition if self._site.op else None
        group = self._group or (definition.operands.get(self._name) if definition else None)
        return type_ranker(self._site, group, self._written_type() or self._type_of_partner())

    def _written_type(self) -> str | None:
        types, index, count = self._written_types or ((), 0, 1)
        return types[index].text if len(types) == count else None

    def _type_of_partner(self) -> str | None:
        """Returns the type of an earlier operand that must have the same type as this one."""
        site = self._site
        alike = (
            (name for names in self._expected.definition.same_type if self._name in names for name in names)
            if self._expected
            else ()
        )
        earlier = (site.before[index].text for name in alike for index in site.trace.untyped.get(name, ()))
        return next(filter(None, (type_named(site, spelling) for spelling in earlier)), None)

    @cached_property
    def _syntax_before_types(self) -> tuple[el.Syntax, el.Types] | None:
        """The syntax between the value and the `:` before its type, if that type is in the same clause."""
        between: list[el.Element] = []
        for element in self._expected.rest if self._expected else ():
            if isinstance(element, el.Types):
                has_colon = el.Literal(":") in between and between.index(el.Literal(":")) == len(between) - 1
                return (tuple(between[:-1]), element) if has_colon and element.group == self._name else None
            if isinstance(element, el.Region) or element == el.Literal(")"):
                break
            if not isinstance(element, _READS_NOTHING):
                between.append(element)
        return None

    @cached_property
    def _item(self) -> list[Piece]:
        """The rest of the value's list item, such as `-> %arg`, unless it is already written."""
        site, path = self._site, self._syntax_before_types
        if path is None or site.syntax is None or not site.syntax.is_omp_or_acc or not site.brackets:
            return []
        pieces = SnippetBuilder(site.table, site.syntax, site.fresh).build(path[0])
        return pieces if pieces and site.next != pieces[0].kind else []

    @cached_property
    def _type_list(self) -> TypeList | None:
        """Where the types of the value's list are written, counted as if the value and its item were there."""
        site = self._site
        more = [t.VALUE, *(piece.kind for piece in self._item), *(token.kind for token in site.after)]
        return next((one for one in site.trace_with(more).type_lists if len(site.before) in one.values), None)

    @cached_property
    def _earlier_types(self) -> list[str | None] | None:
        """The types of the earlier values in the list, if the list's types are to be inserted with this value."""
        site, path = self._site, self._syntax_before_types
        if path is None or self._type_list or site.next == ":" or (path[1].many and site.next == ","):
            return None
        if not self._item and site.next not in ("", ")", "}", ",", "[", "->", "to", t.REGION, t.EMPTY_BRACES):
            return None
        if path[0] and not self._item and (site.next == "->" or not all(isinstance(one, el.Choice) for one in path[0])):
            return None
        return [type_named(site, site.before[index].text) for index in site.trace.untyped.get(self._name, ())]

    def suffix(self, value: Value) -> Template:
        parts: list[str | Placeholder] = [" ", *joined(self._item)] if self._item else []
        if self._earlier_types is not None:
            for index, type_ in enumerate([*self._earlier_types, value.type]):
                parts += [", " if index else " : ", type_ or Placeholder("type")]
        return tuple(parts)

    @cached_property
    def _written_types(self) -> tuple[Sequence[Token], int, int] | None:
        """The types that are written for the value's list, the value's index in that list, and its length."""
        site, written = self._site, self._type_list if self._expected else None
        if written is None:
            return None
        shift = len(site.before) + 1 + len(self._item)
        tokens = site.after[written.tokens.first - shift : written.tokens.stop - shift]
        if any(token.kind != "," for token in tokens[1::2]):
            return None
        return tokens[::2], written.values.index(len(site.before)), len(written.values)

    def type_edits(self, value: Value) -> tuple[Edit, ...]:
        """Puts the value's type into a list of types that is already written."""
        if self._written_types is None or value.type is None:
            return ()
        types, index, count = self._written_types
        if len(types) == count:
            differs = self._site.chunk.context.types.differ(types[index].text, value.type)
            return (Edit(types[index].span, value.type),) if differs else ()
        if len(types) != count - 1:
            return ()
        at, text = (types[index - 1].span.end, f", {value.type}") if index else (types[0].span.start, f"{value.type}, ")
        return (Edit(Span(at, at), text),)

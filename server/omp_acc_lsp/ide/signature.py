"""Builds signature help: the clauses or operands of the op at the cursor, in order, and the one that it is in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition, Group
from omp_acc_lsp.ide.completion.locating import site_at
from omp_acc_lsp.ide.completion.pieces import shown
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import SnippetBuilder
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
from omp_acc_lsp.ide.descriptions.forms import Field, expected_type, form_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.text.spans import Span

_ARITIES = {"one": "", "optional": "?", "variadic": "…"}


class Parameter(NamedTuple):
    span: Span  # within the label
    documentation: str


class Signature(NamedTuple):
    label: str
    documentation: str
    parameters: list[Parameter]
    active: int | None


class _Part(NamedTuple):
    """A clause, or a run of the syntax between two clauses."""

    syntax: el.Syntax
    is_optional: bool


def signature(snapshot: Snapshot, offset: int) -> Signature | None:
    """Returns the signature of an op, if the cursor is after its name and outside its regions."""
    site = site_at(snapshot, offset)
    op = site.op if site else None
    if site is None or op is None or op.definition is None:
        return None
    if len(site.before) <= op.node.layout.name_token or (site.gap is not None and not site.after):
        return None
    if op.is_generic:
        found = _generic(site, op, op.definition)
    else:
        found = (_custom if op.definition.is_omp_or_acc else _host)(site, op.definition)
    return found if found.parameters else None


def _assembled(head: str, separator: str, entries: Sequence[tuple[str, str]]) -> tuple[str, list[Parameter]]:
    label, parameters = head, []
    for index, (text, documentation) in enumerate(entries):
        label += separator * bool(index) + text
        parameters.append(Parameter(Span(len(label) - len(text), len(label)), documentation))
    return label, parameters


def _generic(site: Site, op: Op, definition: Definition) -> Signature:
    """Lists the operand groups, which are what `operandSegmentSizes` counts."""
    groups = list(definition.operands.values())
    entries = [
        (group.name + _ARITIES[group.arity], describe_clause(definition, group.clause) or _takes(group))
        for group in groups
    ]
    label, parameters = _assembled(f'"{op.name}"(', ", ", entries)
    opener, active = op.node.layout.name_token + 1, None
    if site.brackets == [opener]:
        operand = site.kinds[opener:].count(",")
        active = next((i for i, group in enumerate(groups) if operand in op.fields.groups.get(group.name, ())), None)
    return Signature(f"{label})", describe_op(definition), parameters, active)


def _takes(group: Group | None) -> str:
    expected = group and expected_type(group)
    return f"Takes {expected}." if expected else ""


def _host(site: Site, definition: Definition) -> Signature:
    """Lists the parts of a host op that are filled in, since it has operands where an omp or acc op has clauses."""
    label, fields = form_of(site.table, definition)
    parameters = [Parameter(field.span, _takes(field.group)) for field in fields]
    return Signature(label, describe_op(definition), parameters, _active_field(site, fields))


def _active_field(site: Site, fields: Sequence[Field]) -> int | None:
    word = site.snapshot.text[slice(*site.span)]
    kind = t.kind_of(f"{word}name" if word == site.sigil else word) if word else ""
    elements = site.trace_with([kind]).elements if word else site.trace.elements
    expected = [one.element for one in site.trace.expected_tokens if one.definition is site.syntax]
    # Without a word, the cursor is at the field that must come next, or in a token that has parts, such as a type.
    starts = [elements[len(site.before)]] if len(site.before) in elements else expected
    latest = list(elements.values())[-1:] if site.brackets else []
    for element in starts or latest:
        found = [index for index, field in enumerate(fields) if field.element is element]
        # The form leaves out rare alternatives, whose operands the main one has too.
        found = found or [index for index, field in enumerate(fields) if field.group and field.element == element]
        if found:
            passed = sum(elements.get(index) is element for index, kind in enumerate(site.kinds) if kind == t.VALUE)
            return found[min(passed, len(found) - 1)]
    return None


def _custom(site: Site, definition: Definition) -> Signature:
    builder = SnippetBuilder(site.table, definition)
    snippets = [
        (part, pieces)
        for part in _parts(definition.syntax or ())
        if (pieces := builder.with_arguments(part.syntax) or builder.build(part.syntax))
    ]
    entries = [
        (f"[{shown(pieces)}]" if part.is_optional else shown(pieces), describe_clause(definition, pieces[0].kind))
        for part, pieces in snippets
    ]
    label, parameters = _assembled(f"{definition.name} ", " ", entries)
    return Signature(label, describe_op(definition), parameters, _active(site, [part for part, _ in snippets]))


def _parts(syntax: el.Syntax, *, is_optional: bool = False) -> Iterator[_Part]:
    run: list[el.Element] = []
    depth = 0
    for element in syntax:
        clauses = _optional_clauses(element) if depth == 0 else None
        is_closed = run[-1:] == [el.Literal(")")] and element != el.Literal(":")
        if run and depth == 0 and (clauses is not None or is_closed or _starts_part(element, run[-1])):
            yield _Part(tuple(run), is_optional)
            run = []
        if clauses is None:
            run.append(element)
            depth += (element == el.Literal("(")) - (element == el.Literal(")"))
        for clause in clauses or ():
            yield from _parts(clause, is_optional=True) if _has_inner_clause(clause) else [_Part(clause, True)]
    if run:
        yield _Part(tuple(run), is_optional)


def _optional_clauses(element: el.Element) -> Sequence[el.Syntax] | None:
    match element:
        case el.AnyOrder(clauses):
            return clauses
        case el.Choice((clause, ())):
            return [clause]
    return None


def _has_inner_clause(clause: el.Syntax) -> bool:
    """Returns whether an optional clause ends this one, as `private_barrier` ends `private(...)`."""
    return len(clause) > 2 and clause[-2] == el.Literal(")") and _optional_clauses(clause[-1]) is not None


def _is_keyword(element: el.Element) -> bool:
    return isinstance(element, el.Literal) and t.is_word(element.text)


def _starts_part(element: el.Element, previous: el.Element) -> bool:
    return not _is_keyword(previous) and (_is_keyword(element) or isinstance(element, el.Region))


def _active(site: Site, parts: Sequence[_Part]) -> int | None:
    # Equal elements appear in several clauses, so they are told apart by identity.
    part_of = {id(element): index for index, part in enumerate(parts) for element in el.walk(part.syntax)}
    trace, word = site.trace, site.snapshot.text[slice(*site.span)]
    if not trace.expected_tokens:
        return _by_keyword(site, parts, word)
    if site.brackets:
        return part_of.get(id(trace.elements.get(site.brackets[0])))
    if word and (element := site.trace_with([t.kind_of(word)]).elements.get(len(site.before))) is not None:
        return part_of.get(id(element))
    started = [
        expected
        for expected in trace.expected_tokens
        if site.typed and t.is_word(expected.kind) and expected.kind.startswith(site.typed)
    ]
    candidates = {part_of.get(id(expected.element)) for expected in started[:1] or trace.expected_tokens}
    return candidates.pop() if len(candidates) == 1 else None


def _by_keyword(site: Site, parts: Sequence[_Part], word: str) -> int | None:
    """Finds the active part by its keyword alone, which is needed after a syntax error or inside an attribute."""
    keyword = el.Literal(site.kinds[site.brackets[0] - 1] if site.brackets else word)
    return next((index for index, part in enumerate(parts) if part.syntax[0] == keyword), None)

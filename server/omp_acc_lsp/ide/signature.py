"""Builds signature help: the clauses of the op at the cursor, in their order, and the one that the cursor is in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ide.completion.locating import site_at
from omp_acc_lsp.ide.completion.pieces import shown
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import SnippetBuilder
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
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
    """Returns the signature of an omp or acc op, if the cursor is after its name and outside its regions."""
    site = site_at(snapshot, offset)
    op = site.op if site else None
    if site is None or op is None or op.definition is None or not op.definition.has_exact_syntax:
        return None
    if len(site.before) <= op.node.layout.name_token or (site.gap is not None and not site.after):
        return None
    found = _generic(site, op, op.definition) if op.is_generic else _custom(site, op.definition)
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
    entries = [(group.name + _ARITIES[group.arity], describe_clause(definition, group.clause)) for group in groups]
    label, parameters = _assembled(f'"{op.name}"(', ", ", entries)
    opener, active = op.node.layout.name_token + 1, None
    if site.brackets == [opener]:
        operand = site.kinds[opener:].count(",")
        active = next((i for i, group in enumerate(groups) if operand in op.fields.groups.get(group.name, ())), None)
    return Signature(f"{label})", describe_op(definition), parameters, active)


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

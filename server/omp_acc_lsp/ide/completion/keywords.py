"""Completes clauses, and the keywords and enum cases inside them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.items import END, Completion, Kind
from omp_acc_lsp.ide.completion.pieces import Piece, joined, shown
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import SnippetBuilder
from omp_acc_lsp.ide.completion.words import past_parentheses
from omp_acc_lsp.ide.descriptions import describe_clause
from omp_acc_lsp.ide.descriptions.host_enums import enum_at
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import ExpectedToken

# If one of these must follow a keyword, it is inserted along with the keyword.
_JOINERS = {":": ": ", "=": " = ", "->": " -> ", ",": ", "}
_QUOTE_THEIR_PREDICATE = ("llvm.icmp", "llvm.fcmp", "fir.cmpc")
_ATTRIBUTES = [Piece("attributes", ("attributes",)), Piece(t.DICTIONARY, ("{", END, "}"))]


def builder_for(site: Site, definition: Definition) -> SnippetBuilder:
    if site.op is None or definition is not site.op.definition:
        return SnippetBuilder(site.table, definition, site.fresh)
    return SnippetBuilder(site.table, definition, site.fresh, partial(legality.case_fits, site.op, definition))


def keywords(site: Site, expected_tokens: Sequence[ExpectedToken]) -> Iterator[Completion]:
    yield from _bracketed(site, expected_tokens)
    expected_tokens = [expected for expected in expected_tokens if t.is_word(expected.kind)]
    if site.brackets or site.syntax is None or not site.syntax.is_omp_or_acc:
        yield from _inner_keywords(site, expected_tokens)
    else:
        yield from _clauses(site, site.syntax, expected_tokens)


def host_cases(site: Site) -> Iterator[Completion]:
    enum = enum_at(site.snapshot.text, site.span.start)
    quote = '"' * (site.before[-1].text in _QUOTE_THEIR_PREDICATE) if site.before else ""
    for case, description in enum.cases.items() if enum else ():
        yield Completion(f"{quote}{case}{quote}", Kind.CASE, (), "", description, "" if site.sigil else case)


def _bracketed(site: Site, expected_tokens: Sequence[ExpectedToken]) -> Iterator[Completion]:
    """Completes the parts of a clause that start with a bracket, such as a list of device types."""
    definition = site.syntax
    if definition is None or not definition.is_omp_or_acc or not site.brackets or site.span.start < site.span.end:
        return
    for expected in expected_tokens:
        is_own = expected.definition is definition and isinstance(expected.element, el.Literal)
        if is_own and expected.kind in ("[", "{") and expected.kind != site.next:
            pieces = builder_for(site, definition).build(expected.sequences[0])
            yield Completion(shown(pieces), Kind.KEYWORD, joined(pieces))


def _clauses(site: Site, definition: Definition, expected_tokens: Sequence[ExpectedToken]) -> Iterator[Completion]:
    """Yields each clause whose insertion does not make the text after the cursor parse any worse."""
    after: Sequence[str] = [token.kind for token in site.after]
    has_arguments = site.next == "(" and site.span.start < site.span.end
    has_braces = site.next in (t.REGION, t.EMPTY_BRACES, t.DICTIONARY)
    after = past_parentheses(after) if has_arguments else after
    unread = _unread(site, after)
    written = {*site.kinds, *after}
    for expected in expected_tokens:
        if legality.has_conflict(definition.name, expected.kind, written):
            continue
        documentation = describe_clause(definition, expected.kind)
        for number, pieces in enumerate(_forms(site, definition, expected)):
            kinds = [piece.kind for piece in pieces]
            if has_arguments and kinds[1:2] != ["("]:
                continue
            # The braces that follow may be the keyword's own.
            wants_braces = has_braces and kinds[-1] in (t.REGION, t.DICTIONARY)
            takes_braces = wants_braces and _unread(site, [expected.kind, *after]) <= unread
            if not takes_braces and _unread(site, [*kinds, *after]) > unread:
                continue
            label = f"{expected.kind}(…)" if number and not has_arguments else expected.kind
            template = (expected.kind,) if has_arguments or takes_braces else joined(pieces)
            yield Completion(label, Kind.CLAUSE, template, shown(pieces), documentation, expected.kind)


def _unread(site: Site, more: Sequence[str]) -> int:
    return len(site.before) + len(more) - site.trace_with(more).reach


def _forms(site: Site, definition: Definition, expected: ExpectedToken) -> list[list[Piece]]:
    if isinstance(expected.element, el.AttributeDictionary):
        return [_ATTRIBUTES]
    builder, clause = builder_for(site, definition), _clause_of(expected)
    return [pieces for pieces in (builder.build(clause), builder.with_arguments(clause)) if pieces]


def _clause_of(expected: ExpectedToken) -> el.Syntax:
    """Returns the keyword with its parentheses or its region. A required clause has no sequence of its own."""
    own = expected.sequences[0]
    if len(expected.sequences) > 1 and len(own) > 1:
        return own
    rest = expected.rest
    if rest and isinstance(rest[0], el.Region | el.AttributeValue) and len(expected.sequences) == 1:
        return own[0], rest[0]
    if rest[:1] == (el.Literal("("),) and el.Literal(")") in rest:
        return own[0], *rest[: rest.index(el.Literal(")")) + 1]
    return own[:1]


def _inner_keywords(site: Site, expected_tokens: Sequence[ExpectedToken]) -> Iterator[Completion]:
    written = _siblings(site)
    for expected in expected_tokens:
        slot = expected.slot
        is_enum = slot is not None and slot.kind == "dialect" and slot.detail in site.table.attributes
        if slot and is_enum and expected.kind not in builder_for(site, expected.definition).cases(slot):
            continue
        joiner = _joiner(expected)
        # A flag or a parameter is given once, but several items of a list may start alike.
        is_single = joiner is None or (joiner == "=" and expected.definition is not site.syntax)
        if is_single and expected.kind in written - {"byref", "true", "false"}:
            continue
        if legality.has_conflict("", expected.kind, written):
            continue
        template = (expected.kind, _JOINERS[joiner]) if joiner and site.next != joiner else ()
        kind = Kind.CASE if slot or _implies(expected) else Kind.KEYWORD
        documentation = "" if expected.definition.is_omp_or_acc else describe_clause(expected.definition, expected.kind)
        yield Completion(expected.kind, kind, template, documentation=documentation)


def _implies(expected: ExpectedToken) -> bool:
    return any(isinstance(element, el.ImpliedAttribute) for element in expected.rest[:1])


def _joiner(expected: ExpectedToken) -> str | None:
    following = next((one for one in expected.rest if not isinstance(one, el.ImpliedAttribute)), None)
    return following.text if isinstance(following, el.Literal) and following.text in _JOINERS else None


def _siblings(site: Site) -> set[str]:
    """Returns the kinds of the other tokens within the innermost brackets."""
    if not site.brackets:
        return set()
    found = set(site.kinds[site.brackets[-1] :])
    depth = 0
    for token in site.after:
        depth += (token.kind in tuple("([{<")) - (token.kind in tuple(")]}>"))
        if depth < 0:
            break
        found.add(token.kind)
    return found

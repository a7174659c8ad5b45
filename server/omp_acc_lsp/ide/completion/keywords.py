"""Completes clauses, and the keywords and enum cases inside them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.items import END, Kind, Offer
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import Piece, Speller, joined, shown
from omp_acc_lsp.ide.completion.words import past_parentheses
from omp_acc_lsp.ide.descriptions import describe_clause
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import Want

# If one of these must follow a keyword, it is inserted along with the keyword.
_JOINERS = {":": ": ", "=": " = ", "->": " -> ", ",": ", "}
_ATTRIBUTES = [Piece("attributes", ("attributes",)), Piece(t.DICTIONARY, ("{", END, "}"))]


def speller_for(site: Site, definition: Definition) -> Speller:
    if site.op is None or definition is not site.op.definition:
        return Speller(site.table, definition, site.fresh)
    return Speller(site.table, definition, site.fresh, partial(legality.case_fits, site.op, definition))


def keywords(site: Site, wants: Sequence[Want]) -> Iterator[Offer]:
    yield from _bracketed(site, wants)
    wants = [want for want in wants if t.is_word(want.kind)]
    if site.brackets or site.syntax is None or not site.syntax.has_exact_syntax:
        yield from _inner_keywords(site, wants)
    else:
        yield from _clauses(site, site.syntax, wants)


def _bracketed(site: Site, wants: Sequence[Want]) -> Iterator[Offer]:
    """Completes the parts of a clause that start with a bracket, such as a list of device types."""
    definition = site.syntax
    if definition is None or not definition.has_exact_syntax or not site.brackets or site.span.start < site.span.end:
        return
    for want in wants:
        is_own = want.definition is definition and isinstance(want.element, el.Literal)
        if is_own and want.kind in ("[", "{") and want.kind != site.next:
            pieces = speller_for(site, definition).spell(want.sequences[0])
            yield Offer(shown(pieces), Kind.KEYWORD, joined(pieces))


def _clauses(site: Site, definition: Definition, wants: Sequence[Want]) -> Iterator[Offer]:
    """Yields each clause whose insertion does not make the text after the cursor parse any worse."""
    after: Sequence[str] = [token.kind for token in site.after]
    has_arguments = site.next == "(" and site.span.start < site.span.end
    has_braces = site.next in (t.REGION, t.EMPTY_BRACES, t.DICTIONARY)
    after = past_parentheses(after) if has_arguments else after
    unread = _unread(site, after)
    written = {*site.kinds, *after}
    for want in wants:
        if legality.has_rival(definition.name, want.kind, written):
            continue
        documentation = describe_clause(definition.name, want.kind)
        for number, pieces in enumerate(_forms(site, definition, want)):
            kinds = [piece.kind for piece in pieces]
            if has_arguments and kinds[1:2] != ["("]:
                continue
            # The braces that follow may be the keyword's own.
            wants_braces = has_braces and kinds[-1] in (t.REGION, t.DICTIONARY)
            takes_braces = wants_braces and _unread(site, [want.kind, *after]) <= unread
            if not takes_braces and _unread(site, [*kinds, *after]) > unread:
                continue
            label = f"{want.kind}(…)" if number and not has_arguments else want.kind
            template = (want.kind,) if has_arguments or takes_braces else joined(pieces)
            yield Offer(label, Kind.CLAUSE, template, shown(pieces), documentation, want.kind)


def _unread(site: Site, more: Sequence[str]) -> int:
    return len(site.before) + len(more) - site.trace_with(more).reach


def _forms(site: Site, definition: Definition, want: Want) -> list[list[Piece]]:
    if isinstance(want.element, el.AttributeDictionary):
        return [_ATTRIBUTES]
    speller, clause = speller_for(site, definition), _clause_of(want)
    return [pieces for pieces in (speller.spell(clause), speller.with_arguments(clause)) if pieces]


def _clause_of(want: Want) -> el.Syntax:
    """Returns the keyword with its parentheses or its region. A required clause has no sequence of its own."""
    own = want.sequences[0]
    if len(want.sequences) > 1 and len(own) > 1:
        return own
    rest = want.rest
    if rest and isinstance(rest[0], el.Region | el.AttributeValue) and len(want.sequences) == 1:
        return own[0], rest[0]
    if rest[:1] == (el.Literal("("),) and el.Literal(")") in rest:
        return own[0], *rest[: rest.index(el.Literal(")")) + 1]
    return own[:1]


def _inner_keywords(site: Site, wants: Sequence[Want]) -> Iterator[Offer]:
    written = _siblings(site)
    for want in wants:
        slot = want.slot
        if slot and slot.kind == "dialect" and want.kind not in speller_for(site, want.definition).cases(slot):
            continue
        joiner = _joiner(want)
        # A flag or a parameter is given once, but several items of a list may start alike.
        is_single = joiner is None or (joiner == "=" and want.definition is not site.syntax)
        if is_single and want.kind in written - {"byref", "true", "false"}:
            continue
        if legality.has_rival("", want.kind, written):
            continue
        template = (want.kind, _JOINERS[joiner]) if joiner and site.next != joiner else ()
        yield Offer(want.kind, Kind.CASE if slot or _implies(want) else Kind.KEYWORD, template)


def _implies(want: Want) -> bool:
    return any(isinstance(element, el.ImpliedAttribute) for element in want.rest[:1])


def _joiner(want: Want) -> str | None:
    following = next((one for one in want.rest if not isinstance(one, el.ImpliedAttribute)), None)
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

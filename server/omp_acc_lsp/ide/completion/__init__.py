"""Completes only what is legal at the cursor.

The op's syntax says which tokens may come next, the IR says which names are visible, and `legality` says what the
verifier would reject. If the syntax is unknown or has an error before the cursor, the typed sigil decides.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from omp_acc_grammar import elements as el
from omp_acc_lsp.ide.completion import attributes, legality, names
from omp_acc_lsp.ide.completion.items import MAX_NAMES, Completions, Kind, Offer
from omp_acc_lsp.ide.completion.keywords import keywords
from omp_acc_lsp.ide.completion.likely_types import types
from omp_acc_lsp.ide.completion.locating import site_at
from omp_acc_lsp.ide.completion.ops import ops
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.values import values
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import ATTRIBUTE, TYPE, Want
from omp_acc_lsp.syntax.separation import would_fuse
from omp_acc_lsp.text.spans import Span

_NAMES = (Kind.VALUE, Kind.SYMBOL, Kind.BLOCK, Kind.ALIAS)


def complete(snapshot: Snapshot, offset: int) -> Completions:
    site = site_at(snapshot, offset)
    if site is None:
        return Completions(Span(offset, offset), [])
    offers: dict[tuple[str, str], Offer] = {}
    for offer in _offers(site):
        if offer.label.startswith(site.sigil):
            offers.setdefault((offer.label, offer.plain_text() if offer.kind is Kind.TYPE else ""), offer)
    # More letters may bring up other names, or flang's ops.
    kinds = Counter(offer.kind for offer in offers.values())
    has_many_names = any(kinds[kind] > MAX_NAMES for kind in _NAMES)
    is_cut_short = has_many_names or (Kind.OP in kinds and len(site.typed.lstrip('"')) < 2)
    spaced = [_separated(offer, site) for offer in offers.values()]
    return Completions(site.span, spaced, is_cut_short, _line_break(site))


def _separated(offer: Offer, site: Site) -> Offer:
    """Appends a space to the item if it would otherwise fuse with the next token."""
    following = site.snapshot.text[site.span.end : site.span.end + 2]
    if following[:1].strip() and would_fuse(offer.plain_text(), following):
        return offer._replace(template=(*(offer.template or (offer.label,)), " "))
    return offer


def _line_break(site: Site) -> str:
    text, line = site.snapshot.text, site.line
    is_crlf = text.startswith("\r\n", line.end) or text.endswith("\r\n", 0, line.start)
    return ("\r\n" if is_crlf else "\n") + line.indentation


def _offers(site: Site) -> Iterator[Offer]:
    if site.before and site.sigil != '"':
        yield from _continuing(site)
    if site.gap is not None and site.sigil in ("", '"'):
        yield from ops(site, site.gap)


def _continuing(site: Site) -> Iterator[Offer]:
    if site.gap is not None and site.sigil:
        # At the start of a line this is more likely the name of a result or of a block.
        return iter(())
    if any(site.kinds[index - 1] == "loc" for index in site.brackets):
        return names.locations(site)
    if (found := attributes.in_body(site)) is not None:
        return found
    wants = site.trace.wants
    is_sure = site.syntax is not None and site.syntax.has_exact_syntax
    if wants and (is_sure or not site.sigil):
        return _wanted(site, wants)
    if wants and (offers := [offer for offer in _wanted(site, wants) if offer.label.startswith(site.sigil)]):
        return iter(offers)
    if any(_is_known_place(site, want) for want in wants):
        return iter(())
    return attributes.in_dictionary(site) or _by_sigil(site)


def _is_known_place(site: Site, want: Want) -> bool:
    """Returns whether the syntax expects a name with this sigil, so that an empty list is the right result."""
    return want.kind == t.kind_of(f"{site.sigil}name") or (want.slot is not None and want.slot.name == "sym_name")


def _wanted(site: Site, wants: Sequence[Want]) -> Iterator[Offer]:
    operands = [want for want in wants if want.kind == t.VALUE and isinstance(want.element, el.Operands)]
    if operands and site.sigil in ("", "%"):
        yield from values(site, operands)
    for want in wants:
        slot = want.slot
        if want.kind == TYPE and site.sigil in ("", "!"):
            yield from types(site, want)
        elif want.kind == t.BLOCK and site.op is not None:
            yield from names.blocks(site)
        elif want.kind == t.SYMBOL and slot and slot.name != "sym_name":
            yield from names.symbols_of(site, legality.symbol_kind(want.definition.name, slot.name))
        elif want.kind == ATTRIBUTE and slot and isinstance(want.element, el.AttributeValue):
            is_short = want.element.spelling == "short" and not slot.depth
            yield from attributes.attribute_values(site, want.definition, slot, is_short=is_short)
    if not site.sigil:
        yield from keywords(site, wants)


def _by_sigil(site: Site) -> Iterator[Offer]:
    is_result_name = site.op is not None and len(site.before) < site.op.node.layout.name_token
    match site.sigil:
        case "%" if site.op is not None and not is_result_name:
            yield from values(site)
        case "@":
            yield from names.symbols_of(site, None)
        case "^":
            yield from names.blocks(site)
        case "!":
            yield from types(site, None)
        case "#":
            yield from attributes.any_attributes(site)

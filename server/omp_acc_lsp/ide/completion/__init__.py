"""Completes only what is legal at the cursor.

The op's syntax says which tokens may come next, the IR says which names are visible, and `legality` says what the
verifier would reject. If the syntax is unknown or has an error before the cursor, the typed sigil decides.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from omp_acc_grammar import elements as el
from omp_acc_lsp.ide.completion import attributes, legality, names
from omp_acc_lsp.ide.completion.items import MAX_NAMES, Completion, Completions, Kind
from omp_acc_lsp.ide.completion.keywords import host_cases, keywords
from omp_acc_lsp.ide.completion.likely_types import types
from omp_acc_lsp.ide.completion.locating import site_at
from omp_acc_lsp.ide.completion.ops import ops
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.type_names import is_in_type
from omp_acc_lsp.ide.completion.values import values
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import ATTRIBUTE, TYPE, ExpectedToken
from omp_acc_lsp.syntax.separation import would_fuse
from omp_acc_lsp.text.lines import line_break_at
from omp_acc_lsp.text.spans import Span

_NAMES = (Kind.VALUE, Kind.SYMBOL, Kind.BLOCK, Kind.ALIAS)


def complete(snapshot: Snapshot, offset: int) -> Completions:
    site = site_at(snapshot, offset)
    if site is None:
        return Completions(Span(offset, offset), [])
    items: dict[tuple[str, str], Completion] = {}
    for completion in _completions(site):
        if completion.label.startswith(site.sigil):
            items.setdefault(
                (completion.label, completion.plain_text() if completion.kind is Kind.TYPE else ""), completion
            )
    # More letters may bring up other names, or flang's ops.
    kinds = Counter(completion.kind for completion in items.values())
    has_many_names = any(kinds[kind] > MAX_NAMES for kind in _NAMES)
    is_incomplete = has_many_names or (Kind.OP in kinds and len(site.typed.lstrip('"')) < 2)
    spaced = [_separated(completion, site) for completion in items.values()]
    return Completions(
        site.span, spaced, is_incomplete, line_break_at(snapshot.text, site.line.end) + site.line.indentation
    )


def _separated(completion: Completion, site: Site) -> Completion:
    """Appends a space to the item if it would otherwise fuse with the next token."""
    following = site.snapshot.text[site.span.end : site.span.end + 2]
    if following[:1].strip() and would_fuse(completion.plain_text(), following):
        return completion._replace(template=(*(completion.template or (completion.label,)), " "))
    return completion


def _completions(site: Site) -> Iterator[Completion]:
    if site.op is not None and site.gap is None:
        yield from host_cases(site)
    if site.before and site.sigil != '"':
        yield from _continuing(site)
    if site.gap is not None and site.sigil in ("", '"'):
        yield from ops(site, site.gap)


def _continuing(site: Site) -> Iterator[Completion]:
    if site.gap is not None and site.sigil:
        # At the start of a line this is more likely the name of a result or of a block.
        return iter(())
    if any(site.kinds[index - 1] == "loc" for index in site.brackets):
        return names.locations(site)
    if (found := attributes.in_body(site)) is not None:
        return found
    if is_in_type(site):
        return types(site, None)
    expected_tokens = site.trace.expected_tokens
    is_exact = site.syntax is not None and site.syntax.is_omp_or_acc
    if expected_tokens and (is_exact or not site.sigil):
        return _wanted(site, expected_tokens)
    if expected_tokens and (
        items := [
            completion for completion in _wanted(site, expected_tokens) if completion.label.startswith(site.sigil)
        ]
    ):
        return iter(items)
    if any(_is_known_place(site, expected) for expected in expected_tokens):
        return iter(())
    return attributes.in_dictionary(site) or _by_sigil(site)


def _is_known_place(site: Site, expected: ExpectedToken) -> bool:
    """Returns whether the syntax expects a name with this sigil, so that an empty list is the right result."""
    return expected.kind == t.kind_of(f"{site.sigil}name") or (
        expected.slot is not None and expected.slot.name == "sym_name"
    )


def _wanted(site: Site, expected_tokens: Sequence[ExpectedToken]) -> Iterator[Completion]:
    operands = [
        expected
        for expected in expected_tokens
        if expected.kind == t.VALUE and isinstance(expected.element, el.Operands)
    ]
    if operands and site.sigil in ("", "%"):
        yield from values(site, operands)
    for expected in expected_tokens:
        slot = expected.slot
        if expected.kind == TYPE and site.sigil in ("", "!"):
            yield from types(site, expected)
        elif expected.kind == t.BLOCK and site.op is not None:
            yield from names.blocks(site)
        elif expected.kind == t.SYMBOL and slot and slot.name != "sym_name":
            yield from names.symbols_of(site, legality.symbol_kind(expected.definition.name, slot.name))
        elif expected.kind == ATTRIBUTE and slot and isinstance(expected.element, el.AttributeValue):
            is_short = expected.element.spelling == "short" and not slot.depth
            yield from attributes.attribute_values(site, expected.definition, slot, is_short=is_short)
    if not site.sigil:
        yield from keywords(site, expected_tokens)


def _by_sigil(site: Site) -> Iterator[Completion]:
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

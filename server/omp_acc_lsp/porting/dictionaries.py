"""Adds, replaces and removes several entries of an op's attribute dictionaries at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.rewrite.editing import Change, append, prepend, with_attribute
from omp_acc_lsp.text.spans import Span


def with_entries(op: Op, entries: Mapping[str, str | None], definition: Definition | None) -> Iterator[Change]:
    """`entries` has the new text of each entry, or None to remove it. `definition` tells which are properties."""
    layout, written = op.node.layout, op.fields.dictionary_of
    properties = layout.attributes["properties"][0].tokens.first if "properties" in layout.attributes else None
    plain = layout.dictionaries[-1] if layout.dictionaries else None
    own = {SEGMENT_SIZES, *(definition.attributes if definition else ())}
    added: dict[int | None, list[str]] = defaultdict(list)  # by the token of the dictionary
    for name, entry in sorted(entries.items()):
        if entry and name in written:
            yield Change(op.attribute_place(name), entry)
        elif entry:
            added[properties if properties and name in own else plain].append(entry)
    removed = {name for name, entry in entries.items() if entry is None and name in written}
    for token in {*added, *(written[name] for name in removed)}:
        if token is None:
            yield from filter(None, [with_attribute(op, ", ".join(added[None]))])
        else:
            yield from _edited(op, token, added[token], removed)


def _edited(op: Op, token: int, added: Sequence[str], removed: set[str]) -> Iterator[Change]:
    names = [name for name, other in op.fields.dictionary_of.items() if other == token]
    kept = [name for name in names if name not in removed]
    if not kept:
        yield Change(op.token_place(token), f"{{{', '.join(added)}}}") if added else _removal(op, token)
        return
    spans = [op.attribute_place(name).span for name in names]
    last = names.index(kept[-1])
    for index in (index for index, name in enumerate(names) if name in removed):
        # An entry goes with the comma after it, or with the one before it if no entry is left after it.
        start, end = spans[index]
        span = Span(start, spans[index + 1].start) if index < last else Span(spans[index - 1].end, end)
        yield Change(Place(op.segment, span), "")
    for entry in added:
        later = next((name for name in kept if name > entry), None)
        yield (
            prepend(op.attribute_place(later), f"{entry}, ")
            if later
            else append(op.attribute_place(kept[-1]), f", {entry}")
        )


def _removal(op: Op, token: int) -> Change:
    """Removes a dictionary, with the `<` and `>` of properties or the keyword `attributes`."""
    before = op.node.tokens[token - 1]
    return without_tokens(op, token - (before in ("<", "attributes")), token + (before == "<"))


def without_tokens(op: Op, first: int, last: int) -> Change:
    """Removes a run of tokens and the whitespace before it."""
    span = Span(op.token_end_place(first - 1).span.end, op.token_end_place(last).span.end)
    return Change(Place(op.segment, span), "")

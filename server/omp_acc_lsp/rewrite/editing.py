"""Makes the small edits that fixes and passes consist of: inserting and removing lines, clauses and attributes.

New lines are given without their indentation and line ends, and are nested by two spaces.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from omp_acc_lsp.ir.core import Block, Op, Place
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.lines import indentation_at, line_before, line_start, skip_spaces
from omp_acc_lsp.text.spans import Span

_REST_OF_LINE = re.compile(r"[ \t]*(//.*)?\n")
_NESTING = re.compile(r"^(?:  )+")


class Label(str):
    """A line that starts a block. It is indented one level less than the ops."""

    __slots__ = ()


class Change(NamedTuple):
    """Replaces the text at a place."""

    place: Place
    text: str


# ---- Within a line


def _insertion(segment: Segment, offset: int, text: str) -> Change:
    return Change(Place(segment, Span(offset, offset)), text)


def prepend(place: Place, text: str) -> Change:
    return _insertion(place.segment, place.span.start, text)


def append(place: Place, text: str) -> Change:
    return _insertion(place.segment, place.span.end, text)


def remove_clause(place: Place) -> Change:
    """Removes a clause, or any other run of tokens, with the whitespace before it."""
    text, (start, end) = place.segment.text, place.span
    before = len(text[:start].rstrip())
    if "\n" in text[before:start] and "//" in line_before(text, before):
        # What follows the clause must not join the comment.
        return Change(Place(place.segment, Span(start, skip_spaces(text, end))), "")
    return Change(Place(place.segment, Span(before, end)), "")


# ---- Whole lines


def indentation(place: Place) -> str:
    """Returns the indentation of the line on which `place` starts."""
    return indentation_at(place.segment.text, place.span.start)


def indented(place: Place, lines: Sequence[str], depth: int = 0) -> list[str]:
    """Indents `lines` like the line of `place`, or `depth` levels deeper."""
    indent = indentation(place)
    outdent = indent[:-1] if indent.endswith("\t") else indent[:-2]
    nested = ["  " * depth + line if line else "" for line in lines]
    if "\t" in indent or (not indent and "\n\t" in place.segment.text):
        nested = [_NESTING.sub(lambda spaces: "\t" * (len(spaces[0]) // 2), line) for line in nested]
    return [
        new and (outdent if isinstance(old, Label) else indent) + new for old, new in zip(lines, nested, strict=True)
    ]


def insert_before(op: Op, lines: Sequence[str]) -> Change:
    """Inserts lines before `op`, and before the comments directly above it."""
    text, place = op.segment.text, op.whole_place
    start = line_start(text, op.node.start)
    if not _starts_line(op):
        return prepend(place, "\n".join([*indented(place, lines), indentation(place)]).lstrip())
    while start:
        above = line_start(text, start - 1)
        # A segment begins with the rest of the line before it, where a comment is that of the op before.
        if not text[above:start].lstrip().startswith("//") or (above == 0 and text[0] != "/"):
            break
        start = above
    return _insertion(op.segment, start, "".join(f"{line}\n" for line in indented(place, lines)))


def insert_after(op: Op, lines: Sequence[str]) -> Change:
    return _insert_below(op.whole_place, indented(op.whole_place, lines))


def insert_at_start(block: Block, lines: Sequence[str]) -> Change:
    return insert_before(block.ops[0], lines) if block.ops else insert_at_end(block, lines)


def insert_at_end(block: Block, lines: Sequence[str]) -> Change:
    if block.ops:
        return insert_after(block.ops[-1], lines)
    assert block.region is not None
    brace = block.region.place
    opener = Place(brace.segment, Span(block.label.start, block.label.end)) if block.label else brace
    return insert_inside(brace, opener, indented(brace, lines, 1))


def insert_inside(brace: Place, opener: Place, lines: Sequence[str]) -> Change:
    """Inserts indented lines after `opener`, which is a region's `brace` or a label in that region."""
    change = _insert_below(opener, lines)
    text = brace.segment.text
    closer = skip_spaces(text, opener.span.end)
    if text.startswith("}", closer):
        return Change(Place(brace.segment, Span(opener.span.end, closer)), f"{change.text}\n{indentation(brace)}")
    return change


def remove_op(op: Op) -> Change:
    """Removes an op, and its line if nothing else is on it. Comments are kept."""
    text, start, end = _text_and_next_line(op.segment), op.node.start, op.node.end
    rest = _REST_OF_LINE.match(text, end)
    if rest and not rest[1] and _starts_line(op):
        return Change(Place(op.segment, Span(line_start(text, start), rest.end())), "")
    if rest and not rest[1]:
        return remove_clause(op.whole_place)
    return Change(Place(op.segment, Span(start, skip_spaces(text, end))), "")


def _insert_below(place: Place, lines: Sequence[str]) -> Change:
    # The space at the end of a line may be the CR of a CRLF, so nothing is inserted there.
    if rest := _REST_OF_LINE.match(_text_and_next_line(place.segment), place.span.end):
        return _insertion(place.segment, rest.end(), "".join(f"{line}\n" for line in lines))
    return append(place, "".join(f"\n{line}" for line in lines))


def _text_and_next_line(segment: Segment) -> str:
    """Returns the text that a change may touch. A segment is reused only together with its lookahead."""
    return segment.text + (segment.lookahead or "")


def _starts_line(op: Op) -> bool:
    start = line_start(op.segment.text, op.node.start)
    return op.node.start == 0 or (start > 0 and not op.segment.text[start : op.node.start].strip())


# ---- Attributes


def with_attribute(op: Op, entry: str) -> Change | None:
    """Sets `name` or `name = value` in the op's dictionary, where LLVM would print it. Returns None if it cannot."""
    layout, name = op.node.layout, entry.partition("=")[0].strip()
    if not op.is_readable or layout.dictionary_gap is None:
        return None
    if name in op.fields.dictionary_of:
        return Change(op.attribute_place(name), entry)
    gap, has_keyword = layout.dictionary_gap
    keys = [key for key, token in op.fields.dictionary_of.items() if token >= gap]
    if op.definition and name in op.definition.attributes:
        # In generic form an op's own attributes are its properties.
        keys = [key for key, token in op.fields.dictionary_of.items() if token < gap] or keys
    if later := [key for key in keys if key > name]:
        return prepend(op.attribute_place(later[0]), f"{entry}, ")
    if keys:
        return append(op.attribute_place(keys[-1]), f", {entry}")
    if empty := op.empty_dictionary_place():
        return Change(empty, f"{{{entry}}}")
    return append(op.token_end_place(gap - 1), f" {'attributes ' * has_keyword}{{{entry}}}")


def without_attribute(op: Op, name: str) -> Change | None:
    """Removes a dictionary entry, or a clause that holds only that attribute. Returns None if there is neither."""
    token = op.fields.dictionary_of.get(name)
    if token is None:
        slot = op.definition.attributes.get(name) if op.definition and name in op.attributes else None
        place = op.clause_place(name)
        is_clause = slot and slot.clause and place.text.startswith(slot.clause) and "%" not in place.text
        return remove_clause(place) if is_clause else None
    entries = [op.attributes[key] for key, other in op.fields.dictionary_of.items() if other == token]
    if len(entries) > 1:
        return Change(op.place_within(token, _with_comma(op.attributes[name], entries)), "")
    first = token - (op.node.tokens[token - 1] == "attributes")
    return remove_clause(Place(op.segment, Span(op.token_place(first).span.start, op.token_place(token).span.end)))


def _with_comma(entry: Attribute, entries: Iterable[Attribute]) -> Span:
    spans = sorted(other.span for other in entries)
    index = spans.index(entry.span)
    return Span(spans[index - 1].end, entry.span.end) if index else Span(entry.span.start, spans[1].start)

"""The syntax tree. Offsets count from the start of their segment, so an edit elsewhere changes nothing."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from sys import intern
from typing import NamedTuple

from omp_acc_lsp.syntax.formats.layout import OpLayout, Tokens
from omp_acc_lsp.syntax.tokens import skip_trivia
from omp_acc_lsp.text.spans import Related, Span

# This represents a whole region among an op's tokens.
REGION_TOKEN = intern("{…}")
_FEW_TOKENS = 50


@dataclass(slots=True, eq=False)
class Node:
    """An op, or the label of a block."""

    name: str
    start: int
    end: int
    tokens: tuple[str, ...]
    layout: OpLayout
    regions: Sequence[RegionNode] = ()
    known_spans: Sequence[Span] = ()  # token spans relative to `start`, cached only for an op with very many

    def token_spans(self, text: str) -> Iterator[Span]:
        """Yields the span of each token. The spans are not stored, since few are ever needed."""
        regions = iter(self.regions)
        position = self.start
        for token in self.tokens:
            if token is REGION_TOKEN:
                span = next(regions).span
            else:
                start = skip_trivia(text, position)
                span = Span(start, start + len(token))
            position = span.end
            yield span

    def span_of(self, text: str, tokens: Tokens) -> Span:
        """Returns the span of some tokens.

        An index past the end means the last token, and a region counts as its `{`.
        """
        first, last = (min(index, len(self.tokens) - 1) for index in (tokens.first, max(tokens.stop - 1, tokens.first)))
        if last < _FEW_TOKENS:
            spans: Sequence[Span] = [*islice(self.token_spans(text), last + 1)]
            origin = 0
        else:
            self.known_spans = self.known_spans or [span.shifted(-self.start) for span in self.token_spans(text)]
            spans, origin = self.known_spans, self.start
        end = min(spans[last].start + 1, spans[last].end) if self.tokens[last] is REGION_TOKEN else spans[last].end
        return Span(origin + spans[first].start, origin + end)


class BlockNode(NamedTuple):
    label: Node | None
    ops: list[Node]


@dataclass(slots=True, eq=False)
class RegionNode:
    span: Span
    blocks: list[BlockNode]
    is_whole: bool = True  # false if a brace is missing, or the inside was skipped


class ParseError(NamedTuple):
    """A syntax error, with its position in the text."""

    span: Span
    message: str
    related: tuple[Related, ...] = ()
    replacement: str | None = None  # a suggested new text for `span`
    code: str = "syntax-error"


class Alias(NamedTuple):
    name: str  # with its `#` or `!`
    span: Span
    value: str

    def value_span(self, text: str) -> Span:
        """Returns the span of the value in `text`, which is the text of the alias's segment."""
        start = skip_trivia(text, skip_trivia(text, self.span.end) + len("="))
        return Span(start, start + len(self.value))


class Unclosed(NamedTuple):
    """The only ops of a segment in which braces are missing, and the lookahead that it has once they are there."""

    span: Span
    lookahead: str


@dataclass(slots=True, eq=False)
class Segment:
    """The unit of reuse: one op of a module with all that is inside it, or a piece between such ops.

    `kind` is `op`, `module` (up to its opening brace), `end` (of a module), `aliases` or `other`. Its text starts with
    the whitespace and comments before it.
    """

    kind: str
    text: str
    node: Node | None = None
    aliases: Sequence[Alias] = ()
    locations: Sequence[Alias] = ()  # location aliases are kept apart, since there are very many
    parse_errors: Sequence[ParseError] = ()
    # This is the text after the segment that the parser looked at, or None if it may have looked anywhere.
    lookahead: str | None = field(default=None, repr=False)
    is_shared: bool = False  # set if two forks of an analysis use it, so that neither may change its nodes
    is_well_indented: bool = False  # set if its indentation suggests no missing brace, outside `unclosed`
    unclosed: Unclosed | None = None  # set if a brace went missing in an edit that was reparsed in place
    index_hint: int = field(default=0, repr=False)  # where a snapshot last found it among its segments

    @property
    def is_ordinary(self) -> bool:
        """Whether it is an op with no syntax error or result, so that nothing about the whole chunk depends on it."""
        is_valid_op = self.kind == "op" and not self.parse_errors and self.lookahead is not None
        return is_valid_op and not (self.node and self.node.layout.result_names)


@dataclass
class Segments:
    """A sequence of segments. Walking them all would be the slowest part of an edit, so their starts are kept too."""

    items: list[Segment] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    unusual: list[int] = field(default_factory=list)  # the indices of those that are not ordinary

    @property
    def end(self) -> int:
        return self.starts[-1] + len(self.items[-1].text) if self.items else 0

    def append(self, segment: Segment) -> None:
        self.unusual += [] if segment.is_ordinary else [len(self.items)]
        segment.index_hint = len(self.items)
        self.starts.append(self.end)
        self.items.append(segment)

    def extend(self, other: Segments, run: range, start: int) -> None:
        """Appends a run of the segments of `other`, which then begins at `start`."""
        if not run:
            return
        unusual = other.unusual[bisect_left(other.unusual, run.start) : bisect_left(other.unusual, run.stop)]
        self.unusual += map((len(self.items) - run.start).__add__, unusual)
        starts, distance = other.starts[run.start : run.stop], start - other.starts[run.start]
        self.starts += [offset + distance for offset in starts] if distance else starts
        self.items += other.items[run.start : run.stop]

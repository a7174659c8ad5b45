"""The syntax tree. Offsets count from the start of their segment, so an edit elsewhere changes nothing."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from omp_acc_lsp.syntax.formats.layout import OpLayout, Tokens
from omp_acc_lsp.syntax.tokens import skip_trivia
from omp_acc_lsp.text.spans import Related, Span

# Stands among an op's tokens for a whole region.
REGION_TOKEN = "{…}"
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
    known_spans: Sequence[Span] = ()  # of its tokens, from its start; kept only if it has very many

    def token_spans(self, text: str) -> Iterator[Span]:
        """Found again when asked for, since few ever are."""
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
        """A run past the last token is that token. Of a region, only the opening brace counts."""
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
    """A slip in the text."""

    span: Span
    message: str
    related: tuple[Related, ...] = ()
    replacement: str | None = None  # a guess at what `span` should be
    code: str = "syntax-error"


class Alias(NamedTuple):
    name: str  # with its `#` or `!`
    span: Span
    value: str

    def value_span(self, text: str) -> Span:
        """`text` is that of its segment."""
        start = skip_trivia(text, skip_trivia(text, self.span.end) + len("="))
        return Span(start, start + len(self.value))


@dataclass(slots=True, eq=False)
class Segment:
    """The unit of reuse: one op of a module with all that is inside it, or a piece between such ops.

    `kind` is `op`, `module` (up to its opening brace), `end` (of a module), `aliases` or `other`.
    Its text starts with the blanks and comments before it.
    """

    kind: str
    text: str
    node: Node | None = None
    aliases: Sequence[Alias] = ()
    locations: Sequence[Alias] = ()  # aliases too, but there are very many and no rule looks into them
    parse_errors: Sequence[ParseError] = ()
    # The text after it that the parser looked at; None if it may have looked anywhere.
    lookahead: str | None = field(default=None, repr=False)
    is_shared: bool = False  # between two lines of edits, so that neither may change its nodes

    @property
    def is_ordinary(self) -> bool:
        """An op without a slip or a result, which nothing about its chunk as a whole depends on."""
        is_sound_op = self.kind == "op" and not self.parse_errors and self.lookahead is not None
        return is_sound_op and not (self.node and self.node.layout.result_names)


@dataclass
class Segments:
    """In a row. Going through them all takes longer than all the rest of an edit, so what is needed is kept beside."""

    items: list[Segment] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    unusual: list[int] = field(default_factory=list)  # the indices of those that are not ordinary

    @property
    def end(self) -> int:
        return self.starts[-1] + len(self.items[-1].text) if self.items else 0

    def append(self, segment: Segment) -> None:
        self.unusual += [] if segment.is_ordinary else [len(self.items)]
        self.starts.append(self.end)
        self.items.append(segment)

    def extend(self, other: Segments, run: range, start: int) -> None:
        """By a run of `other`, which then begins at `start`."""
        if not run:
            return
        unusual = other.unusual[bisect_left(other.unusual, run.start) : bisect_left(other.unusual, run.stop)]
        self.unusual += map((len(self.items) - run.start).__add__, unusual)
        self.starts += map((start - other.starts[run.start]).__add__, other.starts[run.start : run.stop])
        self.items += other.items[run.start : run.stop]

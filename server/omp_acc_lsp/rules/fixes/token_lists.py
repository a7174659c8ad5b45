"""Finds and extends the lists in the tokens of a label, or of an op that may have a syntax error."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.rewrite.editing import Change, append, prepend
from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.syntax.tree import Node
from omp_acc_lsp.text.spans import Span

_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class TokenView:
    """The tokens of `op`, or of a `label` in it, with their places."""

    def __init__(self, op: Op, label: Node | None = None) -> None:
        self._segment = op.segment
        self._node = label or op.node
        self.tokens = self._node.tokens

    @cached_property
    def _spans(self) -> list[Span]:
        return list(self._node.token_spans(self._segment.text))

    def place(self, first: int, stop: int | None = None) -> Place:
        """Returns the place of one token, or of those up to `stop`. A region counts as one token."""
        last = first if stop is None else stop - 1
        return Place(self._segment, Span(self._spans[first].start, self._spans[last].end))

    def text(self, run: Tokens) -> str:
        return self.place(*run).text

    def outermost(self, run: Tokens, token: str) -> Iterator[int]:
        """Yields the indices at which `token` appears in `run` outside all brackets."""
        depth = 0
        for index in range(*run):
            if depth == 0 and self.tokens[index] == token:
                yield index
            depth += _DEPTH.get(self.tokens[index], 0)

    def inside(self, opener: int) -> Tokens:
        """Returns the tokens between a `(` and its `)`."""
        rest = Tokens(opener + 1, len(self.tokens))
        return Tokens(rest.first, next(self.outermost(rest, ")"), rest.stop))

    def items(self, run: Tokens) -> list[Tokens]:
        commas = list(self.outermost(run, ","))
        starts = [run.first, *(comma + 1 for comma in commas)]
        return list(map(Tokens, starts, [*commas, run.stop])) if run.first < run.stop else []

    def halves(self, run: Tokens) -> tuple[Tokens, Tokens] | None:
        """Returns the two sides of `values : types`."""
        colon = max(self.outermost(run, ":"), default=run.first)
        is_between = run.first < colon < run.stop - 1
        return (Tokens(run.first, colon), Tokens(colon + 1, run.stop)) if is_between else None

    def insert(self, run: Tokens, new: Mapping[int, Sequence[str]]) -> Iterator[Change]:
        """Adds to a list. The keys of `new` say how many of the present items come before each addition."""
        items = self.items(run)
        for position, texts in new.items():
            if position < len(items):
                yield prepend(self.place(items[position].first), f"{', '.join(texts)}, ")
            else:
                yield append(self.place(run.stop - 1), ", " * bool(items) + ", ".join(texts))

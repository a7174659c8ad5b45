"""Splits a chunk into segments. It reuses those that an edit has left alone, and reads only the text near the edit."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from omp_acc_lsp.syntax.formats.shapes import Shapes
from omp_acc_lsp.syntax.limits import MAX_SYNTAX_ERRORS, past_limit
from omp_acc_lsp.syntax.parser.chunks import Code, Source
from omp_acc_lsp.syntax.parser.reparsing import ReparsedOps
from omp_acc_lsp.syntax.parser.reuse import Reuse
from omp_acc_lsp.syntax.parser.segments import Parser
from omp_acc_lsp.syntax.tokens import skip_trivia
from omp_acc_lsp.syntax.tree import Segment, Segments
from omp_acc_lsp.text.spans import Span

_UNMATCHED_BRACES = {"end": 1, "module": -1}
# This many characters after the edited segments are read too. If the parser needs more, it gets all the rest.
_MARGIN = 50_000


class ChunkParser:
    """Parses one chunk of `code`. Offsets count from the start of the whole text."""

    def __init__(self, code: Code, span: Span, shapes: Shapes, reuse: Reuse) -> None:
        self._code = code
        self._span = span
        self._shapes = shapes
        self._reuse = reuse
        self._balance = cache(partial(code.brace_balance, span))
        self._window: Parser | None = None
        self.reparsed_ranges: dict[Segment, ReparsedOps] = {}
        # The indices of the new segments. It is None unless all the others have the same index as before.
        self.replaced: list[int] | None = []

    def segments(self, on_reaching: Callable[[int], None], parsed: dict[int, Segment] | None = None) -> Segments:
        """`parsed` has the segments of an interrupted run on the same text, by their offsets, and gets the new ones."""
        found, errors, parsed = Segments(), 0, {} if parsed is None else parsed
        while True:
            position, counted = self._span.start + found.end, len(found.unusual)
            if run := self._reused(position):
                self.replaced = self.replaced if run.start == len(found.items) else None
                found.extend(self._reuse.earlier, run, found.end)
            elif segment := parsed.get(position) or self._new_segment(position):
                if self.replaced is not None:
                    self.replaced.append(len(found.items))
                found.append(parsed.setdefault(position, segment))
                on_reaching(position)
            else:
                return found
            for index in found.unusual[counted:]:
                errors += len(found.items[index].parse_errors) + _UNMATCHED_BRACES.get(found.items[index].kind, 0)
                if errors >= MAX_SYNTAX_ERRORS:
                    read, self.replaced = Segments(), None
                    read.extend(found, range(index + 1), 0)
                    read.append(_unread(self._code.slice(self._span.start + read.end, self._span.end)))
                    return read

    def _reused(self, position: int) -> range:
        reuse = self._reuse
        if not reuse.earlier.items:
            return range(0)
        if run := reuse.take_untouched(position, self._span.end):
            return run
        window = self._window_at(position)
        return reuse.take_same(window.text, position - window.start, is_whole=window.end == self._span.end)

    def _window_at(self, position: int) -> Parser:
        window = self._window
        if window is None or window.end < min(position + _MARGIN // 2, self._span.end):
            window = self._open_window(position, self._reuse.end_of_edited(position, self._span.end) + _MARGIN)
        return window

    def _open_window(self, position: int, end: int) -> Parser:
        start, end = position, min(end, self._span.end)
        if (start, end) != self._span:
            start, end = self._code.buffer.lines_around(Span(start, end))
            start, end = max(start, self._span.start), min(end, self._span.end)
        self._window = Parser(Source(start, self._code.slice(start, end)), self._shapes, self._balance)
        return self._window

    def _new_segment(self, position: int) -> Segment | None:
        window = self._window_at(position)
        earlier = self._reuse.edited_at(position)
        if earlier and (reparsed := window.reparsed(earlier, position - window.start, self._code.difference)):
            segment, self.reparsed_ranges[segment] = reparsed
            return segment
        found = window.segment_at(position - window.start)
        if window.end < self._span.end and window.may_have_seen_end:
            window = self._open_window(position, self._span.end)
            found = window.segment_at(position - window.start)
        return found


def _unread(rest: str) -> Segment:
    start = skip_trivia(rest, 0)
    message = f"there are {MAX_SYNTAX_ERRORS:,} syntax errors up to here, so the rest is not read"
    return Segment("other", rest, parse_errors=[past_limit(Span(start, min(start + 1, len(rest))), message)])

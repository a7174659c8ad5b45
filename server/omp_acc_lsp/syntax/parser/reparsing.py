"""After an edit inside a long op, scans only the ops that it touched, and splices them into the existing tree.

The tree changes in place, so the segment that it belonged to must not be read again.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from omp_acc_lsp.syntax.limits import MAX_SYNTAX_ERRORS
from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.syntax.parser.braces import MissingBracesError
from omp_acc_lsp.syntax.parser.brackets import brace_balance
from omp_acc_lsp.syntax.parser.chunks import Difference
from omp_acc_lsp.syntax.parser.reuse import lookahead_at
from omp_acc_lsp.syntax.parser.scanner import Scanner
from omp_acc_lsp.syntax.tokens import skip_trivia
from omp_acc_lsp.syntax.tree import BlockNode, Node, ParseError, RegionNode, Segment, Unclosed
from omp_acc_lsp.text.spans import Related, Span

# A shorter op is scanned from scratch in about the same time.
MIN_REPARSED_LENGTH = 4_000

_start_of, _end_of = attrgetter("start"), attrgetter("end")


class ReparsedOps(NamedTuple):
    earlier: Segment
    path: list[Node]  # the ops around it, outermost first
    block: BlockNode
    first: int  # the index in the block of the first new op
    removed: int
    added: int


class _NotInPlaceError(Exception):
    """The result depends on text outside the op."""


class _Site(NamedTuple):
    """A block that contains the whole edit."""

    path: list[Node]
    indents: list[int]
    region: RegionNode
    block: BlockNode

    def boundary(self, index: int) -> int:
        """Returns where the text of the op at `index` starts, including the whitespace before it."""
        before = self.block.ops[index - 1] if index else self.block.label
        return before.end if before else self.region.span.start + 1


class Reparser:
    """Reparses a part of one segment, which starts at `base` in the new chunk `text`. `edit` counts from there."""

    def __init__(
        self, earlier: Segment, lookahead: str, text: str, base: int, edit: Difference, scanner: Callable[..., Scanner]
    ) -> None:
        if earlier.unclosed:  # any edit may change where the missing braces are assumed
            start, end = min(edit.start, earlier.unclosed.span.start), max(edit.old_end, earlier.unclosed.span.end)
            edit = Difference(start, end, end + edit.growth)
        self._earlier = earlier
        self._lookahead = lookahead
        self._text = text
        self._base = base
        self._edit = edit
        self._scanner = scanner
        self._own_text = text[base : base + len(earlier.text) + edit.growth]
        self._allowance = len(self._own_text)  # after this many characters, scanning the whole op is quicker

    def reparsed(self, indent: int) -> tuple[Segment, ReparsedOps] | None:
        with suppress(MissingBracesError, _NotInPlaceError):
            return next(filter(None, map(self._reparse_at, reversed(list(self._sites(indent))))), None)
        return None

    def _sites(self, indent: int) -> Iterator[_Site]:
        """Yields the blocks that contain the edit, outermost first."""
        (start, end, _), text, node = self._edit, self._earlier.text, self._earlier.node
        path, indents = [], [indent]
        while node is not None:
            path.append(node)
            region = next((one for one in node.regions if one.span.start < start and end < one.span.end), None)
            if region is None or not region.is_whole or not region.blocks:
                return
            block = region.blocks[max(bisect_right(region.blocks, start, key=_start_of_block) - 1, 0)]
            yield (site := _Site(path[:], indents[:], region, block))
            index = bisect_right(block.ops, start, key=_start_of) - 1
            line_indent = lines.indentation(text, site.boundary(index), block.ops[index].start) if index >= 0 else None
            node = None if line_indent is None else block.ops[index]
            indents.append(line_indent or 0)

    def _reparse_at(self, site: _Site) -> tuple[Segment, ReparsedOps] | None:
        ops, edit = site.block.ops, self._edit
        first, stop = bisect_left(ops, edit.start, key=_end_of), bisect_left(ops, edit.old_end, key=_end_of) + 1
        while first >= 0 and not self._parses_as_before(site, first):
            first -= 1
        if first < 0 or not ops:
            return None
        # The last op may now take the line after it, or an edit may lie behind the last op of the block.
        for stop in (min(stop, len(ops)), min(stop + 1, len(ops))):  # noqa: B020
            old = Span(site.boundary(first), ops[stop - 1].end)
            if old.end < edit.old_end:
                return None
            new = Span(old.start, old.end + edit.growth).shifted(self._base)
            self._allowance -= new.end - new.start
            if self._allowance < 0:
                return None
            missing = self._missing_braces(site, new)
            scanner = self._scanner(missing)
            nodes = scanner.ops_between(new, self._base + site.region.span.start, site.indents)
            if scanner.repair.asked_for_balance:
                raise _NotInPlaceError
            if scanner.repair.saw_odd_closer or scanner.gave_up_on_bracket or not scanner.repair.is_spent:
                return None
            found = scanner.parse_errors(self._own_text, new.shifted(-self._base))
            if nodes and (parse_errors := self._merged_errors(old, found)) is not None:
                segment = Segment(self._earlier.kind, self._own_text, self._earlier.node, parse_errors=parse_errors)
                segment.is_well_indented = self._earlier.is_well_indented and not scanner.repair.saw_chance
                if missing:
                    segment.unclosed = Unclosed(Span(nodes[0].start, nodes[-1].end), self._lookahead)
                else:
                    segment.lookahead = self._lookahead
                return segment, self._commit(site, first, stop, nodes)
        return None

    def _missing_braces(self, site: _Site, span: Span) -> int:
        """Returns how many braces a scan of the whole op would find missing, if only the ops in `span` lack any."""
        if (balance := brace_balance(self._text[slice(*span)])) <= 0:
            return 0
        end = self._base + len(self._own_text)
        if self._earlier.is_well_indented and self._scanner().would_stop_at(end, site.indents[0]):
            try:
                self._scanner(stop=span.end).ops_between(span, self._base + site.region.span.start, site.indents)
            except MissingBracesError as missing:
                if missing.count - len(site.indents) == balance:
                    return balance
        return 0

    def _parses_as_before(self, site: _Site, index: int) -> bool:
        """Returns whether the text before the op at `index` still parses as it did."""
        old, new, position = self._earlier.text, self._own_text, site.boundary(index)
        ahead = lookahead_at(old, position)
        if position > self._edit.start or ahead is None:
            return False
        if position + len(ahead) <= self._edit.start:
            return True
        before = site.block.ops[index - 1] if index else site.block.label or site.path[-1]
        has_syntax_error = before.layout.failure or any(
            before.start <= parse_error.span.start <= position for parse_error in self._earlier.parse_errors
        )
        is_after_brace = not index and not site.block.label
        return not has_syntax_error and all(_starts_op(text, position, is_after_brace) for text in (old, new))

    def _merged_errors(self, old: Span, found: list[ParseError]) -> list[ParseError] | None:
        """Merges the earlier errors with the new ones. Returns None if one lies only partly in the rescanned ops."""

        def moved(span: Span) -> Span:
            return span.shifted(self._edit.growth) if span.start >= old.end else span

        kept = []
        for parse_error in self._earlier.parse_errors:
            spans = [parse_error.span, *(span for span, _ in parse_error.related)]
            if all(span.end <= old.start or span.start >= old.end for span in spans):
                related = tuple(Related(moved(span), message) for span, message in parse_error.related)
                kept.append(parse_error._replace(span=moved(parse_error.span), related=related))
            elif not all(old.start <= span.start and span.end <= old.end for span in spans):
                return None
        if max(len(self._earlier.parse_errors), len(kept + found)) >= MAX_SYNTAX_ERRORS:
            return None
        return sorted(kept + found, key=lambda parse_error: parse_error.span)

    def _commit(self, site: _Site, first: int, stop: int, nodes: list[Node]) -> ReparsedOps:
        ops, earlier = site.block.ops, self._earlier
        # An op that was scanned only because the edit is next to it is kept, along with all that is known about it.
        edit, moved_from = self._edit, ops[stop - 1].end
        while nodes and first < stop and nodes[0].end == ops[first].end <= edit.start:
            first, nodes = first + 1, nodes[1:]
        if nodes and first < stop and _is_only_moved(ops[stop - 1], nodes[-1], earlier.text, edit):
            stop, nodes, moved_from = stop - 1, nodes[:-1], ops[stop - 1].start
        _shift(site.path[:1], moved_from, edit.growth)
        ops[first:stop] = nodes
        earlier.lookahead = earlier.unclosed = None  # so that it is never reused
        return ReparsedOps(earlier, site.path, site.block, first, stop - first, len(nodes))


def _is_only_moved(old: Node, new: Node, old_text: str, edit: Difference) -> bool:
    """Returns whether the edit only shifted the op. How it parses also depends on the indentation of its line."""
    return old.start + edit.growth == new.start and old_text.find("\n", edit.old_end, old.start) >= 0


def _start_of_block(block: BlockNode) -> int:
    return block.label.start if block.label else 0


def _starts_op(text: str, position: int, is_after_brace: bool) -> bool:
    """Returns whether an op starts on a line of its own, so clearly that it cannot be taken for anything else."""
    start = skip_trivia(text, position)
    if lines.indentation(text, position, start) is None or (is_after_brace and lines.key_at(text, start)):
        return False
    return lines.OP_START.match(text, start) is not None


def _shift(nodes: Iterable[Node], offset: int, distance: int) -> None:
    """Shifts every position after `offset` by `distance`."""
    for node in nodes:
        node.end += distance
        if node.start >= offset:
            node.start += distance
        for region in node.regions:
            node.known_spans = ()
            start, end = region.span
            if end > offset:
                region.span = Span(start + distance * (start >= offset), end + distance)
                for label, ops in region.blocks:
                    if label and label.start >= offset:
                        _shift([label], offset, distance)
                    _shift(ops if start >= offset else ops[bisect_right(ops, offset, key=_end_of) :], offset, distance)

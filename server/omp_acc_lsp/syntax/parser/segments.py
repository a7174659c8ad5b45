"""Parses one segment at a time."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial

from omp_acc_lsp.syntax.formats.shapes import Shapes
from omp_acc_lsp.syntax.parser import lines, reparsing
from omp_acc_lsp.syntax.parser.braces import BraceRepair, MissingBracesError
from omp_acc_lsp.syntax.parser.brackets import brace_balance
from omp_acc_lsp.syntax.parser.characters import with_bad_characters
from omp_acc_lsp.syntax.parser.chunks import Difference, Source
from omp_acc_lsp.syntax.parser.reparsing import ReparsedOps, Reparser
from omp_acc_lsp.syntax.parser.reuse import lookahead_at
from omp_acc_lsp.syntax.parser.scanner import Scanner
from omp_acc_lsp.syntax.parser.whole_lines import WholeLines
from omp_acc_lsp.syntax.tokens import QUOTED, STRING_OR_COMMENT, is_location, skip_trivia
from omp_acc_lsp.syntax.tree import Alias, ParseError, Segment
from omp_acc_lsp.text.spans import Span

_RESOURCES = re.compile(rf'\{{-#(?:[^"/#]++|{STRING_OR_COMMENT}|(?!#-\}}).)*+#-\}}')
_PLAIN_LOCATION = re.compile(rf"loc\({QUOTED}:[0-9]++:[0-9]++\)(?=\n#)")


def parse(text: str, shapes: Shapes) -> list[Segment]:
    """Returns the segments of a short text, which cover it from its start without gaps."""
    parser, segments, position = Parser(Source(0, text), shapes, cache(partial(brace_balance, text))), [], 0
    while segment := parser.segment_at(position):
        segments.append(segment)
        position += len(segment.text)
    return segments


class Parser:
    """Parses the segments in a chunk, or in some lines of one. Positions count from the start of that text."""

    def __init__(self, source: Source, shapes: Shapes, balance: Callable[[], int]) -> None:
        """`balance` counts the braces of the whole chunk."""
        self.start, self.text = source
        self.end = self.start + len(self.text)
        self.may_have_seen_end = False  # whether more text could have changed the latest segment
        self._shapes = shapes
        self._balance = balance
        self._whole_lines = WholeLines(shapes, source.text)

    def reparsed(self, earlier: Segment, base: int, edit: Difference) -> tuple[Segment, ReparsedOps] | None:
        """Changes a long op in place, if that can be done. `edit` is inside it, in offsets of the whole file."""
        if earlier.kind != "op" or earlier.is_shared or len(earlier.text) < reparsing.MIN_REPARSED_LENGTH:
            return None
        end = base + len(earlier.text) + edit.growth
        lookahead = earlier.unclosed.lookahead if earlier.unclosed else earlier.lookahead
        if lookahead is None or end > len(self.text) or lookahead != lookahead_at(self.text, end):
            return None
        reparser = Reparser(
            earlier, lookahead, self.text, base, edit.shifted(-self.start - base), partial(self._scanner, base)
        )
        return reparser.reparsed(self._indentation(base, skip_trivia(self.text, base)))

    def segment_at(self, base: int) -> Segment | None:
        self.may_have_seen_end = True
        segment = self._segment(base)
        if segment and segment.lookahead:
            self.may_have_seen_end = not segment.lookahead.endswith("\n")
        return segment

    def _scanner(self, base: int, budget: int = 0, stop: int | None = None) -> Scanner:
        """`budget` is for the repair of braces. With `stop`, the scanner takes the text to end there."""
        text = self.text[:stop]
        whole_lines = self._whole_lines if stop is None else WholeLines(self._shapes, text)
        return Scanner(self._shapes, text, base, BraceRepair(self._balance, budget), whole_lines)

    def _segment(self, base: int) -> Segment | None:
        text = self.text
        start = skip_trivia(text, base)
        if start == len(text):
            parse_errors = with_bad_characters([], text[base:])
            return Segment("other", text[base:], parse_errors=parse_errors) if parse_errors else None
        if lines.ALIAS_START.match(text, start):
            return self._aliases(base, start)
        if text.startswith(lines.RESOURCES_START, start):
            return self._resources(base, start)
        return self._op(base, start)

    def _op(self, base: int, start: int) -> Segment:
        text = self.text
        indent = self._indentation(base, start)
        scanner = unrepaired = self._scanner(base)
        first = unrepaired.repair
        try:
            node = scanner.outermost_op(start, indent)
            budget = min(first.balance(), 0) if self._seems_to_go_on(scanner, first, indent) else 0
        except MissingBracesError as missing:
            budget = missing.count
        if budget:
            scanner = self._scanner(base, budget)
            node = scanner.outermost_op(start, indent)
        kind = "module" if scanner.opened_module else {"}": "end", "^": "other"}.get(text[start], "op")
        own_text = text[base : scanner.position]
        has_unbounded_lookahead = budget or first.asked_for_balance or scanner.gave_up_on_bracket
        lookahead = None if has_unbounded_lookahead else lookahead_at(text, scanner.position)
        if budget > 0:
            self.may_have_seen_end = not all(map(self._stopped_early, (unrepaired, scanner)))
        parse_errors = scanner.parse_errors(own_text, Span(0, len(own_text)))
        return Segment(
            kind, own_text, node, parse_errors=parse_errors, lookahead=lookahead, is_well_indented=not first.saw_chance
        )

    def _stopped_early(self, scanner: Scanner) -> bool:
        return not scanner.gave_up_on_bracket and (lookahead_at(self.text, scanner.position) or "").endswith("\n")

    def _indentation(self, base: int, start: int) -> int:
        return lines.indentation(self.text, base, start) or 0

    def _seems_to_go_on(self, scanner: Scanner, repair: BraceRepair, indent: int) -> bool:
        """Returns whether what follows an op is indented as if it were still inside."""
        position = skip_trivia(self.text, scanner.position)
        if scanner.opened_module or position == len(self.text):
            return False
        following = lines.indentation(self.text, scanner.position, position)
        if (following is not None and following > indent) or self.text[position] == "^":
            return True
        return self.text[position] == "}" and (repair.saw_odd_closer or following is None)

    def _aliases(self, base: int, start: int) -> Segment:
        """Parses a run of aliases. There can be tens of thousands, so a run ends at each name that ends in `00`."""
        text, end = self.text, base
        aliases: list[Alias] = []
        parse_errors: list[ParseError] = []
        has_unbounded_lookahead = False
        while head := lines.ALIAS_START.match(text, start):
            value_start = skip_trivia(text, head.end())
            if location := _PLAIN_LOCATION.match(text, value_start):
                end = location.end()
            else:
                scanner = self._scanner(base)
                end = scanner.alias_value(head.end(), self._indentation(end, start))
                parse_errors += scanner.parse_errors("", Span(0, 0))
                has_unbounded_lookahead |= scanner.gave_up_on_bracket
            aliases.append(Alias(head[1], Span(*head.span(1)).shifted(-base), text[value_start:end]))
            if head[1].endswith("00"):
                break
            start = skip_trivia(text, end)
        lookahead = None if has_unbounded_lookahead else lookahead_at(text, end)
        locations = [alias for alias in aliases if is_location(alias.value)]
        others = [alias for alias in aliases if not is_location(alias.value)] if len(locations) < len(aliases) else []
        parse_errors = with_bad_characters(parse_errors, text[base:end])
        return Segment("aliases", text[base:end], None, others, locations, parse_errors, lookahead)

    def _resources(self, base: int, start: int) -> Segment:
        """Parses a `{-# ... #-}` section, which holds data and no IR."""
        text = self.text
        if section := _RESOURCES.match(text, start):
            own_text = text[base : section.end()]
            parse_errors = with_bad_characters([], own_text)
            return Segment("other", own_text, parse_errors=parse_errors, lookahead=lookahead_at(text, section.end()))
        parse_error = ParseError(Span(start, start + 3).shifted(-base), "this section is never closed; expected `#-}`")
        return Segment("other", text[base:].rstrip(), parse_errors=[parse_error])

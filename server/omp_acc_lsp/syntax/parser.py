"""Cuts a text into chunks, and a chunk into segments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from omp_acc_lsp.syntax import lines
from omp_acc_lsp.syntax.braces import BraceRepair, MissingBracesError
from omp_acc_lsp.syntax.brackets import brace_balance
from omp_acc_lsp.syntax.reuse import Reuse, lookahead_at
from omp_acc_lsp.syntax.scanner import Scanner, WholeOp
from omp_acc_lsp.syntax.shapes import Shapes
from omp_acc_lsp.syntax.tokens import QUOTED, skip_trivia
from omp_acc_lsp.syntax.tree import Alias, Problem, Segment
from omp_acc_lsp.text.spans import Span

# The second form heads each dump of `--mlir-print-ir-after-all`.
_SEPARATOR = re.compile(r"// -----(?:[^\S\n]*|// IR Dump .*)$", re.MULTILINE)
_PLAIN_LOCATION = re.compile(rf"loc\({QUOTED}:[0-9]++:[0-9]++\)(?=\n#)")


class Source(NamedTuple):
    """The text between two `// -----` lines, which LLVM's tools read as a file of its own."""

    start: int
    text: str


def chunks_of(text: str) -> Iterator[Source]:
    # Neither of these moves any other character.
    text = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
    text = f"\n{text[1:]}" if text.startswith("\ufeff") else text
    start = position = 0
    while (position := text.find("// -----", position)) >= 0:
        separator = _SEPARATOR.match(text, position)
        if separator and not text[text.rfind("\n", 0, position) + 1 : position].strip():
            yield Source(start, text[start:position])
            start = separator.end()
        position += 1
    yield Source(start, text[start:])


def parse(text: str, shapes: Shapes, reuse: Reuse) -> list[Segment]:
    """The segments of one chunk, which follow each other from its start."""
    parser = _SegmentParser(text, shapes)
    segments: list[Segment] = []
    position = 0
    while segment := reuse.take(text, position) or parser.segment(position):
        segments.append(segment)
        position += len(segment.text)
    return segments


class _SegmentParser:
    def __init__(self, text: str, shapes: Shapes) -> None:
        self._text = text
        self._shapes = shapes
        self._balance = cache(partial(brace_balance, text))
        self._known_lines: dict[str, WholeOp] = {}  # compilers repeat many lines to the letter

    def _scanner(self, base: int, repair: BraceRepair) -> Scanner:
        return Scanner(self._shapes, self._text, base, repair, self._known_lines)

    def segment(self, base: int) -> Segment | None:
        text = self._text
        start = skip_trivia(text, base)
        if start == len(text):
            return None
        if lines.ALIAS_START.match(text, start):
            return self._aliases(base, start)
        if text.startswith(lines.RESOURCES_START, start):
            return self._resources(base, start)
        return self._op(base, start)

    def _op(self, base: int, start: int) -> Segment:
        text = self._text
        indent = self._indentation(base, start)
        scanner = self._scanner(base, first := BraceRepair(self._balance))
        try:
            node = scanner.outermost_op(start, indent)
            budget = min(first.balance(), 0) if self._seems_to_go_on(scanner, first, indent) else 0
        except MissingBracesError as missing:
            budget = missing.count
        if budget:
            scanner = self._scanner(base, BraceRepair(self._balance, budget))
            node = scanner.outermost_op(start, indent)
        kind = "module" if scanner.opened_module else {"}": "end", "^": "other"}.get(text[start], "op")
        own_text = text[base : scanner.position]
        looked_far = budget or first.asked_for_balance or scanner.gave_up_on_bracket
        lookahead = None if looked_far else lookahead_at(text, scanner.position)
        return Segment(kind, own_text, node, problems=scanner.problems(own_text), lookahead=lookahead)

    def _indentation(self, base: int, start: int) -> int:
        return lines.indentation(self._text, base, start) or 0

    def _seems_to_go_on(self, scanner: Scanner, repair: BraceRepair, indent: int) -> bool:
        """Whether what follows an op is indented as if it were still inside."""
        position = skip_trivia(self._text, scanner.position)
        if scanner.opened_module or position == len(self._text):
            return False
        following = lines.indentation(self._text, scanner.position, position)
        if (following is not None and following > indent) or self._text[position] == "^":
            return True
        return self._text[position] == "}" and (repair.saw_odd_closer or following is None)

    def _aliases(self, base: int, start: int) -> Segment:
        """A run of definitions. Debug locations come by the ten thousand, so a run ends at a name in `00`."""
        text, end = self._text, base
        aliases: list[Alias] = []
        problems: list[Problem] = []
        looked_far = False
        while head := lines.ALIAS_START.match(text, start):
            value_start = skip_trivia(text, head.end())
            if location := _PLAIN_LOCATION.match(text, value_start):
                end = location.end()
            else:
                scanner = self._scanner(base, BraceRepair(self._balance))
                end = scanner.alias_value(head.end(), self._indentation(end, start))
                problems += scanner.problems("")
                looked_far |= scanner.gave_up_on_bracket
            aliases.append(Alias(head[1], Span(*head.span(1)).shifted(-base), text[value_start:end]))
            if head[1].endswith("00"):
                break
            start = skip_trivia(text, end)
        lookahead = None if looked_far else lookahead_at(text, end)
        locations = [alias for alias in aliases if alias.value.startswith("loc(")]
        others = [alias for alias in aliases if not alias.value.startswith("loc(")]
        return Segment("aliases", text[base:end], None, others, locations, problems, lookahead)

    def _resources(self, base: int, start: int) -> Segment:
        """A `{-# ... #-}` section, which holds data and no IR."""
        text = self._text
        end = text.find("#-}", start + len(lines.RESOURCES_START))
        if end >= 0:
            return Segment("other", text[base : end + 3], lookahead=lookahead_at(text, end + 3))
        problem = Problem(Span(start, start + 3).shifted(-base), "this section is never closed; expected `#-}`")
        return Segment("other", text[base:].rstrip(), problems=[problem])

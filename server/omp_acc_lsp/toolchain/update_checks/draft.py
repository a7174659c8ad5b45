"""Writes the new directives for one run of FileCheck, around those that are kept."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.matching import Matcher
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.update_checks.alignment import Alignment, OldCheck
from omp_acc_lsp.toolchain.update_checks.output import Mention, Section
from omp_acc_lsp.toolchain.update_checks.rendering import Rendered, Renderer, Variable
from omp_acc_lsp.toolchain.update_checks.runs import Run
from omp_acc_lsp.toolchain.update_checks.selection import is_bare, is_construct, with_inputs

# What a kept pattern leaves out of a construct gets a check if it is more than types and braces.
_HAS_CLAUSE = re.compile(r"\w\(|\{\w|[%@]|^[ )]*[a-z]")
_LONGEST_GAP = 10


class NewCheck(NamedTuple):
    """A directive that is to be written."""

    slot: int  # the line of the test above which it goes
    kind: str
    pattern: str
    line: int  # of the output
    may_be_next: bool = False
    like: int | None = None  # the line of the test whose indentation it takes, if it is not that of the slot


class Draft:
    """Walks through the output as FileCheck will, so that it knows where each pattern is going to match."""

    def __init__(self, run: Run, alignment: Alignment, banned: Collection[int]) -> None:
        self.new: list[NewCheck] = []
        self.detached: list[OldCheck] = []  # kept, but no longer on the line after the match before it
        self._run, self._output, self._banned = run, run.output, banned
        self._matcher = Matcher(run.output.text, run.options.switches)
        self._renderer = Renderer(run.output, run.names, run.volatile, run.all_prefixes)
        self._cursor = self._label_end = 0  # in the output
        self._slots = run.region  # where the next new line may go
        self._previous: OldCheck | None = None
        self._exclusions: list[OldCheck] = []  # the `NOT` directives since then
        self._is_excluded = True  # whether they already stand after the last line
        self._may_label = True
        self._section: Section | None = None
        self._checked = {line for old in alignment.old for line in self._lines_of(old)}
        self._incomplete: set[int] = set()  # lines that have lost a `SAME`
        self._reserved = alignment.reserved_names()
        left_out = set(self._left_out(alignment))
        wanted = with_inputs(run.output, run.selected | {one.value.line for one in left_out}, self._checked)
        wanted |= {old.successor for old in alignment.old if old.successor is not None}
        self._contiguous = run.whole.union(*self._gaps(alignment))
        wanted |= self._contiguous | {value.line for value in alignment.inherited}
        self._wanted = sorted(wanted - self._checked - set(banned))
        self._renderer.inherited = alignment.inherited
        self._renderer.wanted = left_out.union(*(run.output.lines[line].mentions for line in self._wanted))
        self._renderer.texts = dict(one.partition("=")[::2] for one in run.options.definitions)
        for is_unordered, group in groupby(alignment.old, key=lambda old: old.kind == "DAG"):
            olds = list(group)
            for step in [[old for old in olds if old.is_kept]] if is_unordered else [[old] for old in olds]:
                self._take(step)
        self._advance(Span(len(run.output.text), len(run.output.text)), None)

    def _lines_of(self, old: OldCheck) -> range:
        if not old.matches:
            return range(0)
        line_at = self._output.line_at
        return range(line_at(old.matches[0].span.start), line_at(old.matches[-1].span.end) + 1)

    def _gaps(self, alignment: Alignment) -> Iterator[range]:
        """Yields the few lines that have come between a `NEXT` and the directive before it."""
        placed = [(old, span) for old in alignment.old if (span := alignment.extent(old))]
        for (_, before), (old, span) in pairwise(placed):
            gap = range(self._output.line_at(before.end) + 1, self._output.line_at(span.start))
            if old.kind == "NEXT" and len(gap) <= _LONGEST_GAP and all(self._output.lines[one].code for one in gap):
                yield gap

    def _left_out(self, alignment: Alignment) -> Iterator[Mention]:
        """Yields the operands that come after the last kept pattern on the line of a construct."""
        spans = (old.matches[-1].span for old in alignment.old if old.matches and old.kind != "DAG")
        for number, end in {self._output.line_at(span.end): span.end for span in spans}.items():
            line = self._output.lines[number]
            if number in self._run.selected and is_construct(line, self._output):
                yield from (one for one in line.mentions if one.span.start > end and one.value.token[0] == "%")

    def _take(self, olds: Sequence[OldCheck]) -> None:
        """Passes one old directive, or a group of `DAG` directives."""
        if not olds:
            return
        old, spans = olds[0], [match.span for one in olds for match in one.matches]
        if old.kind == "NOT":
            self._exclusions += [old] if old.is_kept else []
        elif old.successor is not None and old.successor not in self._banned:
            self._advance(self._output.lines[old.successor].span, old)
            self._slots, self._previous = range(old.line, old.line), old
            self._write(old.successor, is_tight=old.kind == "NEXT")
            self._slots = range(old.line + 1, old.line + 1)
        elif spans:
            self._advance(min(spans), old)
            self._keep(olds, Span(min(spans).start, max(span.end for span in spans)))
        elif old.kind == "SAME":
            self._incomplete.add(self._output.line_at(self._cursor))

    def _keep(self, olds: Sequence[OldCheck], span: Span) -> None:
        output, first = self._output, self._output.line_at(span.start)
        if olds[0].kind in ("NEXT", "EMPTY") and not self._is_adjacent(first):
            self.detached.append(olds[0])
        self._enter(output.lines[first].section)
        for name, captured in (item for old in olds for match in old.matches for item in match.captures.items()):
            mention = output.mention_at(captured)
            variable = Variable(name, bool(mention and mention.span != captured))
            self._renderer.define(variable, output.text[slice(*captured)], mention and mention.value)
        self._previous, self._slots = olds[-1], range(olds[-1].line + 1, olds[-1].line + 1)
        for number in self._wanted_before(output.line_at(span.end)) if olds[0].kind == "DAG" else ():
            self._write(number, kind="DAG")
        self._cursor = span.end
        self._label_end = span.end if olds[0].kind == "LABEL" else self._label_end

    def _advance(self, span: Span, old: OldCheck | None) -> None:
        """Writes the lines before `span`, which `old` stands for."""
        start = self._exclusions[-1].line + 1 if self._exclusions else self._slots.start
        self._slots = range(start, old.line if old else self._run.region.stop)
        # A `NOT` covers the rest of the line too, so it must stand on both sides of a new `SAME`.
        self._complete(span.start)
        self._exclude(self._output.line_at(self._cursor))
        # A new label would end the scope of the variables that the old lines share.
        self._may_label = "enable-var-scope" not in self._run.options.switches or not old or old.kind == "LABEL"
        for number in self._wanted_before(self._output.line_at(span.start) + (old is None)):
            self._write(number)
        if not (old and old.kind in ("NEXT", "SAME", "EMPTY") and self._is_adjacent(self._output.line_at(span.start))):
            self._exclude(self._output.line_at(self._cursor))
        self._exclusions, self._is_excluded, self._may_label = [], True, True

    def _wanted_before(self, stop: int) -> Iterator[int]:
        start = self._output.line_at(self._cursor)
        lines = self._wanted[bisect_left(self._wanted, start) : bisect_left(self._wanted, stop)]
        return (line for line in lines if line not in self._checked)

    def _is_adjacent(self, number: int) -> bool:
        return self._cursor > 0 and self._output.line_at(self._cursor) + 1 == number

    def _complete(self, end: int, *, is_forced: bool = False) -> None:
        """Checks what a kept pattern leaves out of its line, if that has a clause or a value that is needed."""
        number, renderer = self._output.line_at(self._cursor), self._renderer
        line = self._output.lines[number]
        if not self._cursor or self._cursor >= line.span.end or number in self._banned:
            return
        start, end = renderer.whole_tokens(number, Span(self._cursor, end))
        is_needed = is_forced or number in self._incomplete
        if line.section in self._run.own and self._previous and self._previous.kind != "DAG":
            defined = (one for one in line.mentions if start < one.span.start < end and one.value.line == number)
            is_needed |= any(one.value in renderer.inherited or renderer.is_needed_later(one) for one in defined)
            is_needed |= is_construct(line, self._output) and bool(_HAS_CLAUSE.search(self._output.text[start:end]))
        if is_needed and start < end:
            self._add(number, "SAME", renderer.render(number, Span(start, end)))
            self._cursor = end

    def _enter(self, section: Section) -> None:
        if section is not self._section and section.name:
            self._renderer.forget_locals()
        self._section, self._renderer.reserved = section, self._reserved[section]

    def _write(self, number: int, *, kind: str = "", is_tight: bool = False) -> None:
        line = self._output.lines[number]
        if is_bare(line) and not (self._is_adjacent(number) and not kind):
            return
        self._enter(line.section)
        if number == line.section.head and line.section.name and self._may_label and not kind and self._label(number):
            return
        # FileCheck takes the first match. So an earlier line that looks the same needs a check too.
        while (earlier := self._first_match(rendered := self._whole(number, line.span), number)) < number:
            before = len(self.new)
            if earlier == self._output.line_at(self._cursor) and earlier in self._checked:
                self._complete(len(self._output.text), is_forced=True)
            elif earlier not in self._banned:
                self._write(earlier, kind=kind)
            if len(self.new) == before:
                return
            self._enter(line.section)
        is_tight |= is_bare(line) or number in self._contiguous or not self._is_excluded
        may_be_next = is_tight and not kind and self._is_adjacent(number)
        if not may_be_next:
            self._exclude(number)
        self._add(number, kind, rendered, may_be_next=may_be_next)
        self._cursor = self._cursor if kind else line.span.end

    def _whole(self, number: int, span: Span, *, has_variables: bool = True) -> Rendered:
        rendered = self._renderer.render(number, span, has_variables=has_variables)
        if "match-full-lines" not in self._run.options.switches:
            return rendered
        lead = "{{ *}}" * ("strict-whitespace" in self._run.options.switches)
        tail = "{{.*}}" * (span.end < self._output.buffer.line_span(number).end)
        return rendered._replace(pattern=lead + rendered.pattern + tail)

    def _first_match(self, rendered: Rendered, number: int) -> int:
        output = self._output
        within = Span(self._cursor, max(self._cursor, output.lines[number].span.start))
        matches = self._matcher.matches(parse_pattern(rendered.pattern), within, self._renderer.texts)
        lines = (output.line_at(match.span.start) for match in matches)
        return next((one for one in lines if one not in self._checked or one == output.line_at(self._cursor)), number)

    def _label(self, number: int) -> bool:
        """A label can have no variables, so it ends at the name if the line has any."""
        line, text = self._output.lines[number], self._output.text
        name_end = line.section.name_end + text.startswith("(", line.section.name_end)
        span = Span(line.span.start, name_end if line.mentions else line.span.end)
        label = self._whole(number, span, has_variables=False)
        if self._matcher.search(parse_pattern(label.pattern), Span(self._label_end, line.span.start), {}):
            return False
        self._exclude(number)
        self._add(number, "LABEL", label)
        if span.end < line.span.end and "match-full-lines" not in self._run.options.switches:
            rest = self._renderer.whole_tokens(number, Span(span.end, line.span.end))
            self._add(number, "SAME", self._renderer.render(number, rest))
        self._cursor, self._label_end = line.span.end, span.end
        return True

    def _exclude(self, number: int) -> None:
        """A new line cuts the range of a `NOT` in two, so the second part gets a copy."""
        for old in self._exclusions if not self._is_excluded else ():
            directive = old.directive
            self._add(number, "NOT" + "{LITERAL}" * directive.is_literal, Rendered(directive.pattern.text, {}))
        self._is_excluded = True

    def _add(self, number: int, kind: str, rendered: Rendered, *, may_be_next: bool = False) -> None:
        section, previous, (start, stop) = (
            self._output.lines[number].section,
            self._previous,
            (self._slots.start, self._slots.stop),
        )
        lines = previous and (self._lines_of(previous) or [previous.successor or 0])
        continues = previous and lines and self._output.lines[lines[-1]].section is section
        slot = start if continues else max(start, min(self._run.homes[section], stop))
        self._slots = range(slot, stop)
        like = previous.line if previous and continues else None
        self.new.append(NewCheck(slot, kind, rendered.pattern, number, may_be_next, like))
        self._renderer.accept(rendered)
        self._checked.add(number)
        self._is_excluded &= not self._exclusions

"""Works out which of a test's directives still match an output, and what has become of the others."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from omp_acc_lsp.lit.filecheck.directives import REFUSED_KINDS, Directive
from omp_acc_lsp.lit.filecheck.matching import Match, Matcher, likeness
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import Capture, Regex, Text, Use
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.update_checks.output import SIGILS, Section, Value
from omp_acc_lsp.toolchain.update_checks.runs import Run

_LEAST_LIKENESS = 0.55
_VALUE = re.compile(r"%[\w$.-]+")
_UNORDERED = ("NOT", "DAG", "SAME", "EMPTY")


@dataclass(eq=False)
class OldCheck:
    """A directive that the test has."""

    line: int  # of the test
    directive: Directive
    kind: str  # a `DAG` with no other beside it counts as a plain directive
    matches: list[Match] = field(default_factory=list)
    values: Mapping[str, str] = field(default_factory=dict)  # for a `NOT`, those of the variables before it
    is_kept: bool = False
    is_orphan: bool = False  # for a `NOT`: its label, or the definition of a variable that it uses, is gone
    successor: int | None = None  # for one that is not kept, the line of the output that it has turned into


class Alignment:
    """Matches in order as FileCheck does, but passes over a directive that fails or whose match would fail others."""

    def __init__(self, run: Run, stale: Collection[int]) -> None:
        output, options = run.output, run.options
        self._output, self._options, self._names = output, options, run.names
        self._matcher = Matcher(output.text, options.switches)
        self._stale = stale
        self.old = [OldCheck(line, directive, directive.kind) for line, directive in run.directives.items()]
        for kind, (old, *others) in groupby(self.old, key=lambda old: old.kind):
            old.kind = "" if kind == "DAG" and not others else kind
        # New lines define these variables of stale directives again. The flag says that one holds the sigil.
        self.inherited: dict[Value, tuple[str, bool]] = {}
        self._values = dict(one.partition("=")[::2] for one in options.definitions)
        labels = [one for one in self.old if one.kind == "LABEL"]
        self._match_all(labels, Span(0, len(output.text)))
        kept = [(index, one.matches[0].span) for index, one in enumerate(self.old) if one.is_kept]
        bounds = [(-1, Span(0, 0)), *kept, (len(self.old), Span(len(output.text), len(output.text)))]
        for (first, start), (stop, end) in pairwise(bounds):
            if "enable-var-scope" in options.switches and first >= 0:
                self._values = {name: value for name, value in self._values.items() if name.startswith("$")}
            block, within = self.old[first + 1 : stop], Span(start.end, end.start)
            self._match_all([one for one in block if one.kind != "LABEL"], within, block)
            self._find_successors(block, within)
            self._test_exclusions(block, within)

    def reserved_names(self) -> dict[Section, set[str]]:
        """Returns the names that new variables must avoid in each section, since old directives need them there."""
        shared = {one.lstrip("#").partition("=")[0] for one in self._options.definitions}
        by_section: dict[Section, set[str]] = defaultdict(set)
        defined_in: dict[str, Section] = {}
        section = self._output.sections[0]
        for old in self.old:
            line = self._output.line_at(old.matches[0].span.start) if old.matches else old.successor
            section = section if line is None else self._output.lines[line].section
            for (_, name), is_definition, is_numeric in old.directive.pattern.variables if old.is_kept else ():
                by_section[section].add(name)
                if (
                    is_numeric
                    or name.startswith("$")
                    or not (is_definition or defined_in.get(name, section) is section)
                ):
                    shared.add(name)
                if is_definition:
                    defined_in[name] = section
        for value, (name, _) in self.inherited.items():
            (shared if value.is_global else by_section[self._output.lines[value.line].section]).add(name)
        return {one: shared | by_section[one] if one in by_section else shared for one in self._output.sections}

    def _match_all(self, olds: Sequence[OldCheck], within: Span, block: Sequence[OldCheck] = ()) -> None:
        before = dict(self._values), dict(self.inherited)
        self._match_each(olds, within, block, None)
        if not all(one.is_kept or one.kind == "NOT" for one in olds):
            self._values, self.inherited = before
            self._match_each(olds, within, block, self._latest_starts(olds, within))

    def _latest_starts(self, olds: Sequence[OldCheck], within: Span) -> list[list[int]]:
        """Item `[i][k]` is the negated last offset from which `k + 1` of the directives after the `i`th can match."""
        rows: list[list[int]] = []
        row: list[int] = []
        for old in reversed(olds):
            rows.append(list(row))
            if old.kind not in _UNORDERED and self._is_usable(old):
                for match in self._matcher.matches(old.directive.pattern, within, {}):
                    length = bisect_left(row, -match.span.start)
                    row[length : length + 1] = [-match.span.start]
        return rows[::-1]

    def _is_usable(self, old: OldCheck) -> bool:
        return not (old.line in self._stale or old.directive.pattern.error or old.kind in REFUSED_KINDS)

    def _match_each(
        self, olds: Sequence[OldCheck], within: Span, block: Sequence[OldCheck], latest: list[list[int]] | None
    ) -> None:
        cursor = floor = within.start  # a group of `DAG` directives is searched for from its floor
        taken: list[Span] = []
        follows_label = {after for before, after in pairwise(block) if before.kind == "LABEL"}
        has_head = True
        for index, old in enumerate(olds):
            has_head &= old not in follows_label  # that label is stale
            if old.kind != "DAG":
                floor, taken = cursor, []
            old.matches, old.is_kept = [], False
            if old.kind == "NOT":
                old.values = dict(self._values)
                continue
            can_match = self._is_usable(old) and (has_head or old.kind not in ("SAME", "EMPTY"))
            found = list(self._matches(old, Span(floor, within.end), taken)) if can_match else []
            if len(found) == old.directive.repeats:
                # It may cost the later directives one match, which it makes up for.
                row, allowed = latest[index] if latest else [], old.kind not in _UNORDERED
                cost = bisect_left(row, 1 - cursor) - bisect_left(row, 1 - max(cursor, found[-1].span.end))
                old.is_kept = (cost <= allowed or old.kind in ("SAME", "EMPTY")) and self._bind(found[-1], olds[:index])
            if old.is_kept:
                old.matches, cursor = found, max(cursor, found[-1].span.end)
                taken.append(found[-1].span)
            else:
                for variable in old.directive.pattern.variables:
                    if variable.is_definition:
                        self._values.pop(variable.name.text, None)
            has_head = has_head if old.kind == "SAME" else old.is_kept

    def _matches(self, old: OldCheck, within: Span, taken: Sequence[Span]) -> Iterator[Match]:
        pattern, buffer, (start, end) = old.directive.pattern, self._output.buffer, within
        line = buffer.line_of(start)
        if old.kind == "EMPTY":
            following = buffer.line_span(line + 1)
            yield from [Match(following, {}, {})] if following.start == following.end else []
            return
        if old.kind == "SAME":
            end = min(end, buffer.line_span(line).end)
        elif old.kind == "NEXT":
            start = buffer.line_span(line + 1).start
            # A mere brace would match almost anywhere.
            end = end if re.search(r"\w", pattern.text) else min(end, buffer.line_span(line + 1).end)
        for _ in range(old.directive.repeats):
            while (match := self._matcher.search(pattern, Span(start, end), self._values)) and (
                overlaps := [one.end for one in taken if one.start < match.span.end and match.span.start < one.end]
            ):
                start = overlaps[0]
            if not match:
                return
            yield match
            start = match.span.end

    def _bind(self, match: Match, earlier: Sequence[OldCheck]) -> bool:
        """Takes over the match's variables, unless it uses one that no new line can define."""
        output, inherited = self._output, {}
        for name, span in match.guesses.items():
            mention = output.mention_at(span)
            if mention is None or mention.value in self.inherited or mention.value.line >= mention.line:
                return False
            matched = (output.line_at(one.span.start) for old in earlier for one in old.matches)
            if mention.value.line in matched:
                return False
            inherited[mention.value] = name, span != mention.span
        self.inherited |= inherited
        self._values |= {name: output.text[slice(*span)] for name, span in (match.guesses | match.captures).items()}
        return True

    def _find_successors(self, block: Sequence[OldCheck], within: Span) -> None:
        output = self._output
        start = output.line_at(within.start) + (within.start > 0)
        for index, old in enumerate(block):
            if old.is_kept:
                start = max(start, output.line_at(old.matches[-1].span.end) + 1)
            elif old.kind not in _UNORDERED:
                end = min((one.matches[0].span.start for one in block[index:] if one.is_kept), default=within.end)
                old.successor = self._successor(old, range(start, output.line_at(end) + (end == len(output.text))))
                start = start if old.successor is None else old.successor + 1

    def _successor(self, old: OldCheck, lines: range) -> int | None:
        pattern, output = old.directive.pattern, self._output
        captures = [piece for piece in pattern.pieces if isinstance(piece, Capture)]
        names = {capture.name.text for capture in captures}
        defining = [value.line for value, (name, _) in self.inherited.items() if name in names and value.line in lines]
        unnamed = parse_pattern(_VALUE.sub("%", pattern.text), is_literal=old.directive.is_literal)
        scores = {line: likeness(unnamed, _VALUE.sub("%", output.lines[line].code), {}) for line in defining or lines}
        alike = defining or [line for line in lines if scores[line] >= _LEAST_LIKENESS]
        if not alike:
            return None
        # Constants look much the same, so one whose variable would get the old name is preferred.
        stems = {re.sub("_[0-9]+$", "", name) for name in names}
        results = {
            line: one.value for line in alike for one in output.lines[line].mentions[:1] if one.value.line == line
        }
        line = max(alike, key=lambda one: (one in results and self._names.of(results[one]) in stems, scores[one]))
        defined = [one.value for one in output.lines[line].mentions if one == one.value.mentions[0]]
        for capture, value in zip(captures, defined, strict=False):
            if not defining and (len(captures) == len(defined) or capture.span.start <= 1):
                holds_sigil = not pattern.text[: capture.span.start].endswith(tuple(SIGILS))
                self.inherited.setdefault(value, (capture.name.text, holds_sigil))
        return line

    def _test_exclusions(self, block: Sequence[OldCheck], within: Span) -> None:
        spans = [self.extent(old) for old in block]
        inherited = {name: value.token[not holds_sigil :] for value, (name, holds_sigil) in self.inherited.items()}
        has_label = True
        undefined: set[str] = set()
        for index, old in enumerate(block):
            pattern = old.directive.pattern
            has_label = bool(spans[index]) if old.kind == "LABEL" else has_label
            defined = {one.name.text for one in pattern.variables if one.is_definition}
            undefined = undefined - defined if old.is_kept else undefined | (defined - inherited.keys())
            old.is_orphan = not has_label or any(one.name.text in undefined for one in pattern.variables)
            if old.kind == "NOT" and self._is_usable(old):
                start = max((span.end for span in spans[:index] if span), default=within.start)
                end = min((span.start for span in spans[index:] if span), default=within.end)
                # Only FileCheck can tell whether a numeric expression matches.
                is_numeric = not all(isinstance(piece, Text | Regex | Capture | Use) for piece in pattern.pieces)
                values = inherited | dict(old.values)
                old.is_kept = is_numeric or not self._matcher.search(pattern, Span(start, end), values)

    def extent(self, old: OldCheck) -> Span | None:
        """Returns the output that a directive matches, or that its successor will."""
        if old.matches:
            return Span(old.matches[0].span.start, old.matches[-1].span.end)
        return None if old.successor is None else self._output.lines[old.successor].span

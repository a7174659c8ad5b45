"""Puts together the edits of a test: stale directives go, and those of every run come."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from omp_acc_lsp.lit.expectations import retargeted
from omp_acc_lsp.lit.filecheck.directives import Directive
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import indentation_at, line_break_of
from omp_acc_lsp.text.spans import Edit, Span, apply_edits
from omp_acc_lsp.toolchain.update_checks.alignment import Alignment
from omp_acc_lsp.toolchain.update_checks.draft import Draft, NewCheck
from omp_acc_lsp.toolchain.update_checks.merging import Merged, merged
from omp_acc_lsp.toolchain.update_checks.runs import Run

_LEADER = re.compile(r"[ \t]*(?://+|!|^[#;Cc*])?[ \t]*$")
_LINE_OFFSET = re.compile(r"(?<=@LINE)( ?)([+-])( ?)([0-9]{1,9})(?= ?\]\])")
_WIDTH = len("-LABEL: ")


class Rewritten(NamedTuple):
    text: str
    lines: list[int | None]  # for each line, the one that it was


class Rewriter:
    def __init__(self, buffer: Buffer, runs: Sequence[Run], leader: str, rejected: Collection[int]) -> None:
        """`leader` starts a comment. `rejected` are the lines of directives that FileCheck has failed on."""
        self._buffer, self.runs, self._leader = buffer, runs, leader
        prefixes = dict.fromkeys(prefix for run in runs for prefix in run.options.prefixes)
        self._readers = {
            prefix: frozenset(index for index, run in enumerate(runs) if prefix in run.options.prefixes)
            for prefix in prefixes
        }
        self.directives = {line: directive for run in runs for line, directive in run.directives.items()}
        # New patterns are aligned and indented, unless those of the test are not.
        gaps = [one.pattern_start - one.span.end for one in self.directives.values() if one.kind != "LABEL"]
        self._is_aligned = 2 * sum(gap > 1 for gap in gaps) >= len(gaps)
        self.stale = set(rejected)
        self.unserved: list[set[int]] = [set() for _ in runs]  # the lines of each output that no prefix can check
        while not self._settle():
            pass

    def _settle(self) -> bool:
        """Makes one attempt, and returns whether it stands. What fails in one run changes the lines of the others."""
        self.alignments = [Alignment(run, self.stale) for run in self.runs]
        failing = [{old.line for old in alignment.old if not old.is_kept} for alignment in self.alignments]
        self.stale = self.stale.union(*failing)
        if any(self.stale & run.directives.keys() != own for run, own in zip(self.runs, failing, strict=True)):
            return False
        drafts = list(map(Draft, self.runs, self.alignments, self.unserved))
        self._detached = {old.line for draft in drafts for old in draft.detached}
        self._merged = merged([draft.new for draft in drafts], self._readers)
        before = len(self.stale), sum(map(len, self.unserved))
        self.stale |= {line for line in self._detached if self.directives[line].kind == "EMPTY"}
        for line in self._merged:
            for run in line.unserved:
                self.unserved[run].add(line.of_runs[run].line)
        return before == (len(self.stale), sum(map(len, self.unserved)))

    def own_lines(self) -> set[int]:
        """Returns the old directives that are about the sections whose checks may change."""
        found = set()
        for run, alignment in zip(self.runs, self.alignments, strict=True):
            is_own = is_all = len(run.own) == len(run.output.sections)
            for old in alignment.old:
                line = run.output.line_at(old.matches[0].span.start) if old.matches else old.successor
                if line is not None or old.kind == "LABEL":
                    is_own = is_all if line is None else run.output.lines[line].section in run.own
                found |= {old.line} if is_own else set()
        return found

    def new_for(self, run: int) -> Iterator[NewCheck]:
        """Yields the new directives that the run with this number reads."""
        return (line.of_runs[run] for line in self._merged if run in line.of_runs and run not in line.unserved)

    def lost(self) -> list[Directive]:
        """Returns the stale directives that nothing takes the place of."""
        olds = [old for alignment in self.alignments for old in alignment.old]
        replaced = {old.line for old in olds if old.successor is not None or old.kind == "SAME"}
        return [self.directives[line] for line in sorted(self.stale & self.own_lines() - replaced)]

    def rewritten(self, *, is_partial: bool = False) -> Rewritten:
        """Returns the edited test. If `is_partial`, the stale directives of other functions stay as they are."""
        buffer, own = self._buffer, self.own_lines() if is_partial else self.directives.keys()
        line_break = line_break_of(buffer.text)
        added: dict[int, list[str]] = {}
        for slot, text in self._new_lines(is_partial):
            added.setdefault(slot, []).append(text)
        lines: list[int | None] = []
        edits: list[Edit] = []
        for line in range(buffer.line_count + 1):
            start = buffer.line_span(line).start
            if new := added.get(line):
                # The last line may have no break, and then the new last line has none.
                is_open = line == buffer.line_count
                edits.append(
                    Edit(Span(start, start), line_break * is_open + line_break.join(new) + line_break * (not is_open))
                )
                lines += [None] * len(new)
            edit = self._edit(line, self.directives[line]) if line in own else None
            edits += filter(None, [edit])
            lines += [] if edit and edit.span.start == start and not edit.text else [line]
        moved = {old: new for new, old in enumerate(lines) if old is not None}
        edits += retargeted(buffer, lambda line: moved.get(line, line))
        edits += self._line_offsets(moved, self.stale.intersection(own))
        return Rewritten(apply_edits(buffer.text, edits), lines)

    def _line_offsets(self, moved: Mapping[int, int], removed: Collection[int]) -> Iterator[Edit]:
        """Keeps each `[[@LINE+1]]` pointing at its line of code."""
        for line in (line for line in self._buffer.lines_with("@LINE") if line not in removed):
            for offset in _LINE_OFFSET.finditer(self._buffer.text, *self._buffer.line_span(line)):
                before, sign, after, distance = offset.groups()
                if (target := line + int(sign + distance)) in moved:
                    yield Edit(Span(*offset.span()), f"{before}{sign}{after}{abs(moved[target] - moved[line])}")

    def _edit(self, line: int, directive: Directive) -> Edit | None:
        buffer, (start, end) = self._buffer, self._buffer.line_span(line)
        if line in self.stale:
            start += next(_LEADER.finditer(buffer.text[start : directive.span.start])).start()
            is_alone = start == buffer.line_span(line).start
            return Edit(Span(start, buffer.line_span(line + 1).start if is_alone else end), "")
        if line in self._detached:
            written = buffer.text[slice(*directive.span)]
            return Edit(
                directive.span,
                directive.prefix
                + written.removeprefix(f"{directive.prefix}-NEXT")
                + " " * len("-NEXT") * self._is_aligned,
            )
        return None

    def _new_lines(self, is_partial: bool) -> Iterator[tuple[int, str]]:
        lines = [line for line in self._merged if line.prefixes and (not is_partial or self._is_own(line))]
        # FileCheck refuses a prefix that has no directive. This one says only that a checked line ends.
        unused = self._readers.keys() - {prefix for line in lines for prefix in line.prefixes}
        unused -= {directive.prefix for line, directive in self.directives.items() if line not in self.stale}
        fillers: dict[int, list[str]] = {}
        for prefix in sorted(unused):
            if not all("allow-unused-prefixes" in self.runs[run].options.switches for run in self._readers[prefix]):
                fitting = [index for index, line in enumerate(lines) if self._readers[prefix] <= line.of_runs.keys()]
                fillers.setdefault(max(fitting, default=-1), []).append(prefix)
        for index, line in enumerate(lines):
            if line.kind == "LABEL" and index and lines[index - 1].first.slot == line.first.slot:
                yield line.first.slot, ""
            yield from (
                (line.first.slot, self._text(line, prefix, line.kind, line.first.pattern)) for prefix in line.prefixes
            )
            yield from (
                (line.first.slot, self._text(line, prefix, "SAME", "{{$}}")) for prefix in fillers.get(index, ())
            )

    def _is_own(self, line: Merged) -> bool:
        runs = ((self.runs[run], new.line) for run, new in line.of_runs.items())
        return any(
            run.output.lines[number].section in run.own or not run.output.lines[number].section.name
            for run, number in runs
        )

    def _text(self, line: Merged, prefix: str, kind: str, pattern: str) -> str:
        run, new, buffer = self.runs[next(iter(line.of_runs))], line.first, self._buffer
        # In fixed form, a `!` in the sixth column would continue a statement.
        like = buffer.line_span(new.slot if new.like is None else new.like).start
        indentation = "" if self._leader.startswith("!") and new.like is None else indentation_at(buffer.text, like)
        directive = f"{prefix}-{kind}:" if kind else f"{prefix}:"
        if not {"strict-whitespace", "match-full-lines"} <= run.options.switches:
            depth = run.output.lines[new.line].depth + 2 * (kind == "SAME")
            directive = f"{directive} ".ljust((max(map(len, self._readers)) + _WIDTH + 2 * depth) * self._is_aligned)
        return f"{indentation}{self._leader}{directive}{pattern}"

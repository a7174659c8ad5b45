"""Puts together what the runs of FileCheck read in one version of a test."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from omp_acc_lsp.lit.directives import RunLine, read_directives
from omp_acc_lsp.lit.filecheck.comments import comments_in
from omp_acc_lsp.lit.filecheck.directives import Directive, directives_in
from omp_acc_lsp.lit.filecheck.mentions import last_op
from omp_acc_lsp.lit.filecheck.options import FileCheckRun, Options, filecheck_runs
from omp_acc_lsp.lit.invocations import invocations_in, unwrapped
from omp_acc_lsp.lit.split_file import parts_of
from omp_acc_lsp.text.lines import LINE_BREAK, line_around, line_end
from omp_acc_lsp.text.spans import Span

MAX_RUNS = 200  # each may read the whole text

# These are known not to start FileCheck themselves. `t` is the program that a test has built, `%t`, and `if` is `%if`.
_COMPILER = re.compile(
    r"(?:[\w-]+-(?:opt|translate)|(?:flang|clang)[\w+-]*|bbc|tco|opt|llc|lli|mlir-\w+|if|t(?:\.\w+)?)(?:-[0-9]+)?"
)
_FLANG_SCRIPT = re.compile(r"/test_(?:errors|symbols|folding|modfile)\.py$")  # nor do these
_FILECHECK = re.compile(r"file-?check", re.IGNORECASE)


@dataclass
class Reading:
    """The directives that the runs with the same flags read."""

    options: Options
    within: Span  # the whole text, or a part that `split-file` cuts out
    runs: list[FileCheckRun]
    directives: list[Directive]

    @property
    def is_certain(self) -> bool:
        """Whether the test fails if FileCheck refuses these directives."""
        return any(run.is_understood and not run.may_fail and not run.options.unknown_flags for run in self.runs)

    @cached_property
    def broken_patterns(self) -> str:
        """The patterns that have an error, whose variables are not all known."""
        return "\n".join(one.pattern.text for one in self.directives if one.pattern.error)

    @cached_property
    def continued_ops(self) -> dict[Span, str]:
        """For the span of each `SAME`, the omp or acc op that an earlier directive names on its line of the output."""
        found: dict[Span, str] = {}
        for before, one in pairwise(one for one in self.directives if one.kind != "NOT"):
            if one.kind == "SAME":
                found[one.span] = last_op(before.pattern.text, before.is_literal) or found.get(before.span, "")
        return found

    def directive_in(self, span: Span) -> Directive | None:
        index = bisect_left(self.directives, span.start, key=lambda directive: directive.span.start)
        return next((one for one in self.directives[index : index + 1] if one.span.start <= span.end), None)


class Checks:
    def __init__(self, text: str, *, is_fortran: bool = False) -> None:
        self.text = text
        self.is_fortran = is_fortran
        self.run_lines = read_directives(text).run_lines
        runs = list(islice(filecheck_runs(self.run_lines), MAX_RUNS + 1))
        self.has_too_many_runs = len(runs) > MAX_RUNS
        self.runs = [] if self.has_too_many_runs else runs

    @cached_property
    def readings(self) -> list[Reading]:
        found: dict[tuple[Options, Span], Reading] = {}
        for run in self.runs:
            if within := self._read_by(run):
                if (key := (run.options, within)) not in found:
                    found[key] = Reading(*key, [], directives_in(self.text, *key))
                found[key].runs.append(run)
        return list(found.values())

    def _read_by(self, run: FileCheckRun) -> Span | None:
        if run.reads_test:
            return Span(0, len(self.text))
        parts = parts_of(self.text) if any("split-file" in line.command for line in self.run_lines) else ()
        return next((part.span for part in parts for file in run.files if f"/{file}".endswith(f"/{part.name}")), None)

    @cached_property
    def directives(self) -> list[Directive]:
        """The directives that any run reads, in order."""
        if len(self.readings) == 1:
            return self.readings[0].directives
        return sorted({one.span: one for reading in self.readings for one in reading.directives}.values())

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(prefix for run in self.runs for prefix in run.options.prefixes if prefix))

    @cached_property
    def knows_all_prefixes(self) -> bool:
        """Whether no script, substitution or shell can start FileCheck with prefixes that are not in `prefixes`."""
        mentions = sum(len(_FILECHECK.findall(line.command)) for line in self.run_lines)
        piped = {unwrapped(command)[0] for run in self.runs for command in run.upstream}
        return (
            mentions == len(self.runs)
            and all(run.is_understood and self._read_by(run) and not run.options.unknown_flags for run in self.runs)
            and all(
                _COMPILER.fullmatch(one.program) or one.program in piped or any(map(_FLANG_SCRIPT.search, one.files))
                for one in invocations_in(self.run_lines)[0]
            )
        )

    @cached_property
    def unread_comments(self) -> list[tuple[int, str]]:
        """The comments that start with no directive, each with the offset of its text after the comment mark."""
        read = {directive.span.start for directive in self.directives}
        comments = comments_in(self.text, is_fortran=self.is_fortran)
        return [(start, match[1]) for match in comments if (start := match.start(1)) not in read]

    def readings_at(self, offset: int) -> Iterator[tuple[Reading, Directive]]:
        """Yields the readings that have a directive on the line of `offset`, each with that directive."""
        line = line_around(self.text, offset)
        return ((reading, found) for reading in self.readings if (found := reading.directive_in(line)))

    def whole(self, run_line: RunLine) -> Span:
        """Returns the span of a `RUN` line with its continuations."""
        end = line_end(self.text, run_line.span.start)
        for _ in run_line.lines[1:]:
            line_break = LINE_BREAK.match(self.text, end)
            end = line_end(self.text, line_break.end()) if line_break else end
        return Span(run_line.span.start, end)

    def written(self, word: str, run_line: RunLine) -> Span | None:
        """Returns the last place where a `RUN` line has a word. It has none if a substitution supplies it."""
        finder = re.compile(rf"(?:(?<![\w-])|(?<=-D)){re.escape(word)}(?![\w-])")
        found = [Span(*match.span()) for match in finder.finditer(self.text, *self.whole(run_line))]
        return found[-1] if found and word else None

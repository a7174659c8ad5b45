"""Finds what the user must look at, because an update would leave the test weaker than it seems."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from omp_acc_lsp.lit.filecheck.directives import Directive
from omp_acc_lsp.lit.filecheck.mentions import mentions_in
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.update_checks.rewriting import Rewriter

_MOST_NAMED = 3


def refuse_failed_exclusions(rewriter: Rewriter) -> None:
    """Raises `ToolError` if a `NOT` fails. No output shows what should take its place, so only its author can tell."""
    failed = rewriter.stale & rewriter.own_lines()
    for old in (old for alignment in rewriter.alignments for old in alignment.old):
        if old.kind == "NOT" and old.line in failed and not old.is_orphan:
            raise ToolError(
                f"{_quoted(old.directive)} on line {old.line + 1} fails, which may be a regression; "
                "if the output is right, change or delete that line"
            )


def notes(rewriter: Rewriter) -> Iterator[str]:
    yield from _first_few(f"removed {_quoted(one)}, which no longer holds" for one in rewriter.lost())
    yield from _first_few(_excused_lines(rewriter))
    yield from _first_few(_unchecked_clauses(rewriter))
    if count := sum(map(len, rewriter.unserved)):
        yield f"runs with the same prefixes differ in {counted(count, 'line')}, which a prefix for each run would check"


def _quoted(directive: Directive) -> str:
    return quoted(f"{'-'.join(filter(None, (directive.prefix, directive.kind)))}: {directive.pattern.text}")


def _first_few(found: Iterable[str]) -> Iterator[str]:
    distinct = list(dict.fromkeys(found))
    yield from distinct[:_MOST_NAMED]
    if more := len(distinct[_MOST_NAMED:]):
        yield f"and {more} more like that"


def _excused_lines(rewriter: Rewriter) -> Iterator[str]:
    for index, (run, alignment) in enumerate(zip(rewriter.runs, rewriter.alignments, strict=True)):
        known = {old.successor for old in alignment.old}
        known |= {run.output.line_at(match.span.start) for old in alignment.old for match in old.matches}
        for new in rewriter.new_for(index) if run.directives else ():
            if new.line in run.implicitly_excluded and new.line not in known and new.kind != "NOT":
                code = quoted(run.output.lines[new.line].code)
                yield f"added a check of {code}, which `--implicit-check-not` forbade"


def _unchecked_clauses(rewriter: Rewriter) -> Iterator[str]:
    """A kept directive may pass over a clause, with a wildcard or by starting after it."""
    for index, (run, alignment) in enumerate(zip(rewriter.runs, rewriter.alignments, strict=True)):
        kept = [(run.output.line_at(old.matches[0].span.start), old.directive) for old in alignment.old if old.matches]
        patterns: dict[int, str] = defaultdict(str)
        for number, directive in kept:
            patterns[number] += directive.pattern.text
        for new in rewriter.new_for(index):
            patterns[new.line] += new.pattern
        for number, directive in dict(reversed(kept)).items():
            words = mentions_in(run.output.lines[number].code, True) if number in run.selected else ()
            clauses = (word.text for word in words if word.op and not word.is_argument)
            if missing := [clause for clause in dict.fromkeys(clauses) if clause not in patterns[number]]:
                yield (
                    f"kept {_quoted(directive)}, which does not check {quoted_list(missing, 'and')}; "
                    "delete it and update again to check every clause"
                )

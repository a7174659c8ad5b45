"""Helpers for all tables. A table is a function from an `Effort` to rows, and a row maps headings to cells."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple, ParamSpec, TypeVar

from benchmarks.client import SERVER, Change
from benchmarks.inputs import BenchmarkError, llvm_tool

Row = dict[str, str]
Figures = dict[str, float]
Command = Sequence[str]
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

USUAL_LINES = 11_000
OURS, PEER = "omp-acc-lsp", "fir-lsp-server"
# The match ends just after the `@` of the privatizer or recipe that an op names.
REFERENCE = r"(?:omp\.(?:parallel|wsloop) .*?private|acc\.private .*?recipe)\(@"


class Effort(NamedTuple):
    lines: int = USUAL_LINES
    runs: int = 1

    def scaled(self, amount: int) -> int:
        """Each size and count is stated for the usual number of lines, and follows `--lines`."""
        return max(2, amount * self.lines // USUAL_LINES)


def timed(
    action: Callable[Arguments, Result], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> tuple[float, Result]:
    """Returns the wall-clock time of the call in milliseconds, and its result."""
    start = time.perf_counter()
    result = action(*arguments, **keywords)
    return (time.perf_counter() - start) * 1000, result


def places(text: str, pattern: str, count: int) -> list[tuple[int, int]]:
    """Returns the line and column at which the pattern ends, for `count` matches spread evenly over the text."""
    ends = [match.end() for match in re.finditer(pattern, text, re.MULTILINE)]
    if not ends:
        raise BenchmarkError(f"the input has no `{pattern}`")
    chosen = (ends[len(ends) * (2 * index + 1) // (2 * count)] for index in range(count))
    return [(text.count("\n", 0, end), end - text.rfind("\n", 0, end) - 1) for end in chosen]


def insertions(text: str, pattern: str, inserted: str, count: int) -> list[Change]:
    return [Change(line, column, inserted=inserted) for line, column in places(text, pattern, count)]


def misspellings(text: str, count: int) -> list[Change]:
    return insertions(text, REFERENCE, "x", count)


def shown(figure: float) -> str:
    if isinstance(figure, bool):
        return "yes" if figure else "no"
    return f"{figure:.1f}" if figure < 10 and isinstance(figure, float) else f"{figure:,.0f}"


def medians(sessions: Iterable[Figures]) -> Figures:
    all_ = list(sessions)
    return {measure: median(figures[measure] for figures in all_) for measure in all_[0]}


def peer() -> Command:
    return [llvm_tool(PEER)]


def compared(session: Callable[[Command], Figures], runs: int) -> Iterator[Row]:
    """Measures both servers in turns, so that both meet the same load. fir-lsp-server may lack a figure."""
    turns = [(session(SERVER), session(peer())) for _ in range(runs)]
    ours, theirs = map(medians, zip(*turns, strict=True))
    for measure, figure in ours.items():
        other = theirs.get(measure)
        beside = {PEER: shown(other), "Ratio": f"{figure / other:.3f}"} if other else {PEER: "", "Ratio": ""}
        yield {"Measure": measure, OURS: shown(figure)} | beside

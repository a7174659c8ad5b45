"""Measures that an answer costs what it needs, and an edit what it touched. Each row is a ratio with its limit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from benchmarks.awkward_inputs import Case, renamed_privatizer, unclosed_brace
from benchmarks.client import SERVER, Document, started
from benchmarks.editing import KEYSTROKE, misspelt, session
from benchmarks.inputs import BenchmarkError, openmp
from benchmarks.measuring import PEER, REFERENCE, Command, Effort, Row, peer, places, shown, timed

_PLACES = 10


def _first_hover(text: str, command: Command) -> float:
    [(line, column)] = places(text, REFERENCE, 1)
    with started(command) as client:
        document = Document(client, text)
        sending, _ = timed(document.send)
        waiting, hover = timed(document.request, "hover", line, column)
    if command == SERVER and not hover:
        raise BenchmarkError("the first hover is empty")
    return sending + waiting


def _row(measure: str, ours: float, other: float, against: str, limit: float) -> Row:
    figures = {"ms": shown(ours), "Against": against, "Its ms": shown(other), "Ratio": f"{ours / other:.2f}"}
    return {"Measure": measure} | figures | {"Limit": f"{limit:.1f}"}


def _beside_peer(measure: str, time: Callable[[Command], float], limit: float, effort: Effort) -> Row:
    ours, theirs = map(median, zip(*[(time(SERVER), time(peer())) for _ in range(effort.runs)], strict=True))
    return _row(measure, ours, theirs, PEER, limit)


def _keystroke(case: Case, command: Command) -> float:
    return session(case, command)[KEYSTROKE]


def _opening(text: str, command: Command) -> float:
    with started(command) as client:
        return timed(Document(client, text).open)[0]


def laziness(effort: Effort) -> Iterator[Row]:
    usual, large = openmp(effort.lines), openmp(effort.scaled(100_000))
    yield _beside_peer(f"Open to first hover, {large.lines:,} lines", partial(_first_hover, large.text), 0.5, effort)
    for each in (usual, large):
        yield _beside_peer(f"Open to all diagnostics, {each.lines:,} lines", partial(_opening, each.text), 2, effort)

    small, huge = (openmp(effort.scaled(lines)) for lines in (10_000, 500_000))
    in_small, in_huge = (_keystroke(misspelt(each, _PLACES), SERVER) for each in (small, huge))
    yield _row(f"A keystroke in {huge.lines:,} lines", in_huge, in_small, f"One in {small.lines:,} lines", 3)

    for case in (unclosed_brace(effort), renamed_privatizer(effort)):
        measure = f"{case.input.name}, {case.input.lines:,} lines: {case.edit.lower()}"
        yield _beside_peer(measure, partial(_keystroke, case), 1, effort)

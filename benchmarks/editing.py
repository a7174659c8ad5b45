"""Measures the time from opening a file, and from a keystroke, to the diagnostics."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.awkward_inputs import Case, cases
from benchmarks.client import SERVER, Document, started
from benchmarks.inputs import KINDS, BenchmarkError, Input, compiled, openmp
from benchmarks.measuring import Command, Effort, Figures, Row, compared, misspellings, shown, timed

_OPEN, KEYSTROKE, _MEMORY = "Open to diagnostics, ms", "Keystroke to diagnostics, ms", "Peak memory, MB"


def session(case: Case, command: Command) -> Figures:
    with started(command) as client:
        document = Document(client, case.input.text)
        opening, clean = timed(document.open)
        keystrokes = []
        for change in case.changes:
            breaking, broken = timed(document.type, change)
            undoing, restored = timed(document.type, change.undone)
            # fir-lsp-server misses some of these errors, after doing all of its work.
            if restored != clean or (command == SERVER and case.breaks and broken == clean):
                raise BenchmarkError(f"{case.input.name}, line {change.line + 1}: diagnostics did not follow the edit")
            keystrokes += [breaking, undoing]
        return {_OPEN: opening, KEYSTROKE: median(keystrokes), _MEMORY: client.megabytes()}


def misspelt(input_: Input, places: int) -> Case:
    return Case(input_, "Misspell a privatizer", misspellings(input_.text, places))


def editing(effort: Effort) -> Iterator[Row]:
    usual = [misspelt(compiled(kind, effort.lines), 5) for kind in KINDS]
    for case in [*usual, misspelt(openmp(effort.scaled(100_000)), 3)]:
        for row in compared(partial(session, case), effort.runs):
            yield case.input.columns | row


def awkward(effort: Effort) -> Iterator[Row]:
    previous = None
    for case in cases(effort):
        opening, keystroke, _ = compared(partial(session, case), effort.runs)
        if case.input != previous:
            yield case.input.columns | opening
        yield case.input.columns | keystroke | {"Measure": f"{case.edit}, ms"}
        previous = case.input


def growth(effort: Effort) -> Iterator[Row]:
    """Measures only this server, and only once, since fir-lsp-server would take minutes."""
    inputs = [openmp(effort.scaled(lines)) for lines in (100_000, 1_000_000)]
    small, large = ({"Lines": each.lines} | session(misspelt(each, 3), SERVER) for each in inputs)
    for measure in small:
        figures = {"Smaller": shown(small[measure]), "Larger": shown(large[measure])}
        yield {"Measure": measure} | figures | {"Growth": f"{large[measure] / small[measure]:.1f}"}

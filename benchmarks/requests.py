"""Measures requests at a position in a large file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.awkward_inputs import long_function
from benchmarks.client import SERVER, Change, Document, started
from benchmarks.inputs import BenchmarkError, openmp
from benchmarks.measuring import REFERENCE, Command, Effort, Figures, Row, compared, places, timed

_METHODS = ("hover", "definition", "completion")
_PLACES = 3
_VALUE = r"^      +hlfir\.assign %"


def _session(text: str, command: Command) -> Figures:
    times = defaultdict(list)
    cursors = places(text, REFERENCE, _PLACES) + places(text, _VALUE, _PLACES)
    with started(command) as client:
        document = Document(client, text)
        document.open()
        for method in _METHODS:
            for line, column in cursors:
                if command == SERVER:  # the peer does all its work at the edit, so it has one figure for both
                    document.type(Change(line, 0, inserted=" "))
                    document.type(Change(line, 0, removed=" "))
                for when in ("first after an edit", "at rest"):
                    elapsed, result = timed(document.request, method, line, column)
                    if command == SERVER and not (result["items"] if method == "completion" and result else result):
                        raise BenchmarkError(f"line {line + 1}: no {method}")
                    times[f"{method.capitalize()}, {when}, ms"].append(elapsed)
                if command != SERVER and method == "completion":
                    break  # it parses the file again each time
    # A symbol and a value cost differently, and a median of both would hide the slower.
    return {measure: max(median(each[:_PLACES]), median(each[-_PLACES:])) for measure, each in times.items()}


def requests(effort: Effort) -> Iterator[Row]:
    for input_ in (openmp(effort.scaled(100_000)), long_function(effort.scaled(20_000))):
        for row in compared(partial(_session, input_.text), runs=1):
            yield input_.columns | row

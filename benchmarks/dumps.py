"""Measures the time from opening a large pass dump to the first hover."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from benchmarks.client import SERVER, Document, started
from benchmarks.inputs import BenchmarkError, Input, pass_dump
from benchmarks.measuring import Command, Effort, Figures, Row, compared, places, timed


def _session(dump: Input, command: Command) -> Figures:
    ((line, column),) = places(dump.text, r"^ +omp\.par(?=allel)", 1)
    with started(command) as client:
        document = Document(client, dump.text)

        def first_hover() -> object:
            document.send()
            return document.request("hover", line, column)

        start = client.cpu_milliseconds()
        waited, hover = timed(first_hover)
        figures = {"Open to first hover, ms": waited, "The same, CPU ms": client.cpu_milliseconds() - start}
        if command == SERVER:
            if not hover:
                raise BenchmarkError(f"there is no hover at line {line + 1}")
            params = {"textDocument": {"uri": document.uri}}
            for name, action in {
                "the outline": partial(client.request, "textDocument/documentSymbol", params),
                "all diagnostics": partial(client.request, "textDocument/diagnostic", params),
            }.items():
                action()
                figures[f"Open to {name}, CPU ms"] = client.cpu_milliseconds() - start
        return figures | {"Peak memory, MB": client.megabytes()}


def dump(effort: Effort) -> Iterator[Row]:
    input_ = pass_dump(effort.scaled(124))
    for row in compared(partial(_session, input_), effort.runs):
        yield input_.columns | row

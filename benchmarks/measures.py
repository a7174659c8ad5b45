"""Each measure gives the rows of one table. A row has its headings as keys."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median
from typing import TypeVar

from benchmarks.client import Client, started
from benchmarks.inputs import BenchmarkError, Input, llvm_tool

Row = dict[str, str]
Result = TypeVar("Result")

_SERVER = (sys.executable, "-m", "omp_acc_lsp")
_KEYSTROKES = 10
_PREVIEWS = 3


def _timed(action: Callable[[], Result]) -> tuple[float, Result]:
    """In milliseconds."""
    start = time.perf_counter()
    result = action()
    return (time.perf_counter() - start) * 1000, result


def _lines_in_functions(text: str, count: int) -> list[int]:
    """Spread evenly over the file."""
    stores = [number for number, line in enumerate(text.split("\n")) if ".store " in line]
    return [stores[len(stores) * index // count] for index in range(count)]


def _editing_session(command: Sequence[str], text: str) -> dict[str, float]:
    with started(command) as client:
        opening, _ = _timed(partial(client.open, text))
        keystrokes = [_timed(partial(client.type, line, " "))[0] for line in _lines_in_functions(text, _KEYSTROKES)]
        return {
            "Open to diagnostics, ms": opening,
            "Keystroke to diagnostics, ms": median(keystrokes),
            "Peak memory, MB": client.peak_megabytes(),
        }


def editing(input_: Input, runs: int) -> Iterator[Row]:
    servers = (_SERVER, [llvm_tool("fir-lsp-server")])
    # In turns, so that both meet the same load on the machine.
    sessions = [[_editing_session(server, input_.text) for server in servers] for _ in range(runs)]
    for measure in sessions[0][0]:
        ours, theirs = (median(figures[measure] for figures in of_one) for of_one in zip(*sessions, strict=True))
        yield {
            "Measure": measure,
            "omp-acc-lsp": f"{ours:.0f}",
            "fir-lsp-server": f"{theirs:.0f}",
            "Ratio": f"{ours / theirs:.2f}",
        }


def _preview(client: Client, name: str) -> str:
    result = client.execute("omp-acc-lsp.preview", passes=[name])
    if "refusal" in result:
        raise BenchmarkError(result["refusal"])
    return str(result["diff"])


def _preview_session(name: str, text: str) -> tuple[float, float, float]:
    """The first preview, one after a keystroke, and the memory."""
    with started(_SERVER) as client:
        client.open(text)
        first, _ = _timed(partial(_preview, client, name))
        later = []
        for line in _lines_in_functions(text, _PREVIEWS):
            client.type(line, " ")
            later.append(_timed(partial(_preview, client, name))[0])
        return first, median(later), client.peak_megabytes()


def previews(input_: Input, runs: int) -> Iterator[Row]:
    """Of each bundled pass that changes the input."""
    with started(_SERVER) as client:
        client.open(input_.text)
        offered = client.execute("omp-acc-lsp.listPasses")["passes"]
        diffs = {each["name"]: _preview(client, each["name"]) for each in offered if each["applies"]}
    for name, diff in diffs.items():
        if diff:
            sessions = [_preview_session(name, input_.text) for _ in range(runs)]
            first, later, memory = map(median, zip(*sessions, strict=True))
            changed = sum(line.startswith(("+", "-")) for line in diff.split("\n")[2:])
            yield {
                "Pass": f"`{name}`",
                "Lines added and removed": f"{changed:,}",
                "First, ms": f"{first:.0f}",
                "After a keystroke, ms": f"{later:.0f}",
                "Peak memory, MB": f"{memory:.0f}",
            }


MEASURES: dict[str, Callable[[Input, int], Iterator[Row]]] = {"editing": editing, "previews": previews}

"""`python -m benchmarks` prints its tables as Markdown. docs/performance.md gives the method."""

from __future__ import annotations

import argparse
import os
import platform
import sys
from collections.abc import Callable, Iterable

from benchmarks.dumps import dump
from benchmarks.editing import awkward, editing, growth
from benchmarks.endurance import bad, errors, memory
from benchmarks.inputs import BenchmarkError
from benchmarks.laziness import laziness
from benchmarks.lit_tests import lit
from benchmarks.measuring import USUAL_LINES, Effort, Row
from benchmarks.previews import previews
from benchmarks.requests import requests
from benchmarks.responsiveness import beside, burst, launch
from benchmarks.scaling import scaling
from benchmarks.streaming import streaming

TABLES: dict[str, Callable[[Effort], Iterable[Row]]] = {
    table.__name__: table
    for table in (
        editing,
        awkward,
        laziness,
        requests,
        scaling,
        launch,
        burst,
        beside,
        memory,
        growth,
        bad,
        errors,
        previews,
        dump,
        streaming,
        lit,
    )
}


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("expected a positive number")
    return int(text)


def _print_table(rows: Iterable[Row]) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            print(f"\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
        print(f"| {' | '.join(row.values())} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Times the server on flang's output.")
    parser.add_argument(
        "--lines",
        type=_positive,
        default=USUAL_LINES,
        help="the size of the usual input, which all other sizes follow (default: %(default)s)",
    )
    parser.add_argument("--runs", type=_positive, default=3, help="fresh servers for a median (default: %(default)s)")
    parser.add_argument("--only", choices=TABLES, action="append", help="one of the tables; may be repeated")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("peak memory is read from /proc, which needs Linux")

    python = f"{platform.python_implementation()} {platform.python_version()}"
    print(f"{python}, {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
    status = 0
    for name in options.only or TABLES:
        print(f"\n### {name.capitalize()}")
        try:
            _print_table(TABLES[name](Effort(options.lines, options.runs)))
        except BenchmarkError as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

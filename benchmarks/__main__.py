"""`python -m benchmarks` prints its tables as Markdown. docs/performance.md gives the method."""

from __future__ import annotations

import argparse
import os
import platform
import sys
from collections.abc import Iterable

from benchmarks.inputs import BenchmarkError, inputs
from benchmarks.measures import MEASURES, Row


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
    parser.add_argument("--lines", type=_positive, default=10_000, help="the size of each input (default: 10000)")
    parser.add_argument("--runs", type=_positive, default=5, help="fresh servers for each figure (default: 5)")
    parser.add_argument("--only", choices=MEASURES, help="one of the tables")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("peak memory is read from /proc, which needs Linux")

    python = f"{platform.python_implementation()} {platform.python_version()}"
    print(f"{python}, {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
    try:
        modules = inputs(options.lines)
        for name in [options.only] if options.only else MEASURES:
            _print_table(
                {"Input": module.name, "Lines": f"{module.lines:,}", "MB": f"{len(module.text) / 2**20:.1f}"} | row
                for module in modules
                for row in MEASURES[name](module, options.runs)
            )
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

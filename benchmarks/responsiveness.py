"""Measures start-up, and how responsive the server stays under load."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from statistics import median

from benchmarks.client import SERVER, Document, started
from benchmarks.inputs import BenchmarkError, openmp
from benchmarks.measuring import Command, Effort, Figures, Row, compared, misspellings, timed

_SMALL_LINES = 450  # the median of flang's files
_PAUSE_SECONDS = 0.05  # between the keystrokes of a fast typist


def _launch(text: str, command: Command) -> Figures:
    start = time.perf_counter()
    with started(command) as client:
        Document(client, text).open()
        figures = {"Launch to first diagnostics, ms": (time.perf_counter() - start) * 1000}
    if command == SERVER:
        checking, done = timed(subprocess.run, [*SERVER, "check", "-"], input=text.encode(), capture_output=True)
        if done.returncode != 0:
            raise BenchmarkError(f"check failed:\n{(done.stdout + done.stderr).decode()}")
        figures["`check`, ms"] = checking
    return figures


def launch(effort: Effort) -> Iterator[Row]:
    small = openmp(_SMALL_LINES)
    for row in compared(partial(_launch, small.text), effort.runs):
        yield small.columns | row


def _burst(text: str, edits: int, command: Command) -> Figures:
    changes = misspellings(text, edits // 2)
    with started(command) as client:
        document = Document(client, text)
        document.open()
        start = time.perf_counter()
        for change in changes:
            document.change(change)
            document.change(change.undone)
        document.request("hover", change.line, change.column)
        elapsed = (time.perf_counter() - start) * 1000
        document.diagnostics()
        versions = [version or 0 for version in client.published[document.uri]]
        if versions != sorted(versions):
            raise BenchmarkError("diagnostics of older text came after those of newer")
        return {f"{2 * len(changes)} edits and a hover, ms": elapsed, "Diagnostics published": len(versions) - 1}


def burst(effort: Effort) -> Iterator[Row]:
    usual = openmp(effort.lines)
    for row in compared(partial(_burst, usual.text, effort.scaled(200)), runs=1):
        yield usual.columns | row


def _beside(huge_text: str, command: Command) -> Figures:
    small_text = openmp(_SMALL_LINES).text
    [change] = misspellings(small_text, 1)
    with started(command) as client:
        small, huge = Document(client, small_text, "small"), Document(client, huge_text, "huge")
        small.open()
        start = time.perf_counter()
        huge.send()
        keystrokes = []
        for each in cycle([change, change.undone]):
            keystrokes.append(timed(small.type, each)[0])
            if huge.is_diagnosed:
                break
            time.sleep(_PAUSE_SECONDS)
        return {
            "Open to diagnostics, ms": (time.perf_counter() - start) * 1000,
            "Keystroke in a small file meanwhile, median, ms": median(keystrokes),
            "Keystroke in a small file meanwhile, worst, ms": max(keystrokes),
            "Progress shown": client.has_shown_progress,
        }


def beside(effort: Effort) -> Iterator[Row]:
    huge = openmp(effort.scaled(200_000))
    for row in compared(partial(_beside, huge.text), runs=1):
        yield huge.columns | row

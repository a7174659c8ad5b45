"""Measures a keystroke in a lit test, in which two lines in five are directives of FileCheck."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.awkward_inputs import Case
from benchmarks.client import SERVER, Change
from benchmarks.editing import KEYSTROKE, session
from benchmarks.inputs import Input
from benchmarks.measuring import Effort, Row, shown

_FUNCTION = """\
// CHECK-LABEL: func.func @crew{n}(
// CHECK-SAME: %[[SIZE{n}:.*]]: i32)
func.func @crew{n}(%size: i32) {{
  // CHECK: omp.parallel num_threads(%[[SIZE{n}]] : i32)
  omp.parallel num_threads(%size : i32) {{
    // CHECK-NEXT: omp.barrier
    omp.barrier
    omp.terminator
  }}
  return }}
"""
_LINES = _FUNCTION.count("\n")


def lit(effort: Effort) -> Iterator[Row]:
    """Measures only this server, since no other reads the directives."""
    for lines in (effort.scaled(3_000), effort.scaled(30_000)):
        functions = [_FUNCTION.format(n=n) for n in range(lines // _LINES + 1)]
        test = Input("Lit test", "".join(["// RUN: mlir-opt %s | FileCheck %s\n", *functions]))
        middle = 1 + len(functions) // 2 * _LINES
        edits = {
            "Misspell a variable": Change(middle + 3, 42, "", "X"),
            "Misspell an op": Change(middle + 6, 10, "", "x"),
        }
        for edit, change in edits.items():
            figures = session(Case(test, edit, [change] * effort.runs), SERVER)
            yield test.columns | {"Edit": edit, KEYSTROKE: shown(figures[KEYSTROKE])}

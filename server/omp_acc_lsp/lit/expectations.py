"""Reads the `expected-error` comments of a test, as `--verify-diagnostics` does."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span

EXPECTED_ERROR = "expected-error"

_EXPECTATION = re.compile(
    r"expected-(?P<kind>error|note|remark|warning)(?:-re)? *+"
    r"(?:@(?P<where>[+-][0-9]{1,9}|above|below|unknown))? *+\{\{"
)
_STEPS = {"above": -1, "below": 1}


class Expectation(NamedTuple):
    span: Span
    target: int | None  # a line, or None for an error without a location


def expected_errors(buffer: Buffer) -> Iterator[Expectation]:
    for line, match, target in _expectations(buffer):
        if match["kind"] == "error":
            yield Expectation(Span(match.start(), len(match.string)).shifted(buffer.line_span(line).start), target)


def retargeted(buffer: Buffer, new_line: Callable[[int], int]) -> Iterator[Edit]:
    """Yields the edits that keep each expectation pointing at its op when lines move to `new_line`."""
    for line, match, target in _expectations(buffer):
        if target is not None and (distance := new_line(target) - new_line(line)) != target - line:
            yield Edit(Span(*match.span("where")).shifted(buffer.line_span(line).start), f"{distance:+}")


def _expectations(buffer: Buffer) -> Iterator[tuple[int, re.Match[str], int | None]]:
    """Yields the expectations of all kinds, each with its own line and the line that it points at."""
    found = {
        line: match
        for line in buffer.lines_with("expected-")
        if (text := buffer.line(line).rstrip()).endswith("}}") and (match := _EXPECTATION.search(text))
    }
    # `@above` and `@below` pass over the lines with expectations of any kind, and over nothing else.
    beyond: dict[tuple[int, int], int] = {}
    for step in _STEPS.values():
        for line in sorted(found, reverse=step > 0):
            beyond[line, step] = beyond.get((line + step, step), line + step)
    for line, match in found.items():
        where = match["where"] or "0"
        if where == "unknown":
            yield line, match, None
        else:
            yield line, match, beyond[line, _STEPS[where]] if where in _STEPS else line + int(where)

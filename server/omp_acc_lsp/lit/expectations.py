"""Reads the `expected-error` comments of a test, as `--verify-diagnostics` does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span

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
        if match["kind"] == "error":
            where = match["where"] or "0"
            span = Span(match.start(), len(match.string)).shifted(buffer.line_span(line).start)
            if where == "unknown":
                yield Expectation(span, None)
            else:
                yield Expectation(span, beyond[line, _STEPS[where]] if where in _STEPS else line + int(where))

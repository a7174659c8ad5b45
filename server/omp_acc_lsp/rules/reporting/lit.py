"""Reads the comments of a lit test, as lit and `--verify-diagnostics` do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.rules.reporting.lines import lines_with
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span

EXPECTED_ERROR = "expected-error"

_EXPECTATION = re.compile(
    r"expected-(?P<kind>error|note|remark|warning)(?:-re)? *+"
    r"(?:@(?P<where>[+-][0-9]{1,9}|above|below|unknown))? *+\{\{"
)
_STEPS = {"above": -1, "below": 1}

_RUN = "RUN:"
_VERIFY_FLAG = "verify-diagnostics"
_OPTIMIZERS = re.compile(r"(?:.*[/%])?(?:mlir|fir)-opt(?:-[0-9]+)?")
# Any other flag may be a pass.
_PASSIVE_FLAGS = re.compile(
    r"--?(?:verify-[\w-]+|split-input-file|allow-unregistered-dialect|mlir-print-[\w-]+|mlir-disable-threading|o)"
    r"(?:=.*)?|-"
)


class Expectation(NamedTuple):
    span: Span
    target: int | None  # a line, or None for an error without a location


def expected_errors(buffer: Buffer) -> Iterator[Expectation]:
    found = {
        line: match
        for line in lines_with("expected-", buffer)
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


def only_verifies(buffer: Buffer) -> bool:
    """Whether the `RUN` lines check the expectations, and against nothing but the parser and the verifier."""
    script = "\n".join(buffer.line(line).partition(_RUN)[2].strip() for line in lines_with(_RUN, buffer))
    pipelines = [line.split("|") for line in script.replace("\\\n", " ").split("\n") if _VERIFY_FLAG in line]
    return bool(pipelines) and all(
        _is_passive(command.split()) for pipeline in pipelines for command in _up_to_the_check(pipeline)
    )


def _up_to_the_check(pipeline: list[str]) -> list[str]:
    """What comes later, such as `FileCheck`, sees no expectations."""
    return pipeline[: max(index for index, command in enumerate(pipeline) if _VERIFY_FLAG in command) + 1]


def _is_passive(words: list[str]) -> bool:
    # A substitution other than that of a file's name may stand for passes.
    flags = [word for word in words[1:] if word[0] in "-%" and not word.startswith(("%s", "%t"))]
    return bool(words and _OPTIMIZERS.fullmatch(words[0])) and all(map(_PASSIVE_FLAGS.fullmatch, flags))

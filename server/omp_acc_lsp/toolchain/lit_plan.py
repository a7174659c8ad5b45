"""Turns the chosen `RUN` lines into steps. All are checked against the allowlist before anything runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from omp_acc_lsp.lit.directives import RunLine
from omp_acc_lsp.lit.shell import ShellError, pipelines_of
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.toolchain.allowlist import Step, TestFile, allowed_step
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError

# Longer names, such as `%shlibext`, are a test suite's own, and so is a `%{name}` that no `DEFINE:` has replaced.
_SUBSTITUTION = re.compile(
    r"%%|%s(?![A-Za-z_])|%t(?![A-Za-z])|%\{[\w:/-]++\}|%(?:flang_fc1|flang|bbc|openmp_flags|not_todo_cmd)(?!\w)"
)
_OF_FLANG = {
    "%flang_fc1": "flang -fc1",
    "%flang": "flang",
    "%bbc": "bbc",
    "%openmp_flags": "-fopenmp",
    "%not_todo_cmd": "not",
}


class PlannedLine(NamedTuple):
    line: int  # the first, from 0
    pipelines: list[list[Step]]


def steps_of(planned: Sequence[PlannedLine]) -> Iterator[Step]:
    return (step for _, pipelines in planned for pipeline in pipelines for step in pipeline)


async def plan(found: Sequence[RunLine], line: int | None, test: TestFile, toolchain: Toolchain) -> list[PlannedLine]:
    """Returns the `RUN` line on `line`, after those whose files it reads, or else all. Raises `ToolError`."""
    asked = [run_line for run_line in found if line is None or line in run_line.lines]
    if not asked:
        raise ToolError("there is no `RUN` line" + ("" if line is None else f" on line {line + 1}"))
    planned = [await _planned(run_line, test, toolchain) for run_line in asked]
    for run_line in reversed(found[: found.index(asked[0])]):
        if needed := _unwritten(planned, test.name):
            with suppress(ToolError):  # if it is the one that writes them, they stay unwritten
                earlier = await _planned(run_line, test, toolchain)
                if any(step.writes & needed for step in steps_of([earlier])):
                    planned.insert(0, earlier)
    if needed := _unwritten(planned, test.name):
        raise ToolError(f"no command that can be run here writes {quoted(min(needed))}")
    return planned


async def _planned(run_line: RunLine, test: TestFile, toolchain: Toolchain) -> PlannedLine:
    try:
        pipelines = pipelines_of(substituted(run_line.command, test.name))
    except ShellError as error:
        raise ToolError(str(error)) from None
    for pipeline in pipelines:
        if pipeline.followed_by not in ("", "&&"):
            raise ToolError(f"{quoted(pipeline.followed_by)} needs a shell, and none is used")
    steps = [[await allowed_step(command, toolchain, test) for command in pipeline.commands] for pipeline in pipelines]
    return PlannedLine(run_line.lines.start, steps)


def substituted(command: str, source: str) -> str:
    """Replaces `%s` by `source`, `%t` by a name beside it, and what flang's test suite defines. Raises `ToolError`."""
    values = {"%%": "%", "%s": source, "%t": f"{source}.tmp"} | _OF_FLANG

    def value(match: re.Match[str]) -> str:
        if match[0] not in values:
            raise ToolError(f"{quoted(match[0])} is not substituted here, since only its test suite defines it")
        return values[match[0]]

    return _SUBSTITUTION.sub(value, command)


def _unwritten(planned: Sequence[PlannedLine], source: str) -> set[str]:
    """Returns the files that are read before anything has written them."""
    written, needed = {source}, set()
    for step in steps_of(planned):
        needed |= step.reads - written
        written |= step.writes
    return needed

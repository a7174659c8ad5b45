"""Runs `RUN` lines on a copy of a text in a scratch folder, and says how it went."""

from __future__ import annotations

import asyncio
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import counted, quoted
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.finding import Toolchain
from omp_acc_lsp.toolchain.messages import failure
from omp_acc_lsp.toolchain.process import LIMITS, Finished, Limits, decoded, encoded, run, scratch_folder
from omp_acc_lsp.toolchain.run_lines import RunLine, pipelines_of, run_lines
from omp_acc_lsp.toolchain.vetting import NOWHERE, Step, vetted

# Of each stream. An editor is slow with more.
_MOST_BYTES_SHOWN = 2**20
# Where a stream goes unless it is redirected. No file has such a name.
_PIPE, _ERRORS = "|", "&"

_Script = list[list[Step]]  # pipelines


class Outcome(NamedTuple):
    verdict: Literal["passed", "failed", "refused"]  # a refused line has not begun to run
    summary: str  # one line
    output: str  # each command with its messages and its output


class _Ran(NamedTuple):
    step: Step
    finished: Finished

    @property
    def is_as_expected(self) -> bool:
        ending = "crash" if self.finished.crash else "failure" if self.finished.status else "success"
        return ending == self.step.expects


async def run_test(
    toolchain: Toolchain, buffer: Buffer, name: str, line: int | None = None, *, limits: Limits = LIMITS
) -> Outcome:
    """Runs the `RUN` line on `line`, after those whose files it reads; or without `line`, all of them.

    `name` is the document's. As in lit, the first pipeline in which a command fails ends the test.
    """
    source = re.sub(r"[^\w.+-]|^\W", "_", name[-100:], flags=re.ASCII) or "test.mlir"
    try:
        scripts = await _plan(run_lines(buffer), line, source, toolchain)
    except ToolError as error:
        return Outcome("refused", f"Refused: {error}", "")
    log: list[str] = []
    try:
        with scratch_folder() as folder:
            (folder / source).write_bytes(encoded(buffer.text.removeprefix("\ufeff")))
            async with asyncio.timeout(limits.seconds):
                for pipeline in (pipeline for script in scripts for pipeline in script):
                    await _run_pipeline(pipeline, folder, source, limits, log)
    except TimeoutError:
        reason = f"the test was stopped after {limits.seconds:.3g} s"
    except OSError as error:
        reason = f"{quoted(Path(error.filename or source).name)}: {error.strerror}"
    except ToolError as error:
        reason = str(error)
    else:
        return Outcome("passed", f"Passed: {_success(scripts)}", "\n".join(log))
    return Outcome("failed", f"Failed: {reason}", "\n".join(log))


def _steps(script: _Script) -> Iterator[Step]:
    return (step for pipeline in script for step in pipeline)


def _success(scripts: Sequence[_Script]) -> str:
    steps = [step for script in scripts for step in _steps(script)]
    if len(scripts) > 1:
        return counted(len(scripts), "RUN line")
    if any(step.tool.name == "FileCheck" and step.expects == "success" for step in steps):
        return "FileCheck's checks hold"
    return f"{steps[-1].tool} ended as expected"


async def _plan(found: list[RunLine], line: int | None, source: str, toolchain: Toolchain) -> list[_Script]:
    """All is vetted before anything runs."""

    async def script_of(run_line: RunLine) -> _Script:
        pipelines = pipelines_of(run_line.script, source)
        return [[await vetted(command, toolchain) for command in pipeline] for pipeline in pipelines]

    asked = [run_line for run_line in found if line is None or line in run_line.lines]
    if not asked:
        raise ToolError("there is no `RUN` line" + ("" if line is None else f" on line {line + 1}"))
    scripts = [await script_of(run_line) for run_line in asked]
    for earlier in reversed(found[: found.index(asked[0])]):
        if needed := _unwritten(scripts, source):
            with suppress(ToolError):  # if it is the one that writes them, they stay unwritten
                script = await script_of(earlier)
                if any(step.writes & needed for step in _steps(script)):
                    scripts.insert(0, script)
    if needed := _unwritten(scripts, source):
        raise ToolError(f"no command that can be run here writes {quoted(min(needed))}")
    return scripts


def _unwritten(scripts: Sequence[_Script], source: str) -> set[str]:
    """The files that are read before anything has written them."""
    written, needed = {source}, set()
    for step in (step for script in scripts for step in _steps(script)):
        needed |= step.reads - written
        written |= step.writes
    return needed


async def _run_pipeline(pipeline: list[Step], folder: Path, source: str, limits: Limits, log: list[str]) -> None:
    """One command after the other, which comes to the same for tools that read all before they write."""
    done: list[_Ran] = []
    piped = b""
    try:
        for step in pipeline:
            finished, piped = await _run_step(step, piped, folder, limits)
            done.append(_Ran(step, finished))
    finally:
        # What FileCheck says comes before the long text that it says it of.
        log += [f"$ {' | '.join(map(_spelled, pipeline))}\n", *_sections(done)]
    if culprit := next((ran for ran in done if not ran.is_as_expected), None):
        tool, expects, finished = culprit.step.tool, culprit.step.expects, culprit.finished
        if expects != "success" and not finished.crash:
            raise ToolError(f"{tool} was expected to {'crash' if expects == 'crash' else 'fail'}, and did not")
        # After `2>&1` its messages are in its output.
        raise failure(tool, finished._replace(errors=finished.errors or finished.output), file=source)


async def _run_step(step: Step, given: bytes, folder: Path, limits: Limits) -> tuple[Finished, bytes]:
    """Also returns what goes down the pipe."""
    targets = {"1": _PIPE, "2": _ERRORS}
    for operator, file in step.redirections:
        stream = "2" if operator.startswith("2") else "1"
        if operator == "<":
            given = b"" if file == NOWHERE else (folder / file).read_bytes()
        elif not file:
            targets[stream] = targets[operator[-1]]
        else:
            targets |= dict.fromkeys("12" if operator == "&>" else stream, file)
            if file != NOWHERE:
                (folder / file).open("ab" if operator.endswith(">>") else "wb").close()
    is_merged = targets["1"] == targets["2"]
    finished = await run(step.tool, step.arguments, given, limits=limits, folder=folder, merges_errors=is_merged)
    piped = b""
    for target, data in zip(targets.values(), (finished.output, finished.errors), strict=True):
        if target == _PIPE:
            piped += data
        elif target not in (_ERRORS, NOWHERE):
            with (folder / target).open("ab") as opened:
                opened.write(data)
    return finished, piped


def _spelled(step: Step) -> str:
    prefix = {"success": "", "failure": "not ", "crash": "not --crash "}[step.expects]
    redirections = "".join(f" {operator}{file}" for operator, file in step.redirections)
    return prefix + shlex.join([str(step.tool), *step.arguments]) + redirections


def _sections(done: list[_Ran]) -> Iterator[str]:
    for step, finished in done:
        if finished.status or finished.errors:
            yield _section(f"{step.tool}: {finished.crash or f'exit status {finished.status}'}", finished.errors)
    for step, finished in done:
        if finished.output:
            yield _section(f"Output of {step.tool}", finished.output)


def _section(title: str, data: bytes) -> str:
    text = decoded(data[:_MOST_BYTES_SHOWN]).replace("\r\n", "\n").rstrip("\n")
    rest = f"// {len(data) - _MOST_BYTES_SHOWN} more bytes are not shown" if len(data) > _MOST_BYTES_SHOWN else ""
    return "".join(f"{part}\n" for part in (f"// {title}", text, rest) if part)

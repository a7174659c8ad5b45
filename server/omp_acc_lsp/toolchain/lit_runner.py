"""Runs `RUN` lines on a copy of a text in a scratch folder, and says how it went."""

from __future__ import annotations

import asyncio
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.dialects.releases import Release
from omp_acc_lsp.lit import split_file
from omp_acc_lsp.lit.directives import read_directives
from omp_acc_lsp.lit.filecheck.options import read_options
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import counted, quoted
from omp_acc_lsp.toolchain.allowlist import DEV_NULL, Copy, Step, TestFile
from omp_acc_lsp.toolchain.catalog import version_of
from omp_acc_lsp.toolchain.check_trace import CheckStep
from omp_acc_lsp.toolchain.discovery import Tool, Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.lit_plan import PlannedLine, plan, steps_of
from omp_acc_lsp.toolchain.messages import STANDARD_INPUT, failure, first_error
from omp_acc_lsp.toolchain.process import LIMITS, Finished, Limits, decoded, encoded, run, scratch_folder

# This limits each stream, since an editor is slow with more.
_MAX_BYTES_SHOWN = 2**20
# Where a stream goes unless it is redirected. No file has such a name.
_PIPE, _ERRORS = "|", "&"
_MAJOR_VERSION = re.compile(r"version ([0-9]+)")


class Outcome(NamedTuple):
    verdict: Literal["passed", "failed", "refused"]  # a refused line has not begun to run
    summary: str  # one line
    output: str  # each command with its messages and its output
    line: int | None = None  # where it failed, from 0: the line that the tool reports, or else the `RUN` line


class _FailureError(Exception):
    """A command did not end as the test expects. This is all that `XFAIL` excuses."""

    def __init__(self, reason: str, tools: Sequence[Tool], line: int | None = None) -> None:
        super().__init__(reason)
        self.tools = tools  # those of its pipeline
        self.line = line


class _StepResult(NamedTuple):
    step: Step
    finished: Finished
    given: bytes

    @property
    def is_as_expected(self) -> bool:
        ending = "crash" if self.finished.crash else "failure" if self.finished.status else "success"
        return ending == self.step.expects


@dataclass
class Checks:
    """Collects the runs of FileCheck that read directives from the test."""

    may_fail: bool = False  # the test goes on after one that fails
    steps: list[CheckStep] = field(default_factory=list)

    def note(self, ran: _StepResult, line: int, copies: Mapping[str, Copy]) -> bool:
        """Returns whether the command's failure is to be overlooked."""
        files = read_options(ran.step.arguments)[1] if ran.step.tool.name == "FileCheck" else []
        if len(files) != 1 or files[0] not in copies:
            return False
        reason = "" if ran.is_as_expected else str(_failure(ran, [], copies))
        self.steps.append(CheckStep(ran.step, line, files[0], copies[files[0]], ran.given, reason))
        return self.may_fail


async def run_test(
    toolchain: Toolchain,
    buffer: Buffer,
    name: str,
    line: int | None = None,
    *,
    release: Release | None = None,
    limits: Limits = LIMITS,
    checks: Checks | None = None,
) -> Outcome:
    """Runs the `RUN` line on `line`, after those whose files it reads; or without `line`, all of them.

    `name` and `release` are the document's. As in lit, the first pipeline in which a command fails ends the test.
    """
    source = re.sub(r"[^\w.+-]|^\W", "_", name[-100:], flags=re.ASCII) or "test.mlir"
    directives = read_directives(buffer.text)
    try:
        planned = await plan(directives.run_lines, line, TestFile(source, buffer), toolchain)
    except ToolError as error:
        return Outcome("refused", f"Refused: {error}", "")
    copies = {source: Copy(buffer.text.removeprefix("\ufeff"), 0)}
    log: list[str] = []
    blamed = planned[0].line
    try:
        with scratch_folder() as folder:
            _write(copies, folder)
            async with asyncio.timeout(limits.seconds):
                for run_line in planned:
                    blamed = run_line.line
                    for pipeline in run_line.pipelines:
                        done = await _run_pipeline(pipeline, folder, copies, limits, log)
                        strict = [ran for ran in done if not (checks and checks.note(ran, blamed, copies))]
                        if failed := next((ran for ran in strict if not ran.is_as_expected), None):
                            raise _failure(failed, pipeline, copies)
    except TimeoutError:
        reason = f"the test was stopped after {limits.seconds:.3g} s"
    except OSError as error:
        reason = f"{quoted(Path(error.filename or source).name)}: {error.strerror}"
    except ToolError as error:
        reason = str(error)
    except _FailureError as error:
        if directives.always_fails:
            return Outcome("passed", f"Passed: it fails, as `XFAIL` expects: {error}", "\n".join(log))
        reason = f"{error}{await _release_note(error.tools, toolchain, release) if release else ''}"
        blamed = blamed if error.line is None else error.line
    else:
        # A test that fails as a whole may still have `RUN` lines that pass.
        if not directives.always_fails or len(planned) < len(directives.run_lines):
            return Outcome("passed", f"Passed: {_success(planned)}", "\n".join(log))
        reason = "the test passes, but `XFAIL` expects it to fail"
    return Outcome("failed", f"Failed: {reason}", "\n".join(log), blamed)


def _write(copies: Mapping[str, Copy], folder: Path) -> None:
    for file, copy in copies.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(encoded(copy.text))


def _success(planned: Sequence[PlannedLine]) -> str:
    steps = list(steps_of(planned))
    if len(planned) > 1:
        return counted(len(planned), "RUN line")
    if any(step.tool.name == "FileCheck" and step.expects == "success" for step in steps):
        return "FileCheck's checks hold"
    return f"{steps[-1].tool} ended as expected"


async def _release_note(tools: Sequence[Tool], toolchain: Toolchain, release: Release) -> str:
    """Names a tool of another release than the file, which is a common reason for a failure."""
    for tool in tools:
        if tool.name not in ("FileCheck", split_file.PROGRAM):
            with suppress(ToolError):
                major = _MAJOR_VERSION.search(await version_of(tool))
                # A release that has no number is known only to be none of those with a table.
                if major and (major[1] != toolchain.release if toolchain.release else int(major[1]) in RELEASES):
                    return f" ({tool} is of LLVM {major[1]}, but this file is checked against {release.name})"
    return ""


async def _run_pipeline(
    pipeline: list[Step], folder: Path, copies: dict[str, Copy], limits: Limits, log: list[str]
) -> list[_StepResult]:
    """Runs the commands in turn, which equals a real pipe for tools that read all input before they write."""
    done: list[_StepResult] = []
    piped = b""
    try:
        for step in pipeline:
            ran, piped = await _run_step(step, piped, folder, limits)
            copies |= step.parts
            done.append(ran)
    finally:
        # FileCheck's messages come before the long output that they are about.
        log += [f"$ {' | '.join(map(_command_line, pipeline))}\n", *_sections(done)]
    return done


def _failure(failed: _StepResult, pipeline: list[Step], copies: Mapping[str, Copy]) -> _FailureError:
    (step, finished, _), tools = failed, [step.tool for step in pipeline]
    if step.expects != "success" and not finished.crash:
        ending = "crash" if step.expects == "crash" else "fail"
        return _FailureError(f"{step.tool} was expected to {ending}, and did not", tools)
    # After `2>&1` its messages are in its output.
    finished = finished._replace(errors=finished.errors or finished.output)
    given = next((file for operator, file in step.redirections if operator == "<"), "")
    error = first_error(decoded(finished.errors))
    if error and error.line and (copy := copies.get(given if error.file == STANDARD_INPUT else error.file)):
        reason = failure(step.tool, finished, copy.first_line, file=error.file)
        return _FailureError(str(reason), tools, copy.first_line + error.line - 1)
    # Any line that the tool names is not one of the test.
    return _FailureError(str(failure(step.tool, finished, file=DEV_NULL)), tools)


async def _run_step(step: Step, given: bytes, folder: Path, limits: Limits) -> tuple[_StepResult, bytes]:
    """Runs one command, and returns its result with the bytes that go down the pipe."""
    if step.parts:
        _write(step.parts, folder)
        return _StepResult(step, Finished(0, b"", b""), b""), b""
    targets = {"1": _PIPE, "2": _ERRORS}
    for operator, file in step.redirections:
        stream = "2" if operator.startswith("2") else "1"
        if operator == "<":
            given = b"" if file == DEV_NULL else (folder / file).read_bytes()
        elif not file:
            targets[stream] = targets[operator[-1]]
        else:
            targets |= dict.fromkeys("12" if operator == "&>" else stream, file)
            if file != DEV_NULL:
                (folder / file).open("ab" if operator.endswith(">>") else "wb").close()
    is_merged = targets["1"] == targets["2"]
    finished = await run(step.tool, step.arguments, given, limits=limits, folder=folder, merges_errors=is_merged)
    piped = b""
    for target, data in zip(targets.values(), (finished.output, finished.errors), strict=True):
        if target == _PIPE:
            piped += data
        elif target not in (_ERRORS, DEV_NULL):
            with (folder / target).open("ab") as opened:
                opened.write(data)
    for flag, _, file in (word.partition("=") for word in step.arguments):
        if flag.lstrip("-") == "input-file" and file in step.reads:
            given = (folder / file).read_bytes()
    return _StepResult(step, finished, given), piped


def _command_line(step: Step) -> str:
    prefix = {"success": "", "failure": "not ", "crash": "not --crash "}[step.expects]
    redirections = "".join(f" {operator}{file}" for operator, file in step.redirections)
    return prefix + shlex.join([str(step.tool), *step.arguments]) + redirections


def _sections(done: list[_StepResult]) -> Iterator[str]:
    for step, finished, _ in done:
        if finished.status or finished.errors:
            yield _section(f"{step.tool}: {finished.crash or f'exit status {finished.status}'}", finished.errors)
    for step, finished, _ in done:
        if finished.output:
            yield _section(f"Output of {step.tool}", finished.output)


def _section(title: str, data: bytes) -> str:
    text = decoded(data[:_MAX_BYTES_SHOWN]).rstrip("\n")
    rest = f"// {len(data) - _MAX_BYTES_SHOWN} more bytes are not shown" if len(data) > _MAX_BYTES_SHOWN else ""
    return "".join(f"{part}\n" for part in (f"// {title}", text, rest) if part)

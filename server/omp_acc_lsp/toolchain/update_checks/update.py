"""Runs a test, rewrites its checks, and runs it again."""

from __future__ import annotations

import asyncio
import re
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lit.directives import read_directives
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.toolchain.check_trace import CheckStep, trace
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.lit_runner import Checks, run_test
from omp_acc_lsp.toolchain.update_checks import review
from omp_acc_lsp.toolchain.update_checks.rewriting import Rewriter
from omp_acc_lsp.toolchain.update_checks.runs import Run
from omp_acc_lsp.toolchain.update_checks.sources import function_at, procedures_in, symbols_in
from omp_acc_lsp.toolchain.update_checks.volatile import moved

_MOST_ATTEMPTS = 10
_MOST_OUTPUT_BYTES = 2 * 2**20


class Test(NamedTuple):
    text: str  # without a byte-order mark
    name: str
    is_fortran: bool
    toolchain: Toolchain


class Updated(NamedTuple):
    text: str
    notes: list[str]  # what the user should review


async def update_checks(test: Test, *, checks_all: bool = False, line: int | None = None) -> Updated:
    """Returns the test with checks that FileCheck has passed, or raises `ToolError`.

    With `line`, only the checks of the function there change.
    """
    buffer = Buffer(test.text)
    if read_directives(test.text).always_fails:
        raise ToolError("`XFAIL` expects this test to fail, so its output is not what it should check")
    steps = await _check_steps(test)
    if not (wanted := [index for index, step in enumerate(steps) if step.step.expects == "success"]):
        raise ToolError("no `RUN` line gives the test to FileCheck")
    if any(len(step.given) > _MOST_OUTPUT_BYTES for step in steps):
        raise ToolError(
            f"the output is larger than {_MOST_OUTPUT_BYTES // 2**20} MB, which is the most that is checked"
        )
    text, name = moved(test.text, test.name)
    others = await _check_steps(test._replace(text=text, name=name))
    # Runs with the same flags and the same input count once.
    pairs = {(steps[i].options, steps[i].file, steps[i].given): (steps[i], others[i].given) for i in wanted}

    def read_runs() -> list[Run]:
        analysis = Analysis(test.text, is_fortran=test.is_fortran)
        sources = procedures_in(buffer) if test.is_fortran else list(symbols_in(analysis))
        only = None if line is None else function_at(analysis, line, is_fortran=test.is_fortran)
        if line is not None and only is None:
            raise ToolError(f"there is no function on line {line + 1}")
        return [Run(buffer, *pair, sources, checks_all=checks_all, only=only) for pair in pairs.values()]

    runs = await asyncio.to_thread(read_runs)
    rejected: set[int] = set()
    for _ in range(_MOST_ATTEMPTS):
        rewriter = await asyncio.to_thread(Rewriter, buffer, runs, _leader(test), rejected)
        review.refuse_failed_exclusions(rewriter)
        result = rewriter.rewritten()
        errors = await _errors(test._replace(text=result.text))
        if not errors:
            text = (result if line is None else rewriter.rewritten(is_partial=True)).text
            return Updated(text, list(review.notes(rewriter)))
        # Only FileCheck can tell whether an old numeric expression still holds.
        blamed = {result.lines[failed] for failed in errors if failed is not None}
        if not (old := {one for one in rewriter.directives if one in blamed}):
            break
        rejected |= old
    failed, reason = next(iter(errors.items()))
    where = "" if failed is None else f" {quoted(Buffer(result.text).line(failed).strip())}"
    raise ToolError(f"FileCheck fails on the result{where}: {reason}")


async def _check_steps(test: Test) -> list[CheckStep]:
    checks = Checks(may_fail=True)
    outcome = await run_test(test.toolchain, Buffer(test.text), test.name, checks=checks)
    if outcome.verdict != "passed":
        raise ToolError(outcome.summary.partition(": ")[2])
    return checks.steps


async def _errors(test: Test) -> dict[int | None, str]:
    """Returns FileCheck's errors by their lines."""
    found: dict[int | None, str] = {}
    for step in await _check_steps(test):
        if step.failure:
            errors = {line: traced.error for line, traced in (await trace(step)).items() if traced.error}
            found |= errors.items() or [(None, step.failure)]
    return found


def _leader(test: Test) -> str:
    """Comments are spaced like the first `RUN` line."""
    leader = "!" if test.is_fortran else "//"
    return leader if re.search(rf"^[ \t]*{leader}RUN:", test.text, re.MULTILINE) else f"{leader} "

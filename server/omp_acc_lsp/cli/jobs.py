"""Checks and fixes one file, or many in several processes."""

from __future__ import annotations

import gc
import os
from collections.abc import Generator, Sequence
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.cli.signals import die_on_signals
from omp_acc_lsp.syntax.suffixes import is_fortran_file
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import printable

# Each process loads the tables and learns the shapes of lines anew, which takes as long as checking this much.
_BYTES_WORTH_A_PROCESS = 500_000
_MAX_PROCESSES = 32


class Job(NamedTuple):
    name: str
    settings: Settings
    fixes: bool
    unsafe_fixes: bool = False
    data: bytes | None = None  # the input, if it has been read already
    with_toolchain: bool = False
    toolchain: Path | None = None


class Outcome(NamedTuple):
    files: Sequence[CheckedFile]  # none if it could not be read, and many for the folder of a dump
    failure: str = ""
    fixes: int = 0
    output: bytes | None = None  # standard input after its fixes


# A worker is sent all the jobs at once, so that they share one copy of the tables of the user's tree.
_worker_jobs: list[Job] = []


def outcomes(jobs: Sequence[Job], processes: int | None) -> Generator[Outcome, None, None]:
    """Yields the outcomes in the order of `jobs`. Without `processes`, their number depends on the input's size."""
    # Only this process can read its standard input and the pipes that it was given.
    sizes = {job.name: size for job in jobs if (size := inputs.size_of(job.name))}
    wanted = processes or min(_usable_cores(), sum(sizes.values()) // _BYTES_WORTH_A_PROCESS)
    if (count := min(wanted, len(sizes), _MAX_PROCESSES)) < 2:
        yield from map(_run, jobs)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children

    pool = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(gc.get_threshold(), jobs))
    try:
        started = {job.name: pool.submit(_run_in_worker, index) for index, job in enumerate(jobs) if job.name in sizes}
        for job in jobs:
            yield started.pop(job.name).result() if job.name in started else _run(job)
    except BaseException:
        for worker in active_children():  # otherwise they would go on fixing files
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(gc_threshold: tuple[int, int, int], jobs: Sequence[Job]) -> None:
    _worker_jobs.extend(jobs)
    gc.set_threshold(*gc_threshold)
    die_on_signals()  # without a traceback


def _run_in_worker(index: int) -> Outcome:
    return _run(_worker_jobs[index])


def _run_on_dump(job: Job, source: inputs.Source | None) -> Outcome:
    """A dump is a record of what a tool did, so `--fix` leaves it as it is."""
    from omp_acc_lsp.cli.dumps.check import checked_dump

    return Outcome(checked_dump(job.name, source, job.settings))


def _run(job: Job) -> Outcome:
    try:
        piped = None if job.data is None else nullcontext(inputs.Source(job.name, job.data, BytesIO()))
        with piped or inputs.opened_unless_tree(job.name) as source:
            if source is None or source.is_dump:
                return _run_on_dump(job, source)
            data = source.whole()
        is_fortran = is_fortran_file(job.name)
        # Fortran that is no test may be in any encoding.
        contents = inputs.decode(job.name, b"" if is_fortran and b"RUN" not in data else data)
    except inputs.UnreadableError as error:
        return Outcome([], str(error))
    analysis = Analysis(contents.text, job.settings.release, is_fortran=is_fortran)
    fixed, failure, output = None, "", None
    if job.fixes:
        from omp_acc_lsp.analysis.reporting.fixing import fix_all

        fixed = fix_all(analysis, job.settings, unsafe=job.unsafe_fixes)
    if fixed:
        contents = contents._replace(text=fixed.analysis.buffer.text)
    if job.fixes and job.name == inputs.STANDARD_INPUT:
        output = contents.encoded()
    elif fixed:
        try:
            inputs.replace(job.name, data, contents.encoded())
        except OSError as error:
            fixed, failure = None, printable(f"{job.name}: cannot write the fixes: {error.strerror or error}")
    analysis = fixed.analysis if fixed else analysis
    diagnostics = shown(analysis, job.settings)
    if job.with_toolchain and not is_fortran:
        from omp_acc_lsp.cli.tool_check import tool_diagnostics

        found, reason = tool_diagnostics(job.name, analysis, job.toolchain)
        diagnostics, failure = sorted([*diagnostics, *found], key=lambda one: one.span), failure or reason
    buffer = analysis.buffer if diagnostics else Buffer("")  # it may have to be sent to another process
    return Outcome([CheckedFile(job.name, buffer, diagnostics)], failure, fixed.fixes if fixed else 0, output)

"""Runs one tool within limits, and leaves neither a process nor a file behind."""

from __future__ import annotations

import asyncio
import atexit
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.toolchain.discovery import Tool
from omp_acc_lsp.toolchain.errors import OutputLimitError, ToolError

# A symbolized stack trace takes seconds and starts a further program. FileCheck would take flags from its variable.
_ENVIRONMENT = {"LLVM_DISABLE_CRASH_REPORT": "1", "LLVM_DISABLE_SYMBOLIZATION": "1", "FILECHECK_OPTS": ""}
_TEMPORARY_FOLDER_VARIABLES = ("TMPDIR", "TMP", "TEMP")  # Windows reads only the last two
_MEGABYTE = 2**20
_SECONDS_TO_DIE = 2

_running: set[int] = set()
_folders: set[tempfile.TemporaryDirectory[str]] = set()


class Limits(NamedTuple):
    seconds: float = 30
    output_bytes: int = 64 * _MEGABYTE  # of both streams together, and on Linux of each file


LIMITS = Limits()


class Finished(NamedTuple):
    status: int  # negative for a signal
    output: bytes
    errors: bytes

    @property
    def crash(self) -> str | None:
        """The signal or exception that ended the tool, if it did not exit by itself."""
        if 0 <= self.status < 0xC0000000:  # from here on, Windows's exceptions
            return None
        return {-number: number.name for number in signal.Signals}.get(self.status, f"status {self.status:#x}")


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def decoded(data: bytes) -> str:
    """Returns a tool's output as text, with line feeds for line ends on Windows too."""
    return data.decode(errors="replace").replace("\r\n", "\n")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # Unlike `shutil.rmtree`, its cleanup also removes read-only files on Windows.
    folder = tempfile.TemporaryDirectory(prefix="omp-acc-lsp-tool-", ignore_cleanup_errors=True)
    _folders.add(folder)
    try:
        yield Path(folder.name)
    finally:
        folder.cleanup()
        _folders.discard(folder)


@atexit.register
def clean_up_tools() -> None:
    """Kills the running tools and removes the scratch folders, before this process ends."""
    for group in list(_running):
        _kill(group)
    for folder in list(_folders):
        folder.cleanup()


def clean_up_tools_on_signals() -> None:
    """Editors end a server with a signal, which skips `atexit` and does not reach the tools' own process groups."""

    def end(number: int, _: object) -> None:
        clean_up_tools()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, end)


def _kill(group: int) -> None:
    if group not in _running:
        return
    _running.remove(group)
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(group, signal.SIGTERM)
        else:
            os.killpg(group, signal.SIGKILL)


def _confine(pid: int, limits: Limits) -> None:
    """Sets resource limits on a tool. The limit on CPU time holds even if the server is killed outright."""
    if sys.platform == "linux":
        import resource

        seconds = int(limits.seconds + 1) * (os.cpu_count() or 1)
        most = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: limits.output_bytes, resource.RLIMIT_CPU: seconds}
        for kind, value in most.items():
            with suppress(OSError, ValueError):
                resource.prlimit(pid, kind, (value, value))


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self, limits: Limits) -> None:
        self.streams = {1: bytearray(), 2: bytearray()}
        self.room = limits.output_bytes
        self.ended = asyncio.Event()
        self.pid = 0

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.room -= len(data)
        if self.room < 0:
            _kill(self.pid)
        else:
            self.streams[fd] += data

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self.pid = transport.get_pid()
        _running.add(self.pid)

    def process_exited(self) -> None:
        _kill(self.pid)  # a child that it left behind would keep the pipes open

    def connection_lost(self, exc: Exception | None) -> None:
        self.ended.set()


async def _stop(transport: asyncio.SubprocessTransport, collector: _Collector) -> None:
    _kill(collector.pid)
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(collector.ended.wait(), _SECONDS_TO_DIE)
    finally:
        transport.close()


async def run(
    tool: Tool,
    arguments: Sequence[str],
    given: bytes = b"",
    *,
    limits: Limits = LIMITS,
    folder: Path | None = None,
    merges_errors: bool = False,
) -> Finished:
    """Runs `tool` in `folder`, or in an empty one, with `given` as its standard input.

    Raises `ToolError` if it cannot start or passes a limit. Then, and on cancellation, its process group is killed.
    """
    if folder is None:
        with scratch_folder() as empty:
            return await run(tool, arguments, given, limits=limits, folder=empty, merges_errors=merges_errors)
    starting = asyncio.create_task(
        asyncio.get_running_loop().subprocess_exec(
            lambda: _Collector(limits),
            tool.path,
            *arguments,
            stderr=subprocess.STDOUT if merges_errors else subprocess.PIPE,
            cwd=folder,
            env=os.environ | _ENVIRONMENT | dict.fromkeys(_TEMPORARY_FOLDER_VARIABLES, str(folder)),
            start_new_session=True,
        )
    )
    try:
        # If its start were cancelled, asyncio would kill only the tool itself, and might log a warning.
        transport, collector = await asyncio.shield(starting)
    except asyncio.CancelledError:
        with suppress(OSError, ValueError):
            await _stop(*await starting)
        raise
    except (OSError, ValueError) as error:
        raise ToolError(f"{tool} could not be started: {getattr(error, 'strerror', None) or error}") from None
    try:
        _confine(collector.pid, limits)
        if isinstance(pipe := transport.get_pipe_transport(0), asyncio.WriteTransport) and not pipe.is_closing():
            pipe.write(given)
            pipe.close()
        async with asyncio.timeout(limits.seconds):
            await collector.ended.wait()
    except TimeoutError:
        raise ToolError(f"{tool} was stopped after {limits.seconds:.3g} s") from None
    finally:
        await _stop(transport, collector)
    finished = Finished(transport.get_returncode() or 0, bytes(collector.streams[1]), bytes(collector.streams[2]))
    if collector.room < 0 or finished.crash == "SIGXFSZ":
        raise OutputLimitError(f"{tool} was stopped after {limits.output_bytes / _MEGABYTE:.3g} MB of output")
    return finished

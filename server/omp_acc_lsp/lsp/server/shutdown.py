"""Ends the process when its client has gone, whatever it is doing, and leaves no tool or file behind."""

from __future__ import annotations

import asyncio
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NoReturn

from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.toolchain.process import kill_tools

_POLL_SECONDS = 0.5
_TIMEOUT_SECONDS = 2


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        return True
    with suppress(OSError):  # one that nobody has waited for is still listed
        return not Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].startswith(b" Z")
    return True


class Shutdown:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._loop = asyncio.get_running_loop()
        self._is_due = asyncio.Event()

    def begin(self) -> None:
        """From any thread."""
        if not self._session.scheduler.is_stopped:
            self._session.scheduler.is_stopped = True
            self._loop.call_soon_threadsafe(self._is_due.set)
            Thread(target=self.force_if_stuck, daemon=True).start()

    def force_if_stuck(self, seconds: float = _TIMEOUT_SECONDS) -> NoReturn:
        """For a thread that has nothing else to do. The main one may be writing to a client that does not read."""
        steps = None
        while steps != (steps := self._session.scheduler.steps):
            time.sleep(seconds)
        self._exit()

    def follow(self, process: int | None) -> None:
        """A process that is not there from the start is on another machine, or outside our container."""

        def watch(process: int) -> None:
            while _is_alive(process):
                time.sleep(_POLL_SECONDS)
            self.begin()

        # On Windows, `os.kill` cannot ask without killing.
        if process and process > 0 and sys.platform != "win32" and _is_alive(process):
            Thread(target=watch, args=[process], daemon=True).start()

    async def wait(self) -> NoReturn:
        with suppress(asyncio.CancelledError):  # by Ctrl-C
            await self._is_due.wait()
        # A tool that is just being started is known only to its task.
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=_TIMEOUT_SECONDS / 2)
        self._exit()

    def _exit(self) -> NoReturn:
        """Python's own exit would wait for the workers, and then free each object."""
        kill_tools()
        os._exit(0 if self._session.protocol.is_shut_down else 1)

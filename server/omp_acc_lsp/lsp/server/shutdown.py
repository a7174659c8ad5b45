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
from omp_acc_lsp.toolchain.process import clean_up_tools

_POLL_SECONDS = 0.5
_TIMEOUT_SECONDS = 2


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        return True
    with suppress(OSError):  # a zombie process is still listed
        return not Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].startswith(b" Z")
    return True


class Shutdown:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._loop = asyncio.get_running_loop()
        self._is_due = asyncio.Event()

    def begin(self) -> None:
        """Starts the shutdown. Any thread may call it."""
        if not self._session.scheduler.is_stopped:
            self._session.scheduler.is_stopped = True
            self._loop.call_soon_threadsafe(self._is_due.set)
            Thread(target=self.force_if_stuck, daemon=True).start()

    def force_if_stuck(self, seconds: float = _TIMEOUT_SECONDS) -> NoReturn:
        """Blocks, and exits once the main thread makes no progress, as when the client has stopped reading."""
        steps = None
        while steps != (steps := self._session.scheduler.steps):
            time.sleep(seconds)
        self._exit()

    def follow(self, process: int | None) -> None:
        """Watches the client's process. One that is missing from the start is on another machine or container."""

        def watch(process: int) -> None:
            while _is_alive(process):
                time.sleep(_POLL_SECONDS)
            self.begin()

        # On Windows, `os.kill` cannot probe a process without killing it.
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
        """Exits at once. Python's own exit would wait for the workers, and then free each object."""
        clean_up_tools()
        os._exit(0 if self._session.protocol.is_shut_down else 1)

"""Shows the progress of work that takes long enough to be noticed."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.server.protocol import Protocol

# Work that ends sooner shows no progress bar, which would flicker at each keystroke.
_DELAY_SECONDS = 0.3
_SECONDS_BETWEEN_REPORTS = 0.2

_numbers = count(1)


class ProgressBar:
    """A progress bar in the client, for use on the main thread. With `on_cancel`, it has a button that calls that."""

    def __init__(self, protocol: Protocol, title: str, on_cancel: Callable[[], object] | None = None) -> None:
        self._protocol, self._title, self._on_cancel = protocol, title, on_cancel
        self._token: lsp.ProgressToken | None = None
        self._task: asyncio.Task[None] | None = None
        self._message: str | None = None
        self._percentage = 0

    def begin(self, token: lsp.ProgressToken) -> None:
        self._token = token
        begin = lsp.WorkDoneProgressBegin(
            self._title, cancellable=bool(self._on_cancel) or None, message=self._message, percentage=self._percentage
        )
        self._protocol.progress.begin(token, begin)
        if on_cancel := self._on_cancel:
            self._protocol.progress.tokens[token].add_done_callback(lambda _: on_cancel())

    def begin_if_slow(self, poll: Callable[[], int] | None = None) -> None:
        """Shows the bar unless it ends soon. `poll` returns the percentage of work that does not call `report`."""

        async def show(token: str) -> None:
            await asyncio.sleep(_DELAY_SECONDS)
            with suppress(JsonRpcException):
                await self._protocol.progress.create_async(token)
                self._percentage = poll() if poll else self._percentage
                self.begin(token)
                while poll:
                    await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)
                    if (percentage := poll()) > self._percentage:
                        self.report(None, percentage)

        if self._protocol.capability("window.work_done_progress"):
            self._task = asyncio.create_task(show(f"omp-acc-lsp/{next(_numbers)}"))

    def report(self, message: str | None, percentage: int) -> None:
        self._message, self._percentage = message, percentage
        if self._token is not None:
            report = lsp.WorkDoneProgressReport(message=message, percentage=percentage)
            self._protocol.progress.report(self._token, report)

    def end(self) -> None:
        if self._task:
            self._task.cancel()
        if self._token is not None:
            self._protocol.progress.end(self._token, lsp.WorkDoneProgressEnd())

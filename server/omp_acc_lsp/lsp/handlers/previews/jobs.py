"""Shows the progress of a long command, and lets the client cancel it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.server.progress import PROGRESS_DELAY_SECONDS
from omp_acc_lsp.lsp.session import NAME, Session

Report = Callable[[str, int], None]  # a message and a percentage


class _Progress:
    def __init__(self, session: Session, title: str, response: Future[Any]) -> None:
        self._bars, self._title, self._response = session.work_done_progress, title, response
        self._token: lsp.ProgressToken | None = None
        self._message: str | None = None
        self._percentage = 0

    def begin(self, token: lsp.ProgressToken) -> None:
        self._token = token
        begin = lsp.WorkDoneProgressBegin(
            title=self._title, cancellable=True, message=self._message, percentage=self._percentage
        )
        self._bars.begin(token, begin)
        self._bars.tokens[token].add_done_callback(lambda _: self._response.cancel())

    async def begin_if_slow(self, token: lsp.ProgressToken) -> None:
        await asyncio.sleep(PROGRESS_DELAY_SECONDS)
        with suppress(JsonRpcException):
            await self._bars.create_async(token)
            self.begin(token)

    def report(self, message: str, percentage: int) -> None:
        self._message, self._percentage = message, percentage
        if self._token is not None:
            self._bars.report(self._token, lsp.WorkDoneProgressReport(message=message, percentage=percentage))

    def end(self) -> None:
        if self._token is not None:
            self._bars.end(self._token, lsp.WorkDoneProgressEnd())


class Jobs:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._running: dict[Hashable, Future[Any]] = {}
        self._numbers = count(1)

    @asynccontextmanager
    async def job(self, title: str, key: Hashable) -> AsyncIterator[Report]:
        """Wraps a command's work. Its request, its progress bar or a later job with the same key can cancel it."""
        request, task = self._session.protocol.current_request(), asyncio.current_task()
        assert task is not None
        if request is None:
            raise asyncio.CancelledError
        response, token = request
        response.add_done_callback(lambda _: task.cancel())
        if earlier := self._running.get(key):
            earlier.cancel()
        self._running[key] = response

        progress, waiting = _Progress(self._session, title, response), None
        if token is not None:
            progress.begin(token)
        elif self._session.capability("window.work_done_progress"):
            waiting = asyncio.create_task(progress.begin_if_slow(f"{NAME}/preview/{next(self._numbers)}"))
        try:
            yield progress.report
        finally:
            if waiting:
                waiting.cancel()
            progress.end()
            if self._running.get(key) is response:
                del self._running[key]

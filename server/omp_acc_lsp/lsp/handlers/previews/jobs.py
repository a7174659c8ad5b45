"""Shows the progress of a long command, and lets the client cancel it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Hashable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import Any

from omp_acc_lsp.lsp.server.progress import ProgressBar
from omp_acc_lsp.lsp.session import Session


class Jobs:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._running: dict[Hashable, Future[Any]] = {}

    @asynccontextmanager
    async def job(self, title: str, key: Hashable) -> AsyncIterator[ProgressBar]:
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

        progress = ProgressBar(self._session.protocol, title, on_cancel=response.cancel)
        if token is not None:
            progress.begin(token)
        else:
            progress.begin_if_slow()
        try:
            yield progress
        finally:
            progress.end()
            if self._running.get(key) is response:
                del self._running[key]

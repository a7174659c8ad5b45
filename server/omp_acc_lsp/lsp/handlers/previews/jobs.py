"""Work that is off the editing path, shows its progress and can be cancelled."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Generator, Hashable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from itertools import count
from typing import Any, NamedTuple

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.session import NAME, Session

Report = Callable[[str, int], None]  # a message and a percentage

# Work that is over sooner shows no progress, which would flicker at each keystroke.
_UNNOTICED_SECONDS = 0.3


class _Call(NamedTuple):
    answer: Future[Any]  # cancelling it answers the request with `RequestCancelled`
    token: lsp.ProgressToken | None


_call: ContextVar[_Call] = ContextVar("call")


class _Progress:
    def __init__(self, session: Session, title: str, call: _Call) -> None:
        self._bars, self._title, self._call = session.work_done_progress, title, call
        self._token: lsp.ProgressToken | None = None
        self._message: str | None = None
        self._percentage = 0

    def begin(self, token: lsp.ProgressToken) -> None:
        self._token = token
        begin = lsp.WorkDoneProgressBegin(
            title=self._title, cancellable=True, message=self._message, percentage=self._percentage
        )
        self._bars.begin(token, begin)
        self._bars.tokens[token].add_done_callback(lambda _: self._call.answer.cancel())

    async def begin_if_slow(self, token: lsp.ProgressToken) -> None:
        await asyncio.sleep(_UNNOTICED_SECONDS)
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
        self._running: dict[Hashable, _Call] = {}
        self._numbers = count(1)
        self._expose_calls()

    def _expose_calls(self) -> None:
        """pygls tells a command neither of its progress token nor that its request was cancelled."""
        protocol = self._session.protocol
        execute, futures = protocol.fm.builtin_features[lsp.WORKSPACE_EXECUTE_COMMAND], protocol._request_futures

        def execute_exposed(params: lsp.ExecuteCommandParams) -> Generator[Any, Any, Any]:
            assert protocol.msg_id is not None
            _call.set(_Call(futures[protocol.msg_id], params.work_done_token))
            return (yield from execute(params))

        protocol.fm.builtin_features[lsp.WORKSPACE_EXECUTE_COMMAND] = execute_exposed

    @asynccontextmanager
    async def job(self, title: str, key: Hashable) -> AsyncIterator[Report]:
        """For a command. It is cancelled with its request, through its progress, or by a later job of that key."""
        call, task = _call.get(), asyncio.current_task()
        assert task is not None
        if call.answer.cancelled():
            raise asyncio.CancelledError
        call.answer.add_done_callback(lambda _: task.cancel())
        if earlier := self._running.get(key):
            earlier.answer.cancel()
        self._running[key] = call

        progress, waiting = _Progress(self._session, title, call), None
        if call.token is not None:
            progress.begin(call.token)
        elif self._session.capability("window.work_done_progress"):
            waiting = asyncio.create_task(progress.begin_if_slow(f"{NAME}/preview/{next(self._numbers)}"))
        try:
            yield progress.report
        finally:
            if waiting:
                waiting.cancel()
            progress.end()
            if self._running.get(key) is call:
                del self._running[key]

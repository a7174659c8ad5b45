"""Decides what is done next, and on which thread.

- Messages are taken in order. Those about a document that is with a worker wait for it, and others pass them.
- A document is analysed when no edit to it is waiting, or when a request needs that. So a burst is analysed once,
  and no timer delays a single edit. A hover that came with the burst is answered before the rules run.
- Tokens, lenses and the like give way to any other message about their document, and start again after it.
- What has become pointless is not begun, and is abandoned at its next checkpoint.
"""

from __future__ import annotations

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.server.document_queue import Lane
from omp_acc_lsp.lsp.server.garbage_collection import Collector
from omp_acc_lsp.lsp.server.messages import Message
from omp_acc_lsp.lsp.server.progress import AnalysisProgress
from omp_acc_lsp.lsp.server.protocol import Protocol

_log = logging.getLogger(__name__)

# They share one interpreter, so more would only slow the main thread.
_MOST_WORKERS = 8


class _Abandoned(BaseException):
    """No `Exception`, so that nothing on its way takes it for a fault."""


class Scheduler:
    def __init__(self, protocol: Protocol, documents: Mapping[str, Document]) -> None:
        self.publish: Callable[[str], None] = lambda uri: None  # of a document that is analysed, or closed
        self.settled = asyncio.Event()  # set while there is nothing to do
        self.steps = 0
        self.is_stopped = False
        self._protocol = protocol
        self._documents = documents
        self._queue: deque[Message] = deque()
        self._lanes: dict[str, Lane] = {}
        self._workers = ThreadPoolExecutor(_MOST_WORKERS, "documents")
        self._collector = Collector()
        self._is_awake = False

    def admit(self, bodies: list[Any]) -> None:
        """Empties the list, which its reader holds until the next message comes."""
        for message in filter(None, map(self._protocol.accept, bodies)):
            self._queue.append(message)
            if (uri := message.uri) is not None:
                self._lane(uri).expect(message)
        bodies.clear()
        self._wake()

    def renew(self, uri: str) -> None:
        """Has a document's diagnostics published, though it was not edited."""
        self._lane(uri).make_due()
        self._wake()

    def _lane(self, uri: str) -> Lane:
        return self._lanes.get(uri) or self._lanes.setdefault(uri, Lane(uri))

    def _wake(self) -> None:
        """One step for each turn of the loop, so that arrivals are seen, and a coroutine starts before the next."""
        if not self._is_awake:
            self._is_awake = True
            self.settled.clear()
            asyncio.get_running_loop().call_soon(self._step)

    def _step(self) -> None:
        self._is_awake = False
        lane = next((lane for lane in self._lanes.values() if lane.is_ready), None)
        if self.is_stopped or not (lane or self._queue):
            if not self._lanes:
                self.settled.set()
            return
        self.steps += 1
        try:
            self._take_step(lane)
        finally:
            self._wake()  # only now, so that a coroutine which this step has made is ahead of the next

    def _take_step(self, lane: Lane | None) -> None:
        if lane:
            self._advance(lane)
        elif (uri := (message := self._queue.popleft()).uri) is not None:
            lane = self._lanes[uri]
            lane.waiting.append(message)
            if not lane.is_busy:
                self._advance(lane)
        else:
            self._protocol.handle(message)
            self._tidy()

    def _advance(self, lane: Lane) -> None:
        document = self._documents.get(lane.uri)
        if lane.is_to_publish:
            lane.is_due = False
            self._run(lane, document, None, partial(self._analyse_and_publish, lane, document))
            return
        message = (lane.waiting or lane.background)[0]
        if message.is_edit:
            self._protocol.handle(lane.take())
            if document or lane.uri in self._documents:
                lane.make_due()
        elif self._is_pointless(lane, document, message):
            self._protocol.drop(lane.take() if lane.waiting else lane.background.popleft())
        elif lane.waiting and message.is_in_background:
            lane.background.append(lane.take())
        elif document and not document.is_analysed(to_the_end=message.needs_diagnostics):
            self._run(lane, document, None, partial(document.analyse, to_the_end=message.needs_diagnostics))
            return
        else:
            if lane.waiting:  # one in the background stays until it is answered, since it may have to start again
                lane.take()
            for_worker = document if message.may_run_on_worker else None
            self._run(lane, for_worker, message, partial(self._protocol.handle, message))
            return
        self._release(lane)

    def _analyse_and_publish(self, lane: Lane, document: Document | None) -> None:
        if document:
            document.analyse()
        if not (lane.expects_edit or self._protocol.is_shut_down):
            self.publish(lane.uri)

    def _is_pointless(self, lane: Lane, document: Document | None, message: Message | None) -> bool:
        """Without a message: whether the analysis is."""
        if message and (message.is_answered or lane.is_stale(message)):
            return True
        return self._protocol.is_shut_down or bool(document and document.is_large and lane.expects_discard)

    def _run(self, lane: Lane, document: Document | None, request: Message | None, work: Callable[[], None]) -> None:
        if not (document and document.is_large):
            self._attempt(work, request)
            self._release(lane)
            self._tidy()
            return
        loop, progress = asyncio.get_running_loop(), AnalysisProgress(self._protocol, document)
        if not (request or document.is_analysed()):
            progress.start()

        def checkpoint() -> None:
            gives_way = request and request.is_in_background and lane.expects_urgent
            if gives_way or self._is_pointless(lane, document, request):
                raise _Abandoned

        def finish() -> None:
            progress.end()
            document.take_back()
            lane.is_busy = False
            self._release(lane)
            self._tidy()
            self._wake()

        lane.is_busy = True
        document.checkpoint = checkpoint
        document.job = self._workers.submit(self._attempt, work, request)
        document.job.add_done_callback(lambda _: loop.call_soon_threadsafe(finish))

    def _attempt(self, work: Callable[[], None], request: Message | None) -> None:
        try:
            work()
        except _Abandoned:
            if request and not request.is_in_background:
                self._protocol.drop(request)
        except Exception:
            _log.exception("publishing diagnostics failed")  # the analysis and the handlers report their own faults

    def _release(self, lane: Lane) -> None:
        if lane.is_empty:
            del self._lanes[lane.uri]

    def _tidy(self) -> None:
        # An editor that quits closes its documents first, and should not wait for them to be freed.
        if not (self._protocol.is_shut_down or (self._queue and self._queue[-1].is_ending)):
            self._collector.tidy(sum(len(document.buffer.text) for document in self._documents.values()))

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
from omp_acc_lsp.lsp.server.document_queue import DocumentQueue
from omp_acc_lsp.lsp.server.garbage_collection import Collector
from omp_acc_lsp.lsp.server.messages import Message
from omp_acc_lsp.lsp.server.progress import AnalysisProgress
from omp_acc_lsp.lsp.server.protocol import Protocol

_log = logging.getLogger(__name__)

# They share one interpreter, so more would only slow the main thread.
_MAX_WORKERS = 8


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
        self._document_queues: dict[str, DocumentQueue] = {}
        self._workers = ThreadPoolExecutor(_MAX_WORKERS, "documents")
        self._collector = Collector()
        self._is_awake = False

    def admit(self, bodies: list[Any]) -> None:
        """Empties the list, which its reader holds until the next message comes."""
        for message in filter(None, map(self._protocol.accept, bodies)):
            self._queue.append(message)
            if (uri := message.uri) is not None:
                self._document_queue(uri).expect(message)
        bodies.clear()
        self._wake()

    def renew(self, uri: str) -> None:
        """Has a document's diagnostics published, though it was not edited."""
        self._document_queue(uri).make_due()
        self._wake()

    def _document_queue(self, uri: str) -> DocumentQueue:
        return self._document_queues.get(uri) or self._document_queues.setdefault(uri, DocumentQueue(uri))

    def _wake(self) -> None:
        """One step for each turn of the loop, so that arrivals are seen, and a coroutine starts before the next."""
        if not self._is_awake:
            self._is_awake = True
            self.settled.clear()
            asyncio.get_running_loop().call_soon(self._step)

    def _step(self) -> None:
        self._is_awake = False
        document_queue = next(
            (document_queue for document_queue in self._document_queues.values() if document_queue.is_ready), None
        )
        if self.is_stopped or not (document_queue or self._queue):
            if not self._document_queues:
                self.settled.set()
            return
        self.steps += 1
        try:
            self._take_step(document_queue)
        finally:
            self._wake()  # only now, so that a coroutine which this step has made is ahead of the next

    def _take_step(self, document_queue: DocumentQueue | None) -> None:
        if document_queue:
            self._advance(document_queue)
        elif (uri := (message := self._queue.popleft()).uri) is not None:
            document_queue = self._document_queues[uri]
            document_queue.waiting.append(message)
            if not document_queue.is_busy:
                self._advance(document_queue)
        else:
            self._protocol.handle(message)
            self._tidy()

    def _advance(self, document_queue: DocumentQueue) -> None:
        document = self._documents.get(document_queue.uri)
        if document_queue.is_to_publish:
            document_queue.is_due = False
            self._run(document_queue, document, None, partial(self._analyse_and_publish, document_queue, document))
            return
        message = (document_queue.waiting or document_queue.background)[0]
        if message.is_edit:
            self._protocol.handle(document_queue.take())
            if document or document_queue.uri in self._documents:
                document_queue.make_due()
        elif self._is_pointless(document_queue, document, message):
            self._protocol.drop(
                document_queue.take() if document_queue.waiting else document_queue.background.popleft()
            )
        elif document_queue.waiting and message.is_in_background:
            document_queue.background.append(document_queue.take())
        elif document and not document.is_analysed(to_the_end=message.needs_diagnostics):
            self._run(document_queue, document, None, partial(document.analyse, to_the_end=message.needs_diagnostics))
            return
        else:
            if (
                document_queue.waiting
            ):  # one in the background stays until it is answered, since it may have to start again
                document_queue.take()
            for_worker = document if message.may_run_on_worker else None
            self._run(document_queue, for_worker, message, partial(self._protocol.handle, message))
            return
        self._release(document_queue)

    def _analyse_and_publish(self, document_queue: DocumentQueue, document: Document | None) -> None:
        if document:
            document.analyse()
        if not (document_queue.expects_edit or self._protocol.is_shut_down):
            self.publish(document_queue.uri)

    def _is_pointless(self, document_queue: DocumentQueue, document: Document | None, message: Message | None) -> bool:
        """Without a message: whether the analysis is."""
        if message and (message.is_answered or document_queue.is_stale(message)):
            return True
        return self._protocol.is_shut_down or bool(document and document.is_large and document_queue.expects_discard)

    def _run(
        self,
        document_queue: DocumentQueue,
        document: Document | None,
        request: Message | None,
        work: Callable[[], None],
    ) -> None:
        if not (document and document.is_large):
            self._attempt(work, request)
            self._release(document_queue)
            self._tidy()
            return
        loop, progress = asyncio.get_running_loop(), AnalysisProgress(self._protocol, document)
        if not (request or document.is_analysed()):
            progress.start()

        def checkpoint() -> None:
            gives_way = request and request.is_in_background and document_queue.expects_urgent
            if gives_way or self._is_pointless(document_queue, document, request):
                raise _Abandoned

        def finish() -> None:
            progress.end()
            document.take_back()
            document_queue.is_busy = False
            self._release(document_queue)
            self._tidy()
            self._wake()

        document_queue.is_busy = True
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

    def _release(self, document_queue: DocumentQueue) -> None:
        if document_queue.is_empty:
            del self._document_queues[document_queue.uri]

    def _tidy(self) -> None:
        # An editor that quits closes its documents first, and should not wait for them to be freed.
        if not (self._protocol.is_shut_down or (self._queue and self._queue[-1].is_ending)):
            self._collector.tidy(sum(len(document.buffer.text) for document in self._documents.values()))

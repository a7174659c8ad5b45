"""Decides what is done next, and on which thread.

- Messages are taken in order. Those about a document that is with a worker wait for it, and others pass them.
- A document is analysed when no edit to it is waiting, or when a request needs that. So a burst is analysed once,
  and no timer delays a single edit. A hover that came with the burst is answered before the rules run.
- The check of a large document is interrupted by a request that does not need it, and then resumes. Such a request
  also passes those that wait for the check.
- Background requests, such as semantic tokens, yield to any other message about their document, and then restart.
- Obsolete work is not started, or is interrupted at its next checkpoint.
"""

from __future__ import annotations

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.server.document_queue import DocumentQueue
from omp_acc_lsp.lsp.server.garbage_collection import Collector
from omp_acc_lsp.lsp.server.messages import Message
from omp_acc_lsp.lsp.server.progress import ProgressBar
from omp_acc_lsp.lsp.server.protocol import Protocol
from omp_acc_lsp.lsp.uris import name_of
from omp_acc_lsp.text.phrases import shortened

_log = logging.getLogger(__name__)

# They share one interpreter, so more would only slow the main thread.
_MAX_WORKERS = 8


class _Interrupted(BaseException):
    """It is not an `Exception`, so that no handler on its way reports it as an internal error."""


def _ready_before_check(queue: DocumentQueue, document: Document | None) -> Message | None:
    """Returns a request that can be answered although the check of its large document is unfinished."""
    if not ((queue.waiting or queue.background) and document and document.is_large) or document.is_analysed():
        return None
    requests = queue.movable_requests(with_background=document.yields_to_background)
    return next(filter(document.is_ready_for, requests), None)


def _must_yield(queue: DocumentQueue, document: Document, request: Message | None) -> bool:
    """Returns whether the work on a request, or without one the analysis, should make way for another message."""
    if request is None:
        return _ready_before_check(queue, document) is not None
    if not (request.is_in_background and queue.expects_urgent):
        return False
    if queue.expects_edit or not document.yields_to_background:
        return True
    return any(map(document.is_ready_for, queue.movable_requests(with_background=False)))


class Scheduler:
    def __init__(self, protocol: Protocol, documents: Mapping[str, Document]) -> None:
        self.publish: Callable[[str], None] = lambda uri: None  # called once a document is analysed or closed
        self.idle = asyncio.Event()  # set while there is nothing to do
        self.steps = 0
        self.is_stopped = False
        self._protocol = protocol
        self._documents = documents
        self._inbox: deque[Message] = deque()
        self._queues: dict[str, DocumentQueue] = {}
        self._workers = ThreadPoolExecutor(_MAX_WORKERS, "documents")
        self._collector = Collector()
        self._is_step_scheduled = False

    def enqueue(self, bodies: list[Any]) -> None:
        """Queues messages. It empties the list, which the reader would keep alive until the next message comes."""
        for message in filter(None, map(self._protocol.accept, bodies)):
            self._inbox.append(message)
            if (uri := message.uri) is not None:
                self._queue_for(uri).expect(message)
        bodies.clear()
        self._schedule_step()

    def republish(self, uri: str) -> None:
        """Schedules publishing the diagnostics of a document that was not edited."""
        self._queue_for(uri).make_due()
        self._schedule_step()

    def _queue_for(self, uri: str) -> DocumentQueue:
        return self._queues.get(uri) or self._queues.setdefault(uri, DocumentQueue(uri))

    def _schedule_step(self) -> None:
        """Takes one step per turn of the loop, so that new messages are seen and coroutines start in between."""
        if not self._is_step_scheduled:
            self._is_step_scheduled = True
            self.idle.clear()
            asyncio.get_running_loop().call_soon(self._step)

    def _step(self) -> None:
        self._is_step_scheduled = False
        queue = next((queue for queue in self._queues.values() if queue.is_ready), None)
        if self.is_stopped or not (queue or self._inbox):
            if not self._queues:
                self.idle.set()
            return
        self.steps += 1
        try:
            self._take_step(queue)
        finally:
            self._schedule_step()  # only now, so that a coroutine which this step has made is ahead of the next

    def _take_step(self, queue: DocumentQueue | None) -> None:
        if queue:
            self._advance(queue)
        elif (uri := (message := self._inbox.popleft()).uri) is not None:
            queue = self._queues[uri]
            queue.waiting.append(message)
            if not queue.is_busy:
                self._advance(queue)
        else:
            self._protocol.handle(message)
            self._collect_garbage()

    def _advance(self, queue: DocumentQueue) -> None:
        document = self._documents.get(queue.uri)
        if ready := _ready_before_check(queue, document):
            queue.move_ahead(ready)
        elif queue.should_publish:
            queue.is_due = False
            self._run(queue, document, None, partial(self._analyse_and_publish, queue, document), publishes=True)
            return
        message = (queue.waiting or queue.background)[0]
        if message.is_edit:
            self._protocol.handle(queue.take())
            if document or queue.uri in self._documents:
                queue.make_due()
        elif self._is_obsolete(queue, document, message):
            self._protocol.drop(queue.take() if queue.waiting else queue.background.popleft())
        elif queue.waiting and message.is_in_background and not ready:
            queue.background.append(queue.take())
        elif document and not document.is_ready_for(message):
            self._run(queue, document, None, partial(document.analyse, with_diagnostics=message.needs_diagnostics))
            return
        else:
            if queue.waiting:
                queue.take()
            if ready and message.is_in_background:  # it stays queued until it is answered, since it may have to restart
                queue.background.appendleft(message)
            for_worker = document if message.may_run_on_worker else None
            self._run(queue, for_worker, message, partial(self._protocol.handle, message))
            return
        self._drop_if_empty(queue)

    def _analyse_and_publish(self, queue: DocumentQueue, document: Document | None) -> None:
        if document:
            document.analyse()
        if not (queue.expects_edit or self._protocol.is_shut_down):
            self.publish(queue.uri)

    def _is_obsolete(self, queue: DocumentQueue, document: Document | None, message: Message | None) -> bool:
        """Returns whether a request is no longer wanted, or without a `message`, the analysis."""
        if message and (message.is_answered or queue.is_stale(message)):
            return True
        return self._protocol.is_shut_down or bool(document and document.is_large and queue.expects_discard)

    def _run(
        self,
        queue: DocumentQueue,
        document: Document | None,
        request: Message | None,
        work: Callable[[], None],
        *,
        publishes: bool = False,
    ) -> None:
        if not (document and document.is_large):
            self._attempt(work, request)
            self._drop_if_empty(queue)
            self._collect_garbage()
            return
        loop, progress = asyncio.get_running_loop(), ProgressBar(self._protocol, "Checking")
        if not (request or document.is_analysed()):
            progress.report(shortened(name_of(document.uri)), 0)
            progress.begin_if_slow(lambda: int(100 * document.fraction_analysed))

        def checkpoint() -> None:
            if _must_yield(queue, document, request) or self._is_obsolete(queue, document, request):
                raise _Interrupted

        def finish(job: Future[bool]) -> None:
            if publishes and job.result() and not (document.is_analysed() or self._protocol.is_shut_down):
                queue.is_due = True
            progress.end()
            document.detach_worker()
            queue.is_busy = False
            self._drop_if_empty(queue)
            self._collect_garbage()
            self._schedule_step()

        queue.is_busy = True
        document.checkpoint = checkpoint
        document.job = self._workers.submit(self._attempt, work, request)
        document.job.add_done_callback(lambda job: loop.call_soon_threadsafe(finish, job))

    def _attempt(self, work: Callable[[], None], request: Message | None) -> bool:
        """Returns False if the work has failed, so that it must not be repeated."""
        try:
            work()
        except _Interrupted:
            if request and not request.is_in_background:
                self._protocol.drop(request)
        except Exception:
            _log.exception("publishing diagnostics failed")  # the analysis and the handlers report their own errors
            return False
        return True

    def _drop_if_empty(self, queue: DocumentQueue) -> None:
        if queue.is_empty:
            del self._queues[queue.uri]

    def _collect_garbage(self) -> None:
        # An editor that quits closes its documents first, and should not wait for them to be freed.
        if not (self._protocol.is_shut_down or (self._inbox and self._inbox[-1].is_shutdown_or_exit)):
            self._collector.collect(sum(document.buffer.length for document in self._documents.values()))

"""Shows the progress of an analysis that takes long enough to be noticed."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from itertools import count

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.server.protocol import Protocol
from omp_acc_lsp.lsp.uris import name_of
from omp_acc_lsp.text.phrases import shortened

# Work that ends sooner shows no progress bar, which would flicker at each keystroke.
PROGRESS_DELAY_SECONDS = 0.3
_SECONDS_BETWEEN_REPORTS = 0.2

_numbers = count(1)


class AnalysisProgress:
    """Runs on the main thread, and polls how far the worker is."""

    def __init__(self, protocol: Protocol, document: Document) -> None:
        self._protocol, self._bars, self._document = protocol, protocol.progress, document
        self._pending: asyncio.TimerHandle | asyncio.Task[None] | None = None

    def start(self) -> None:
        if self._protocol.capability("window.work_done_progress"):
            self._pending = asyncio.get_running_loop().call_later(PROGRESS_DELAY_SECONDS, self._begin)

    def _begin(self) -> None:
        self._pending = asyncio.create_task(self._show(f"omp-acc-lsp/analysis/{next(_numbers)}"))

    async def _show(self, token: str) -> None:
        with suppress(JsonRpcException):
            await self._bars.create_async(token)
            name, shown = shortened(name_of(self._document.uri)), self._percentage
            self._bars.begin(token, lsp.WorkDoneProgressBegin(title="Checking", message=name, percentage=shown))
            try:
                while True:
                    await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)
                    if self._percentage > shown:
                        shown = self._percentage
                        self._bars.report(token, lsp.WorkDoneProgressReport(percentage=shown))
            finally:
                self._bars.end(token, lsp.WorkDoneProgressEnd())

    @property
    def _percentage(self) -> int:
        return int(100 * self._document.fraction_analysed)

    def end(self) -> None:
        if self._pending:
            self._pending.cancel()

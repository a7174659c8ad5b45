"""Keeps the tables of the user's tree up to date in the background, while the settings ask for them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.dialects.releases import UNKNOWN
from omp_acc_lsp.lsp.session import NAME, Session

# The files are polled, because editors watch only their workspace, and not all of them do even that.
_POLL_SECONDS = 1.0
# Until the first tables are there, nothing that they may allow is shown as an error.
_CHOICE_WHILE_READING = UNKNOWN

_numbers = count(1)


class OwnTables:
    """Runs on the main thread. `on_change` is called whenever `choice` has changed by itself."""

    def __init__(self, session: Session, on_change: Callable[[], None]) -> None:
        self._session, self._on_change = session, on_change
        self._folder: Path | None = None
        self._watcher: asyncio.Task[None] | None = None
        self.choice: Registry | str = _CHOICE_WHILE_READING

    def follow(self, folder: Path | None) -> None:
        """Starts to follow a tree, or stops if `folder` is None. Cached tables are in force at once."""
        if folder == self._folder:
            return
        if self._watcher:
            self._watcher.cancel()
        self._folder, self._watcher = folder, None
        self._session.tables_state = "reading" if folder else "bundled"
        if folder:
            from omp_acc_lsp.toolchain import tables  # here, so that the server starts sooner without a tree

            stamp, cached = tables.stamp(folder), tables.cached_tables(folder)
            self.choice = cached.choice if cached else _CHOICE_WHILE_READING
            self._watcher = asyncio.create_task(self._watch(folder, stamp if cached else None))

    async def _watch(self, folder: Path, last_read: object) -> None:
        from omp_acc_lsp.toolchain import tables

        while True:
            if (stamp := await asyncio.to_thread(tables.stamp, folder)) != last_read:
                last_read = stamp
                progress = asyncio.create_task(self._show_progress(folder))
                try:
                    self.choice, error = await tables.extracted_tables(folder)
                finally:
                    progress.cancel()
                if error:
                    self._session.tables_state = "failed"
                    self._session.show_message(lsp.MessageType.Error, f"{NAME}: {error}")
                self._on_change()
            await asyncio.sleep(_POLL_SECONDS)

    async def _show_progress(self, folder: Path) -> None:
        """Shows a progress bar until it is cancelled."""
        if self._session.capability("window.work_done_progress"):
            bars, token = self._session.protocol.progress, f"{NAME}/tables/{next(_numbers)}"
            with suppress(JsonRpcException):
                await bars.create_async(token)
                bars.begin(token, lsp.WorkDoneProgressBegin(title="Reading ODS files", message=str(folder)))
                try:
                    await asyncio.Event().wait()
                finally:
                    bars.end(token, lsp.WorkDoneProgressEnd())

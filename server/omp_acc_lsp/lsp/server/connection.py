"""Connects a session to standard input and output."""

from __future__ import annotations

import asyncio
import gc
import sys
from pathlib import Path
from threading import Thread
from typing import NoReturn

from lsprotocol import types as lsp

from omp_acc_lsp.analysis import parallel
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers import diagnostics
from omp_acc_lsp.lsp.server import catalog, transport
from omp_acc_lsp.lsp.server.internal_errors import report_internal_errors
from omp_acc_lsp.lsp.server.shutdown import Shutdown
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.toolchain.process import clean_up_tools_on_signals

# Makes the tables, the rules and the attribute grammar load before the first document comes.
_WARM_UP = "omp.critical.declare @a {b = 1}\n"
_PAUSE_SECONDS = 0.2
_SECONDS_FOR_LAST_MESSAGES = 5  # each


def run(release: str | None, toolchain: Path | None) -> NoReturn:
    clean_up_tools_on_signals()
    asyncio.run(_serve(Session(release, toolchain)))


async def _serve(session: Session) -> NoReturn:
    shutdown, loop = Shutdown(session), asyncio.get_running_loop()
    session.protocol.set_writer(transport.Output(sys.stdout.fileno(), on_broken=shutdown.begin))
    sys.stdout = sys.stderr  # a stray `print` must not reach the client
    report_internal_errors(session)
    diagnostics.register(session)

    @session.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        shutdown.follow(params.process_id)
        session.read_initialization_options(params.initialization_options)
        Document("", 0, _WARM_UP, "utf-16").analyse()
        session.protocol.prepare_for(
            lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE
        )
        gc.freeze()  # all of this lives as long as the process
        loop.call_soon(parallel.preload)  # after the response, while the client gets the first document ready

    @session.feature(lsp.EXIT)
    def exit_(_: None) -> None:
        shutdown.begin()

    def read() -> None:
        for batch in transport.batches(sys.stdin.fileno()):
            loop.call_soon_threadsafe(session.scheduler.enqueue, batch)
        # The exit is queued, so that earlier requests are answered first.
        loop.call_soon_threadsafe(session.scheduler.enqueue, [{"method": lsp.EXIT}])
        shutdown.force_if_stuck(_SECONDS_FOR_LAST_MESSAGES)

    Thread(target=read, daemon=True).start()
    _loading = asyncio.create_task(_load_in_pauses(session))  # noqa: RUF006
    await shutdown.wait()


async def _load_in_pauses(session: Session) -> None:
    scheduler, modules = session.scheduler, list(catalog.PRELOADED)
    while modules:
        await scheduler.idle.wait()
        steps = scheduler.steps
        await asyncio.sleep(_PAUSE_SECONDS)
        if steps == scheduler.steps:
            session.protocol.handlers.load(module := modules.pop(0))
            session.protocol.prepare_for(*catalog.methods_of(module))

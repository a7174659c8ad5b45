"""Starts the server, in as little time and memory as it can."""

from __future__ import annotations

import gc
import sys
from pathlib import Path
from typing import NoReturn

from omp_acc_lsp.lsp.adapter.deferred_types import import_lsprotocol

# The main thread waits this long for a busy worker, several times for each message.
_SWITCH_SECONDS = 0.0005


def serve(release: str | None, toolchain: Path | None = None) -> NoReturn:
    gc.disable()  # `garbage_collection` takes over
    sys.setswitchinterval(_SWITCH_SECONDS)
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]  # asyncio does without it, and it takes 5 MB
    import_lsprotocol()

    from omp_acc_lsp.lsp.server.connection import run

    run(release, toolchain)

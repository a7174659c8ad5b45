"""Serves the protocol on standard input and output."""

from __future__ import annotations

import gc
import logging
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from omp_acc_lsp.lsp import actions, diagnostics, features, previews
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.rules.analysis import Analysis
from omp_acc_lsp.toolchain.process import abandon_all_on_signals

# Makes the tables, the rules and the attribute grammar load before the first document comes.
_WARM_UP = "omp.critical.declare @a {b = 1}\n"


def serve(release: str | None, toolchain: Path | None = None) -> int:
    logging.basicConfig(level=logging.WARNING, format="%(name)s: %(message)s")
    # Editors often cancel a request that is already answered, which is no fault.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(lambda record: "Cancel notification" not in str(record.msg))
    protocol_output, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray `print` must not reach the client
    session = Session(release, toolchain)
    found = (import_module(module.name) for module in iter_modules(features.__path__, f"{features.__name__}."))
    for feature in (diagnostics, actions, previews, *found):
        feature.register(session)
    _ = Analysis(_WARM_UP, release or "auto").diagnostics
    gc.freeze()
    abandon_all_on_signals()
    session.start_io(sys.stdin.buffer, protocol_output)
    return 0 if session.protocol._shutdown else 1

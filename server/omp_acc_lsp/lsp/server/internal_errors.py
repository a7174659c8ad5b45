"""Logs each internal error once, and shows it to the user once. Any module reports one through `logging`."""

from __future__ import annotations

import logging
from collections.abc import Hashable
from traceback import walk_tb

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.text.phrases import shortened


def _identity(record: logging.LogRecord) -> Hashable:
    """Identifies an error by where it was raised, whichever request runs into it."""
    if not record.exc_info:
        return record.pathname, record.lineno
    kind, _, traceback = record.exc_info
    places = tuple((frame.f_code.co_filename, line) for frame, line in walk_tb(traceback))
    return repr(kind), places[-1:]


class _Reporter(logging.StreamHandler):  # type: ignore[type-arg]
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._known: set[Hashable] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (identity := _identity(record)) in self._known:
            return
        self._known.add(identity)
        super().emit(record)
        if record.levelno >= logging.ERROR:
            error = record.exc_info and record.exc_info[1]
            cause = f" ({type(error).__name__}). The server goes on, and its log has the details." if error else ""
            self._session.show_message(lsp.MessageType.Error, f"{NAME}: {shortened(record.getMessage(), 200)}{cause}")


def report_internal_errors(session: Session) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(name)s: %(message)s", handlers=[_Reporter(session)])

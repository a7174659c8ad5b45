"""Lets a command clean up when a signal ends it."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


def _ending_signals() -> list[signal.Signals]:
    """Returns the signals that end a command, except those that the caller has us ignore, as `nohup` does."""
    known = (getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP"))
    return [number for number in known if number and signal.getsignal(number) != signal.SIG_IGN]


def exit_on_signals() -> None:
    """Makes the first signal raise `SystemExit`, with the status that a shell would report. A second one kills."""

    def leave(number: int, _: object) -> NoReturn:
        die_on_signals()
        raise SystemExit(128 + number)

    for number in _ending_signals():
        signal.signal(number, leave)


def die_on_signals() -> None:
    for number in _ending_signals():
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def signals_deferred() -> Iterator[None]:
    """A signal that arrives inside the `with` takes effect after it."""
    arrived: list[int] = []
    handlers = {number: signal.signal(number, lambda got, _: arrived.append(got)) for number in _ending_signals()}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])

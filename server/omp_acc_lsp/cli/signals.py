"""Lets a command clean up when a signal ends it."""

from __future__ import annotations

import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

Result = TypeVar("Result")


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
def signals_deferred(on_arrival: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Makes a signal that arrives inside the `with` take effect after it."""
    arrived: list[int] = []

    def defer(number: int, _: object) -> None:
        arrived.append(number)
        on_arrival()

    handlers = {number: signal.signal(number, defer) for number in _ending_signals()}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])


def run_async(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Runs a coroutine as `asyncio.run` does, but a signal cancels it and takes effect once it has cleaned up.

    An exit in the middle of a task would be logged as its failure, and could leave asyncio waiting for a subprocess.
    """
    import asyncio  # here, so that `check` starts sooner

    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(coroutine)
        with signals_deferred(lambda: loop.call_soon_threadsafe(task.cancel)):
            return loop.run_until_complete(task)

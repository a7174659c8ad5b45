"""Runs the work of previews on a thread of its own, so that editing goes on meanwhile."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event, local
from typing import Any, TypeVar

Result = TypeVar("Result")

# More threads would only take turns at the interpreter, and leave less of it to the editing path.
_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="previews")
_current = local()  # `cancelled` is the event of the work that the worker is doing


async def in_background(work: Callable[..., Result], *arguments: Any) -> Result:
    """Runs `work` on the worker. If it is cancelled, it never starts, or ends at its next `stop_if_cancelled`."""
    cancelled = Event()

    def start() -> Result:
        _current.cancelled = cancelled
        return work(*arguments)

    try:
        return await asyncio.get_running_loop().run_in_executor(_worker, start)
    finally:
        cancelled.set()


def stop_if_cancelled(_progress: float = 0) -> None:
    """Raises if the work of `in_background` is cancelled. `except Exception` does not catch what it raises."""
    if (cancelled := getattr(_current, "cancelled", None)) and cancelled.is_set():
        raise asyncio.CancelledError

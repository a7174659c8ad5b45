"""Counts files on standard error, if a person is watching it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")


def with_progress(results: Iterator[T], total: int) -> Iterator[T]:
    """The count is there only while a result is awaited, so it never mixes with what is printed of one."""
    if total < 2 or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield from results
        return
    for done in range(total):
        sys.stdout.flush()
        print(f"{done}/{total} files checked", end="\r", file=sys.stderr, flush=True)
        try:
            result = next(results)
        finally:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
        yield result

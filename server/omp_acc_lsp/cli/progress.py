"""Counts files on standard error, if a person is watching it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")


def with_progress(results: Iterator[T], total: int) -> Iterator[T]:
    """Shows the count only while it waits for a result, so that it never mixes with the printed results."""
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

"""Reads and writes messages as bytes: a header with the length, followed by JSON."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from threading import Lock
from typing import Any

# It is searched for, so that after junk or a wrong length the next message is still found. A length of more than
# nine digits is junk too: waiting for that much would swallow the rest of the session.
_LENGTH = rb"content-length:[ \t]*(\d{1,9})[ \t]*\r?\n"
_OTHER_FIELD = rb"(?!content-length)[\w-]{1,50}:[^\r\n]{0,200}\r?\n"
_HEADER = re.compile(rb"%b(?:%b){0,6}\r?\n" % (_LENGTH, _OTHER_FIELD), re.IGNORECASE)
_LONGEST_HEADER = 2048
_CHUNK_BYTES = 1 << 16


class Unreadable(str):
    """Takes the place of a body that is not JSON, and says why."""


def batches(descriptor: int) -> Iterator[list[Any]]:
    """Yields the messages up to the end of the input. Those that arrived together are yielded together."""
    pending, length = bytearray(), None
    while chunk := _read(descriptor):
        pending += chunk
        batch: list[Any] = []
        while True:
            if length is None:
                if not (header := _HEADER.search(pending)):
                    del pending[:-_LONGEST_HEADER]
                    break
                length = int(header[1])
                del pending[: header.end()]
            if len(pending) < length:
                break
            batch.append(_pop_message(pending, length))
            length = None
        if batch:
            yield batch


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, _CHUNK_BYTES)
    except OSError:
        return b""


def _pop_message(pending: bytearray, length: int) -> Any:
    # Neovim passes on the bytes of a file that is not UTF-8. Each becomes one character, which keeps the columns.
    text = str(memoryview(pending)[:length], "utf-8", "surrogateescape")
    del pending[:length]
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return Unreadable(error)


class Output:
    def __init__(self, descriptor: int, on_broken: Callable[[], None]) -> None:
        self._stream = os.fdopen(descriptor, "wb", closefd=False)
        self._on_broken = on_broken
        self._lock = Lock()

    def write(self, data: bytes) -> None:
        """Writes one message. Any thread may call it."""
        try:
            with self._lock:
                self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
                self._stream.flush()
        except OSError:
            self._on_broken()

    def close(self) -> None:
        """Does nothing, since the stream ends with the process."""

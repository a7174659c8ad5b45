"""A fork of this process that sends messages back."""

from __future__ import annotations

import fcntl
import logging
import os
import signal
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from threading import Thread
from time import monotonic
from typing import NoReturn

_LENGTH = struct.Struct("I")
_PIPE_BYTES = 1 << 20
_READ_BYTES = 1 << 16
_POLL_SECONDS = 0.002


class SecondProcess:
    def __init__(self, messages: Iterable[bytes]) -> None:
        """Forks this process. `messages` is a generator, which runs only in the fork."""
        self._pending = bytearray()
        self._next_poll = 0.0
        self._process_id: int | None = None
        self._input, output = os.pipe()
        os.set_blocking(self._input, False)
        with suppress(OSError):  # the system may allow less
            fcntl.fcntl(output, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)  # so that the fork need not wait while we are busy
        with suppress(OSError):  # there may be no memory for it
            self._process_id = os.fork()
        if self._process_id == 0:
            _send(messages, output)
        os.close(output)

    @property
    def is_running(self) -> bool:
        return bool(self._process_id)

    def received(self) -> Iterator[bytearray]:
        """Yields the messages that have arrived since the last call."""
        if not self._process_id or (now := monotonic()) < self._next_poll:
            return
        try:
            arrived = os.read(self._input, _READ_BYTES)
        except BlockingIOError:
            self._next_poll = now + _POLL_SECONDS
            return
        if not arrived:
            self.stop()
        pending = self._pending
        pending += arrived
        while self._process_id and len(pending) >= _LENGTH.size:
            if len(pending) < (end := _LENGTH.size + _LENGTH.unpack_from(pending)[0]):
                return
            message = pending[_LENGTH.size : end]
            del pending[:end]
            yield message

    def stop(self) -> None:
        if self._process_id:
            Thread(target=_end, args=[self._process_id], daemon=True).start()  # freeing its memory takes time
        self._process_id = None

    def close(self) -> None:
        self.stop()
        os.close(self._input)


def _end(process_id: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # it may be gone, if whoever started us ignores SIGCHLD
        os.kill(process_id, signal.SIGKILL)
        os.waitpid(process_id, 0)


def _send(messages: Iterable[bytes], output: int) -> NoReturn:
    try:
        # The client and the user's tools must hear nothing from this process, and must not wait for it.
        logging.disable()
        signal.set_wakeup_fd(-1)
        os.closerange(0, output)
        os.closerange(output + 1, os.sysconf("SC_OPEN_MAX"))
        with open(output, "wb") as pipe:
            for message in messages:
                pipe.write(_LENGTH.pack(len(message)) + message)
                pipe.flush()
    finally:
        os._exit(0)

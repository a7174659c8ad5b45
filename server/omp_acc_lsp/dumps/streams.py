"""Reads a dump that is too large to hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

from omp_acc_lsp.syntax.limits import MAX_CHARACTERS

_BLOCK_SIZE = 2**20


def blocks_of(stream: BinaryIO, head: bytes = b"") -> Iterator[str]:
    """Yields the text in blocks of whole lines. `head` was read already. A log may hold any bytes at all."""
    encoding = "utf-8-sig"
    while block := head or stream.read(_BLOCK_SIZE):
        yield (block + stream.readline(MAX_CHARACTERS)).decode(encoding, errors="replace")
        head, encoding = b"", "utf-8"

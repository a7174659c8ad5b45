"""Finds and reads the files that a command is given."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.text.phrases import printable

STANDARD_INPUT = "-"
_BYTECODE_MAGIC = b"ML\xefR"


class Contents(NamedTuple):
    byte_order_mark: str  # editors hide it, so columns do not count it
    text: str  # with its own line endings


class UnreadableError(Exception):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{printable(name)}: {reason}")


def files_in(paths: Sequence[str]) -> Iterator[str]:
    """Each path once, with a folder standing for the `.mlir` files in it that no hidden folder holds."""
    seen: set[str] = set()
    for path in paths:
        names = [path]
        if path != STANDARD_INPUT and Path(path).is_dir():
            found = sorted(file for file in Path(path).rglob("*.mlir") if not file.is_dir())
            names = [str(f) for f in found if not any(part.startswith(".") for part in f.relative_to(path).parts)]
        yield from (name for name in names if name not in seen)
        seen.update(names)


def read(name: str) -> Contents:
    """Raises `UnreadableError`."""
    try:
        data = sys.stdin.buffer.read() if name == STANDARD_INPUT else Path(name).read_bytes()
    except OSError as error:
        raise UnreadableError(name, error.strerror or str(error)) from None
    if data.startswith(_BYTECODE_MAGIC):
        raise UnreadableError(name, "this is MLIR bytecode; `mlir-opt` prints it as text")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(name, f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    return Contents("\ufeff", text[1:]) if text.startswith("\ufeff") else Contents("", text)

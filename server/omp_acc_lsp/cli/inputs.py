"""Finds, reads and rewrites the files that a command is given."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.syntax.limits import BYTECODE, MOST_CHARACTERS
from omp_acc_lsp.text.phrases import printable

STANDARD_INPUT = "-"
_BYTECODE_MAGIC = b"ML\xefR"


class Contents(NamedTuple):
    byte_order_mark: str  # editors hide it, so columns do not count it
    text: str  # with its own line endings

    def encoded(self) -> bytes:
        return (self.byte_order_mark + self.text).encode()


class UnreadableError(Exception):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{printable(name)}: {reason}")


def files_in(paths: Sequence[str], report: Callable[[UnreadableError], None]) -> Iterator[str]:
    """Each path once, with a folder standing for its `.mlir` files. `report` gets folders that cannot be listed."""
    seen: set[str] = set()
    for path in paths:
        # Unlike `Path.is_dir`, this never raises, so that `read` can say what is wrong with the path.
        is_folder = path != STANDARD_INPUT and os.path.isdir(path)  # noqa: PTH112
        names = [str(file) for file in sorted(_visible_files(path, report))] if is_folder else [path]
        yield from (name for name in names if name not in seen)
        seen.update(names)


def _visible_files(top: str, report: Callable[[UnreadableError], None]) -> Iterator[Path]:
    def on_error(error: OSError) -> None:
        report(UnreadableError(error.filename, error.strerror or str(error)))

    for folder, subfolders, files in os.walk(top, onerror=on_error):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(folder, name) for name in files if name.endswith(".mlir") and not name.startswith("."))


def size_of(name: str) -> int:
    """0 for all but a regular file."""
    return Path(name).stat().st_size if name != STANDARD_INPUT and os.path.isfile(name) else 0  # noqa: PTH113


def read(name: str) -> Contents:
    """Raises `UnreadableError`."""
    if size_of(name) > MOST_CHARACTERS:
        raise UnreadableError(name, f"it is larger than {MOST_CHARACTERS // 10**6} MB, which is the most that is read")
    try:
        data = sys.stdin.buffer.read() if name == STANDARD_INPUT else Path(name).read_bytes()
    except OSError as error:
        raise UnreadableError(name, error.strerror or str(error)) from None
    if data.startswith(_BYTECODE_MAGIC):
        raise UnreadableError(name, BYTECODE)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(name, f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    return Contents("\ufeff", text[1:]) if text.startswith("\ufeff") else Contents("", text)


def replace(name: str, contents: Contents) -> None:
    """All at once or not at all, through links, and with the file's permissions and owner. Raises `OSError`."""
    from tempfile import TemporaryDirectory

    file = Path(name).resolve()
    status = file.stat()
    # Renaming asks only for the folder's permission, and would put a file in the place of a pipe.
    if not (stat.S_ISREG(status.st_mode) and os.access(file, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is not a writable file")
    with TemporaryDirectory(prefix=".omp-acc-lsp-", dir=file.parent) as folder:
        draft = Path(folder, file.name)
        with draft.open("wb") as stream:
            stream.write(contents.encoded())
            stream.flush()
            os.fsync(stream.fileno())
        if sys.platform != "win32":
            with suppress(PermissionError):  # only root may give a file away
                os.chown(draft, status.st_uid, status.st_gid)
        draft.chmod(stat.S_IMODE(status.st_mode))
        draft.replace(file)

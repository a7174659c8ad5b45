"""Finds, reads and rewrites the files that a command is given."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from omp_acc_lsp.cli.signals import signals_deferred
from omp_acc_lsp.dumps.detection import HEAD_LENGTH, is_dump
from omp_acc_lsp.dumps.tree_dirs import files_of_tree
from omp_acc_lsp.lit.script import is_fortran_test
from omp_acc_lsp.syntax.limits import BYTECODE, MAX_CHARACTERS
from omp_acc_lsp.syntax.suffixes import MLIR_SUFFIXES, is_fortran_file
from omp_acc_lsp.text.phrases import printable, quoted_list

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


def files_in(
    paths: Sequence[str], report: Callable[[UnreadableError], None], whole: Container[str] = ()
) -> Iterator[str]:
    """Yields each path once, and for a folder that is not in `whole` the MLIR files and the Fortran tests in it.

    `report` is told of a folder that cannot be listed, or that has nothing to check.
    """
    seen: set[str] = set()
    for path in paths:
        # Unlike `Path.is_dir`, this never raises, so that `read` can say what is wrong with the path.
        is_folder = path != STANDARD_INPUT and path not in whole and os.path.isdir(path)  # noqa: PTH112
        names = [str(file) for file in sorted(_visible_files(path, report))] if is_folder else [path]
        if not names:
            report(UnreadableError(path, f"no {quoted_list(MLIR_SUFFIXES)} file was found in this folder"))
        yield from (name for name in names if name not in seen)
        seen.update(names)


def _visible_files(top: str, report: Callable[[UnreadableError], None]) -> Iterator[Path]:
    def on_error(error: OSError) -> None:
        report(UnreadableError(error.filename, error.strerror or str(error)))

    for folder, subfolders, files in os.walk(top, onerror=on_error):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from filter(_is_checked, (Path(folder, name) for name in files if not name.startswith(".")))


def _is_checked(file: Path) -> bool:
    if is_fortran_file(file.name) and size_of(str(file)):
        with suppress(UnreadableError):
            return is_fortran_test(read(str(file)).text)
    return file.name.endswith(MLIR_SUFFIXES)


def tree_files(name: str) -> list[Path]:
    """Returns the files of a folder that `--mlir-print-ir-tree-dir` wrote, and none for any other path."""
    with suppress(OSError):  # reading the file will report it
        return files_of_tree(Path(name)) if name != STANDARD_INPUT and Path(name).is_dir() else []
    return []


def settings_folder(name: str) -> Path:
    """Returns the folder in which the search for an input's settings starts."""
    return Path(name) if tree_files(name) else Path(name).parent


def size_of(name: str) -> int:
    """Returns the size of a regular file, and 0 for anything else."""
    return Path(name).stat().st_size if name != STANDARD_INPUT and os.path.isfile(name) else 0  # noqa: PTH113


def read(name: str) -> Contents:
    """Raises `UnreadableError`."""
    return decode(name, read_bytes(name))


def read_module(name: str) -> Contents:
    """Reads a file for a command that takes no dump. Raises `UnreadableError`."""
    with opened(name) as source:
        if source.is_dump:
            raise UnreadableError(name, "this is a pass dump; `omp-acc-lsp extract` makes a module of it")
        return decode(name, source.whole())


def read_bytes(name: str) -> bytes:
    """Raises `UnreadableError`."""
    with opened(name) as source:
        return source.whole()


class Source(NamedTuple):
    """An input whose start has been read, since that tells a dump, which is streamed, from a module."""

    name: str
    head: bytes
    rest: BinaryIO

    @property
    def is_dump(self) -> bool:
        return is_dump(self.head.decode(errors="replace"))

    def whole(self) -> bytes:
        """Raises `UnreadableError`."""
        if size_of(self.name) > MAX_CHARACTERS:
            reason = f"it is larger than {MAX_CHARACTERS // 10**6} MB, which is the most that is read"
            raise UnreadableError(self.name, reason)
        with reading(self.name):
            # A terminal would wait for more after the end of its input.
            return self.head if len(self.head) < HEAD_LENGTH else self.head + self.rest.read()


@contextmanager
def opened(name: str) -> Iterator[Source]:
    """Raises `UnreadableError`."""
    if name == STANDARD_INPUT and sys.stdin is None:
        raise UnreadableError(name, "standard input is closed")
    with ExitStack() as stack:
        with reading(name):
            stream = sys.stdin.buffer if name == STANDARD_INPUT else stack.enter_context(Path(name).open("rb"))
            head = stream.read(HEAD_LENGTH)
        yield Source(name, head, stream)


def opened_unless_tree(name: str) -> AbstractContextManager[Source | None]:
    """Opens an input, but gives None for the folder of a dump. Raises `UnreadableError`."""
    return nullcontext() if tree_files(name) else opened(name)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns an `OSError` into an `UnreadableError`."""
    try:
        yield
    except OSError as error:
        raise UnreadableError(name, error.strerror or str(error)) from None


def decode(name: str, data: bytes) -> Contents:
    """Raises `UnreadableError`."""
    if data.startswith(_BYTECODE_MAGIC):
        raise UnreadableError(name, BYTECODE)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(name, f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    return Contents("\ufeff", text[1:]) if text.startswith("\ufeff") else Contents("", text)


def replace(name: str, before: bytes, after: bytes) -> None:
    """Replaces a file in one step, through links, and keeps its permissions and owner.

    Raises `OSError`, also if the file no longer holds `before`.
    """
    from tempfile import TemporaryDirectory

    file = Path(name).resolve()
    status = file.stat()
    # Renaming needs only the folder's permission, and would replace a pipe with a file.
    if not (stat.S_ISREG(status.st_mode) and os.access(file, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is not a writable file")
    with signals_deferred(), TemporaryDirectory(prefix=".omp-acc-lsp-", dir=file.parent) as folder:
        draft = Path(folder, file.name)
        with draft.open("wb") as stream:
            stream.write(after)
            stream.flush()
            os.fsync(stream.fileno())
        if sys.platform != "win32":
            with suppress(PermissionError):  # only root may give a file away
                os.chown(draft, status.st_uid, status.st_gid)
        draft.chmod(stat.S_IMODE(status.st_mode))
        # This comes last, so that a save has the least time to intervene. A file named twice already holds `after`.
        if file.read_bytes() not in (before, after):
            raise OSError(
                "it was changed while it was being checked, and is left as it was saved; run the command again"
            )
        draft.replace(file)

"""Finds the declarations in a workspace's MLIR files, within limits on their number and size."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.ide.symbol_search import Entry, skimmed_entries
from omp_acc_lsp.lsp.document import width
from omp_acc_lsp.syntax.suffixes import MLIR_SUFFIXES
from omp_acc_lsp.text.buffer import Buffer

MAX_FOLDERS = 5_000
MAX_FILES = 2_000
MAX_FILE_BYTES = 16 << 20
MAX_BYTES = 128 << 20

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")


class Located(NamedTuple):
    entry: Entry
    line: int
    columns: tuple[int, int]


class WorkspaceFiles:
    """A file is read again only if its size or its time has changed."""

    def __init__(self) -> None:
        self._known: dict[tuple[Path, int, int], Sequence[Located]] = {}

    def entries(self, folders: Sequence[Path], encoding: str) -> dict[Path, Sequence[Located]]:
        known, budget = {}, MAX_BYTES
        for path in islice(_mlir_files(folders), MAX_FILES):
            try:
                status = path.stat()
                if status.st_size <= min(MAX_FILE_BYTES, budget):
                    budget -= status.st_size
                    key = path, status.st_size, status.st_mtime_ns
                    known[key] = self._known[key] if key in self._known else _read(path, encoding)
            except OSError:
                continue
        self._known = known
        return {path: found for (path, _, _), found in known.items()}


def _read(path: Path, encoding: str) -> list[Located]:
    buffer = Buffer(path.read_bytes().decode("utf-8-sig", "replace"))
    found = []
    for entry in skimmed_entries(buffer.text):
        line = buffer.line_of(entry.span.start)
        start, end = (width(buffer.text[buffer.line_span(line).start : offset], encoding) for offset in entry.span)
        found.append(Located(entry, line, (start, end)))
    return found


def _mlir_files(folders: Sequence[Path]) -> Iterator[Path]:
    """Yields the shallowest files first. Hidden folders and links to folders are not entered."""
    pending, seen = deque(folders), set[Path]()
    while pending and len(seen) < MAX_FOLDERS:
        if (folder := pending.popleft()) in seen:
            continue
        seen.add(folder)
        try:
            with os.scandir(folder) as listing:
                children = sorted(listing, key=lambda child: child.name)
        except OSError:
            continue
        for child in children:
            if child.name.startswith(".") or child.name in _SKIPPED_FOLDERS:
                continue
            if child.is_dir(follow_symlinks=False):
                pending.append(Path(child))
            elif child.name.endswith(MLIR_SUFFIXES) and os.path.isfile(child):  # noqa: PTH113 (this one never raises)
                yield Path(child)

"""The folders that `--mlir-print-ir-tree-dir` writes: one for each op, with a file for each section."""

from __future__ import annotations

import re
from pathlib import Path

from omp_acc_lsp.dumps.headers import next_header

_NAME = re.compile(r"((?:[0-9]{1,9}_)+).*\.mlir")
_LONGEST_HEADER = 10_000


def files_of_tree(folder: Path) -> list[Path]:
    """Returns the files in the order of the passes, or none if the folder is of another kind. Raises `OSError`."""
    # A name has a counter for each enclosing op, and the outermost comes first.
    counters: dict[Path, list[int]] = {}
    for file in folder.rglob("*.mlir"):
        if (match := _NAME.fullmatch(file.name)) is None:
            return []
        counters[file] = [int(number) for number in match[1].split("_")[:-1]]
    files = sorted(counters, key=lambda file: (counters[file], file))
    return files if files and _starts_with_header(files[0]) else []


def _starts_with_header(file: Path) -> bool:
    with file.open(encoding="utf-8", errors="replace") as stream:
        return next_header(stream.readline(_LONGEST_HEADER)) == 0

"""The folders that `--mlir-print-ir-tree-dir` writes: one for each op, with a file for each section."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

_NAME = re.compile(r"((?:[0-9]{1,9}_)+).*\.mlir")


def is_in_tree(file: Path) -> bool:
    """Returns whether a file is named as those in such a folder are."""
    return _NAME.fullmatch(file.name) is not None


def in_order(files: Iterable[Path]) -> list[Path]:
    """Sorts files by their counters. A name has one for each enclosing op, and the outermost comes first."""

    def counters(file: Path) -> list[int]:
        match = _NAME.fullmatch(file.name)
        return [int(number) for number in match[1].split("_")[:-1]] if match else []

    return sorted(files, key=lambda file: (counters(file), file))


def files_of_tree(folder: Path) -> list[Path]:
    return in_order(file for file in folder.rglob("*.mlir") if is_in_tree(file))

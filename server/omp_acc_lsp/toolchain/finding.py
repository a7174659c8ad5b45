"""Finds the tools. It runs none of them, and is cheap enough to do at each request."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from omp_acc_lsp.toolchain.errors import ToolError

TOOL_NAMES = ("mlir-opt", "fir-opt", "mlir-translate", "tco", "FileCheck")

_SUFFIX = ".exe" if os.name == "nt" else ""
_PROGRAM = re.compile(rf"(?P<name>{'|'.join(TOOL_NAMES)})(?:-(?P<release>[0-9]{{1,3}}))?")
_COMMENT = re.compile(r"//.*")
# An op or a type. Attributes such as `fir.bindc_name` outlive the lowering to the llvm dialect.
_FIR = re.compile(r'(?:!|= "?|\n[ \t]*"?)(?:fir|hlfir|cuf)\.\w++(?! =|[,}])')


@dataclass(frozen=True)
class Tool:
    name: str  # one of `TOOL_NAMES`
    path: Path

    def __str__(self) -> str:
        """As the user knows it, such as `mlir-opt-22`."""
        return self.path.name


def named_by(word: str) -> tuple[str, str | None] | None:
    """The tool and the release in a name such as `mlir-opt-22`."""
    match = _PROGRAM.fullmatch(word)
    return (match["name"], match["release"]) if match else None


def is_fir(text: str) -> bool:
    return "fir." in text and bool(_FIR.search(f"\n{_COMMENT.sub('', text)}"))


@dataclass(frozen=True)
class Toolchain:
    """The tools in `folder` or its `bin`, and then those on PATH.

    In each of the two, `mlir-opt-<release>` comes before `mlir-opt`, and that before the newest other release.
    A relative folder is passed over, since it would mean the current one, which may be anybody's repository.
    """

    folder: Path | None = None
    release: str | None = None

    def find(self, name: str) -> Tool | None:
        own = [self.folder, self.folder / "bin"] if self.folder else []
        for folders in (own, map(Path, os.environ.get("PATH", "").split(os.pathsep))):
            present = [path for folder in folders if folder.is_absolute() for path in _programs(folder, name)]
            if present:
                return Tool(name, min(present, key=self._rank))
        return None

    def require(self, name: str) -> Tool:
        """Raises `ToolError` where `find` gives None."""
        if tool := self.find(name):
            return tool
        raise missing(name)

    def optimizer_for(self, text: str) -> Tool | None:
        """fir-opt for FIR, and otherwise mlir-opt, or in its absence fir-opt, which knows omp and acc too."""
        return (None if is_fir(text) else self.find("mlir-opt")) or self.find("fir-opt")

    def translator_for(self, text: str) -> Tool | None:
        """tco for FIR, and otherwise mlir-translate."""
        return self.find("tco" if is_fir(text) else "mlir-translate")

    def _rank(self, path: Path) -> tuple[bool, bool, int]:
        release = path.name.removesuffix(_SUFFIX).rpartition("-")[2]
        return (release != self.release, True, -int(release)) if release.isdecimal() else (True, False, 0)


def missing(name: str) -> ToolError:
    return ToolError(f"`{name}` was found neither in the toolchain's folder nor on PATH")


def _programs(folder: Path, name: str) -> Iterator[Path]:
    try:
        listed = _tools_in(folder, folder.stat().st_mtime_ns)
    except (OSError, ValueError):
        return
    for tool, file in listed:
        if tool == name and os.access(folder / file, os.X_OK) and (folder / file).is_file():
            yield folder / file


@lru_cache(maxsize=256)
def _tools_in(folder: Path, _changed_at: int) -> list[tuple[str, str]]:
    files = (file.name for file in folder.iterdir() if file.name.endswith(_SUFFIX))
    return [(named[0], file) for file in files if (named := named_by(file.removesuffix(_SUFFIX)))]

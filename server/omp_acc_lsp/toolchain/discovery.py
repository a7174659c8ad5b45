"""Finds the tools. It runs none of them, and is cheap enough to do at each request."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from omp_acc_lsp.dialects.releases import Release
from omp_acc_lsp.toolchain.errors import ToolError

TOOL_NAMES = ("mlir-opt", "fir-opt", "mlir-translate", "tco", "FileCheck", "flang", "bbc")

_SUFFIX = ".exe" if os.name == "nt" else ""
_PROGRAM = re.compile(rf"(?P<name>{'|'.join(TOOL_NAMES)})(?:-(?P<release>[0-9]{{1,3}}))?")
_COMMENT = re.compile(r"//.*")
_FIR_OP = re.compile(r'(?:= |\n[ \t]*+)"?(?:fir|hlfir|cuf)\.\w++(?! =|[,}])')
_FIR_TYPE = re.compile(r"!(?:hl)?fir\.")


@dataclass(frozen=True)
class Tool:
    name: str  # one of `TOOL_NAMES`
    path: Path

    def __str__(self) -> str:
        """Returns the name that the user knows, such as `mlir-opt-22`."""
        return self.path.name

    @property
    def changed_at(self) -> int:
        """The tool's modification time, which invalidates cached results when it is rebuilt."""
        try:
            return self.path.stat().st_mtime_ns
        except OSError:
            return 0


def named_by(word: str) -> tuple[str, str | None] | None:
    """Returns the tool and the release in a name such as `mlir-opt-22`."""
    match = _PROGRAM.fullmatch(word)
    return (match["name"], match["release"]) if match else None


def is_fir(text: str) -> bool:
    """Returns whether a module has FIR. Attributes such as `in_type = !fir.array<3xf32>` alone do not count.

    They outlive the lowering to the llvm dialect.
    """
    code = f"\n{_COMMENT.sub('', text)}" if "fir." in text else ""
    return bool(_FIR_OP.search(code) or ("llvm.func" not in code and _FIR_TYPE.search(code)))


def optimizer_name(text: str) -> str:
    return "fir-opt" if is_fir(text) else "mlir-opt"


def translator_name(text: str) -> str:
    return "tco" if is_fir(text) else "mlir-translate"


@dataclass(frozen=True)
class Toolchain:
    """The tools in `folder` or its `bin`, and then those on PATH.

    In each of the two, `mlir-opt-<release>` comes before `mlir-opt`, and that before the newest other release.
    A relative folder is ignored, since it would mean the current one, which may be anybody's repository.
    """

    folder: Path | None = None
    release: str | None = None

    @staticmethod
    def for_release(folder: Path | None, release: Release) -> Toolchain:
        number = release.unsupported_release.removeprefix("LLVM ").removesuffix(".0.0") or str(release.number)
        return Toolchain(folder, number if number.isdecimal() else None)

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
        raise ToolError(f"`{name}` was not found {f'in {self.folder} or ' if self.folder else ''}on PATH")

    def optimizer_for(self, text: str) -> Tool | None:
        """Returns fir-opt for FIR. Otherwise it returns mlir-opt, or else fir-opt, which knows omp and acc too."""
        return self.find(optimizer_name(text)) or self.find("fir-opt")

    def require_optimizer(self, text: str) -> Tool:
        return self.optimizer_for(text) or self.require(optimizer_name(text))

    def translator_for(self, text: str) -> Tool | None:
        return self.find(translator_name(text))

    def _rank(self, path: Path) -> tuple[bool, bool, int]:
        release = path.name.removesuffix(_SUFFIX).rpartition("-")[2]
        return (release != self.release, True, -int(release)) if release.isdecimal() else (True, False, 0)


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

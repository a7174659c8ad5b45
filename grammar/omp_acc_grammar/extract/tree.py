"""Finds the ODS files and the `llvm-tblgen` of an install prefix or a build folder. It runs no program."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

Sources = Sequence[tuple[str, str]]  # a dialect, and a file of it as an `include` names it

VERIFIED_SOURCES: Sources = (
    ("omp", "mlir/Dialect/OpenMP/OpenMPOps.td"),
    ("acc", "mlir/Dialect/OpenACC/OpenACCOps.td"),
)
HOST_SOURCES: Sources = (
    ("builtin", "mlir/IR/BuiltinOps.td"),
    ("func", "mlir/Dialect/Func/IR/FuncOps.td"),
    ("arith", "mlir/Dialect/Arith/IR/ArithOps.td"),
    ("math", "mlir/Dialect/Math/IR/MathOps.td"),
    ("complex", "mlir/Dialect/Complex/IR/ComplexOps.td"),
    ("complex", "mlir/Dialect/Complex/IR/ComplexAttributes.td"),
    ("llvm", "mlir/Dialect/LLVMIR/LLVMOps.td"),
    ("llvm", "mlir/Dialect/LLVMIR/LLVMTypes.td"),
    ("llvm", "mlir/Dialect/LLVMIR/LLVMIntrinsicOps.td"),
    ("memref", "mlir/Dialect/MemRef/IR/MemRefOps.td"),
    ("scf", "mlir/Dialect/SCF/IR/SCFOps.td"),
    ("cf", "mlir/Dialect/ControlFlow/IR/ControlFlowOps.td"),
    ("fir", "flang/Optimizer/Dialect/FIROps.td"),
    ("fircg", "flang/Optimizer/Dialect/FIRCG/CGOps.td"),
    ("hlfir", "flang/Optimizer/HLFIR/HLFIROps.td"),
)
_WITH_NEIGHBOURS = (*VERIFIED_SOURCES, *(source for source in HOST_SOURCES if source[0] == "fir"))

_INCLUDE = re.compile(r'^\s*include\s+"([^"\n]+)"', re.MULTILINE)
_CACHE_ENTRY = re.compile(r"^(\w+):\w+=(.+)$", re.MULTILINE)


class TreeNotFoundError(Exception):
    """A folder lacks `llvm-tblgen` or the ODS files. The message is for the user."""


class OdsTree(NamedTuple):
    tblgen: Path
    include_folders: tuple[Path, ...]

    @property
    def _search_path(self) -> list[Path]:
        """As in LLVM's build, a dialect's files can also include their neighbours by the bare name."""
        own = ((folder / name).parent for folder in self.include_folders for _, name in _WITH_NEIGHBOURS)
        return [*self.include_folders, *own]

    def version_command(self) -> list[str]:
        """Returns the command whose output `version_in` reads."""
        return [str(self.tblgen), "--version"]

    def commands(self, sources: Sources = VERIFIED_SOURCES) -> list[tuple[str, list[str]]]:
        """Returns each dialect with the command that prints its records as JSON."""
        start = [str(self.tblgen), "--dump-json", *(f"-I{folder}" for folder in self._search_path)]
        return [(dialect, [*start, str(self.find(name) or name)]) for dialect, name in sources]

    def host_sources(self) -> Sources:
        """Returns the sources of the host dialects that the tree has all files of."""
        lacking = {dialect for dialect, name in HOST_SOURCES if self.find(name) is None}
        return [(dialect, name) for dialect, name in HOST_SOURCES if dialect not in lacking]

    def files(self, sources: Sources = VERIFIED_SOURCES) -> list[Path]:
        """Returns every `.td` file that the commands read. The table is out of date when one of them changes."""
        found: set[Path] = set()
        names = [name for _, name in sources]
        for name in names:  # the list grows
            if file := self.find(name):
                found.add(file)
                status = file.stat()
                names += [one for one in _includes(file, status.st_mtime_ns, status.st_size) if one not in names]
        return sorted(found)

    def find(self, name: str) -> Path | None:
        return next((folder / name for folder in self._search_path if (folder / name).is_file()), None)


@lru_cache(256)
def _includes(file: Path, _changed_at: int, _size: int) -> list[str]:
    return _INCLUDE.findall(file.read_text(encoding="utf-8-sig", errors="replace"))


def find_tree(folder: Path) -> OdsTree:
    """`folder` is an install prefix, a build folder, or the `bin` of either. Raises `TreeNotFoundError`."""
    root = folder.absolute()
    root = root.parent if root.name == "bin" else root
    binaries, includes = [root / "bin"], [root / "include"]
    if (cache := root / "CMakeCache.txt").is_file():
        entries = {
            key: Path(value) for key, value in _CACHE_ENTRY.findall(cache.read_text(encoding="utf-8", errors="replace"))
        }
        # The source folder is `llvm` in a build of the whole project, and `mlir` in a build of MLIR alone.
        source = entries.get("CMAKE_HOME_DIRECTORY", root)
        mlir = entries.get("LLVM_EXTERNAL_MLIR_SOURCE_DIR", source.parent / "mlir")
        # Some `.td` files, such as `OmpCommon.td`, are generated into the build folder.
        includes = [
            mlir / "include",
            source / "include",
            source.parent / "flang/include",
            root / "tools/mlir/include",
            *includes,
        ]
        if "LLVM_DIR" in entries:  # MLIR alone is built against another LLVM, whose `lib/cmake/llvm` this is
            binaries.append(entries["LLVM_DIR"].parent.parent.parent / "bin")
    tblgen = next(filter(None, (shutil.which("llvm-tblgen", path=place) for place in binaries)), None)
    if tblgen is None:
        raise TreeNotFoundError(f"there is no llvm-tblgen in {binaries[0]}")
    tree = OdsTree(Path(tblgen), tuple(dict.fromkeys(place for place in includes if place.is_dir())))
    for _, name in VERIFIED_SOURCES:
        if tree.find(name) is None:
            raise TreeNotFoundError(f"there is no {name} in {' or '.join(map(str, includes))}")
    return tree


def version_in(banner: str) -> str:
    """Returns the version in the output of `llvm-tblgen --version`, such as `23.0.0git`, or nothing."""
    found = re.search(r"version ([0-9]{1,3}\.[0-9][0-9a-z.]{0,20})", banner)
    return found[1] if found else ""

"""Makes tables from the ODS files of the user's LLVM tree with its own `llvm-tblgen`, and caches them."""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from omp_acc_grammar.definitions import FORMAT_VERSION
from omp_acc_grammar.extract.tree import VERIFIED_SOURCES, OdsTree, TreeNotFoundError, find_tree, version_in
from omp_acc_grammar.registry import Registry, registry_of_tree
from omp_acc_grammar.table import LATEST_RELEASE, RELEASES, Sections
from omp_acc_lsp import __version__
from omp_acc_lsp.text.phrases import printable, shortened
from omp_acc_lsp.toolchain.discovery import Tool
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.messages import failure, first_error
from omp_acc_lsp.toolchain.process import decoded, run

_VERSION_HEADER = "llvm/Config/llvm-config.h"
_MAJOR_VERSION = re.compile(r"#define LLVM_VERSION_MAJOR ([0-9]{1,3})\b")


class TreeTables(NamedTuple):
    """The outcome of reading a tree."""

    choice: Registry | str  # the tree's own tables, or else the bundled release that serves in their place
    error: str = ""  # a line for the user, if the tree could not be read


def cache_file(folder: Path) -> Path:
    """Returns the one file that holds the latest tables of a tree."""
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA", "~")}.get(sys.platform, "~/.cache")
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    # `Path.expanduser` raises if there is no home folder.
    root = chosen if chosen.is_absolute() else Path(os.path.expanduser(usual))  # noqa: PTH111
    return root / "omp-acc-lsp" / "tables" / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]}.json"


def stamp(folder: Path) -> Hashable:
    """Returns a value that changes when the tables have to be made again. It is cheap enough to be polled."""
    try:
        tree = find_tree(folder)
        return tuple(_stamp_of(file) for file in (tree.tblgen, *_files(tree)))
    except (TreeNotFoundError, OSError) as error:
        return str(error)


def _files(tree: OdsTree) -> list[Path]:
    return tree.files([*VERIFIED_SOURCES, *tree.host_sources()])


def _stamp_of(file: Path) -> tuple[str, int, int]:
    status = file.stat()
    return str(file), status.st_mtime_ns, status.st_size


def _cache_key(tree: OdsTree) -> str:
    contents = [(str(file), hashlib.sha256(file.read_bytes()).hexdigest()) for file in _files(tree)]
    parts = [FORMAT_VERSION, __version__, _stamp_of(tree.tblgen), contents]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def cached_tables(folder: Path) -> TreeTables | None:
    """Returns the cached tables if they are up to date. This runs no program."""
    with suppress(TreeNotFoundError, OSError, ValueError, LookupError, TypeError):  # a damaged cache is made again
        stored = json.loads(cache_file(folder).read_bytes())
        if stored["key"] == _cache_key(find_tree(folder)):
            return TreeTables(registry_of_tree(stored["sections"], stored["version"]))
    return None


async def extracted_tables(folder: Path) -> TreeTables:
    """Runs `llvm-tblgen`, and caches the result. Any failure is in the result."""
    version = ""
    try:
        tree = find_tree(folder)
        key = _cache_key(tree)
        version = version_in(decoded(await _output_of(tree.version_command()))) or _version_in_headers(folder)
        dumps = [(dialect, await _output_of(command)) for dialect, command in tree.commands()]
        dumps += await _host_dumps(tree)
        sections, registry = await asyncio.to_thread(_extracted, dumps, version)
        if key == _cache_key(tree):  # otherwise a file was saved meanwhile
            _store(cache_file(folder), {"key": key, "version": version, "sections": sections})
    except (TreeNotFoundError, ToolError, OSError) as error:
        choice, title = _nearest_bundled(version or _version_in_headers(folder))
        return TreeTables(choice, printable(f"the tables of {folder} could not be made, so {title} used: {error}"))
    return TreeTables(registry)


async def _host_dumps(tree: OdsTree) -> list[tuple[str, bytes]]:
    """Leaves out a dialect that `llvm-tblgen` cannot read, as in a build without flang. Its bundled table serves."""
    dumps, failed = [], set()
    for dialect, command in tree.commands(tree.host_sources()):
        try:
            dumps.append((dialect, await _output_of(command)))
        except ToolError:
            failed.add(dialect)
    return [dump for dump in dumps if dump[0] not in failed]


async def _output_of(command: Sequence[str]) -> bytes:
    tool = Tool("llvm-tblgen", Path(command[0]))
    finished = await run(tool, command[1:])
    if finished.status == 0:
        return finished.output
    if (error := first_error(decoded(finished.errors))) and error.line:
        raise ToolError(f"{tool} failed: {error.file}:{error.line}:{error.column}: {error.text}")
    raise failure(tool, finished)


def _extracted(dumps: Sequence[tuple[str, bytes]], version: str) -> tuple[Sections, Registry]:
    from omp_acc_grammar.extract.sections import sections_of  # here, since it imports Lark, which is slow

    try:
        sections = sections_of(dumps, int(version.partition(".")[0] or LATEST_RELEASE), for_user=True)
        sections = json.loads(json.dumps(sections))  # so that it is exactly what the cache will give
        return sections, registry_of_tree(sections, version)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        reason = shortened(f"{type(error).__name__}: {error}", 200)
        raise ToolError(f"llvm-tblgen did not print the records of MLIR's ODS ({reason})") from None


def _store(file: Path, contents: object) -> None:
    """Replaces the file in one step, since other processes may be reading it. Without a cache we are only slower."""
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as drafts:
            draft = Path(drafts, file.name)
            draft.write_text(json.dumps(contents), encoding="utf-8")
            draft.replace(file)


def _version_in_headers(folder: Path) -> str:
    root = folder.parent if folder.name == "bin" else folder
    with suppress(OSError, ValueError):
        if found := _MAJOR_VERSION.search((root / "include" / _VERSION_HEADER).read_text(encoding="utf-8")):
            return found[1]
    return ""


def _nearest_bundled(version: str) -> tuple[str, str]:
    """Returns the choice of release for a tree of this version, and a phrase for it."""
    if not version:
        return "auto", "the bundled ones are"
    major = int(version.partition(".")[0])
    nearest = min(max(major, RELEASES[0]), LATEST_RELEASE)
    return "main" if major > nearest else str(nearest), f"those of LLVM {nearest} are"

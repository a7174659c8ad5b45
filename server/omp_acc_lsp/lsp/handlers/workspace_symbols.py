"""Searches the open documents and the workspace's files for a symbol."""

from __future__ import annotations

import asyncio
import heapq
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from lsprotocol import types as lsp

from omp_acc_lsp.ide.symbol_search import Entry, Query, entries_of
from omp_acc_lsp.lsp.handlers.symbol_kinds import protocol_kind
from omp_acc_lsp.lsp.handlers.workspace_files import Located, WorkspaceFiles
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.lsp.uris import path_of
from omp_acc_lsp.syntax.tokens import symbol_token

_MAX_RESULTS = 500

_Where = TypeVar("_Where")


def _best(query: Query, found: Iterable[tuple[Entry, _Where]]) -> list[tuple[Entry, _Where]]:
    """Returns the best matches. Those of equal rank keep their order."""
    ranked = ((rank, each) for each in found if (rank := query.rank(each[0])) is not None)
    return [each for _, each in heapq.nsmallest(_MAX_RESULTS, ranked, key=itemgetter(0))]


def _paths(uris: Iterable[str | None]) -> list[Path]:
    return [path for uri in uris if uri and (path := path_of(uri))]


def _location(path: Path, located: Located) -> lsp.Location:
    start, end = (lsp.Position(line=located.line, character=column) for column in located.columns)
    return lsp.Location(uri=path.as_uri(), range=lsp.Range(start=start, end=end))


def _information(name: str, entry: Entry, location: lsp.Location) -> lsp.SymbolInformation:
    kind = protocol_kind(entry.kind)
    return lsp.SymbolInformation(name=name, kind=kind, location=location, container_name=entry.description or None)


def register(session: Session) -> None:
    files = WorkspaceFiles()
    read_lock = asyncio.Lock()  # a search starts at each keystroke, and only the first need read the files

    def on_disk(query: Query, folders: list[Path], opened: set[Path]) -> list[tuple[Entry, lsp.Location]]:
        by_file = files.entries(folders, session.position_encoding)
        found = ((each.entry, (path, each)) for path in by_file if path not in opened for each in by_file[path])
        return [(entry, _location(*where)) for entry, where in _best(query, found)]

    @session.feature(lsp.WORKSPACE_SYMBOL)
    async def on_search(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        query, workspace = Query(params.query), session.workspace
        folders = _paths(workspace.folders) or _paths([workspace.root_uri])
        async with read_lock:
            closed = await asyncio.to_thread(on_disk, query, folders, set(_paths(session.documents)))
        await session.scheduler.idle.wait()
        documents = [each.part_at(None) for each in session.documents.values() if not each.has_internal_error]
        found = ((entry, each) for each in documents for entry in entries_of(each.analysis.snapshot))
        opened = [(entry, document.location(entry.span)) for entry, document in _best(query, found)]
        has_labels = session.supports_extension("sourceNames")
        return [
            _information(query.label(entry) if has_labels else symbol_token(entry.name), entry, location)
            for entry, location in _best(query, [*opened, *closed])
        ]

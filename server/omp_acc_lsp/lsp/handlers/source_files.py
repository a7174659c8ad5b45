"""Finds on disk the source that a `loc(...)` names."""

from __future__ import annotations

import os
from pathlib import Path

from lsprotocol import types as lsp

from omp_acc_lsp.ide import navigation
from omp_acc_lsp.ide.source_locations import SourceLocation, source_locations
from omp_acc_lsp.lsp.document import Document, width
from omp_acc_lsp.lsp.uris import path_of

_MAX_BYTES_READ = 16 << 20


def definition_at(document: Document, offset: int) -> lsp.Location | list[lsp.Location] | None:
    """Returns the source that a `loc(...)` names if its file exists, or else the definition in the document."""
    snapshot = document.snapshot_at(offset)
    found = [_on_disk(source, document.uri, document.encoding) for source in source_locations(snapshot, offset)]
    if existing := [location for location in found if location]:
        return existing if len(existing) > 1 else existing[0]
    span = navigation.definition(snapshot, offset)
    return document.location(span) if span else None


def _on_disk(source: SourceLocation, document_uri: str, encoding: str) -> lsp.Location | None:
    path, own_path = Path(source.file), path_of(document_uri)
    # Merely asking Windows about `\\host\share` would contact that host.
    if path.drive.startswith("\\\\") or not (own_path or path.is_absolute()):
        return None
    path = own_path.parent / path if own_path else path
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            lines = file.read(_MAX_BYTES_READ).splitlines() or [b""]
    except (OSError, ValueError):
        return None
    start, end = (_position(lines, line, column, encoding) for line, column in (source.start, source.end))
    return lsp.Location(uri=Path(os.path.normpath(path)).as_uri(), range=lsp.Range(start=start, end=end))


def _position(lines: list[bytes], line: int, column: int, encoding: str) -> lsp.Position:
    """Clamps the position, since the source may have shrunk and an editor refuses a position outside it."""
    index = min(max(line, 1), len(lines)) - 1
    before = lines[index] if line > len(lines) else lines[index][: max(column - 1, 0)]
    return lsp.Position(line=index, character=width(before.decode(errors="ignore"), encoding))

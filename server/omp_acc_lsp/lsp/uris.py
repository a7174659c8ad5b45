"""Turns a URI into a path or a file name. A client may use any string as a URI."""

from __future__ import annotations

from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from pygls.uris import to_fs_path


def path_of(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return Path(path) if path else None


def name_of(uri: str) -> str:
    return PurePosixPath(unquote(uri.partition("?")[0].partition("#")[0])).name

"""Chooses a document's tools by the flag and the editor's settings. A folder's settings file has no say."""

from __future__ import annotations

import os
from pathlib import Path

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.toolchain.discovery import Toolchain


def toolchain_folder(session: Session) -> Path | None:
    """Returns the folder from `--toolchain`, or else from the editor's `toolchain.path`."""
    setting = session.setting("toolchain.path")
    if session.toolchain_flag or not setting:
        return session.toolchain_flag
    return Path(os.path.expanduser(str(setting)))  # noqa: PTH111 - `Path.expanduser` raises for an unknown user


def toolchain_folder_error(session: Session) -> str | None:
    folder = toolchain_folder(session)
    if session.toolchain_flag or folder is None:
        return None
    setting, value = f"`{NAME}.toolchain.path`", quoted(str(folder))
    if not folder.is_absolute():
        return f"{setting} must be the absolute path of a folder, not {value}"
    # Unlike the methods of `Path`, these never raise.
    if not os.path.exists(folder):  # noqa: PTH110
        return f"{setting} names {value}, which does not exist"
    return None if os.path.isdir(folder) else f"{setting} names {value}, which is not a folder"  # noqa: PTH112


def toolchain_for(session: Session, document: Document) -> Toolchain:
    """Returns a toolchain that prefers the document's release. This runs nothing, and it may have no tools."""
    return Toolchain.for_release(toolchain_folder(session), document.analysis.release)

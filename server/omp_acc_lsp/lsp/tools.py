"""Which of the user's tools serve a document."""

from __future__ import annotations

import os
from pathlib import Path

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.toolchain.finding import Toolchain


def toolchain_folder(session: Session) -> Path | None:
    """From `--toolchain`, or else the editor's `toolchain.path`. Never from the settings file of a folder."""
    section = session.editor_settings.get("toolchain")
    setting = section.get("path") if isinstance(section, dict) else None
    if session.toolchain_flag or not (setting and isinstance(setting, str)):
        return session.toolchain_flag
    return Path(os.path.expanduser(setting))  # noqa: PTH111 - `Path.expanduser` raises for an unknown user


def toolchain_for(session: Session, document: Document) -> Toolchain:
    """It prefers the tools of the document's release. It runs nothing, and may have no tools at all."""
    release = document.analysis.release
    return Toolchain(toolchain_folder(session), str(release.stands_in_for or release.number))

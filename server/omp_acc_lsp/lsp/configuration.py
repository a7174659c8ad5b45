"""Gives each document the settings of its folder, and follows changes to them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.rules.reporting.settings import FILE_NAME, Settings, SettingsError, settings_for


class Configuration:
    def __init__(self, session: Session, on_change: Callable[[list[Document]], None]) -> None:
        self._session = session
        self._on_change = on_change
        self._told: set[str] = set()

    def reload(self, opened: Document | None = None) -> None:
        """Reads the settings of all open documents. One that was just `opened` has no diagnostics to renew."""
        faults: set[str] = set()
        changed = [
            document
            for document in self._session.documents.values()
            if document.configure(self._settings_of(document, faults)) and document is not opened
        ]
        for fault in sorted(faults - self._told):
            self._session.tell(lsp.MessageType.Error, f"{fault} (the default settings apply until this is mended)")
        self._told = faults
        if changed:
            self._on_change(changed)

    def _settings_of(self, document: Document, faults: set[str]) -> Settings:
        path, settings = to_fs_path(document.uri), Settings()
        try:
            settings = settings_for(Path(path).parent) if path else settings
        except SettingsError as error:
            faults.add(str(error))
        return settings.with_release(self._session.release_flag)


def register(session: Session, configuration: Configuration) -> None:
    @session.feature(lsp.INITIALIZED)
    def watch(_: lsp.InitializedParams) -> None:
        if session.capability("workspace.did_change_watched_files.dynamic_registration"):
            watcher = lsp.FileSystemWatcher(glob_pattern=f"**/{FILE_NAME}")
            registration = lsp.Registration(
                id=FILE_NAME,
                method=lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES,
                register_options=lsp.DidChangeWatchedFilesRegistrationOptions(watchers=[watcher]),
            )
            session.client_register_capability(lsp.RegistrationParams(registrations=[registration]))

    @session.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_watched_files(_: lsp.DidChangeWatchedFilesParams) -> None:
        configuration.reload()

    # Even a client that watches does so only inside its workspace.
    @session.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(_: lsp.DidSaveTextDocumentParams) -> None:
        configuration.reload()

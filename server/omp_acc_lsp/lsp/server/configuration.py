"""Gives each document the settings of its folder and of the editor, and follows changes to them."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from lsprotocol import types as lsp

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import RELEASE_CHOICES
from omp_acc_lsp.analysis.reporting.settings import FILE_NAME, TOOLCHAIN, Settings, SettingsError, settings_for
from omp_acc_lsp.lsp.document import Document, ReleaseSource
from omp_acc_lsp.lsp.handlers.tools.checks import ToolChecks
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_folder, toolchain_folder_error
from omp_acc_lsp.lsp.server.own_tables import OwnTables
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.lsp.uris import path_of
from omp_acc_lsp.text.phrases import printable, quoted, quoted_list

# The requests that make a client refresh its cached results, each by the capability that it needs.
_REFRESHES = {
    "workspace.inlay_hint.refresh_support": lsp.WORKSPACE_INLAY_HINT_REFRESH,
    "workspace.code_lens.refresh_support": lsp.WORKSPACE_CODE_LENS_REFRESH,
    "workspace.semantic_tokens.refresh_support": lsp.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
}


class Configuration:
    def __init__(self, session: Session, checks: ToolChecks, on_change: Callable[[list[Document]], None]) -> None:
        self._session = session
        self._checks = checks
        self._on_change = on_change
        self._last_sent: set[str] = set()
        self._own_tables = OwnTables(session, self._follow_tables)

    def reload(self, opened: Document | None = None) -> None:
        """Reads the settings of all open documents. One that was just `opened` has no diagnostics to update."""
        if self._configure(opened):
            self._refresh()

    def follow_editor(self) -> None:
        self._configure()
        self._refresh()

    def _follow_tables(self) -> None:
        self._configure(is_forced=True)  # the status has changed even if the same bundled release goes on serving
        self._refresh()

    def _refresh(self) -> None:
        for capability, method in _REFRESHES.items():
            if self._session.documents and self._session.capability(capability):
                self._session.protocol.send_request(method)

    def _configure(self, opened: Document | None = None, *, is_forced: bool = False) -> bool:
        """Returns whether the settings of a document changed."""
        errors: set[str] = set()
        release = self._session.release_flag or self._editor_release(errors)
        release_source: ReleaseSource = "flag" if self._session.release_flag else "editor" if release else "file"
        choice, changed = self._with_own_tables(release, errors), []
        for document in self._session.documents.values():
            settings = self._settings_of(document, errors).with_release(choice)
            if (document.configure(settings, release_source) or is_forced) and document is not opened:
                changed.append(document)
        self._checks.follow_settings()
        errors.update(filter(None, [toolchain_folder_error(self._session)]))
        for error in sorted(errors - self._last_sent):
            self._session.show_message(
                lsp.MessageType.Error, f"{error} (the default settings apply until this is fixed)"
            )
        self._last_sent = errors
        if changed:
            self._on_change(changed)
        return bool(changed)

    def _editor_release(self, errors: set[str]) -> str | None:
        choice = str(self._session.editor_settings.get("llvm") or "auto")
        if choice not in (choices := (*RELEASE_CHOICES, TOOLCHAIN)):
            errors.add(printable(f"`{NAME}.llvm` must be {quoted_list(choices)}, not {quoted(choice)}"))
            return None
        return None if choice == "auto" else choice

    def _with_own_tables(self, release: str | None, errors: set[str]) -> str | Registry | None:
        """Replaces the choice `toolchain` with the tables that are in force for the user's tree."""
        is_wanted, folder = release == TOOLCHAIN, toolchain_folder(self._session)
        if is_wanted and folder is None:
            errors.add(f"the release `{TOOLCHAIN}` needs a folder, from --toolchain or `{NAME}.toolchain.path`")
        # A relative folder would mean the current one, which may be anybody's repository.
        tree = folder if is_wanted and folder and folder.is_absolute() else None
        self._own_tables.follow(tree)
        return self._own_tables.choice if tree else None if is_wanted else release

    def _settings_of(self, document: Document, errors: set[str]) -> Settings:
        path, settings = path_of(document.uri), Settings()
        try:
            settings = settings_for(path.parent) if path else settings
        except SettingsError as error:
            errors.add(str(error))
        return settings


class _EditorSettings:
    """Gets our section of the client's settings, whether the client pushes it or we pull it."""

    def __init__(self, session: Session, on_change: Callable[[], None]) -> None:
        self._session = session
        self._on_change = on_change
        self._generation = 0  # counts pushes and pulls, so that a late answer does not undo a later change

    def adopt(self, section: Any) -> None:
        """A setting that the section leaves out returns to its initial value."""
        self._generation += 1
        settings = self._session.initial_settings | (section if isinstance(section, dict) else {})
        if settings != self._session.editor_settings:
            self._session.editor_settings = settings
            self._on_change()

    def pull(self) -> None:
        if not self._session.capability("workspace.configuration"):
            return
        self._generation = generation = self._generation + 1

        # This is a callback, since a task would run only after the requests that arrived with the response.
        def take(answer: Future[Any]) -> None:
            if generation == self._generation and not answer.cancelled() and not answer.exception() and answer.result():
                self.adopt(answer.result()[0])

        params = lsp.ConfigurationParams(items=[lsp.ConfigurationItem(section=NAME)])
        self._session.workspace_configuration(params).add_done_callback(take)


def register(session: Session, configuration: Configuration) -> None:
    editor = _EditorSettings(session, configuration.follow_editor)

    def subscribe(capability: str, registration: lsp.Registration) -> None:
        if session.capability(f"workspace.{capability}.dynamic_registration"):
            session.client_register_capability(lsp.RegistrationParams(registrations=[registration]))

    @session.feature(lsp.INITIALIZED)
    def watch(_: lsp.InitializedParams) -> None:
        editor.pull()
        section, files = {"section": NAME}, {"watchers": [{"globPattern": f"**/{FILE_NAME}"}]}
        subscribe("did_change_configuration", lsp.Registration(NAME, lsp.WORKSPACE_DID_CHANGE_CONFIGURATION, section))
        subscribe(
            "did_change_watched_files", lsp.Registration(FILE_NAME, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, files)
        )

    @session.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: lsp.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and NAME in params.settings:
            editor.adopt(params.settings[NAME])
        else:
            editor.pull()

    @session.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_watched_files(_: lsp.DidChangeWatchedFilesParams) -> None:
        configuration.reload()

"""Gets the section `omp-acc-lsp` of the client's settings, whether the client pushes it or we pull it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.session import NAME, Session


class EditorSettings:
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

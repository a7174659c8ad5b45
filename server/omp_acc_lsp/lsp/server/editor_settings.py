"""Takes the section `omp-acc-lsp` of the client's settings, in whichever way the client offers it."""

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
        """What the section leaves out is as it was at the start."""
        self._generation += 1
        settings = self._session.initial_settings | (section if isinstance(section, dict) else {})
        if settings != self._session.editor_settings:
            self._session.editor_settings = settings
            self._on_change()

    def pull(self) -> None:
        if not self._session.capability("workspace.configuration"):
            return
        self._generation = generation = self._generation + 1

        # Not a task, which would run only after the requests that came in together with the answer.
        def take(answer: Future[Any]) -> None:
            if generation == self._generation and not answer.cancelled() and not answer.exception() and answer.result():
                self.adopt(answer.result()[0])

        params = lsp.ConfigurationParams(items=[lsp.ConfigurationItem(section=NAME)])
        self._session.workspace_configuration(params).add_done_callback(take)

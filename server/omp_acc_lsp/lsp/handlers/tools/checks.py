"""Has the user's optimizer check a document when it is saved, if the editor's settings ask for that."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_for
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.toolchain.checking import Checker, new_diagnostics
from omp_acc_lsp.toolchain.discovery import Tool, Toolchain
from omp_acc_lsp.toolchain.errors import ToolError


@dataclass
class _Check:
    """A running or finished check of a document's current text."""

    toolchain: Toolchain
    task: asyncio.Task[None] | None = None
    found: list[tuple[Tool, Diagnostic]] = field(default_factory=list)


class ToolChecks:
    def __init__(self, session: Session, on_change: Callable[[list[Document]], None]) -> None:
        self._session = session
        self._on_change = on_change
        self._checks: dict[str, _Check] = {}
        self._checkers: WeakKeyDictionary[Document, Checker] = WeakKeyDictionary()
        self._last_sent = ""

    def found_in(self, document: Document) -> list[tuple[Tool, Diagnostic]]:
        check = self._checks.get(document.uri)
        return check.found if check else []

    def start(self, document: Document) -> None:
        if not self._is_wanted or document.is_fortran or document.is_dump:
            return
        # The text is the same as for an earlier check, whose findings stay until they are replaced.
        found = self.found_in(document)
        self.drop(document.uri)
        check = self._checks[document.uri] = _Check(toolchain_for(self._session, document), found=found)
        check.task = asyncio.create_task(self._run(check, document))

    def drop(self, uri: str) -> None:
        """Cancels and forgets the check of a document that has changed or been closed."""
        if (check := self._checks.pop(uri, None)) and check.task:
            check.task.cancel()

    def follow_settings(self) -> None:
        """Drops what came from other tools than those now in force, and all if the check was turned off."""
        stale = [
            document
            for uri, check in self._checks.items()
            if (document := self._session.documents.get(uri))
            and not (self._is_wanted and check.toolchain == toolchain_for(self._session, document))
        ]
        for document in stale:
            self.drop(document.uri)
        if stale:
            self._on_change(stale)

    @property
    def _is_wanted(self) -> bool:
        return self._session.setting("toolchain.checkOnSave") is True

    async def _run(self, check: _Check, document: Document) -> None:
        text, before, warning = document.buffer.text, check.found, ""
        try:
            tool = check.toolchain.require_optimizer(text)
            checked = await self._checkers.setdefault(document, Checker()).check(tool, text)
            check.found = [(tool, diagnostic) for diagnostic in new_diagnostics(checked, document.analysis)]
        except ToolError as error:
            check.found, warning = [], f"Not checked on save: {error}"
        # The same warning is not repeated at each save.
        if warning and warning != self._last_sent:
            self._session.show_message(lsp.MessageType.Warning, warning)
        self._last_sent = warning
        if check.found != before and self._checks.get(document.uri) is check:
            self._on_change([document])

"""Shows what passes would make of a document, and leaves the document as it is."""

from __future__ import annotations

import asyncio
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from omp_acc_lsp.lowering.pipeline import (
    RefusedError,
    UnknownPassError,
    diff,
    edits_of,
    passes_named,
    run_passes,
)
from omp_acc_lsp.lowering.registry import all_passes
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.rules.analysis import Analysis

COMMAND = f"{NAME}.preview"
KIND = "refactor.rewrite.preview"
_PATIENCE_SECONDS = 5


def actions(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    """One for each pass that would change the chunk at the cursor."""
    snapshot = document.analysis.snapshot
    chunk = snapshot.chunk_at(document.offset(where.start))
    for name, pass_ in all_passes().items():
        with suppress(UnsupportedError):  # the preview will say why
            if not edits_of(pass_, snapshot, [chunk]):
                continue
        title, request = f"Preview {name}", {"uri": document.uri, "passes": [name], "line": where.start.line}
        yield lsp.CodeAction(
            title=title, kind=KIND, command=lsp.Command(title=title, command=COMMAND, arguments=[request])
        )


class Previews:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._numbers = count(1)

    @cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        """Removed when the server exits."""
        return tempfile.TemporaryDirectory(prefix=f"{NAME}-")

    async def run(self, *arguments: Any) -> dict[str, Any] | None:
        document, names, line = self._request(arguments)
        try:
            passes = passes_named(names)
        except UnknownPassError as error:
            raise JsonRpcInvalidParams(str(error)) from None
        # Such a client asks again at each edit, so it gets no messages either.
        is_shown_by_client = self._session.asks_for("previews")
        result: dict[str, Any] = {"passes": names, "backend": "bundled"}
        # The thread gets an analysis of its own, so that editing goes on meanwhile.
        before, release = document.analysis.buffer.text, document.settings.release
        at = None if line is None else document.analysis.buffer.line_span(line).start
        try:
            after = await asyncio.to_thread(lambda: run_passes(Analysis(before, release), passes, at=at))
        except RefusedError as refusal:
            first = refusal.diagnostics[0]
            number = refusal.analysis.buffer.line_of(first.span.start) + 1
            reason = f"{refusal}. Line {number}: {first.message}"
            if is_shown_by_client:
                return result | {"refusal": reason}
            self._session.tell(lsp.MessageType.Warning, reason)
            return None
        name = PurePosixPath(unquote(urlsplit(document.uri).path)).name or "untitled.mlir"
        changes = await asyncio.to_thread(diff, before, after, name, passes)
        if not is_shown_by_client:
            await self._show(changes, name, names)
        return result | {"diff": changes, "text": after}

    def _request(self, arguments: tuple[Any, ...]) -> tuple[Document, list[str], int | None]:
        match arguments:
            case [{"uri": str(uri), "passes": [_, *_] as names} as request] if uri in self._session.documents:
                line = request.get("line")
                if line is None or (isinstance(line, int) and line >= 0):
                    return self._session.documents[uri], [str(name) for name in names], line
        raise JsonRpcInvalidParams("expected one argument: {uri of an open document, passes, and optionally line}")

    async def _show(self, changes: str, name: str, passes: list[str]) -> None:
        if not changes:
            self._session.tell(lsp.MessageType.Info, f"{', '.join(passes)} changes nothing here.")
            return
        title = ".".join([name, *passes])
        file = Path(self._folder.name, str(next(self._numbers)), re.sub(r"[^\w.-]", "_", title)[-100:] + ".diff")
        file.parent.mkdir()
        file.write_bytes(changes.encode(errors="replace"))
        file.chmod(0o444)
        if self._session.capability("window.show_document.support"):
            shown = self._session.window_show_document_async(lsp.ShowDocumentParams(uri=file.as_uri(), take_focus=True))
            with suppress(TimeoutError, JsonRpcException):
                result = await asyncio.wait_for(shown, _PATIENCE_SECONDS)
                if result is None or result.success:
                    return
        self._session.tell(lsp.MessageType.Info, f"The preview is in {file}")


def register(session: Session) -> None:
    previews = Previews(session)

    @session.command(COMMAND)
    async def preview(*arguments: Any) -> dict[str, Any] | None:
        return await previews.run(*arguments)

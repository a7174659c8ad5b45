"""Shows a preview to a client that has no view of its own for one, as a read-only file."""

from __future__ import annotations

import asyncio
import re
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.previews.arguments import Request
from omp_acc_lsp.lsp.previews.views import View, file_name
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.text.phrases import printable
from omp_acc_lsp.toolchain.process import scratch_folder

_PATIENCE_SECONDS = 5


class Files:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._numbers = count(1)
        self._kept = ExitStack()

    @cached_property
    def _folder(self) -> Path:
        """Removed when the server exits."""
        return self._kept.enter_context(scratch_folder())

    async def show(self, request: Request, view: View, backend: str) -> None:
        notes = [printable(note["text"]) for note in view.notes]
        if not view.diff:
            more = [f"({len(notes) - 1} more)"] if len(notes) > 1 else []
            words = [f"{request.title} changes nothing here.", *notes[:1], *more]
            self._session.tell(lsp.MessageType.Info, " ".join(words))
            return
        # `patch` passes over what comes before a diff.
        preamble = "".join(f"# {line}\n" for line in (f"Backend: {backend}", *notes))
        title = ".".join([file_name(request.document.uri), *(step.name for step in request.steps)])
        name = re.sub(r"[^\w.-]", "_", title, flags=re.ASCII)[-100:]
        file = Path(self._folder, str(next(self._numbers)), f"{name}.diff")
        file.parent.mkdir()
        file.write_bytes((preamble + view.diff).encode(errors="replace"))
        file.chmod(0o444)
        if self._session.capability("window.show_document.support"):
            shown = self._session.window_show_document_async(lsp.ShowDocumentParams(uri=file.as_uri(), take_focus=True))
            with suppress(TimeoutError, JsonRpcException):
                result = await asyncio.wait_for(shown, _PATIENCE_SECONDS)
                if result is None or result.success:
                    return
        self._session.tell(lsp.MessageType.Info, f"The preview is in {file}")

"""Files that are written only for the client to show them."""

from __future__ import annotations

import asyncio
import re
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.toolchain.process import encoded, scratch_folder

_TIMEOUT_SECONDS = 5


def file_name_for(title: str) -> str:
    """Returns a name that any file system takes, with the end of `title`."""
    return re.sub(r"[^\w.-]", "_", title, flags=re.ASCII)[-100:]


class ShownFiles:
    def __init__(self, session: Session) -> None:
        self._numbers = count(1)
        self._session = session
        self._kept = ExitStack()

    @cached_property
    def _folder(self) -> Path:
        """The folder for the files, which is removed when the server exits."""
        return self._kept.enter_context(scratch_folder())

    @property
    def can_show(self) -> bool:
        return bool(self._session.capability("window.show_document.support"))

    def write(self, name: str, text: str) -> Path:
        """Writes a read-only file in a folder of its own, so that an earlier one of that name stays."""
        file = self._folder / str(next(self._numbers)) / name
        file.parent.mkdir()
        file.write_bytes(encoded(text))
        file.chmod(0o444)
        return file

    def show_without_waiting(self, name: str, text: str) -> None:
        """Writes a file and has the client open it, or else says where it is. Any thread may call this."""
        file = self.write(name, text)
        if self.can_show:
            self._session.window_show_document(lsp.ShowDocumentParams(file.as_uri(), take_focus=True))
        else:
            self._session.show_message(lsp.MessageType.Info, f"The result is in {file}")

    async def show(self, file: Path, line: int | None = None) -> bool:
        """Asks the client to open the file, at `line` if there is one, and returns whether it did."""
        if not self.can_show:
            return False
        selection = None if line is None else lsp.Range(lsp.Position(line, 0), lsp.Position(line, 0))
        params = lsp.ShowDocumentParams(uri=file.as_uri(), take_focus=True, selection=selection)
        with suppress(TimeoutError, JsonRpcException):
            result = await asyncio.wait_for(self._session.window_show_document_async(params), _TIMEOUT_SECONDS)
            return result is None or bool(result.success)
        return False

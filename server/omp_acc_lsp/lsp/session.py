"""The state of one connection: what the client can do, and its open documents."""

from __future__ import annotations

from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.language_server import lsp_method

from omp_acc_lsp.lsp.document import Document

NAME = "omp-acc-lsp"


def _at(value: Any, *keys: str) -> Any:
    """In JSON from the client, which may have any shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


class _Protocol(LanguageServerProtocol):
    """Keeps pygls from holding its own copy of each text, which is slow to edit and splits lines wrongly."""

    @lsp_method(lsp.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_CLOSE](params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request with invalid parameters unanswered, and its client waiting."""
        try:
            return super().structure_message(data)  # type: ignore[no-untyped-call, unused-ignore]
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise


class Session(LanguageServer):
    def __init__(self, release_flag: str | None, toolchain_flag: Path | None = None) -> None:
        super().__init__(NAME, version(NAME), protocol_cls=_Protocol)
        self.release_flag = release_flag  # beats the settings of every document
        self.toolchain_flag = toolchain_flag  # beats the editor's setting
        self.documents: dict[str, Document] = {}
        self.editor_settings: dict[str, Any] = {}  # the client's section `omp-acc-lsp`

    def is_enabled(self, path: str) -> bool:
        """A switch among the editor's settings, such as `inlayHints.closingBraces`. Each is on unless turned off."""
        return _at(self.editor_settings, *path.split(".")) is not False

    def capability(self, path: str) -> Any:
        """A client capability such as `text_document.hover.content_format`, or None."""
        value: Any = self.client_capabilities
        for name in path.split("."):
            value = getattr(value, name, None)
        return value

    def asks_for(self, extension: str) -> bool:
        """Whether the client has set `experimental.omp-acc-lsp.<extension>` among its capabilities."""
        return _at(self.capability("experimental"), NAME, extension) is True

    @property
    def position_encoding(self) -> str:
        return lsp.PositionEncodingKind(self.server_capabilities.position_encoding or "utf-16").value

    def tell(self, kind: lsp.MessageType, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(type=kind, message=message))

"""The state of one connection: what the client can do, and its open documents."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from omp_acc_lsp import __version__
from omp_acc_lsp.lsp.document import Document, DocumentHandler
from omp_acc_lsp.lsp.server.protocol import Protocol
from omp_acc_lsp.lsp.server.scheduler import Scheduler
from omp_acc_lsp.lsp.server.serialization import new_converter

NAME = "omp-acc-lsp"

# These can be about the comments of a Fortran test. All else in such a file is left to a Fortran server.
_FOR_FORTRAN_TESTS = {
    lsp.TEXT_DOCUMENT_CODE_ACTION,
    lsp.TEXT_DOCUMENT_CODE_LENS,
    lsp.TEXT_DOCUMENT_HOVER,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE,
}
# In a test of either language, `handlers/checks.py` gets these first.
_ABOUT_CHECKS = {
    lsp.TEXT_DOCUMENT_COMPLETION,
    lsp.TEXT_DOCUMENT_DECLARATION,
    lsp.TEXT_DOCUMENT_DEFINITION,
    lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,
    lsp.TEXT_DOCUMENT_HOVER,
    lsp.TEXT_DOCUMENT_PREPARE_RENAME,
    lsp.TEXT_DOCUMENT_REFERENCES,
    lsp.TEXT_DOCUMENT_RENAME,
}


def _at(value: Any, *keys: str) -> Any:
    """Looks up nested keys in JSON from the client, which may have any shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _serves(method: str, document: Document) -> bool:
    return not document.is_fortran or (method in _FOR_FORTRAN_TESTS and document.analysis.script.is_test)


class Session(LanguageServer):
    protocol: Protocol

    def __init__(self, release_flag: str | None, toolchain_flag: Path | None = None) -> None:
        super().__init__(NAME, __version__, protocol_cls=Protocol, converter_factory=new_converter)
        self.release_flag = release_flag  # overrides the settings of every document
        self.toolchain_flag = toolchain_flag  # overrides the editor's setting
        # This says why the tables are bundled ones: `bundled` by choice, or the user's are `reading` or have `failed`.
        self.tables_state = "bundled"
        self.documents: dict[str, Document] = {}
        self.editor_settings: dict[str, Any] = {}  # the client's section `omp-acc-lsp`
        self.initial_settings: dict[str, Any] = {}
        # This publishes diagnostics after a change that the client cannot know of.
        self.republish: Callable[[list[Document]], None] = lambda documents: None
        self.scheduler = Scheduler(self.protocol, self.documents)

    def document_feature(self, method: str, *, if_closed: object = None) -> Callable[[DocumentHandler], None]:
        """Registers a handler that takes the document of a request, and then the request's parameters.

        A request about a document that is not open is answered with `if_closed`.
        """

        def register(handler: DocumentHandler) -> None:
            @self.feature(method)
            def with_document(params: Any) -> object:
                subject = params.text_document if hasattr(params, "text_document") else params.item
                document = self.documents.get(subject.uri)
                found = document and self._answer(method, handler, document, params)
                return if_closed if found is None else found

        return register

    def _answer(self, method: str, handler: DocumentHandler, document: Document, params: Any) -> object:
        def usual() -> object:
            return document.answer(method, handler, params) if _serves(method, document) else None

        is_in_test = method in _ABOUT_CHECKS and not document.is_dump and document.buffer.has("RUN:")
        if not (is_in_test and (document.is_fortran or "//" in document.buffer.line(params.position.line))):
            return usual()
        from omp_acc_lsp.lsp.handlers import checks  # here, so that only a test pays for it

        return checks.answer(self, method, document, params, usual)

    def read_initialization_options(self, options: Any) -> None:
        """Reads the options of `initialize`, which are either our section of the settings or contain it."""
        section = options.get(NAME, options) if isinstance(options, dict) else None
        self.editor_settings = self.initial_settings = section if isinstance(section, dict) else {}

    def setting(self, path: str) -> object:
        """Returns one of the editor's settings, such as `toolchain.path`, or None."""
        return _at(self.editor_settings, *path.split("."))

    def is_enabled(self, path: str) -> bool:
        """Returns whether a setting such as `inlayHints.closingBraces` is on, which is the default."""
        return self.setting(path) is not False

    def capability(self, path: str) -> Any:
        """Returns a client capability such as `text_document.hover.content_format`, or None."""
        return self.protocol.capability(path)

    def supports_extension(self, extension: str) -> bool:
        """Returns whether the client has set `experimental.omp-acc-lsp.<extension>` among its capabilities."""
        return _at(self.capability("experimental"), NAME, extension) is True

    @property
    def position_encoding(self) -> str:
        return lsp.PositionEncodingKind(self.server_capabilities.position_encoding or "utf-16").value

    def show_message(self, kind: lsp.MessageType, message: str) -> None:
        # VS Code would turn `[text](command:...)` in a user's text into a link that runs the command.
        self.window_show_message(lsp.ShowMessageParams(type=kind, message=message.replace("](", "] (")))

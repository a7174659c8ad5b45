"""Lists the server's features and the module in `handlers/` for each, which is imported at its first use.

Together they take longer to import than the rest of the server. Each has a `register(session)`.
"""

from __future__ import annotations

from importlib import import_module
from threading import Lock
from typing import Any

from lsprotocol import types as lsp
from pygls.capabilities import ServerCapabilitiesBuilder
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from omp_acc_lsp.lsp.handlers.token_data import LEGEND
from omp_acc_lsp.lsp.server.messages import APPLY_ACTION, DUMP_QUERIES, SHOW_TRANSFERS, Message

# The methods and commands of each module.
HANDLED_BY = {
    "actions": [lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CODE_ACTION_RESOLVE, APPLY_ACTION, SHOW_TRANSFERS],
    "code_lenses": [
        lsp.TEXT_DOCUMENT_CODE_LENS,
        lsp.CODE_LENS_RESOLVE,
        "omp-acc-lsp.runTest",
        "omp-acc-lsp.listRunLines",
        "omp-acc-lsp.updateChecks",
    ],
    "completion": [lsp.TEXT_DOCUMENT_COMPLETION, lsp.TEXT_DOCUMENT_SIGNATURE_HELP],
    "dumps": [*DUMP_QUERIES, "omp-acc-lsp.compileWithDumps", "omp-acc-lsp.condenseDump"],
    "editing": [
        lsp.TEXT_DOCUMENT_PREPARE_RENAME,
        lsp.TEXT_DOCUMENT_RENAME,
        lsp.TEXT_DOCUMENT_FORMATTING,
        lsp.TEXT_DOCUMENT_RANGE_FORMATTING,
    ],
    "inlay_hints": [lsp.TEXT_DOCUMENT_INLAY_HINT],
    "navigation": [
        lsp.TEXT_DOCUMENT_DECLARATION,
        lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,
        lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY,
        lsp.CALL_HIERARCHY_INCOMING_CALLS,
        lsp.CALL_HIERARCHY_OUTGOING_CALLS,
    ],
    "queries": [
        lsp.TEXT_DOCUMENT_HOVER,
        lsp.TEXT_DOCUMENT_DEFINITION,
        lsp.TEXT_DOCUMENT_REFERENCES,
        lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
    ],
    "semantic_tokens": [
        lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
        lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA,
        lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE,
    ],
    "structure": [lsp.TEXT_DOCUMENT_FOLDING_RANGE, lsp.TEXT_DOCUMENT_SELECTION_RANGE],
    "workspace_symbols": [lsp.WORKSPACE_SYMBOL],
    "previews": ["omp-acc-lsp.preview", "omp-acc-lsp.applyPreview", "omp-acc-lsp.listPasses"],
}
ACTION_KINDS = [
    "quickfix",
    "source.fixAll",
    "source.port",
    "refactor.rewrite",
    "refactor.rewrite.preview",
    "refactor.inline.directive",
    "refactor.extract.module",
    "refactor.transfers",
    "source.history",
    "refactor.rewrite.checks",
]
# A user waits for these, so they are loaded in the first pause. Editors ask for the others in the background.
PRELOADED = ["queries", "completion", "actions"]

_MODULES = {name: module for module, names in HANDLED_BY.items() for name in names}
_OPTIONS: dict[str, Any] = {
    lsp.TEXT_DOCUMENT_CODE_ACTION: lsp.CodeActionOptions(code_action_kinds=ACTION_KINDS, resolve_provider=True),
    lsp.TEXT_DOCUMENT_COMPLETION: lsp.CompletionOptions(trigger_characters=list("%@^#!.(<[")),
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP: lsp.SignatureHelpOptions(
        trigger_characters=["(", ","], retrigger_characters=[" ", ")"]
    ),
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: LEGEND,
}


def methods_of(module: str) -> list[str]:
    """Returns the protocol methods that a module handles, without its commands."""
    return [name for name in HANDLED_BY[module] if name in lsp.METHOD_TO_TYPES]


def capabilities(protocol: LanguageServerProtocol, initial: lsp.ServerCapabilities) -> lsp.ServerCapabilities:
    builder = ServerCapabilitiesBuilder(
        protocol.client_capabilities,
        {*protocol.fm.builtin_features, *protocol.fm.features, *_MODULES},
        protocol.fm.feature_options | _OPTIONS,
        [name for name in _MODULES if name not in lsp.METHOD_TO_TYPES],
        lsp.TextDocumentSyncKind.Incremental,
        position_encoding=initial.position_encoding or lsp.PositionEncodingKind.Utf16,
    )
    return builder.build()  # type: ignore[no-any-return, no-untyped-call]


class Loader:
    def __init__(self, session: LanguageServer) -> None:
        self._session = session
        self._loaded: set[str] = set()
        self._lock = Lock()

    def load_for(self, message: Message) -> None:
        match message.method, message.params:
            case (lsp.WORKSPACE_EXECUTE_COMMAND, {"command": str(name)}) | (str(name), _) if name in _MODULES:
                self.load(_MODULES[name])

    def load(self, module: str) -> None:
        if module not in self._loaded:
            register = import_module(f"omp_acc_lsp.lsp.handlers.{module}").register
            with self._lock:
                if module not in self._loaded:
                    register(self._session)
                    self._loaded.add(module)

"""A message from the client, and what its scheduling depends on. Its JSON may have any shape."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from lsprotocol import types as lsp

APPLY_ACTION = "omp-acc-lsp.applyAction"
DUMP_PASSES = "omp-acc-lsp.dumpPasses"
DUMP_DIFF = "omp-acc-lsp.dumpDiff"
DUMP_HISTORY = "omp-acc-lsp.dumpHistory"
DUMP_STEP = "omp-acc-lsp.dumpStep"
EXTRACT = "omp-acc-lsp.extract"
SHOW_TRANSFERS = "omp-acc-lsp.showTransfers"
# These commands only read one document, as most requests do.
DUMP_QUERIES = (DUMP_PASSES, DUMP_DIFF, DUMP_HISTORY, DUMP_STEP, EXTRACT)
QUERY_COMMANDS = (*DUMP_QUERIES, SHOW_TRANSFERS)

_IN_BACKGROUND = {
    lsp.TEXT_DOCUMENT_CODE_LENS,
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
    lsp.TEXT_DOCUMENT_FOLDING_RANGE,
    lsp.TEXT_DOCUMENT_INLAY_HINT,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE,
}
_NEED_DIAGNOSTICS = {lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.TEXT_DOCUMENT_DIAGNOSTIC, lsp.WORKSPACE_EXECUTE_COMMAND}
_EDITS = {lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE}


@dataclass(eq=False, slots=True)
class Message:
    number: int  # counts from 1, in the order of arrival
    method: str | None  # a response has none
    id: int | str | None  # a notification has none
    body: dict[str, Any]
    is_answered: bool = False

    @property
    def is_request(self) -> bool:
        return self.method is not None and self.id is not None

    @property
    def params(self) -> Any:
        return self.body.get("params")

    @property
    def uri(self) -> str | None:
        """The URI of the document that the message is about."""
        match self.params:
            case {"textDocument": {"uri": str(uri)}} | {"item": {"uri": str(uri)}} | {"data": {"uri": str(uri)}}:
                return uri
            case {"arguments": [{"uri": str(uri)}]}:
                return uri
        return None

    @property
    def command(self) -> object:
        match self.method, self.params:
            case (lsp.WORKSPACE_EXECUTE_COMMAND, {"command": command}):
                return command
        return None

    @property
    def is_edit(self) -> bool:
        """Whether it opens, changes or closes a document."""
        return self.method in _EDITS and self.id is None

    @property
    def is_in_background(self) -> bool:
        """Whether it is a request about much of a document, for which no user is waiting."""
        return (self.method in _IN_BACKGROUND or self.command == DUMP_PASSES) and self.is_request

    @property
    def is_repeated_after_edit(self) -> bool:
        """Whether the client sends it again after each edit, so that a response for older text is useless."""
        return self.is_in_background or self.method == lsp.TEXT_DOCUMENT_DIAGNOSTIC

    @property
    def is_chosen_action(self) -> bool:
        """Whether it asks for the edit of a code action, which must not be made once the text has changed."""
        return self.method == lsp.CODE_ACTION_RESOLVE or self.command == APPLY_ACTION

    @property
    def may_run_on_worker(self) -> bool:
        """Notifications and most commands start coroutines, which only the main thread can do."""
        is_other_command = self.method == lsp.WORKSPACE_EXECUTE_COMMAND and self.command not in QUERY_COMMANDS
        return self.is_request and (not is_other_command or self.is_chosen_action)

    @property
    def needs_diagnostics(self) -> bool:
        """Whether its handler needs the rules to have run. Other handlers read only the snapshot."""
        return (self.method in _NEED_DIAGNOSTICS and self.command not in QUERY_COMMANDS) or self.is_chosen_action

    @property
    def may_use_excerpt(self) -> bool:
        """Whether its handler reads only `Document.snapshot_at`."""
        return self.method in (lsp.TEXT_DOCUMENT_HOVER, lsp.TEXT_DOCUMENT_DEFINITION)

    @property
    def is_shutdown_or_exit(self) -> bool:
        return self.method in (lsp.SHUTDOWN, lsp.EXIT)

    @property
    def discards_text(self) -> bool:
        match self.params:
            case {"contentChanges": list(changes)} if self.is_edit:
                return any(isinstance(change, dict) and "range" not in change for change in changes)
        return self.is_edit

"""A code lens on each `RUN` line of a lit test, and the command that runs it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from omp_acc_lsp.lit.directives import RUN, read_directives
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_for
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.lsp.uris import name_of
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.discovery import TOOL_NAMES
from omp_acc_lsp.toolchain.lit_runner import Outcome, run_test
from omp_acc_lsp.toolchain.process import encoded

COMMAND = f"{NAME}.runTest"

_MESSAGE_TYPES = {"passed": lsp.MessageType.Info, "failed": lsp.MessageType.Error, "refused": lsp.MessageType.Warning}


def lenses(session: Session, document: Document) -> Iterator[lsp.CodeLens]:
    """None for a user without LLVM, who could run nothing."""

    def lens(span: Span, title: str, **request: int) -> lsp.CodeLens:
        command = lsp.Command(title=title, command=COMMAND, arguments=[{"uri": document.uri, **request}])
        return lsp.CodeLens(range=document.range(span), command=command)

    found = read_directives(document.buffer.text).run_lines if document.buffer.has(RUN) else ()
    if found and any(map(toolchain_for(session, document).find, TOOL_NAMES)):
        yield from (lens(run_line.span, "Run", line=run_line.lines.start) for run_line in found)
        if len(found) > 1:
            yield lens(found[0].span, f"Run all {len(found)}")


class LitRuns:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._files = ShownFiles(session)

    async def run(self, arguments: tuple[Any, ...]) -> dict[str, Any]:
        document, line = self._request(arguments)
        toolchain, release = toolchain_for(self._session, document), document.analysis.release
        outcome = await run_test(toolchain, document.buffer, name_of(document.uri), line, release=release)
        if not self._session.asks_for("testResults"):
            await self._show(outcome)
        return outcome._asdict()

    def _request(self, arguments: tuple[Any, ...]) -> tuple[Document, int | None]:
        match arguments:
            case [{"uri": str(uri)} as request] if uri in self._session.documents:
                line = request.get("line")
                if line is None or (isinstance(line, int) and line >= 0):
                    return self._session.documents[uri], line
        raise JsonRpcInvalidParams("expected one argument: {uri of an open document, and optionally line}")

    async def _show(self, outcome: Outcome) -> None:
        session, report = self._session, f"// {outcome.summary}\n\n{outcome.output}"
        session.tell(_MESSAGE_TYPES[outcome.check_result], outcome.summary)
        if not outcome.output:
            return
        if self._files.can_show:
            with suppress(OSError):
                file = self._files.folder / f"run-{next(self._files.numbers)}.log"
                file.write_bytes(encoded(report))
                if await self._files.show(file):
                    return
        session.window_log_message(lsp.LogMessageParams(type=lsp.MessageType.Log, message=report))


def register(session: Session) -> None:
    runs = LitRuns(session)

    @session.command(COMMAND)
    async def run(*arguments: Any) -> dict[str, Any]:
        return await runs.run(arguments)

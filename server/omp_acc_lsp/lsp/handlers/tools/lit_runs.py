"""A code lens on each `RUN` line of a lit test, and the command that runs it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lsprotocol import types as lsp

from omp_acc_lsp.lit.directives import RUN, read_directives
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.command_arguments import document_and_fields, optional
from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_for
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.lsp.uris import name_of
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.discovery import TOOL_NAMES
from omp_acc_lsp.toolchain.lit_runner import Outcome, run_test

COMMAND = f"{NAME}.runTest"

_MESSAGE_TYPES = {"passed": lsp.MessageType.Info, "failed": lsp.MessageType.Error, "refused": lsp.MessageType.Warning}


def lenses(session: Session, document: Document) -> Iterator[lsp.CodeLens]:
    """Yields a lens for each `RUN` line, unless the user has no LLVM tool to run."""

    def lens(span: Span, title: str, **request: int) -> lsp.CodeLens:
        command = lsp.Command(title=title, command=COMMAND, arguments=[{"uri": document.uri, **request}])
        return lsp.CodeLens(range=document.range(span), command=command)

    found = read_directives(document.buffer.text).run_lines if document.buffer.has(RUN) else ()
    if found and any(map(toolchain_for(session, document).find, TOOL_NAMES)):
        yield from (lens(run_line.span, "Run", line=run_line.lines.start) for run_line in found)
        if len(found) > 1:
            yield lens(found[0].span, f"Run all {len(found)}")


async def _show(session: Session, files: ShownFiles, outcome: Outcome) -> None:
    session.show_message(_MESSAGE_TYPES[outcome.verdict], outcome.summary)
    if not outcome.output:
        return
    report = f"// {outcome.summary}\n\n{outcome.output}"
    with suppress(OSError):
        if files.can_show and await files.show(files.write("run.log", report)):
            return
    session.window_log_message(lsp.LogMessageParams(type=lsp.MessageType.Log, message=report))


def register(session: Session) -> None:
    files = ShownFiles(session)

    @session.command(COMMAND)
    async def run(*arguments: Any) -> dict[str, Any]:
        document, fields = document_and_fields(session, arguments)
        line, toolchain = optional(fields, "line", int), toolchain_for(session, document)
        release = document.analysis.release
        outcome = await run_test(toolchain, document.buffer, name_of(document.uri), line, release=release)
        if not session.supports_extension("testResults"):
            await _show(session, files, outcome)
        return outcome._asdict()

"""A code lens on each `RUN` line of a lit test, and the command that runs it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from omp_acc_lsp.lit.directives import RUN, RunLine, read_directives
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.command_arguments import document_and_fields, optional
from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles
from omp_acc_lsp.lsp.handlers.tools.run_results import RunResults, last_runs
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_for
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.lsp.uris import name_of
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.check_results import located, results_of
from omp_acc_lsp.toolchain.discovery import TOOL_NAMES
from omp_acc_lsp.toolchain.lit_runner import Checks, run_test

COMMAND = f"{NAME}.runTest"
LIST_COMMAND = f"{NAME}.listRunLines"

_MESSAGE_TYPES = {"passed": lsp.MessageType.Info, "failed": lsp.MessageType.Error, "refused": lsp.MessageType.Warning}


def _runnable(session: Session, document: Document) -> Sequence[RunLine]:
    """Returns the `RUN` lines, unless the user has no LLVM tool to run."""
    found = read_directives(document.buffer.text).run_lines if document.buffer.has(RUN) else ()
    return found if found and any(map(toolchain_for(session, document).find, TOOL_NAMES)) else ()


def lenses(session: Session, document: Document) -> Iterator[lsp.CodeLens]:
    def lens(span: Span, title: str, **request: int) -> lsp.CodeLens:
        command = lsp.Command(title=title, command=COMMAND, arguments=[{"uri": document.uri, **request}])
        return lsp.CodeLens(range=document.range(span), command=command)

    found = _runnable(session, document)
    yield from (lens(run_line.span, "Run", line=run_line.lines.start) for run_line in found)
    if len(found) > 1:
        yield lens(found[0].span, f"Run all {len(found)}")


def _reply(results: RunResults) -> dict[str, Any]:
    """Returns the outcome with each failed directive, and the line at which the output should open."""
    reply = results.outcome._asdict() | {"outputLine": None}
    if failures := results.failures:
        reply["output"], reply["outputLine"] = located(results.outcome.output, failures[0])
    reply["failures"] = [
        {
            "line": results.buffer.line_of(check.span.start),
            "message": check.message,
            "pattern": check.directive.pattern.text,
            "nearest": check.lines[0].text if check.lines else None,
        }
        for check in failures
    ]
    return reply


async def _show(session: Session, files: ShownFiles, reply: dict[str, Any]) -> None:
    session.show_message(_MESSAGE_TYPES[reply["verdict"]], reply["summary"])
    if not reply["output"]:
        return
    heading = f"// {reply['summary']}\n\n"
    report = heading + reply["output"]
    line = None if reply["outputLine"] is None else reply["outputLine"] + heading.count("\n")
    with suppress(OSError):
        if files.can_show and await files.show(files.write("run.log", report), line):
            return
    session.window_log_message(lsp.LogMessageParams(type=lsp.MessageType.Log, message=report))


def register(session: Session) -> None:
    files = ShownFiles(session)
    latest: WeakKeyDictionary[Document, Checks] = WeakKeyDictionary()  # an earlier run may end after a later one

    @session.command(COMMAND)
    async def run(*arguments: Any) -> dict[str, Any]:
        document, fields = document_and_fields(session, arguments)
        line, toolchain = optional(fields, "line", int), toolchain_for(session, document)
        release = None if document.is_fortran else document.analysis.release
        buffer, checks = document.buffer, Checks()
        latest[document] = checks
        if last_runs.pop(document, None):
            session.republish([document])
        outcome = await run_test(toolchain, buffer, name_of(document.uri), line, release=release, checks=checks)
        results = RunResults(buffer, outcome, await results_of(checks.steps, buffer))
        if latest[document] is checks:
            last_runs[document] = results
            if outcome.verdict == "failed":
                session.republish([document])
        reply = _reply(results)
        if not session.supports_extension("testResults"):
            await _show(session, files, reply)
        return reply

    @session.command(LIST_COMMAND)
    def list_lines(*arguments: Any) -> list[dict[str, Any]]:
        document, _ = document_and_fields(session, arguments)
        return [{"line": one.lines.start, "command": one.command} for one in _runnable(session, document)]

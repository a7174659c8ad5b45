"""The commands that make a preview, apply one, and list the passes."""

from __future__ import annotations

from typing import Any

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.command_arguments import optional, part_and_fields
from omp_acc_lsp.lsp.handlers.previews import applying
from omp_acc_lsp.lsp.handlers.previews.arguments import APPLY, LIST_PASSES, PREVIEW, preview_request
from omp_acc_lsp.lsp.handlers.previews.files import show_as_file
from omp_acc_lsp.lsp.handlers.previews.jobs import Jobs
from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_for
from omp_acc_lsp.lsp.server.progress import ProgressBar
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.preview.available import available
from omp_acc_lsp.preview.background import in_background
from omp_acc_lsp.preview.chain import BUNDLED, Chain, RefusalError
from omp_acc_lsp.preview.steps import Request
from omp_acc_lsp.preview.views import View, view_of, warning_before_applying

_CANCELLED = {"applied": False, "refusal": "It was cancelled.", "cancelled": True}
_OF_A_DUMP = "This is a section of a dump. Extract the function to change it."


def _is_shown_by_client(session: Session) -> bool:
    """Returns whether the client has its own view of previews. It asks again at each edit, so it gets no messages."""
    return session.supports_extension("previews")


async def _make(
    session: Session, document: Document, request: Request, progress: ProgressBar
) -> tuple[dict[str, Any], View]:
    version, shift = document.version, document.first_line
    # A dump hides that a function printed alone lacks its symbols, but a pass needs them.
    diagnostics = document.diagnostics if document.is_whole_file else document.analysis.diagnostics
    chain = Chain(request, document.analysis, diagnostics, toolchain_for(session, document))
    for done, step in enumerate(request.steps):
        progress.report(step.name, 100 * done // len(request.steps))
        await chain.take(step)
        if document.uri not in session.documents:
            raise RefusalError("The document was closed before its preview was made.")
    view = await in_background(view_of, request, chain)

    stored = applying.StoredPreview(
        id=next(applying.ids),
        title=request.title,
        passes=request.passes,
        version=version,
        original=chain.snapshot.text,
        text=chain.text,
        refusal=applying.reason_not_to_apply(session, request, chain) if document.is_whole_file else _OF_A_DUMP,
        warning=await in_background(warning_before_applying, request, chain),
        is_translation=request.is_translation,
        is_in_file=not _is_shown_by_client(session),
    )
    applying.store(document, stored)
    result = {
        "passes": request.passes,
        "backend": ", ".join(dict.fromkeys(chain.backends)),
        "diff": view.diff,
        "text": chain.text,
        "id": stored.id,
        "title": request.title,
        "language": "llvm" if request.is_translation else "mlir",
        "function": view.function,
        "notes": [note | {"line": note["line"] + shift} if note["line"] is not None else note for note in view.notes],
        "canApply": stored.refusal is None,
    }
    # Each may be megabytes, so it is sent only if the client does not have it.
    result |= {"before": view.before} if view.before != stored.original or not document.is_whole_file else {}
    result |= {"after": view.after} if view.after != stored.text else {}
    result |= {"construct": chain.construct._asdict()} if chain.construct and document.is_whole_file else {}
    result |= {"focus": view.focus} if view.focus is not None else {}
    return result, view


def register(session: Session) -> None:
    jobs, files = Jobs(session), ShownFiles(session)

    @session.command(PREVIEW)
    async def preview(*arguments: Any) -> dict[str, Any] | None:
        document, fields = part_and_fields(session, arguments)
        request = preview_request(document, fields)
        # A client that shows previews may have several of one document.
        key = document.uri, request.steps if _is_shown_by_client(session) else None
        async with jobs.job("Preview", key) as progress:
            try:
                result, view = await _make(session, document, request, progress)
            except RefusalError as refusal:
                if not _is_shown_by_client(session):
                    session.show_message(lsp.MessageType.Warning, str(refusal))
                    return None
                backend = "toolchain" if request.needs_tools else BUNDLED
                instead = {"instead": refusal.instead} if refusal.instead else {}
                return {"passes": request.passes, "backend": backend, "refusal": str(refusal)} | instead
        if not _is_shown_by_client(session):
            await show_as_file(session, files, request, view, result["backend"])
        return result

    @session.command(APPLY)
    async def apply(*arguments: Any) -> dict[str, Any]:
        document, fields = part_and_fields(session, arguments)
        try:
            is_applied = await applying.apply(session, document, optional(fields, "id", int))
        except RefusalError as refusal:
            if not _is_shown_by_client(session):
                session.show_message(lsp.MessageType.Warning, str(refusal))
            return {"applied": False, "refusal": str(refusal)}
        return {"applied": True} if is_applied else _CANCELLED

    @session.command(LIST_PASSES)
    async def list_passes(*arguments: Any) -> dict[str, Any]:
        document, fields = part_and_fields(session, arguments)
        line, id_, tools = optional(fields, "line", int), optional(fields, "id", int), optional(fields, "tools", bool)
        async with jobs.job("Passes", object()):
            earlier = None if id_ is None else applying.stored_preview(document, id_)
            return await available(
                document.analysis.fork().snapshot,
                None if line is None else document.analysis.buffer.line_span(line).start,
                earlier.text if earlier and not earlier.is_translation else None,
                toolchain_for(session, document),
                with_tool_passes=bool(tools),
            )

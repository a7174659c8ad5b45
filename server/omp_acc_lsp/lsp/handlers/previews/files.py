"""Shows a preview to a client that has no view of its own for one, as a read-only file."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles, file_name_for
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.preview.steps import Request
from omp_acc_lsp.preview.views import View
from omp_acc_lsp.text.phrases import printable


async def show_as_file(session: Session, files: ShownFiles, request: Request, view: View, backend: str) -> None:
    notes = [printable(note["text"]) for note in view.notes]
    if not view.diff:
        more = [f"({len(notes) - 1} more)"] if len(notes) > 1 else []
        words = [f"{request.title} changes nothing here.", *notes[:1], *more]
        session.show_message(lsp.MessageType.Info, " ".join(words))
        return
    # `patch` ignores what comes before a diff.
    comment, suffix, text = (";", "ll", view.after) if request.is_translation else ("#", "diff", view.diff)
    preamble = "".join(f"{comment} {line}\n" for line in (f"Backend: {backend}", *notes))
    title = ".".join([request.file_name, *(step.name for step in request.steps)])
    file = files.write(f"{file_name_for(title)}.{suffix}", preamble + text)
    if not await files.show(file):
        session.show_message(lsp.MessageType.Info, f"The preview is in {file}")

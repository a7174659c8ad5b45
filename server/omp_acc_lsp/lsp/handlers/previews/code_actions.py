"""The code actions that start, extend and apply a preview."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.previews.applying import stored_preview
from omp_acc_lsp.lsp.handlers.previews.arguments import APPLY, PREVIEW
from omp_acc_lsp.preview.available import lowerings_at, passes_at
from omp_acc_lsp.preview.functions import op_on_line

KIND = "refactor.rewrite.preview"


def _action(title: str, command: str, argument: dict[str, Any]) -> lsp.CodeAction:
    return lsp.CodeAction(
        title=title, kind=KIND, command=lsp.Command(title=title, command=command, arguments=[argument])
    )


def actions(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Yields an action for each pass that applies at the cursor, and those that extend or apply a preview."""
    snapshot, offset = document.analysis.snapshot, document.offset(where.start)
    place = {"uri": document.uri, "line": where.start.line}
    names = passes_at(snapshot, offset)
    yield from (_action(f"Preview {name}", PREVIEW, place | {"passes": [name]}) for name in names)
    for title, steps in lowerings_at(snapshot, offset).items():
        yield _action(f"Preview {title}", PREVIEW, place | {"passes": steps})

    latest = stored_preview(document, None)
    if latest is None or not latest.is_in_file:
        return
    for name in () if latest.is_translation else (name for name in names if name not in latest.passes):
        yield _action(f"Preview {latest.title}, then {name}", PREVIEW, place | {"passes": [*latest.passes, name]})
    if (op := op_on_line(snapshot, offset)) and op.segment.kind == "op":
        narrowed = place | {"passes": latest.passes, "scope": "function"}
        yield _action(f"Preview {latest.title} for this function only", PREVIEW, narrowed)
    if latest.refusal is None:
        yield _action(f"Apply the preview of {latest.title}", APPLY, {"uri": document.uri, "id": latest.id})

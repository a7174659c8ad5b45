"""Which passes there are for a place in a document. None is run to find that out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from lsprotocol import types as lsp

from omp_acc_lsp.lowering.registry import all_passes
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.previews.applying import kept_preview
from omp_acc_lsp.lsp.previews.arguments import APPLY, PREVIEW
from omp_acc_lsp.lsp.previews.chain import BUNDLED, lack_of_tool, module_span
from omp_acc_lsp.lsp.previews.functions import op_on_line
from omp_acc_lsp.lsp.previews.jobs import in_background
from omp_acc_lsp.model.module import Chunk
from omp_acc_lsp.model.snapshot import Snapshot
from omp_acc_lsp.toolchain.catalog import passes_of
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.finding import Toolchain

KIND = "refactor.rewrite.preview"


def _passes_at(snapshot: Snapshot, offset: int) -> list[str]:
    op = op_on_line(snapshot, offset)
    if op is None:
        return []
    module = snapshot.home_of(op).module
    return [name for name, pass_ in all_passes().items() if pass_.applies_at(op, module)]


def _action(title: str, command: str, argument: dict[str, Any]) -> lsp.CodeAction:
    return lsp.CodeAction(
        title=title, kind=KIND, command=lsp.Command(title=title, command=command, arguments=[argument])
    )


def actions(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    """One for each pass that would change something at the cursor, and the ways on from a preview in a file."""
    snapshot, offset = document.analysis.snapshot, document.offset(where.start)
    place = {"uri": document.uri, "line": where.start.line}
    names = _passes_at(snapshot, offset)
    yield from (_action(f"Preview {name}", PREVIEW, place | {"passes": [name]}) for name in names)

    latest = kept_preview(document, None)
    if latest is None or not latest.is_in_file:
        return
    for name in () if latest.is_translation else (name for name in names if name not in latest.passes):
        yield _action(f"Preview {latest.title}, then {name}", PREVIEW, place | {"passes": [*latest.passes, name]})
    if (op := op_on_line(snapshot, offset)) and op.segment.kind == "op":
        narrowed = place | {"passes": latest.passes, "scope": "function"}
        yield _action(f"Preview {latest.title} for this function only", PREVIEW, narrowed)
    if latest.obstacle is None:
        yield _action(f"Apply the preview of {latest.title}", APPLY, {"uri": document.uri, "id": latest.id})


def _passes_in(chunks: Sequence[Chunk]) -> set[str]:
    ops = [(op, module) for chunk in chunks for module in chunk.modules for unit in module.units for op in unit.ops]
    return {name for name, pass_ in all_passes().items() if any(pass_.concerns(op, module) for op, module in ops)}


async def available(
    snapshot: Snapshot, at: int | None, result: str | None, toolchain: Toolchain, *, asks_tools: bool
) -> dict[str, Any]:
    """For the document, or for the `result` of a preview of it."""
    number = None if at is None else snapshot.chunks.index(snapshot.chunk_at(at))
    at_cursor = [] if at is None else _passes_at(snapshot, at)
    if result is not None:
        snapshot = await in_background(Snapshot, result, snapshot.release, snapshot)
    applying = await in_background(_passes_in, snapshot.chunks if number is None else snapshot.chunks[number:][:1])
    passes = [
        {"name": name, "summary": pass_.summary, "backend": BUNDLED}
        | {"applies": name in applying, "atCursor": name in applying and name in at_cursor}
        for name, pass_ in all_passes().items()
    ]

    module = snapshot.text[slice(*module_span(snapshot.text, min(number or 0, len(snapshot.chunks) - 1)))]
    optimizer, translator = toolchain.optimizer_for(module), toolchain.translator_for(module)
    tools = {
        role: {"name": str(tool)} if tool else {"refusal": lack_of_tool(module, to_translate=role == "translator")}
        for role, tool in {"optimizer": optimizer, "translator": translator}.items()
    }
    if optimizer and asks_tools:
        try:
            listed = await passes_of(optimizer)
        except ToolError as error:
            listed, tools["optimizer"] = {}, {"refusal": str(error)}
        passes += ({"name": name, "summary": summary, "backend": str(optimizer)} for name, summary in listed.items())
    return {"passes": passes, **tools}

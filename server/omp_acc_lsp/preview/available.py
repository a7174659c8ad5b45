"""Lists the passes that apply at a position in a document, without running any."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.lowering.passes.omp_to_runtime import NAME as TO_RUNTIME
from omp_acc_lsp.preview.background import in_background
from omp_acc_lsp.preview.chain import BUNDLED, missing_tool_message, module_span, passes_in
from omp_acc_lsp.preview.constructs import construct_on_line
from omp_acc_lsp.preview.functions import op_on_line
from omp_acc_lsp.toolchain.catalog import passes_of
from omp_acc_lsp.toolchain.discovery import Toolchain, is_fir, optimizer_name, translator_name
from omp_acc_lsp.toolchain.errors import ToolError

_CONVERSION = {"translate": "llvm-dialect"}
_WHOLE_AFTER_TCO: dict[str, list[Any]] = {f"{TO_RUNTIME}, after tco": [_CONVERSION, TO_RUNTIME]}


def passes_at(snapshot: Snapshot, offset: int) -> list[str]:
    op = op_on_line(snapshot, offset)
    if op is None:
        return []
    return [name for name, pass_ in all_passes().items() if pass_.applies_at(op, snapshot)]


def _is_in_fir(op: Op, snapshot: Snapshot) -> bool:
    """Looks at the op's own function first, which nearly always decides and is much shorter than the chunk."""
    return is_fir(op.segment.text) or is_fir("".join(segment.text for segment in snapshot.locate(op).chunk.segments))


def lowerings_at(snapshot: Snapshot, offset: int) -> dict[str, list[Any]]:
    """Returns the chains that lower the construct at `offset` to runtime calls, by their titles."""
    construct = construct_on_line(snapshot, offset)
    if construct is None:
        return {}
    title, step = f"{TO_RUNTIME} for this {construct.name}", {"construct": TO_RUNTIME}
    if all_passes()[TO_RUNTIME].affects(construct, snapshot.locate(construct).module):
        return {title: [step]}
    return {f"{title}, after tco": [_CONVERSION, step]} | _WHOLE_AFTER_TCO if _is_in_fir(construct, snapshot) else {}


def _has_openmp(chunks: Sequence[Chunk]) -> bool:
    units = (unit for chunk in chunks for module in chunk.modules for unit in module.units)
    return any(op.dialect == "omp" for unit in units for op in unit.omp_acc_ops)


async def available(
    snapshot: Snapshot, at: int | None, result: str | None, toolchain: Toolchain, *, with_tool_passes: bool
) -> dict[str, Any]:
    """Returns the response of `listPasses` for the document, or for the `result` of a preview of it."""
    number = None if at is None else snapshot.chunks.index(snapshot.chunk_at(at))
    at_cursor = [] if at is None else passes_at(snapshot, at)
    lowerings = {} if at is None or result is not None else lowerings_at(snapshot, at)
    if result is not None:
        snapshot = await in_background(Snapshot, result, snapshot.registry, snapshot)
    chunks = snapshot.chunks if number is None else snapshot.chunks[number:][:1]
    applying = await in_background(passes_in, chunks)
    module = snapshot.text[slice(*module_span(snapshot.text, min(number or 0, len(snapshot.chunks) - 1)))]
    if _has_openmp(chunks) and is_fir(module):
        lowerings |= _WHOLE_AFTER_TCO
    passes = [
        {"name": name, "summary": pass_.summary, "backend": BUNDLED}
        | {"applies": name in applying, "atCursor": name in applying and name in at_cursor}
        for name, pass_ in all_passes().items()
    ]

    optimizer, translator = toolchain.optimizer_for(module), toolchain.translator_for(module)
    tools = {
        role: {"name": str(tool)} if tool else {"refusal": missing_tool_message(name(module))}
        for role, tool, name in (("optimizer", optimizer, optimizer_name), ("translator", translator, translator_name))
    }
    if optimizer and with_tool_passes:
        try:
            listed = await passes_of(optimizer)
        except ToolError as error:
            listed, tools["optimizer"] = {}, {"refusal": str(error)}
        passes += ({"name": name, "summary": summary, "backend": str(optimizer)} for name, summary in listed.items())
    titled = [{"title": title, "passes": steps} for title, steps in lowerings.items()]
    return {"passes": passes, "lowerings": titled, **tools}

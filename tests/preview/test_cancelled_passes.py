"""A cancelled preview stops its bundled pass, and does not leave it running in the background."""

import asyncio
from threading import Event

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.pipeline import lowered, passes_named
from omp_acc_lsp.preview.background import in_background, stop_if_cancelled

CONSTRUCTS = 20
PARALLEL = "  omp.parallel private(@p %n -> %mine : !llvm.ptr) {\n    omp.terminator\n  }\n"
FUNCTION = f"llvm.func @f(%n: !llvm.ptr) {{\n{PARALLEL * CONSTRUCTS}  llvm.return\n}}\n"
MODULE = f"omp.private {{type = private}} @p : i32\n{FUNCTION}"


@pytest.mark.parametrize("name", ["omp-to-runtime", "omp-materialize-privatizers"])
async def test_a_pass_stops_in_the_middle_of_a_function(name):
    analysis, is_under_way, is_cancelled, checks = Analysis(MODULE), Event(), Event(), []
    _ = analysis.diagnostics  # so that all progress from here on is the pass's

    def on_progress(share):
        checks.append(share)
        if len(checks) == CONSTRUCTS // 2:
            is_under_way.set()
            is_cancelled.wait(60)
        stop_if_cancelled(share)

    analysis.on_progress = on_progress
    task = asyncio.create_task(in_background(lowered, analysis, passes_named([name])))
    assert await asyncio.to_thread(is_under_way.wait, 60)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    is_cancelled.set()

    await in_background(stop_if_cancelled)  # the one worker is free again, and later work is not cancelled
    assert (len(checks), analysis.buffer.text) == (CONSTRUCTS // 2, MODULE)

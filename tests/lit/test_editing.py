"""Edits of the lines that decide how a test is split."""

from random import Random

from omp_acc_lsp.analysis import document
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.text.spans import Edit, Span

LOCK = "omp.critical.declare @lock\n"
PIECES = [
    *["// RUN: mlir-opt %s\n", "// RUN: mlir-opt -split-input-file %s\n", "// RUN: split-file %s %t\n", "// END.\n"],
    *["// RUN: not mlir-opt %t/a.mlir \\\n", "// RUN: -split-input-file=@@@\n", "// XFAIL: *\n", "\r\n", "\r", "0"],
    *["// -----\n", "// ----- // a\n", "@@@", "//--- a.mlir\n", "//--- b.ll\n", LOCK, LOCK, "module {\n", "}\n"],
]


def seen(analysis):
    snapshot = analysis.snapshot
    chunks = [(chunk.start, [segment.text for segment in chunk.segments]) for chunk in snapshot.chunks]
    return analysis.script, chunks, shown(analysis, Settings())


def test_an_edited_test_is_as_a_fresh_one():
    for seed in range(60):
        random = Random(seed)
        analysis = Analysis("".join(random.choices(PIECES, k=12)))
        for _ in range(10):
            text = analysis.buffer.text
            start = random.randint(0, len(text))
            start = random.choice([start, text.rfind("\n", 0, start) + 1])
            end = min(start + random.choice([0, 0, 1, 30]), len(text))
            analysis.edit(Edit(Span(start, end), random.choice(["", *PIECES])))
            assert seen(analysis) == seen(Analysis(analysis.buffer.text)), seed


def test_only_an_edit_of_a_directive_reads_the_run_lines_again(monkeypatch):
    text = f"// RUN: mlir-opt %s\n{LOCK}// -----\n{LOCK}"
    analysis, layouts, read = Analysis(text), [], document.read_script
    assert len(analysis.snapshot.chunks) == 1
    monkeypatch.setattr(document, "read_script", lambda text: layouts.append(text) or read(text))
    analysis.edit(Edit(Span(len(text) - 1, len(text) - 1), "s"))
    assert (len(analysis.snapshot.chunks), len(layouts)) == (1, 0)
    analysis.edit(Edit(Span(text.index("%s"), text.index("%s")), "-split-input-file "))
    assert (len(analysis.snapshot.chunks), len(layouts)) == (2, 1)

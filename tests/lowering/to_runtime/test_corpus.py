"""How much of what LLVM translates `omp-to-runtime` lowers too. With `-s`, the figures are printed."""

import re
from collections import Counter, defaultdict

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lit.script import chunks_of
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered, passes_named
from support import llvm, running
from support.fixtures import corpus_files

pytestmark = pytest.mark.slow

FOLDER = re.compile(r"llvm-([0-9]+)-target-llvmir")
FOR_A_DEVICE = re.compile(r"omp\.is_(?:target_device|gpu) = true")


def host_chunks():
    """Yields the chunks for the host, from the folders that hold a release's tests from `mlir/test/Target/LLVMIR`."""
    for file in corpus_files():
        if release := FOLDER.fullmatch(file.parent.name):
            for number, (_, text) in enumerate(chunks_of(file.read_text())):
                if running.omp_ops(text) and not FOR_A_DEVICE.search(text):
                    yield f"{file.name}, chunk {number}", text, int(release[1])


def test_most_chunks_are_lowered_and_the_rest_are_refused_by_name():
    chunks = [chunk for chunk in host_chunks() if llvm.translation(*chunk[1:]).outcome == "accepts"]
    if not chunks:
        pytest.skip("OMP_ACC_LSP_CORPUS names no folder that has one like llvm-21-target-llvmir")
    refusals, results = Counter(), defaultdict(list)
    for name, text, release in chunks:
        try:
            result = lowered(Analysis(text, release), passes_named(["omp-to-runtime"])).text
        except RefusedError as refusal:
            refusals[f"{refusal}: {refusal.diagnostics[0].message}"] += 1
            continue
        assert not running.omp_ops(result), name
        results[release].append(result)
    for release, texts in results.items():
        result = llvm.run(
            "mlir-translate", "\n// -----\n".join(texts), "--mlir-to-llvmir", "--split-input-file", release=release
        )
        assert result.outcome == "accepts", result.stderr[:2000]
    done = len(chunks) - refusals.total()
    print(f"\n{done} of {len(chunks)} lowered", *(f"{n} {why}" for why, n in refusals.most_common()), sep="\n")
    assert [why for why in refusals if not why.startswith("omp-to-runtime cannot handle `omp.")] == []
    assert done >= 0.85 * len(chunks)

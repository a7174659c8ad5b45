"""The benchmark runs, and leaves no pass out. Its figures are not judged."""

import os
import subprocess
import sys

from omp_acc_lsp.lowering.registry import all_passes
from support.tools import ROOT, llvm_tool


def test_the_benchmark_measures_every_bundled_pass():
    folders = [str(llvm_tool(name).parent) for name in ("flang", "tco", "fir-lsp-server")]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", "--lines", "100", "--runs", "1"],
        cwd=ROOT,
        env=os.environ | {"PATH": os.pathsep.join([*folders, os.environ["PATH"]])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert [name for name in all_passes() if f"`{name}`" not in done.stdout] == []
    assert done.stdout.count("Keystroke to diagnostics") == 3

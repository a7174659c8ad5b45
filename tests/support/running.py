"""Builds and runs modules with the real LLVM and its OpenMP runtime."""

import os
import re
import subprocess
from itertools import zip_longest

from support import llvm
from support.tools import ROOT, llvm_tool


def _run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def llvm_ir(module, release=22):
    result = llvm.translation(module, release)
    assert result.outcome == "accepts", result.stderr[:1000]
    return result.output


def executable(module, path, *others, release=22):
    """Builds a program from a module in FIR or in the llvm dialect, linked with the object files `others`."""
    source = path.with_suffix(".ll")
    is_fir = "func.func" in module and llvm.uses_fir(module)  # tco's own output keeps some of FIR's attributes
    source.write_text(llvm_ir(llvm.final_mlir(module) if is_fir else module, release))
    _run([llvm_tool("flang-new"), "-fopenmp", source, *others, "-o", path])
    return path


def recording_runtime(folder):
    """Compiles the recording runtime to an object file, with the C compiler that flang needs anyway."""
    _run(
        [
            "cc",
            "-c",
            "-fPIC",
            ROOT / "tests/lowering/to_runtime/offload/recording_runtime.c",
            "-o",
            folder / "runtime.o",
        ]
    )
    return folder / "runtime.o"


def first_difference(ours, theirs):
    """Returns the first differing pair and its line number. pytest would take minutes to compare the whole."""
    return next((pair for pair in enumerate(zip_longest(ours, theirs), 1) if pair[1][0] != pair[1][1]), None)


def output(program, threads=1, **settings):
    """Runs the program with fixed runtime limits, so that a league's size does not depend on the machine's cores."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "KMP_"))} | {
        "OMP_NUM_THREADS": str(threads),
        "OMP_WAIT_POLICY": "passive",
        "KMP_TEAMS_THREAD_LIMIT": "16",
        "LD_LIBRARY_PATH": str(llvm_tool("flang-new").parents[1] / "lib"),
    }
    return _run([program], env=environment | settings)


def omp_ops(module):
    """Returns the names of the omp ops in a text, in either form. Attributes such as `omp.version` do not count."""
    return set(re.findall(r'(?m)^\s*(?:%[^=\n]*= *)?"?(omp\.[\w.]+)(?![\w.]| *=)', module))

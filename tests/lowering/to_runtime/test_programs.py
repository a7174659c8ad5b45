"""Programs print the same through `omp-to-runtime` as through LLVM's translation, against the real libomp.

Comments in a program may give flang's `Flags:`, its `Environment:`, and what it `Prints:` where LLVM is wrong.
"""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.pipeline import lowered, passes_named
from support import flang, running
from support.tools import ROOT

pytestmark = pytest.mark.slow

PROGRAMS = sorted((ROOT / "tests/lowering/to_runtime/programs").glob("*/*.f90"))
THREADS = (1, 2, 4)


def outputs(module, program, path):
    environment = dict(word.split("=") for word in flang.setting(program, "Environment"))
    executable = running.executable(module, path)
    return [running.output(executable, threads, **environment) for threads in THREADS]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)
def test_a_program_prints_what_it_does_through_llvms_translation(program, tmp_path):
    module = flang.final_mlir(program)
    result = lowered(Analysis(module), passes_named(["omp-to-runtime"]))
    assert running.omp_ops(module)
    assert not running.omp_ops(result.text)
    ours = outputs(result.text, program, tmp_path / "ours")
    if expected := flang.setting(program, "Prints"):
        assert [output.split() for output in ours] == [expected] * len(THREADS)
        return
    theirs = outputs(module, program, tmp_path / "theirs")
    assert theirs[0] != theirs[-1], "the program would not notice if it ran on one thread"
    assert ours == theirs

"""`RUN` lines: how they are read, what they do with the real tools, and what is refused."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.toolchain.discovery import TOOL_NAMES, Toolchain
from omp_acc_lsp.toolchain.lit_plan import substituted
from omp_acc_lsp.toolchain.lit_runner import run_test
from omp_acc_lsp.toolchain.process import Limits
from support.fake_tools import fake_tool, notes_of, real_folder
from support.tools import llvm_tool

MODULE = """\
// CHECK: omp.barrier
// GENERIC: "omp.barrier"
// ABSENT: omp.taskwait
// ERROR: does not refer to a registered pass
// IR: __kmpc_barrier
// NAMED: @[[NAME]]
llvm.func @f() { // é
  omp.barrier
  llvm.return
}
"""


async def outcome(*scripts, line=None, folder=None, **options):
    text = "".join(f"// RUN: {script}\n" for script in scripts) + MODULE
    return await run_test(Toolchain(folder or real_folder()), Buffer(text), "a b.mlir", line, **options)


def test_substitutions():
    assert substituted("100%% %s %t.1 %sum", "s") == "100% s s.tmp.1 %sum"


@pytest.mark.parametrize(
    "script",
    [
        "mlir-opt %s | mlir-opt -split-input-file -cse | FileCheck %s",
        "mlir-opt --mlir-print-op-generic < %s | FileCheck %s --check-prefix GENERIC --implicit-check-not @g",
        "mlir-opt %s -pass-pipeline 'builtin.module(cse, canonicalize{top-down=false})' | FileCheck %s",
        "mlir-opt %s -o %t && FileCheck %s --input-file %t",
        "mlir-opt %s > %t.1 && mlir-opt %s >> %t.1 && FileCheck %s -check-prefix=NAMED -DNAME=f < %t.1",
        "mlir-opt %s | not FileCheck %s --check-prefix=ABSENT",
        "not mlir-opt %s -p 'builtin.module(nothing)' 2>&1 >/dev/null | FileCheck %s --check-prefix=ERROR",
        "not mlir-opt %s -p 'builtin.module(nothing)' 2> %t && FileCheck %s --check-prefix=ERROR < %t",
        "mlir-translate -mlir-to-llvmir %s -o - | FileCheck %s --check-prefix=IR",
        "fir-opt %s | tco | FileCheck-22 %s --check-prefix=IR",
    ],
)
async def test_what_passes(script):
    verdict, summary, *_ = await outcome(script)
    assert verdict == "passed", summary


@pytest.mark.parametrize(
    "script",
    [
        "%flang_fc1 -emit-hlfir %openmp_flags -mmlir --enable-delayed-privatization=true -o - %s 2>&1",
        "%flang -S -emit-llvm -fopenmp -Xflang -fopenmp-version=31 %s -o %t && %flang_fc1 -emit-fir -fopenmp %s -o -",
        "bbc -fopenmp -emit-hlfir %s -o - | fir-opt --cse",
    ],
)
async def test_a_fortran_test_passes(script):
    llvm_tool("bbc")
    text = f"! RUN: {script} | FileCheck %s\n!$omp barrier\nend\n! CHECK: omp.barrier\n"
    verdict, summary, *_ = await run_test(Toolchain(llvm_tool("flang").parent), Buffer(text), "a.f90")
    assert verdict == "passed", summary


async def test_a_failure_shows_filechecks_result_and_the_output():
    verdict, summary, output, _ = await outcome("mlir-opt %s \\", "| FileCheck %s --check-prefix=ABSENT", line=1)
    assert (verdict, summary) == (
        "failed",
        "Failed: FileCheck failed at line 5: ABSENT: expected string not found in input",
    )
    assert output.startswith(
        "$ mlir-opt a_b.mlir | FileCheck a_b.mlir --check-prefix=ABSENT\n\n// FileCheck: exit status 1\n"
    )
    assert "// Output of mlir-opt\nmodule {\n  llvm.func @f() {\n" in output


@pytest.mark.parametrize(
    ("script", "summary"),
    [
        ("not mlir-opt %s", "mlir-opt was expected to fail, and did not"),
        ("mlir-opt %s -p 'builtin.module(x)' 2>&1 | FileCheck %s -check-prefix=ERROR", "mlir-opt failed: 'x' does not"),
    ],
)
async def test_any_command_of_a_pipeline_fails_it(script, summary):
    assert (await outcome(script)).summary.startswith(f"Failed: {summary}")


async def test_a_line_runs_after_those_whose_files_it_reads_and_no_others():
    scripts = ["mlir-opt %s -o %t", "not mlir-opt %s", "echo", "mlir-opt %t > %t.2", "FileCheck %s < %t.2"]
    assert (await outcome(*scripts, line=4)).summary == "Passed: 3 RUN lines"
    assert (await outcome(*scripts[:2])).verdict == "failed"
    assert (await outcome(*scripts, line=5)).summary == "Refused: there is no `RUN` line on line 6"


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("mlir-opt %s | grep omp", "`grep` is not run"),
        ("./mlir-opt %s", "`./mlir-opt` is not run"),
        ("not env mlir-opt", "`env` is not run"),
        ("%clang %s", "`%clang` is not run"),
        ("%flang_fc1 -load a.so -plugin a %s", "`-load` is not"),
        ("%flang_fc1 -fpass-plugin=a.so %s", "`-fpass-plugin` is not"),
        ("%flang_fc1 -mllvm -load=a.so %s", "`-mllvm -load` is not"),
        ("%flang_fc1 -mmlir --mlir-print-ir-tree-dir=a %s", "`-mmlir --mlir-print-ir-tree-dir` is not"),
        ("%flang_fc1 -triple @a %s", "`-triple @a` is not"),
        ("%flang_fc1 -module-dir OUT %s", "is not a file in the scratch folder"),
        ("%flang_fc1 %s -o OUT", "is not a file in the scratch folder"),
        ("%flang -S -Xflang -load -", "`-Xflang -load` is not"),
        ("%flang -S -fopenmp-targets=amdgcn -", "`-fopenmp-targets` is not"),
        ("%flang -S -Wl,-a -", "`-Wl,-a` is not"),
        ("%flang -S -x ada -", "`-x ada` is not"),
        ("%flang -S %s", "might start another compiler"),
        ("%flang -o -S", "`-S` is not a file"),
        ("%flang -Xflang -S -", "since it would start further programs"),
        ("bbc --load=a.so %s", "`--load` is not"),
        ("%{compile} %s", "`%{compile}` is not substituted"),
        ("mlir-opt %S/other.mlir", "`%S/other.mlir` is not substituted"),
        ("mlir-opt %s; tco", "`;` needs a shell"),
        ("mlir-opt %s || tco", "`||` needs a shell"),
        ("mlir-opt $(tco)", "`$(` needs a shell"),
        ("mlir-opt %s &", "`&` needs a shell"),
        ("mlir-opt '%s", "is not closed"),
        ("mlir-opt %s \\", "no `RUN` line follows"),
        ("mlir-opt %s |", "a command is missing"),
        ("mlir-opt %s --load-pass-plugin=a.so", "`--load-pass-plugin` is not"),
        ("mlir-opt %s -load-dialect-plugin a.so", "`-load-dialect-plugin` is not"),
        ("tco %s -load=a.so", "`-load` is not"),
        ("mlir-opt %s --mlir-print-ir-tree-dir=OUT", "`--mlir-print-ir-tree-dir` is not"),
        ("mlir-opt %s --run-reproducer", "`--run-reproducer` is not"),
        ("mlir-opt %s -p 'builtin.module(snapshot-op-locations)'", "`snapshot-op-locations` is not run"),
        ("mlir-opt %s --transform-interpreter", "`transform-interpreter` is not run"),
        ("mlir-opt %s --cse=log=OUT", "seems to name a file"),
        ("mlir-opt @%s", "`@a_b.mlir` is not a file in the scratch folder"),
        ("mlir-opt %s -o OUT", "is not a file in the scratch folder"),
        ("mlir-opt %s --o=../out", "`../out` is not a file in the scratch folder"),
        ("mlir-opt %s > OUT", "is not a file in the scratch folder"),
        ("FileCheck %s --input-file OUT", "is not a file in the scratch folder"),
        ("FileCheck %s < %t", "no command that can be run here writes `a_b.mlir.tmp`"),
    ],
)
async def test_what_is_refused_is_named_and_nothing_runs(tmp_path, script, named):
    tools = [fake_tool(tmp_path, name, "Path(NOTES).touch()") for name in TOOL_NAMES]
    verdict, summary, *_ = await outcome("tco %s", script.replace("OUT", str(tmp_path / "out")), folder=tmp_path)
    assert (verdict, named in summary) == ("refused", True), summary
    assert not any(notes_of(path).exists() for path in tools)
    assert not (tmp_path / "out").exists()


async def test_a_crash_fails_a_test_unless_it_is_expected(tmp_path):
    fake_tool(tmp_path, "tco", "os.abort()")
    assert (await outcome("not tco %s", folder=tmp_path)).summary == "Failed: tco crashed (SIGABRT)"
    assert (await outcome("not --crash tco %s", folder=tmp_path)).verdict == "passed"


async def test_the_time_limit(tmp_path):
    fake_tool(tmp_path, "tco", "time.sleep(300)")
    verdict, summary, *_ = await outcome("tco %s", folder=tmp_path, limits=Limits(seconds=0.2))
    assert (verdict, summary.endswith("was stopped after 0.2 s")) == ("failed", True)


async def test_long_output_is_cut(tmp_path):
    fake_tool(tmp_path, "tco", "sys.stdout.write('x' * (2**20 + 7))")
    assert (await outcome("tco %s", folder=tmp_path)).output.endswith("x\n// 7 more bytes are not shown\n")


async def test_a_failure_is_placed_where_the_tool_blames_or_else_on_its_run_line():
    assert (await outcome("mlir-opt %s | FileCheck %s --check-prefix=ABSENT")).line == 3
    assert (await outcome("mlir-opt %s", "not mlir-opt %s")).line == 1
    assert (await outcome("mlir-opt %s")).line is None


@pytest.mark.parametrize(("flag", "operator"), [("", ""), ("--leading-lines", ""), ("", "<")])
async def test_an_error_in_a_part_is_placed_in_the_test(flag, operator):
    text = f"// RUN: split-file {flag} %s %t\n// RUN: mlir-opt {operator} %t/a.mlir\n//--- a.mlir\n\nomp.flish\n"
    _, summary, _, line = await run_test(Toolchain(real_folder()), Buffer(text), "a.mlir", 1)
    assert (line, summary.startswith("Failed: mlir-opt failed at line 5: ")) == (4, True)


@pytest.mark.parametrize("name", ["../out", "a/../../out", "/out"])
async def test_a_part_stays_in_the_scratch_folder(name):
    text = f"// RUN: split-file %s %t\n//--- {name}\n"
    assert "is not a file in the scratch folder" in (await run_test(Toolchain(), Buffer(text), "a.mlir")).summary


@pytest.mark.parametrize(("choice", "own"), [("21", None), ("22", "LLVM 22"), ("main", "an LLVM after")])
async def test_a_failure_names_a_tool_of_another_release(tmp_path, choice, own):
    fake_tool(tmp_path, "tco", "print('LLVM version 21.1.0')\nsys.exit(sys.argv[1:] != ['--version'])")
    release = Analysis("", choice).release
    toolchain, buffer = Toolchain.for_release(tmp_path, release), Buffer("// RUN: tco %s\n")
    summary = (await run_test(toolchain, buffer, "a.mlir", release=release)).summary
    note = f" (tco is of LLVM 21, but this file is checked against {own}"
    assert note in summary if own else summary == "Failed: tco failed: LLVM version 21.1.0"

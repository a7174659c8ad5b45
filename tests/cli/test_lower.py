import subprocess

import pytest

from support import running
from support.fake_tools import fake_tool, notes_of
from support.samples import OFFLOAD, OFFLOAD_DIFF, OFFLOAD_MARKED, PASS, UNDEFINED
from support.tools import llvm_tool

SPELLINGS = {
    "LF": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: f"\ufeff{text}",
    "no final newline": lambda text: text.replace("\n  ", " ").rstrip(),
}


def test_the_module_is_printed_after_the_passes(run):
    assert run("lower", "a.mlir", "--pass", PASS, files={"a.mlir": OFFLOAD}) == (0, OFFLOAD_MARKED, "")
    assert run("lower", "-", "--pass", PASS, "--pass", PASS, stdin=OFFLOAD) == (0, OFFLOAD_MARKED, "")


def test_line_endings_are_kept(run):
    crlf = SPELLINGS["CRLF"]
    assert run("lower", "-", "--pass", PASS, stdin=crlf(OFFLOAD)) == (0, crlf(OFFLOAD_MARKED), "")


def test_diff(run):
    assert run("lower", "a.mlir", "--pass", PASS, "--diff", files={"a.mlir": OFFLOAD}) == (0, OFFLOAD_DIFF, "")
    assert run("lower", "-", "--pass", PASS, "--diff", stdin=OFFLOAD_MARKED) == (0, "", "")


@pytest.mark.parametrize("spelled", SPELLINGS.values(), ids=SPELLINGS)
def test_git_applies_the_diff(run, tmp_path, spelled):
    diff = run("lower", "a.mlir", "--pass", PASS, "--diff", files={"a.mlir": spelled(OFFLOAD)}).output
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply", "-p0"], input=diff.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "a.mlir").read_bytes().decode() == spelled(OFFLOAD_MARKED)


FIR = (
    "// a comment\nfunc.func @f(%n: !fir.ref<i32>) {\n  %0 = fir.load %n : !fir.ref<i32>\n  omp.barrier\n  return\n}\n"
)
TO_RUNTIME = ("--pass", "omp-to-runtime")


def test_fir_goes_through_the_tco_of_a_toolchain(run):
    plain = "llvm.func   @g()\n"
    text = f"{FIR}// -----\n{plain}// -----\n{FIR}".replace("\n", "\r\n")
    status, output, stderr = run("lower", "-", *TO_RUNTIME, "--toolchain", llvm_tool("tco").parent, stdin=text)
    assert (status, stderr) == (0, "-: note: `tco --emit-final-mlir` has converted the FIR first\n")
    first, second, third = output.replace("\r\n", "\n").split("// -----\n")
    assert (first, second, output.count("\r\n")) == (third, plain, output.count("\n"))
    assert first.startswith("// a comment\n")
    assert "call void @__kmpc_barrier(" in running.llvm_ir(first)


def test_tco_runs_only_on_request(run, tmp_path):
    tco = fake_tool(tmp_path / "bin", "tco", "Path(NOTES).touch(); sys.exit('out of luck')")
    on_path = {"PATH": str(tco.parent)}
    status, _, stderr = run("lower", "-", *TO_RUNTIME, stdin=FIR, environment=on_path)
    assert (status, "`--with-toolchain`" in stderr, notes_of(tco).exists()) == (1, True, False)
    status, output, stderr = run("lower", "-", *TO_RUNTIME, "--with-toolchain", stdin=FIR, environment=on_path)
    assert (status, output, "the FIR was not converted: tco failed: out of luck" in stderr) == (1, "", True)


def test_list(run):
    status, output, _ = run("lower", "--list")
    summaries = dict(line.split(maxsplit=1) for line in output.splitlines())
    assert (status, summaries[PASS]) == (
        0,
        "Mark as declare target the functions that device code calls, at any depth.",
    )


def test_an_unknown_pass(run):
    stderr = f"omp-acc-lsp: there is no pass named `omp-mark-declare`; did you mean `{PASS}`?\n"
    assert run("lower", "-", "--pass", "omp-mark-declare", stdin=OFFLOAD) == (2, "", stderr)


def test_a_missing_file(run):
    assert run("lower", "a.mlir", "--pass", PASS) == (2, "", "omp-acc-lsp: a.mlir: No such file or directory\n")


def test_a_module_with_errors_is_refused(run):
    stderr = f"""\
a.mlir:2:10: error: `%x` is not defined [undefined-value]
    2 |   return %x : i32
      |          ^^

omp-acc-lsp: {PASS} needs a module without errors
"""
    assert run("lower", "a.mlir", "--pass", PASS, files={"a.mlir": UNDEFINED}) == (1, "", stderr)


@pytest.mark.parametrize("line", ["arith.adi %a, %a : i32", "arith.addi %a %a : i32", "arith.addf %a, %a : i32"])
def test_a_module_with_an_error_in_a_host_dialect_is_refused(run, line):
    text = f"func.func @f(%a: i32) {{\n  %v = {line}\n  return\n}}\n"
    status, output, stderr = run("lower", "-", "--llvm", "22", "--pass", PASS, stdin=text)
    assert (status, output) == (1, "")
    assert stderr.startswith("-:2:")
    assert stderr.endswith("needs a module without errors\n")

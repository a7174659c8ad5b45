"""For each test here, `check`, the runner and the real lit agree on whether it passes."""

import json
import subprocess

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import fix_all
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.lit_runner import run_test
from support.fake_tools import real_folder
from support.tools import llvm_tool

LOCK = "omp.critical.declare @lock\n"
USER = "func.func @user() {\n  omp.critical(@lock) {\n    omp.terminator\n  }\n  return\n}\n"
# Its error has a safe fix.
WRONG = 'func.func @wrong() {\n  omp.master {\n    "omp.barrier"() : () -> ()\n  }\n  return\n}\n'
EXPECTED = "// expected-error @below {{}}\nomp.flish\n"
PLAIN, SPLIT = "// RUN: mlir-opt %s\n", "// RUN: mlir-opt %s -split-input-file\n"
VERIFY = "// RUN: mlir-opt %s -verify-diagnostics\n"
PARTS = "// RUN: split-file %s %t\n// RUN: mlir-opt %t/a.mlir\n"
UNLOCATED = '// expected-error @unknown {{}}\n"omp.barrier"() ({}) : () -> ()'

PASSING = {
    "no_split": f"{PLAIN}{LOCK}// -----\n{USER}",
    "split_of_the_output": f"// RUN: mlir-opt %s | mlir-opt -split-input-file\n{LOCK}// -----\n{USER}",
    "split": f"{SPLIT}{LOCK}// -----\n{LOCK}",
    "split_of_standard_input": f"// RUN: mlir-opt --split-input-file < %s\n{LOCK}// -----\n{LOCK}",
    "marker_with_title": f"{SPLIT}{LOCK}// ----- // again\n{LOCK}",
    "marker_after_code": f"{SPLIT}{LOCK.strip()} // -----\n{LOCK}",
    "marker_before_code": f"{SPLIT}{LOCK}// ----- {LOCK}",
    "own_marker": f"// RUN: mlir-opt %s -split-input-file='// ''(*)+'\n{LOCK}// (*)+\n{LOCK}// -----\n{USER}",
    "continued": f"// RUN: mlir-opt %s -split-\\\n// RUN:input-file\n{LOCK}// -----\n{LOCK}",
    "defined": "// DEFINE: %{flag} =\n// DEFINE: %{opt} = mlir-opt \\\n// DEFINE: %{flag}\n"
    f"// REDEFINE: %{{flag}} = -split-input-file\n// RUN: %{{opt}} %s\n{LOCK}// -----\n{LOCK}",
    "end": f"{PLAIN}// END.\n{SPLIT}{LOCK}// -----\n{USER}",
    "line": f"// RUN: mlir-opt %s -mlir-print-debuginfo | FileCheck %s -DN=%(line + 1)\n{LOCK}// CHECK: :[[N]]:1\n",
    "parts": f"{PARTS}// RUN: mlir-opt %t/in/b.mlir\n//--- a.mlir\n{LOCK}//--- in/b.mlir\n{LOCK}",
    "part_in_another_language": f"{PARTS}//--- b.ll\ndeclare void @f()\n#--- a.mlir\n{LOCK}",
    "prose_above_the_parts": f"{PARTS}It's {{ prose.\n//--- a.mlir\n{LOCK}",
    "other_comments_above_the_parts": f"{PARTS.replace('//', '#')}#--- a.mlir\n{LOCK}#--- b.mlir\n{LOCK}",
    "part_without_a_suffix": f"{PARTS}//--- a.mlir\n{LOCK}//--- expected\nsome words\n",
    "marker_in_another_language": f"{PARTS.strip()} -split-input-file\n//--- b.txt\n// -----\nwords\n//--- a.mlir\n",
    "part_that_fails": f"{PARTS}// RUN: not mlir-opt %t/b.mlir\n//--- a.mlir\n{LOCK}//--- b.mlir\n{WRONG}",
    "not": f"// RUN: not mlir-opt %s 2>&1 | FileCheck %s\n// CHECK: error\n{WRONG}",
    "xfail": f"// XFAIL: other, *\n{PLAIN}{WRONG}",
    "only_expected": f"// RUN: mlir-opt %s -verify-diagnostics=only-expected\n{WRONG}",
    "expected": VERIFY + EXPECTED,
    "unknown_location": f"{VERIFY}{UNLOCATED} loc(unknown)\n",
    "unknown_location_by_alias": f"#nowhere = loc(unknown)\n{VERIFY}{UNLOCATED} loc(#nowhere)\n",
    "checks_what_a_fix_would_change": "// RUN: mlir-opt %s | FileCheck %s\n// CHECK: acc.parallel {\n"
    "// CHECK-NEXT: }\nfunc.func @f() {\n  acc.parallel {\n  }\n  return\n}\n",
}
FAILING = {
    "wrong_part_without_a_suffix": f"{PARTS}// RUN: mlir-opt %t/b\n//--- a.mlir\n//--- b\n{WRONG}",
    "wrong_above_the_parts": f"{PARTS}{PLAIN}{WRONG}//--- a.mlir\n",
    "declared_twice": f"{PLAIN}{LOCK}// -----\n{LOCK}",
    "declared_in_another_chunk": f"{SPLIT}{LOCK}// -----\n{USER}",
    "title_that_is_no_comment": f"{SPLIT}{LOCK}// ----- omp.again\n{LOCK}",
    "near_miss": f"{SPLIT}{LOCK}// -----0\n{LOCK}",
    "end_in_a_sentence": f"// END. Or not.\n// RUN: not mlir-opt %s\n{PLAIN}{WRONG}",
    "longer_keyword": f"// RUN: not mlir-opt %s\n// NORUN: mlir-opt %s\n{WRONG}",
    "part_that_must_pass": f"{PARTS}// RUN: not mlir-opt %t/b.mlir\n//--- b.mlir\n{WRONG}//--- a.mlir\n{WRONG}",
    "not_of_filecheck": f"// RUN: mlir-opt %s | not FileCheck %s\n// CHECK: absent\n{WRONG}",
    "xfail_elsewhere": f"// XFAIL: other\n{PLAIN}{WRONG}",
    "not_verified": PLAIN + EXPECTED,
    "verified_by_one_line_of_two": VERIFY + PLAIN + EXPECTED,
    "known_location": f"{VERIFY}{UNLOCATED}\n",
}
# Only running these shows that they fail.
FAILING_WHEN_RUN = {"unexpected_pass": f"// XFAIL: *\n{PLAIN}{LOCK}", "no_failure": f"// RUN: not mlir-opt %s\n{LOCK}"}
TESTS = PASSING | FAILING | FAILING_WHEN_RUN

CONFIGURATION = """\
import lit.formats
config.name, config.suffixes, config.test_format = "ours", [".mlir"], lit.formats.ShTest()
config.environment["PATH"] = {folder!r}
"""


def errors(text):
    return [found.code for found in shown(Analysis(text), Settings()) if found.severity == "error"]


def test_lit_gives_these_results(tmp_path):
    (tmp_path / "lit.cfg").write_text(CONFIGURATION.format(folder=str(llvm_tool("split-file").parent)))
    for name, text in TESTS.items():
        (tmp_path / f"{name}.mlir").write_text(text)
    subprocess.run([llvm_tool("lit"), "-j2", "-o", tmp_path / "results", tmp_path], capture_output=True, timeout=600)
    results = json.loads((tmp_path / "results").read_text())["tests"]
    passed = {result["name"].split()[-1] for result in results if result["code"] in ("PASS", "XFAIL")}
    assert (len(results), passed) == (len(TESTS), {f"{name}.mlir" for name in PASSING})


@pytest.mark.parametrize("name", TESTS)
async def test_the_runner_gives_lits_result(name):
    outcome = await run_test(Toolchain(real_folder()), Buffer(TESTS[name]), "a.mlir")
    assert outcome.verdict == ("passed" if name in PASSING else "failed"), outcome.summary


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize("name", PASSING)
def test_a_passing_test_has_no_error_and_is_not_fixed(name, line_break):
    text = PASSING[name].replace("\n", line_break)
    assert errors(text) == []
    assert fix_all(Analysis(text), Settings(), unsafe=True) is None


@pytest.mark.parametrize("name", FAILING)
def test_what_fails_a_test_is_an_error(name):
    assert errors(FAILING[name])


@pytest.mark.parametrize(
    ("head", "is_fixed"),
    [
        ("", True),
        (PLAIN, True),
        ("// RUN: cat %s | env A=b fir-opt-22\n", True),
        ("// RUN: sed s/a/b/ %s | mlir-opt\n", False),
        ("// RUN: mlir-opt %s || true\n", False),
        ("// RUN: mlir-opt %s --mlir-very-unsafe-disable-verifier-on-parsing\n", False),
        ("// RUN: mlir-opt %s %{flags}\n", False),
        ("// RUN: wrapper %s\n", False),
        ("// RUN: FileCheck %s < %s\n", False),
        (f"// XFAIL: other\n{PLAIN}", False),
        (f"{VERIFY}// expected-error @+9 {{{{}}}}\n", False),
    ],
)
def test_an_error_is_fixed_only_if_it_is_known_to_fail_the_test(head, is_fixed):
    assert bool(fix_all(Analysis(head + WRONG), Settings())) == is_fixed


@pytest.mark.parametrize("command", ["%{suite_opt} %s", "wrapper %s", "mlir-opt %s %flags", "mlir-opt '%s"])
def test_a_line_that_is_not_understood_decides_nothing(command):
    assert errors(f"// RUN: {command}\n{LOCK}// -----\n{LOCK}{EXPECTED}") == []


def test_the_header_of_a_dump_is_a_comment_in_a_test():
    header = "// -----// IR Dump After CSE (cse) //----- //\n"
    assert errors(f"{PLAIN}func.func @f() {{\n{header}  return\n}}\n") == []


@pytest.mark.parametrize("wrapper", ["env A=1 not", "not env A=1", "not --crash", "!"])
def test_a_failure_is_expected_behind_any_wrapper(wrapper):
    assert errors(f"// RUN: {wrapper} mlir-opt %s\n{WRONG}") == []
    assert errors(f"// RUN: env A=1 mlir-opt %s\n{WRONG}")

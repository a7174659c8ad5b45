"""`history`, `extract` and `check` on dumps, also on those of the real tools."""

import json
import subprocess

import pytest

from support import llvm
from support.generators.pass_dumps import BARRIER, FAULT, FLUSH, PRIVATE, PRIVATIZER, after, before, function, module
from support.tools import llvm_tool

DUMP = (
    after("a", module(PRIVATIZER, function(PRIVATE, BARRIER), function(FLUSH, name="g")))
    + after("cse", function(PRIVATE, FAULT))
    + after("cse", function(name="g"))
)
INPUT = """\
#map = affine_map<(d0) -> (d0 + 1)>
omp.critical.declare @p
func.func @one(%a: i32, %m: memref<4xi32, #map>) -> i32 {
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %a, %a : i32
  %2 = func.call @"two x"(%0, %1) : (i32, i32) -> i32
  omp.critical(@p) {
    omp.terminator
  }
  return %2 : i32
}
func.func @"two x"(%a: i32, %b: i32) -> i32 {
  %unused = arith.constant 1 : i32
  return %a : i32
}
"""
PROGRAM = """\
subroutine total(n, a, s)
  real :: a(:), s
  !$omp target map(tofrom: a)
  a(1) = 0
  !$omp end target
  !$omp parallel do reduction(+: s) firstprivate(n)
  do i = 1, n
    s = s + a(i) * a(i)
  end do
  print *, s
end
"""
PIPELINE = "--pass-pipeline=builtin.module(symbol-dce,func.func(cse),canonicalize)"
MODULE_SCOPE = "--mlir-print-ir-module-scope"


def rows(outcome):
    assert outcome.status == 0, outcome.stderr
    return [(row["pass"], row["symbol"], row["added"], row["removed"]) for row in json.loads(outcome.output)]


def test_history_as_json(run):
    first, second = json.loads(run("history", "-", "--format", "json", text=DUMP).output)
    lines = DUMP.split("\n")
    assert (first["pass"], first["symbol"], first["removed"]) == ("cse", "f", {"omp.barrier": 1})
    assert (first["line"], first["added"]) == (17, {"omp.section": 1, "omp.terminator": 1})
    assert [one["line"] for one in first["new_findings"]] == [lines.index("  omp.section {") + 1]
    assert (second["symbol"], second["new_findings"]) == ("g", [])


@pytest.mark.parametrize("choice", [("--symbol", "g"), ("--op", "omp.flush")])
def test_history_of_a_symbol_or_an_op(run, choice):
    outcome = run("history", "dump.log", *choice, "--diff", text=DUMP)
    assert outcome.output.splitlines()[:4] == [
        "dump.log:28: cse @g: −1 omp.flush",
        "@@ -1,4 +1,3 @@",
        " func.func @g(%arg0: !llvm.ptr) {",
        "-  omp.flush",
    ]
    assert outcome.stderr == f"1 of 3 sections changed {choice[1]}\n"


@pytest.mark.parametrize(
    ("arguments", "text", "reason"),
    [
        (["history", "dump.log"], function(), "no line starts with an `IR Dump` header"),
        (["history", "dump.log"], b"\x1f\x8b\x08", "it is compressed"),
        (["history", "dump.log"], DUMP.encode("utf-16"), "UTF-16"),
        (["history", "missing.log"], "", "No such file"),
        (["history", "dump.log", "--symbol", "x"], DUMP, "no symbol `@x`"),
        (["extract", "dump.log", "--symbol", "x"], function(), "no symbol `@x`"),
        (["extract", "dump.log", "--symbol", "f", "--after", "csee"], DUMP, "did you mean `cse`"),
        (["extract", "dump.log", "--symbol", "f", "--after", "cse"], function(), "not a pass dump"),
        (["lower", "dump.log", "--pass", "convert-openacc-to-scf"], DUMP, "`omp-acc-lsp extract`"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_cannot_be_done_is_refused(run, arguments, text, reason):
    status, output, stderr = run(*arguments, text=text)
    assert (status, output) == (2, "")
    assert reason in stderr


@pytest.mark.parametrize("saved", [DUMP.encode(), b"\xef\xbb\xbf" + DUMP.replace("\n", "\r\n").encode() + b"\xff\x00"])
def test_check_points_into_the_dump(run, saved):
    status, output, _ = run("check", "dump.log", text=saved)
    assert status == 1
    assert output.startswith("dump.log:22:3: error: ")
    assert output.splitlines()[1:3] == ["   22 |   omp.section {", "      |   ^^^^^^^^^^^"]


def test_fix_leaves_a_dump_as_it_is(run, tmp_path):
    text = after("a", function()) + after("b", function("omp.parallel {\n  omp.barrier\n}"))
    assert run("check", "--fix", "dump.log", text=text).status == 1
    assert (tmp_path / "dump.log").read_text() == text
    assert run("check", "--fix", "-", text=text)[:2] == (1, text)


@pytest.mark.parametrize("point", [("--after", "a"), ("--before", "cse"), ("--line", "3")])
def test_extract_picks_a_state(run, point):
    outcome = run("extract", "-", "--symbol", "f", *point, text=DUMP)
    assert outcome == (0, module(PRIVATIZER, function(PRIVATE, BARRIER)) + "\n", "")


@pytest.mark.parametrize(("flag", "ops"), [("a", [BARRIER]), ("b", [FLUSH])])
def test_what_a_pass_left_is_what_the_next_was_given(run, flag, ops):
    text = before("a", function()) + before("a", function(name="g")) + before("b", function(BARRIER))
    text += before("c", function(FLUSH)) + before("d", function())
    assert run("extract", "-", "--symbol", "f", "--after", flag, text=text) == (0, module(function(*ops)) + "\n", "")


def test_pretty_locations_are_no_change_no_fault_and_are_not_extracted(run):
    def state(line):
        ops = function(f"{BARRIER} a/b.f90:{line}:3", f'{FLUSH} "x"(#loc{line})', f"{BARRIER} [unknown]")
        return ops.replace("ptr)", f"ptr b.f90:{line}:1)") + f" b.f90:{line}:1"

    text = after("a", state(1)) + after("b", state(2))
    assert rows(run("history", "-", "--format", "json", text=text)) == []
    assert run("extract", "-", "--symbol", "f", text=text).output == module(function(BARRIER, FLUSH, BARRIER)) + "\n"
    assert run("check", "-", text=text + after("c", state(3).replace(BARRIER, FAULT.replace("\n", "\n  ")))).status == 1


def test_extract_prints_a_faulty_state_and_says_so(run):
    status, output, stderr = run("extract", "-", "--symbol", "f", text=DUMP)
    assert (status, output) == (1, module(PRIVATIZER, function(PRIVATE, FAULT)) + "\n")
    assert stderr.startswith("<output>:7:5: error: ")


def test_extract_takes_declarations_from_later_sections(run):
    text = after("a", function(PRIVATE)) + after("b", module(PRIVATIZER, function(PRIVATE, BARRIER)))
    assert run("extract", "-", "--symbol", "f", "--after", "a", text=text).output == module(function(PRIVATE), PRIVATIZER) + "\n"  # fmt: skip


@pytest.mark.parametrize("release", [20, 21, 22, 23])
@pytest.mark.parametrize(
    "flags",
    [
        ["--mlir-print-ir-after-all", "--mlir-print-debuginfo"],
        ["--mlir-print-ir-before-all", "--mlir-print-op-generic"],
        ["--mlir-print-ir-before-all", "--mlir-print-ir-after-all", MODULE_SCOPE, "--mlir-print-debuginfo"],
    ],
    ids=["after", "before", "module"],
)
def test_the_dumps_of_each_release(run, release, flags):
    result = llvm.run("mlir-opt", INPUT, PIPELINE, "--mlir-disable-threading", *flags, release=release)
    log = result.stderr + result.output
    expected = [("cse", "one", {}, {"arith.addi": 1}), ("cse", "two x", {}, {"arith.constant": 1})]
    assert rows(run("history", "-", "--format", "json", text=log * 2)) == expected * 2
    assert run("check", "-", text=log)[:2] == (0, "")
    extracted = run("extract", "-", "--symbol", "one", text=log).output
    assert llvm.printed(extracted, release=release).count("arith.addi") == 1


def test_a_folder_is_one_dump(run, tmp_path):
    llvm.run("mlir-opt", INPUT, PIPELINE, "--mlir-print-ir-after-all", f"--mlir-print-ir-tree-dir={tmp_path / 'tree'}")
    assert [row[:2] for row in rows(run("history", "tree", "--format", "json"))] == [("cse", "one"), ("cse", "two x")]
    assert run("check", "tree") == (0, "", "4 files checked: nothing found\n")


def test_a_failed_pass_and_its_reproducer(run, tmp_path):
    flags = ["--cse", "--transform-interpreter", "--mlir-pass-pipeline-crash-reproducer", str(tmp_path / "r.mlir")]
    log = llvm.run("mlir-opt", INPUT, *flags, "--mlir-print-ir-after-all").stderr
    found = json.loads(run("check", "-", "--format", "json", text=log).output)
    assert [one["code"] for one in found] == ["tool-message", "failed-pass", "tool-message"]
    assert run("check", "r.mlir")[:2] == (0, "")
    llvm.assert_verifier("accepts", run("extract", "r.mlir", "--symbol", "one").output)


@pytest.mark.slow
def test_each_kind_of_flangs_dumps_has_the_same_history(run, tmp_path):
    (tmp_path / "a.f90").write_text(PROGRAM)
    histories = []
    for flags in ([], [MODULE_SCOPE, "--mlir-print-debuginfo"]):
        options = [f"-mmlir={flag}" for flag in ("--mlir-print-ir-after-all", "--mlir-disable-threading", *flags)]
        options = [word for option in options for word in option.split("=")]
        command = [llvm_tool("flang"), "-fc1", "-emit-llvm", "-O2", "-fopenmp", *options, "a.f90"]
        log = subprocess.run(command, capture_output=True, check=True).stderr
        assert run("check", "-", text=log)[:2] == (0, "")
        histories.append(rows(run("history", "-", "--symbol", "_QPtotal", "--format", "json", text=log)))
        assert "--mlir-print-op-generic" in run("extract", "-", "--symbol", "_QPtotal", "--line", "2", text=log).stderr
        for point in (["--after", "fir-to-llvm-ir"], []):
            llvm.assert_verifier("accepts", run("extract", "-", "--symbol", "_QPtotal", *point, text=log).output)
    assert histories[0] == histories[1]
    assert {("cse", "_QPtotal"), ("external-name-interop", "total_")} <= {row[:2] for row in histories[0]}

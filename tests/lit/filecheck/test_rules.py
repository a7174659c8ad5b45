"""The rules about `RUN` lines and directives, in MLIR and in Fortran."""

import random
import subprocess

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting import reference
from omp_acc_lsp.analysis.reporting.fixing import edits_of, fix_all
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.lit.rules.catalog import lit_rules
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span, apply_edits
from support.marks import reported
from support.tools import llvm_tool

RUN = "RUN: mlir-opt %s | FileCheck %s"
FIRST = "CHECK: %[[X:.*]] = f"
EXAMPLES = [
    pytest.param(entry, id=entry.code) for entry in reference.entries() if entry.code in {r.code for r in lit_rules()}
]


def commented(*lines, mark="//"):
    return "".join(f"{mark} {line}\n" for line in lines)


def codes(*lines, release="auto"):
    return [one.code for one in reported(commented(*lines), release)]


def fixed(text, diagnostic):
    return apply_edits(text, edits_of(diagnostic.fixes[0], Buffer(text)))


@pytest.mark.parametrize("entry", EXAMPLES)
def test_the_example_breaks_its_rule_and_is_mended(entry):
    found = [one for one in reported(entry.version("-")) if one.code != "syntax-error"]
    assert (entry.code, entry.severity) in [(one.code, one.severity) for one in found]
    assert [one for one in reported(entry.version("+")) if one.severity != "hint"] == []


def test_the_mended_examples_pass_and_those_with_errors_fail(tmp_path):
    file, env = tmp_path / "test.mlir", {"PATH": str(llvm_tool("FileCheck").parent)}
    for entry in (example.values[0] for example in EXAMPLES):
        for sign in "+-" if entry.severity == "error" else "+":
            file.write_text(text := entry.version(sign))
            script = "\n".join(line[8:] for line in text.splitlines() if line.startswith("// RUN: "))
            command = ["/bin/sh", "-ec", script.replace("%s", file.name)]
            run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, stdin=subprocess.DEVNULL)
            assert (run.returncode == 0) == (sign == "+"), (entry.code, run.stderr)


def test_a_missing_prefix_is_an_error_once_the_test_has_checks():
    assert codes(RUN) == codes(f"{RUN} --check-prefixes=A,B") == ["no-checks"]
    assert codes(f"{RUN} --check-prefixes=A,B", "A: x") == ["unused-check-prefix"]
    assert "unused-check-prefix" in codes(RUN, "CHECK omp.barrier")


@pytest.mark.parametrize(("rest", "severity"), [((), "warning"), (("-----",), "error")])
def test_a_missing_prefix_may_be_in_the_parts_that_an_excerpt_lacks(rest, severity):
    text = commented("RUN: mlir-opt --split-input-file %s | FileCheck %s --check-prefixes=A,B", "A: x", *rest)
    assert [(one.code, one.severity) for one in reported(text)] == [("unused-check-prefix", severity)]


CORRECTIONS = {
    "misspelt-check": {
        "CEHCK: omp.barrier": "CHECK: omp.barrier",
        "CHCK-NEXT: return": "CHECK-NEXT: return",
        "CHECKK: }": "CHECK: }",
        "HECK-SAME: i32": "CHECK-SAME: i32",
        "check: omp.barrier": "CHECK: omp.barrier",
        "Check-Next: omp.barrier": "CHECK-NEXT: omp.barrier",
        "CHECK-next: return": "CHECK-NEXT: return",
        "CHECK-not: nowait": "CHECK-NOT: nowait",
        "CHECK-NXT: a": "CHECK-NEXT: a",
        "CHECK-NO: a": "CHECK-NOT: a",
        "CHECK-DGA: a": "CHECK-DAG: a",
        "CHECK-EMTPY:": "CHECK-EMPTY:",
        "CHECKNEXT: a": "CHECK-NEXT: a",
        "CHECK NEXT: a": "CHECK-NEXT: a",
        "CHECK -NEXT: a": "CHECK-NEXT: a",
        "CHECK--NEXT: a": "CHECK-NEXT: a",
        "CHECK-: omp.barrier": "CHECK: omp.barrier",
        "CHECK : omp.barrier": "CHECK: omp.barrier",
        "CHECK-NEXT : a": "CHECK-NEXT: a",
        "CHECK: NEXT: a": "CHECK-NEXT: a",
        "CHECK:-SAME: a": "CHECK-SAME: a",
        "CHECK-COUNT2: a": "CHECK-COUNT-2: a",
        "CHECK-CONUT-2: a": "CHECK-COUNT-2: a",
        "CHECK{literal}: [[1]]": "CHECK{LITERAL}: [[1]]",
        "CHECK {LITERAL}: [[1]]": "CHECK{LITERAL}: [[1]]",
        "CHECK(LITERAL): [[1]]": "CHECK{LITERAL}: [[1]]",
        "CHECK{LITERL}: [[1]]": "CHECK{LITERAL}: [[1]]",
        "CHECK{LITERAL}-NEXT: [[1]]": "CHECK-NEXT{LITERAL}: [[1]]",
        "CHECK-SAME-LITERAL: [[1]]": "CHECK-SAME{LITERAL}: [[1]]",
        "CHECK.NEXT: a": "CHECK-NEXT: a",
        "CHECK-COUNT 2: a": "CHECK-COUNT-2: a",
        "CHECK:-NEXT a": "CHECK-NEXT: a",
        "CHECK{RAW}: [[1]]": "CHECK{LITERAL}: [[1]]",
        "CHECK-NEXT-DAG: a": None,
        "CHECK-LABEL-NOT: a": None,
        "CHECK-COUNT: a": None,
    },
    "check-without-colon": {
        "CHECK omp.barrier": "CHECK: omp.barrier",
        "CHECK %[[X]] : i32": "CHECK: %[[X]] : i32",
        "CHECK ret void": "CHECK: ret void",
        "CHECK return": "CHECK: return",
        "CHECK }": "CHECK: }",
        "CHECK error: this is wrong": "CHECK: error: this is wrong",
        "CHECK; omp.barrier": "CHECK: omp.barrier",
        "CHECK-NOT nowait": "CHECK-NOT: nowait",
        "CHECK-EMPTY": "CHECK-EMPTY:",
        "CHECK{LITERAL} [[1]]": "CHECK{LITERAL}: [[1]]",
        "CHECK\uff1a omp.barrier": "CHECK: omp.barrier",
    },
    "inactive-check-prefix": {
        "BEFORE: %[[X]]": None,
        "HOST: omp.barrier": None,
        "HOST-NEXT: a": None,
        "CHECK2: %[[X]]": None,
    },
    "pattern-is-plain-text": {
        "CHECK-NOT: f(%[X])": "CHECK-NOT: f(%[[X]])",
        "CHECK-NOT: f([X])": "CHECK-NOT: f([[X]])",
        "CHECK-NOT: f(%[X]])": "CHECK-NOT: f(%[[X]])",
        "CHECK: %[Y:.*] = g": "CHECK: %[[Y:.*]] = g",
        "CHECK: %[Y:[0-9]+]] = g": "CHECK: %[[Y:[0-9]+]] = g",
        "CHECK-NOT: f(%{.*}})": "CHECK-NOT: f(%{{.*}})",
        "CHECK-NOT: f(%arg{[0-9]+})": "CHECK-NOT: f(%arg{{[0-9]+}})",
        "CHECK-NOT: f(.*)": "CHECK-NOT: f({{.*}})",
        "CHECK-NOT: f(%{{X}})": "CHECK-NOT: f(%[[X]])",
        "CHECK-NOT: %{{\\d+}}": "CHECK-NOT: %{{[0-9]+}}",
        "CHECK-NOT: %{X}": "CHECK-NOT: %[[X]]",
        "CHECK-NOT: %{{[[X]]}}": "CHECK-NOT: %[[X]]",
        "CHECK-NOT: %[.*] %": "CHECK-NOT: %{{.*}} %",
        "CHECK-NOT: %arg[0-9]+": "CHECK-NOT: %arg{{[0-9]+}}",
        "CHECK-NOT: fir.(load|store)": "CHECK-NOT: fir.{{load|store}}",
        "CHECK-NOT: omp\\.barrier": "CHECK-NOT: omp.barrier",
        "CHECK-NOT: omp.barrier$": "CHECK-NOT: omp.barrier{{$}}",
        "CHECK-NOT: omp.barrier CHECK: omp.flush": None,
        "CHECK-NOT{LITERAL}: %[[X]]": "CHECK-NOT: %[[X]]",
    },
    "empty-check-capture": {"CHECK: [[Y:]] = g": "CHECK: [[Y:.*]] = g"},
    "check-cannot-fail": {
        "CHECK-NOT: omp.paralel": "CHECK-NOT: omp.parallel",
        'CHECK-NOT: "omp.paralel"(': 'CHECK-NOT: "omp.parallel"(',
        "CHECK-NOT: %{{.*}} = omp.map_info": "CHECK-NOT: %{{.*}} = omp.map.info",
        "CHECK-NOT: omp.wsloop no_wait": "CHECK-NOT: omp.wsloop nowait",
        "CHECK-NOT: omp.parallel {{.*}} num_thread(": "CHECK-NOT: omp.parallel {{.*}} num_threads(",
        "CHECK-NOT: opm.parallel": "CHECK-NOT: omp.parallel",
        "CHECK-NOT: acc::loop": "CHECK-NOT: acc.loop",
        "CHECK-NOT: numthreads": "CHECK-NOT: num_threads",
        "CHECK-NOT: omp.parallel proc_bind(sprad)": "CHECK-NOT: omp.parallel proc_bind(spread)",
        "CHECK-NOT: omp.parallel nowait": None,
        "CHECK-NOT: omp.taskloop.context": None,
        "CHECK-NOT: acc.frobnicate": None,
    },
    "check-cannot-match": {
        "CHECK: omp.ordered_region {": "CHECK: omp.ordered.region {",
        "CHECK: omp.taskloop.context {": None,
        "CHECK: omp.wsloop for (%[[X]])": None,
        "CHECK: omp.parallel if(%[[X]] : i1)": None,
        "CHECK: omp.private {type = private} @p : i32 alloc {": None,
        "CHECK: acc.parallel private(@r -> %[[X]] : i32)": None,
    },
    "invalid-check": {"CHECK_NEXT: a": "CHECK-NEXT: a", "CHECK-NEXT:": "CHECK-EMPTY:"},
    "invalid-check-pattern": {
        "CHECK: [[1, 2]]": "CHECK{LITERAL}: [[1, 2]]",
        "CHECK: [[Y:*]]": "CHECK: [[Y:.*]]",
        "CHECK: [[Y.*]]": "CHECK: [[Y:.*]]",
        "CHECK: f([[X])": "CHECK: f([[X]])",
    },
    "undefined-check-variable": {"CHECK: [[XX]]": "CHECK: [[X]]", "CHECK: [[#X]]": None},
    "variable-in-label": {"CHECK-LABEL: @g(%[[Y:.*]]: i32)": "CHECK-LABEL: @g(\n{mark} CHECK-SAME: %[[Y:.*]]: i32)"},
    "invalid-run-line": {"RUN: FileCheck %s": None, "RUN: mlir-opt %s | Filecheck %s": RUN, "RUN: mlir-opt \\": None},
    "run-line-never-runs": {
        "RUN cat %s | FileCheck %s": "RUN: cat %s | FileCheck %s",
        "RUN mlir-opt %s --cse": "RUN: mlir-opt %s --cse",
        "RUN : mlir-opt %s": "RUN: mlir-opt %s",
        "Run: mlir-opt %s": "RUN: mlir-opt %s",
        "RNU: %flang_fc1 %s": "RUN: %flang_fc1 %s",
        "RUN: mlir-opt %s FileCheck %s": RUN,
        "RUN: mlir-opt %s || FileCheck %s": RUN,
    },
}


@pytest.mark.parametrize(("mark", "ending"), [("//", "\n"), ("!", "\r\n")])
@pytest.mark.parametrize("code", CORRECTIONS)
def test_a_fault_is_reported_once_and_corrected(code, mark, ending):
    for wrong, right in CORRECTIONS[code].items():
        text = commented(RUN, FIRST, wrong, mark=mark).replace("\n", ending)
        found = reported(text, "22", is_fortran=mark == "!")
        assert [(one.code, Buffer(text).line_of(one.span.start)) for one in found] == [(code, 2)], wrong
        if right:
            mended = commented(RUN, FIRST, right.replace("{mark}", mark), mark=mark)
            assert fixed(text, found[0]) == mended.replace("\n", ending)
            assert reported(mended, "22", is_fortran=mark == "!") == []


HARMLESS = [
    *(
        "CHECK-NOT: acc.loop {{.*}} independent",
        "EXPECTED OUTPUT: omp.barrier",
        "éCHECK: a",
        "CHECK: ^bb1",
        "CHECK: @a$b",
    ),
    *(
        "CHECK that the op is kept",
        "CHECK lines follow",
        "CHECK-NEXT would be too strict",
        "CHECK omp.barrier is kept.",
    ),
    *("Check: the op is kept", "Check omp.parallel", "check nowait", "Checks: omp.parallel with a clause is kept."),
    *("Check-in time", "CHECKS", "CHECK", "CHECK-LABEL", "See the CHECK-NEXT above", "COM: CHECK-NXT: a"),
    *("TODO: omp.barrier", "NOTE: %[[X]]", "FIXME: CHECK omp.barrier", "TODO-CHECK: omp.a", "CHECK-DISABLED: omp.a"),
    *("ERROR: a.b is wrong", "OMP: a short remark", "LLVM: see omp.parallel for the details", "SPDX-License-Id: MIT"),
    *("Run mlir-opt on %s by hand", "RUN lines come first", "RUNX: mlir-opt %s", "--------", "- a list"),
    *("CHECK: load %[[X]][N]", "CHECK: [2 x i32]", "CHECK: {{[\\d]}} {{\\\\d}}", "CHECK: a.b* {a}", "CHECK: {{A|B}}"),
    *(
        "CHECK-NOT: omp.",
        "CHECK-NOT: omp.ws",
        "CHECK-NOT: omp.{{a|b}}",
        "CHECK-NOT: omp.composite",
        "CHECK-NOT: nowait",
    ),
    *("CHECK-NOT: acc.own = 1", "CHECK-NOT: #acc.device_type<host>", "CHECK-NOT: @omp.own", "CHECK-NOT: other.op"),
    *("CHECK-NOT: omp.parallel num_", "CHECK-NOT: omp.parallel { own(", "CHECK-NOT: omp.wsloop schedule(static)"),
    *("CHECK: omp.parallel num_threads(%{{.*}})", "CHECK: omp.yield(%[[X]] : i32) loc(", "CHECK: omp.unheard_of"),
    *("CHECK: omp.target{{.*}} use_device_ptr(", "BEFORE: omp.barrier is here", "CHECK-NOT: ^bb1: // no predecessors"),
    *("CHECK: omp.cancel cancellation_construct_type(loop)", "CHECK: acc.loop gang vector control("),
]


def test_prose_and_sound_patterns_are_not_faults():
    assert [line for line in HARMLESS if codes(RUN, FIRST, line)] == []


@pytest.mark.parametrize(
    "lines",
    [
        ("RUN: mlir-translate --mlir-to-llvmir %s | FileCheck %s", "CHECK-NOT: omp.par.entry"),
        ("RUN: mlir-opt %s --acc-compute-lowering | FileCheck %s", "CHECK: acc.par_width"),
        ("RUN: mlir-opt %s | FileCheck %s %extra_flags", "CHECK: [[GIVEN]]", "OTHER-NEXT: a"),
        ("RUN: mlir-opt %s | %FileCheck %s", "CHECK: [[GIVEN]]"),
        ("RUN: mlir-opt %s | not FileCheck %s", "CHECK-NEXT: [[UNSET]]"),
        ("RUN: mlir-opt %s | FileCheck %S/other.txt", "CHECK-NEXT: [[UNSET]]"),
        ("RUN: mlir-opt %s | FileCheck %s --flag-of-the-future", "CHECK: [[GIVEN]]"),
        ("RUN: %python %S/check.py %s", "CHECK: a"),
        ("RUN: mlir-opt %s %if a %{ | FileCheck %s --check-prefix=A %}", "A: a"),
        ("RUN: mlir-opt %s | FileCheck %s %if a %{ --check-prefix=A %}", "CHECK: a", "A-NEXT: a"),
        ("DEFINE: %{check} = FileCheck %s --check-prefix=A", "RUN: mlir-opt %s | %{check} -DN=1", "A: [[N]]"),
        (RUN, "RUNX: mlir-opt %s | FileCheck %s --check-prefix=LATER", "CHECK: a", "LATER-NEXT: b"),
        ("RUN: mlir-opt %s -o %t", "RUN: FileCheck --input-file %t %s", "CHECK: a"),
        ("RUN: mlir-opt %s \\", "RUN:   | FileCheck %s \\", "RUN: --check-prefix A", "A: a"),
        ("RUN: mlir-opt %s | %if a %{ FileCheck %s %} %else %{ true %}", "CHECK: a"),
        ("RUN: mlir-opt %s | ! FileCheck %s", "CHECK: a"),
        ("RUN: mlir-opt %s -o %t", "RUN: tco %t -o %t.ll", "RUN: FileCheck %s < %t.ll", "CHECK-NOT: omp.par.entry"),
        ("CHECK-NXT: this file is no test", "CHECK: [[UNSET]]"),
    ],
)
def test_what_is_unknown_or_intended_is_not_a_fault(lines):
    assert codes(*lines) == []


@pytest.mark.parametrize("command", ["%not_todo_cmd bbc %s 2>&1 | FileCheck %s", f"%if x86 %{{ {RUN[5:]} %}}"])
def test_the_usual_wrappers_of_flang_hide_no_prefix(command):
    assert codes(f"RUN: {command}", FIRST, "CHECK-NXT: a") == ["misspelt-check"]


def test_the_scripts_of_flang_hide_no_prefix():
    script = "RUN: %python %S/../test_errors.py %s %flang_fc1"
    assert codes(script, RUN, FIRST, "ERROR: a.b is wrong", "CHECK-NXT: a") == ["misspelt-check"]
    assert codes(script, FIRST) == ["checks-never-read"]


@pytest.mark.parametrize("rest", ["-o %t && FileCheck %s < %t", "-o - | tee %t | FileCheck %s"])
def test_mlir_is_still_mlir_in_a_file(rest):
    assert codes(f"RUN: %flang_fc1 -emit-hlfir %s {rest}", "CHECK-NOT: omp.paralel") == ["check-cannot-fail"]


def test_a_remark_after_an_exclusion_is_a_part_of_it():
    assert codes(RUN, "CHECK-NOT: omp.barrier // must be gone") == ["pattern-is-plain-text"]


def test_a_clause_on_the_same_line_belongs_to_the_op_before():
    head = (RUN, "CHECK: omp.parallel", "CHECK-NOT: if(", "CHECK-SAME: proc_bind(close)")
    text = commented(*head, "CHECK-SAME: num_thread(%{{.*}})")
    assert fixed(text, *reported(text)) == text.replace("num_thread", "num_threads")
    sound = ("SAME: threads(", "SAME: own = dense(1)", "SAME: loc(callsite(", "SAME: privates", "NEXT: num_thread(")
    assert [line for line in sound if codes(*head, f"CHECK-{line}")] == []
    assert codes(RUN, "CHECK: omp.target", "CHECK-SAME: use_device_addr(") == []


def test_each_run_needs_its_own_definitions():
    runs = (f"{RUN} --check-prefixes=ALL,HOST", f"{RUN} --check-prefixes=ALL,DEVICE")
    (found,) = reported(commented(*runs, "HOST: [[A:.*]]", "DEVICE: b", "ALL: [[A]]"))
    assert "is defined under `HOST`" in found.message


def test_a_part_of_a_split_file_has_its_own_directives():
    text = commented("RUN: split-file %s %t", "RUN: mlir-opt %t/b.mlir | FileCheck %t/b.mlir")
    text += "//--- a.mlir\n// CHECK: [[A:.*]]\n//--- b.mlir\n// CHECK: [[A]]\n"
    assert [one.code for one in reported(text)] == ["undefined-check-variable"]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (("RUN: mlir-opt %s", "  | FileCheck %s", FIRST), ("RUN: mlir-opt %s \\", "  RUN: | FileCheck %s", FIRST)),
        ((RUN, "--implicit-check-not=a", FIRST), (f"{RUN} \\", "RUN: --implicit-check-not=a", FIRST)),
        ((RUN.replace(":", ""), FIRST), (RUN, FIRST)),
        ((f"{RUN} --check-prefix=A", "A: a", FIRST), (f"{RUN} --check-prefixes=A,CHECK", "A: a", FIRST)),
        ((f"{RUN} --check-prefixes=CHECK,A", FIRST), (f"{RUN} --check-prefixes=CHECK", FIRST)),
        ((f"{RUN} --implicit-check-not=acc.copy_in", FIRST), (f"{RUN} --implicit-check-not=acc.copyin", FIRST)),
        ((RUN, RUN[5:], FIRST), (RUN, RUN, FIRST)),
        (("RUN: mlir-opt %s", FIRST), (RUN, FIRST)),
    ],
)
def test_a_run_line_is_corrected(wrong, right):
    text = commented(*wrong)
    assert fixed(text, reported(text)[0]) == commented(*right)
    assert codes(*right) == []


def test_too_many_runs_are_not_read():
    assert codes(*[RUN] * 201, "CHECK: [[UNSET]]") == ["limit-exceeded"]


def test_a_run_line_after_the_end_never_runs():
    assert codes(RUN, FIRST, "END.", RUN) == ["run-line-never-runs"]


def test_bulk_fixes_leave_a_test_that_may_pass_alone():
    passing = commented(
        RUN, FIRST, "CHECK-NXT: a", "CHECK-NOT: acc.copy_in %[X]", "CHECK [[Y:]] a.b", "RUN mlir-opt %s"
    )
    assert len(reported(passing)) == 5
    assert fix_all(Analysis(passing), Settings(), unsafe=True) is None
    failing = passing + commented("CHECK_SAME: a")
    assert fix_all(Analysis(failing), Settings()).analysis.buffer.text == passing + commented("CHECK-SAME: a")
    expected_to_fail = failing + commented("XFAIL: *")
    assert fix_all(Analysis(expected_to_fail), Settings()) is None
    assert "error" not in {one.severity for one in reported(expected_to_fail)}


@pytest.mark.parametrize("mark", ["//", "!"])
def test_a_comment_or_a_setting_silences_a_rule(mark):
    text = commented(RUN, FIRST, "omp-acc-lsp: ignore misspelt-check", "CHECK-NXT: a", "CHECK-NXT: b", mark=mark)
    analysis = Analysis(text, is_fortran=mark == "!")
    assert [analysis.buffer.line_of(one.span.start) for one in shown(analysis, Settings())] == [4]
    assert shown(analysis, Settings(severities={"misspelt-check": None})) == []


def test_fortran_is_read_only_in_the_comments_of_a_test():
    assert reported("print *, 'a' // 'RUN: b'\n! CHECK-NXT: a\nend", is_fortran=True) == []
    fixed_form = f"C {RUN}\nC CHECK: a\n* CHECK-NXT: b\n      END\n// CHECK: c\n"
    assert [one.code for one in reported(fixed_form, is_fortran=True)] == ["misspelt-check", "check-outside-comment"]
    unspaced = f"C {RUN}\nC CHECK: a\n*CHECK-NXT: b\nCCHECK: c.d\n      PRINT *, 'Hi! CHECK %d'\n"
    assert [one.code for one in reported(unspaced, is_fortran=True)] == ["misspelt-check"] * 2


@pytest.mark.parametrize("mark", ["//", "!"])
def test_after_edits_the_findings_are_those_of_a_fresh_analysis(mark):
    checks = commented("CHECK-NXT: a", "CHECK-NOT: acc.own", "CHECK: [[B]]", mark=mark)
    text, rng = commented(RUN, FIRST, mark=mark) + f"\n\nmodule {{\n}}\n\n{checks}\n\n" * 2, random.Random(1)
    analysis = Analysis(text, is_fortran=mark == "!")
    for _ in range(80):
        start = rng.randrange(len(text := analysis.buffer.text))
        inserted = rng.choice(["", "\n", "x", "acc.own ", f"{mark} ", "CHECK: [[B:.*]]"])
        analysis.edit(Edit(Span(start, min(start + rng.choice([0, 0, 1, 4]), len(text))), inserted))
        assert shown(analysis, Settings()) == reported(analysis.buffer.text, is_fortran=mark == "!")

"""What `update-checks` writes and keeps. The real FileCheck passes each result before it is returned."""

import re

import pytest

from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.lit_runner import run_test
from omp_acc_lsp.toolchain.update_checks import update
from support.fake_tools import real_folder
from support.tools import llvm_tool

RUN = "// RUN: mlir-opt %s | FileCheck %s\n"
FUNCTION = """\
func.func @f(%n: i32) {
  %other = arith.constant 4 : i32
  %four = arith.constant 4 : i32
  %sum = arith.addi %other, %n : i32
  omp.parallel num_threads(%four : i32) proc_bind(close) {
    omp.terminator
  }
  return
}
"""
FORTRAN = """\
! RUN: %flang_fc1 -emit-hlfir %openmp_flags %s -o - | FileCheck %s
module m
  interface
    subroutine add(total)
    end subroutine
  end interface
end module
subroutine add(total)
  integer :: total
  !$omp parallel private(total)
  print *, total
  !$omp end parallel
end
"""


async def updated(text, name="a.mlir", **options):
    test = update.Test(text, name, name.endswith(".f90"), Toolchain(real_folder()))
    return await update.update_checks(test, **options)


async def stable(text, name="a.mlir", **options):
    """Returns the new text, which a second update leaves as it is."""
    first = (await updated(text, name, **options)).text
    assert (await updated(first, name, **options)).text == first
    return first


def checks(text):
    return [" ".join(line.split()) for line in re.findall(r"(?://|!) ?((?!RUN)[A-Z0-9-]+:.*)", text)]


async def refreshed(old, output, flags=""):
    """The output is a part of the test, so FileCheck is the only tool that runs."""
    run = f"// RUN: split-file %s %t && FileCheck %t/checks {flags} < %t/output\n"
    text = await stable(f"{run}//--- checks\n{''.join(f'// {line}{chr(10)}' for line in old)}//--- output\n{output}\n")
    return checks(text.partition("//--- output")[0])


async def test_constructs_are_checked_with_what_feeds_them_and_a_lookalike_is_passed():
    text = await stable(RUN + FUNCTION)
    assert checks(text) == [
        "CHECK-LABEL: func.func @f(",
        "CHECK-SAME: %{{.*}}: i32) {",
        "CHECK: %{{.*}} = arith.constant 4 : i32",
        "CHECK: %[[NUM_THREADS:.*]] = arith.constant 4 : i32",
        "CHECK: omp.parallel num_threads(%[[NUM_THREADS]] : i32) proc_bind(close) {",
        "CHECK: omp.terminator",
        "CHECK-NEXT: }",
    ]
    assert text.endswith(FUNCTION)


@pytest.mark.parametrize(
    "command",
    ["mlir-opt", "mlir-opt -mlir-print-op-generic", "mlir-opt -convert-to-llvm %s | mlir-translate -mlir-to-llvmir"],
)
async def test_the_checks_fail_without_a_clause(command):
    text = await stable(f"// RUN: {command} {'' if '%s' in command else '%s'} | FileCheck %s\n{FUNCTION}")
    assert not re.search("datalayout|ModuleID|VAL_", text)
    without = text.replace("%four : i32) proc_bind(close)", "%four : i32)")
    assert (await run_test(Toolchain(real_folder()), Buffer(without), "a.mlir")).summary.startswith("Failed: FileCheck")


async def test_fortran_names_its_variables_and_has_no_path_line_number_or_data_layout():
    llvm_tool("flang")
    text = await stable(FORTRAN, "a.f90", checks_all=True)
    assert "%[[TOTAL_DECL]]#0 -> %[[TOTAL_PRIV:[^ ]+]] : !fir.ref<i32>) {" in text
    assert "= arith.constant {{[0-9]+}} : i32" in text
    assert not re.search(r"dl_spec|data_layout|x86|a\.f90|_QQclX", text)
    assert text.index("end module") < text.index("CHECK-LABEL: func.func @_QPadd(") < text.rindex("subroutine add")
    outcome = await run_test(Toolchain(real_folder()), Buffer(f"\n\n{text}"), "another_name.f90")
    assert outcome.verdict == "passed"


async def test_a_name_follows_its_clause_when_definition_and_use_both_change():
    text = (await updated(RUN + FUNCTION)).text
    text = text.replace("%four = arith.constant 4", "%four = arith.constant 8").replace(
        "(close) {\n    omp", "(spread) {omp"
    )
    text = text.replace("  %four =", "  %two = arith.constant 2 : i32\n  %four =")
    assert "CHECK: %[[NUM_THREADS:.*]] = arith.constant 8 : i32" in checks(await stable(text))


async def test_a_construct_that_a_pass_erases_must_stay_away():
    body = "%no = arith.constant false\nacc.wait\nacc.update if(%no) dataOperands(%on : memref<f32>)\nreturn"
    device = "%on = acc.update_device varPtr(%a : memref<f32>) -> memref<f32>"
    text = await stable(
        f"{RUN.replace('%s', '%s -canonicalize', 1)}func.func @f(%a: memref<f32>) {{\n{device}\n{body}\n}}"
    )
    outcome = await run_test(Toolchain(real_folder()), Buffer(text.replace(" if(%no)", "")), "a.mlir")
    assert outcome.summary.startswith("Failed: FileCheck")


async def test_no_variable_reads_as_a_directive():
    runs = RUN + "// RUN: mlir-opt %s | FileCheck %s -check-prefix=NUM_THREADS\n"
    function = FUNCTION.replace("%n: i32", '%n: i32 {fir.bindc_name = "dry_run"}').replace("(%four", "(%n")
    text = await stable(runs + function + FUNCTION.replace("@f", "@g"))
    assert {"DRY_RUN_2", "NUM_THREADS_2"} == set(re.findall(r"\[\[(\w+):", text))


async def test_runs_share_the_lines_that_they_agree_on():
    runs = "// RUN: mlir-opt %s | FileCheck %s -check-prefixes=ALL,PLAIN\n"
    runs += "// RUN: mlir-opt %s -cse | FileCheck %s -check-prefixes=ALL,CSE\n"
    found = checks(await stable(runs + FUNCTION.replace("omp.terminator", "omp.barrier\nomp.terminator")))
    assert [line for line in found if not line.startswith("ALL")] == [
        "PLAIN: %{{.*}} = arith.constant 4 : i32",
        "CSE-SAME: {{$}}",  # FileCheck refuses a prefix that has no line
    ]
    assert len(found) == 9


async def test_runs_with_one_prefix_get_only_what_they_agree_on():
    runs = RUN + "// RUN: mlir-opt %s -convert-to-llvm | FileCheck %s\n"
    text, notes = await updated(runs + FUNCTION)
    assert "CHECK: omp.terminator" in checks(text)
    assert "runs with the same prefixes differ" in notes[0]


async def test_each_part_of_a_split_file_gets_its_own_checks():
    runs = "".join(f"// RUN: mlir-opt %t/{part}.mlir | FileCheck %s -check-prefix={part}\n" for part in "AB")
    text = await stable(f"// RUN: split-file %s %t\n{runs}//--- A.mlir\n{FUNCTION}//--- B.mlir\n{FUNCTION}")
    assert [{line[0] for line in checks(part)} for part in text.split("//--- ")] == [set(), {"A"}, {"B"}]


async def test_one_function_is_updated_while_another_fails():
    stale = "// CHECK-LABEL: func.func @g(\n// CHECK: omp.taskwait\n// CHECK-NOT: omp.parallel\n"
    stale += FUNCTION.replace("@f", "@g")
    text = await stable(RUN + stale + FUNCTION, line=len((RUN + stale).splitlines()) + 9 - 1)
    assert text.startswith(RUN + stale + "// CHECK-LABEL: func.func @f(\n")


async def test_an_expectation_stays_with_its_op():
    wrong = "// -----\n// expected-error @below {{}}\nomp.flish\n"
    text = await stable(f"// RUN: mlir-opt %s -split-input-file -verify-diagnostics | FileCheck %s\n{FUNCTION}{wrong}")
    assert text.endswith(FUNCTION + wrong)


REFRESHES = {
    "a stale definition keeps its name, and a comment its place": (
        ["NOTE: why", "CHECK: [[MINE:%.*]] = arith.constant 4", "NOTE: and", "CHECK: omp.x([[MINE]])"],
        "%0 = arith.constant 1\n  %1 = arith.constant 8\nomp.x(%1)",
        ["NOTE: why", "CHECK: [[MINE:%.*]] = arith.constant 8", "NOTE: and", "CHECK: omp.x([[MINE]])"],
    ),
    "a stale line does not take a later match from the others": (
        ["CHECK: omp.barrier", "CHECK: omp.a", "CHECK: omp.b{{$}}"],
        "omp.a\nomp.b\nomp.barrier",
        ["CHECK: omp.a", "CHECK: omp.b{{$}}", "CHECK: omp.barrier"],
    ),
    "a line about another dialect follows its op": (
        ["CHECK: arith.addi %a, %b : i32"],
        "%0 = arith.addi %a, %b : i64\nomp.barrier",
        ["CHECK: %{{.*}} = arith.addi %{{.*}}, %{{.*}} : i64", "CHECK: omp.barrier"],
    ),
    "a clause that a kept line leaves out is added": (
        ["CHECK: omp.single"],
        "omp.single nowait {",
        ["CHECK: omp.single", "CHECK-SAME: nowait {"],
    ),
    "an exclusion keeps its whole range": (
        ["CHECK: omp.a", "CHECK-NOT: bad", "CHECK: omp.z"],
        "omp.a\nx.y\nomp.m\nomp.n\nx.y\nomp.z",
        ["CHECK: omp.a", "CHECK-NOT: bad", "CHECK: omp.m", "CHECK-NEXT: omp.n", "CHECK-NOT: bad", "CHECK: omp.z"],
    ),
    "an exclusion still covers the rest of its line": (
        ["CHECK: omp.a", "CHECK-NOT: if(", "CHECK-SAME: {"],
        "omp.a nowait {",
        ["CHECK: omp.a", "CHECK-NOT: if(", "CHECK-SAME: nowait", "CHECK-NOT: if(", "CHECK-SAME: {"],
    ),
    "an exclusion goes with its function": (
        ["CHECK-LABEL: @gone", "CHECK-NOT: x.y", "CHECK: omp.z"],
        "x.y\nomp.z",
        ["CHECK: omp.z"],
    ),
    "an exclusion goes with its variable": (
        ["CHECK: [[V:%.*]] = long.gone.away", "CHECK-NOT: x.y [[V]]", "CHECK: omp.z"],
        "x.y %0\nomp.z",
        ["CHECK: omp.z"],
    ),
    "an exclusion of another number stays": (
        ["CHECK: omp.a [[#N:]]", "CHECK-NOT: x.y [[#N]]"],
        "omp.a 1\nx.y 2",
        ["CHECK: omp.a [[#N:]]", "CHECK-NOT: x.y [[#N]]"],
    ),
    "a line that is no longer next stays": (
        ["CHECK: omp.a", "CHECK-NEXT: omp.z"],
        "omp.a\n" + "x.y\n" * 11 + "omp.z",
        ["CHECK: omp.a", "CHECK: omp.z"],
    ),
    "a short gap before a next line is filled": (
        ["CHECK: omp.a", "CHECK-NEXT: omp.z"],
        "omp.a\nx.y\nomp.z",
        ["CHECK: omp.a", "CHECK-NEXT: x.y", "CHECK-NEXT: omp.z"],
    ),
    "unordered and counted lines stay": (
        ["CHECK-DAG: omp.c", "CHECK-DAG: omp.a", "CHECK-COUNT-2: omp.d", "CHECK-EMPTY:"],
        "omp.a\nomp.b\nomp.c\nomp.d\nomp.d\n\nx.y",
        ["CHECK-DAG: omp.c", "CHECK-DAG: omp.a", "CHECK-DAG: omp.b", "CHECK-COUNT-2: omp.d", "CHECK-EMPTY:"],
    ),
    "FileCheck judges numeric expressions": (
        ["CHECK: omp.a [[#N:]]", "CHECK: omp.b [[#N+1]]", "CHECK: omp.c [[#N+2]]"],
        "omp.a 1\nomp.b 2\nomp.c 9",
        ["CHECK: omp.a [[#N:]]", "CHECK: omp.b [[#N+1]]", "CHECK: omp.c 9"],
    ),
    "what FileCheck and lit would act on is escaped": (
        [],
        'omp.a [[1]] {{x}} "/tmp/a.f90" {%0}\nomp.b "expected-error"',
        [
            'CHECK: omp.a {{[[][[]}}1]] {{[{][{]}}x}} "{{.*}}" {%[[A:[^ ]+]]}',
            'CHECK: omp.b "expected{{[-]}}error"',
        ],
    ),
}


@pytest.mark.parametrize("case", REFRESHES)
async def test_a_refresh(case):
    old, output, new = REFRESHES[case]
    assert await refreshed(old, output) == new


@pytest.mark.parametrize("pattern", ["x.y", "omp.m", "x.y [[#N]]", "{{(}}", "[[UNSET]]"])
async def test_an_exclusion_that_fails_is_left_to_its_author(pattern):
    with pytest.raises(ToolError, match="on line 4 fails, which may be a regression"):
        await refreshed(["CHECK: omp.a [[#N:]]", f"CHECK-NOT: {pattern}"], "omp.a 1\nx.y 1\nomp.m")


async def test_a_line_offset_keeps_pointing_at_its_op():
    run = RUN.replace("%s", "%s -mlir-print-debuginfo -mlir-print-local-scope", 1)
    check = "// CHECK: omp.taskwait loc({{.*}}:[[@LINE+1]]:1)\n"
    text = await stable(f"{run}func.func @f() {{\n{check}omp.taskwait\nomp.barrier\nreturn\n}}\n")
    assert check.replace("+1", "+2") in text


async def test_what_a_refresh_leaves_weak_gets_a_note():
    run = f"{RUN.strip()} -implicit-check-not=arith.addi\n"
    _, (excused, unchecked) = await updated(f"{run}// CHECK: omp.parallel {{{{.*}}}} proc_bind(close)\n{FUNCTION}")
    assert re.fullmatch("added a check of .* arith.addi .*, which `--implicit-check-not` forbade", excused)
    assert "which does not check `num_threads`;" in unchecked


@pytest.mark.parametrize(
    "flags",
    ["-match-full-lines", "-match-full-lines -strict-whitespace", "-enable-var-scope", "-implicit-check-not=x.y"],
)
async def test_filechecks_flags_are_respected(flags):
    output = "#map = x<1>\nfunc.func @f(%a: i32) {\n  x.y\n  omp.a  %a #map // why\n}"
    assert re.search(r"omp.a %.* #\[\[\$MAP\]\]", "\n".join(await refreshed([], output, flags)))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("// RUN: mlir-opt %s\n", "no `RUN` line gives the test to FileCheck"),
        ("// RUN: mlir-opt %s | not FileCheck %s\n", "no `RUN` line gives the test to FileCheck"),
        (f"{RUN}// XFAIL: *\n", "`XFAIL` expects this test to fail"),
        (f"{RUN}omp.flish\n", "mlir-opt failed at line 2"),
        ("// RUN: mlir-opt %s | sort | FileCheck %s\n", "`sort` is not run"),
        (
            f"{RUN.strip()} -check-prefix=COM\n{FUNCTION}",
            "FileCheck fails on the result",
        ),
    ],
)
async def test_what_is_not_updated(text, reason):
    with pytest.raises(ToolError, match=reason):
        await updated(text)

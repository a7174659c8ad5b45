"""Which ops `check --fix` ports, and that whole files of LLVM 22 are then accepted by 23."""

import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import fix_all, port_all
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import MAX_SHOWN
from support import flang, llvm
from support.fixtures import chunks, fixture_files, required_corpus

VERIFIES = "// RUN: mlir-opt %s -split-input-file -verify-diagnostics\n"
TRANSLATES = "// RUN: mlir-translate -mlir-to-llvmir -split-input-file -verify-diagnostics %s\n"
TARGET = "omp.target {\n  omp.terminator\n}\n"
OLD_FLAG = (
    "%p = llvm.mlir.zero : !llvm.ptr\n"
    "%m = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(attach_none) capture(ByRef) -> !llvm.ptr\n"
)
CONSTANT_BOUNDS = """\
omp.target {
  %b = llvm.mlir.constant(1 : i32) : i32
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%b) to (%b) step (%b) {
        omp.yield
      }
    }
    omp.terminator
  }
  omp.terminator
}
"""


def fixed(text, release=23, *, unsafe=False, **settings):
    result = fix_all(Analysis(text, release), Settings(**settings), unsafe=unsafe)
    return result.analysis.buffer.text if result else text


def errors(text, release=23):
    return [one.message for one in Analysis(text, release).diagnostics if one.severity == "error"]


@pytest.mark.parametrize(
    "head",
    [
        "// RUN: mlir-opt %s | FileCheck %s\n// CHECK: omp.target {\n",
        f"{TRANSLATES}// expected-error @below {{{{not yet implemented}}}}\n",
        f"{VERIFIES}// expected-error @below {{{{expected a terminator}}}}\nomp.yield\n",
        f"{VERIFIES}// expected-error @below {{{{parent}}}}\nomp.yield\n// -----\n",
    ],
    ids=["checked", "error-of-translation", "error-in-the-chunk", "error-in-another-chunk"],
)
def test_a_test_that_the_old_syntax_fails_is_ported(head):
    assert fixed(head + TARGET) == head + TARGET.replace(" {", " kernel_type(generic) {")


@pytest.mark.parametrize(
    "head",
    [
        f"{VERIFIES}// expected-error @below {{{{}}}}\n",
        "// expected-error @below {{expected 'kernel_type'}}\n",
        "// RUN: not mlir-opt %s\n",
        "// RUN: mlir-opt %s\n// XFAIL: *\n",
        "// omp-acc-lsp: ignore syntax-error\n",
    ],
    ids=["tests-the-rejection", "names-the-rejection", "not", "xfail", "ignored"],
)
def test_an_error_that_is_meant_stays(head):
    assert fixed(head + TARGET) == head + TARGET


def test_nothing_is_ported_unless_the_new_release_is_in_force_and_reports_it():
    assert {fixed(TARGET, release) for release in (21, 22, "auto")} == {TARGET}
    assert fixed(TARGET, severities={"syntax-error": None}) == TARGET
    assert port_all(Analysis(TARGET, 21)).analysis.buffer.text == fixed(TARGET) != TARGET


def test_an_outdated_ident_is_named_as_the_reason_for_errors_after_porting():
    new = fixed(f'module attributes {{llvm.ident = "flang version 22.1.0"}} {{\n{TARGET}}}\n')
    assert "remove the outdated `llvm.ident`, or choose LLVM 23" in errors(new, "auto")[0]
    assert "llvm.ident" not in errors(new, 22)[0]
    assert errors(new.replace("llvm.ident", "test.ident"), "auto") == []


def test_a_chunk_that_the_new_release_accepts_changes_only_on_request():
    llvm.assert_verifier("accepts", OLD_FLAG, release=23)
    assert fixed(f"{OLD_FLAG}// -----\n{TARGET}").startswith(OLD_FLAG)
    assert "attach_never" in fixed(OLD_FLAG + TARGET)
    assert "attach_never" in fixed(OLD_FLAG, unsafe=True)


def test_expectations_follow_their_ops_across_new_lines():
    text = f"""{VERIFIES}\
// expected-error @+4 {{{{must be positive}}}}
%n = llvm.mlir.constant(1 : i32) : i32
omp.taskloop {{
  // expected-remark @above {{{{nothing}}}}
  omp.simd simdlen(0) {{
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {{ omp.yield }}
  }} {{omp.composite}}
}} {{omp.composite}}
// expected-note @-4 {{{{nothing}}}}
"""
    assert re.findall(r"@\S+", fixed(text)) == ["@+5", "@-2", "@-6"]


@pytest.mark.slow
def test_a_function_with_more_errors_than_are_shown_is_ported_in_one_round():
    count = MAX_SHOWN + 200
    result = fix_all(Analysis(f"llvm.func @f() {{\n{TARGET * count}llvm.return\n}}\n", 23), Settings())
    assert (result.fixes, result.analysis.buffer.text.count("kernel_type(generic)")) == (count, count)


def test_hoisted_values_get_names_of_their_own():
    new = fixed(f"%on_host = llvm.mlir.zero : i32\n{CONSTANT_BOUNDS * 3}")
    assert (new.count("kernel_type(spmd)"), errors(new)) == (3, [])
    llvm.assert_verifier("accepts", new, release=23)


@pytest.mark.parametrize("file", fixture_files(), ids=lambda file: file.stem)
def test_each_fixture_is_ported_in_both_forms(file):
    text = file.read_text()
    for old in (text, llvm.printed(text, "--split-input-file", "--mlir-print-op-generic")):
        new = fixed(old)
        assert fixed(new) == new
        for before, after in zip(chunks(old), chunks(new), strict=True):
            llvm.assert_verifier("accepts", after, release=23)
            assert before == after or llvm.verify(before, release=23).outcome != "accepts" or "attach_none" in before


@pytest.mark.parametrize("program", flang.programs("openmp"))
def test_the_output_of_flang_is_ported(program):
    """No LLVM 23 with flang's dialects is at hand, so only our own rules judge the result."""
    assert errors(fixed(flang.hlfir(program))) == errors(fixed(flang.generic(program))) == []


def test_nearly_all_of_the_corpus_is_ported():
    texts = [chunk for file in required_corpus() for chunk in chunks(file.read_text())]
    texts = [text for text in texts if re.search(r"\b(?:omp|acc)\.", text) and not llvm.uses_fir(text)]
    # An invalid chunk may crash 23, which then takes seconds to start again.
    texts = [text for text in texts if not errors(text, 22)]
    rejected = [text for text in texts if llvm.verify(text, release=23).outcome != "accepts"]
    old = [text for text in rejected if llvm.verify(text).outcome == "accepts"]
    accepted = [text for text in old if llvm.verify(fixed(text), release=23).outcome == "accepts"]
    assert len(accepted) >= 0.95 * len(old) > 0, (len(accepted), len(old))

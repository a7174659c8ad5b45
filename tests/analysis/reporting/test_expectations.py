import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.expectations import can_expect, expect
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.samples import UNDEFINED

RUN = "// RUN: mlir-opt --verify-diagnostics %s\n"
UNMET = "// expected-error @below {{}}\nomp.barrier\n"

# We point at the clause, and LLVM at the op.
DISTANT_CLAUSE = """\
func.func @f(%n: !llvm.ptr) {
  omp.parallel
      private(@missing %n -> %mine : !llvm.ptr) {
    omp.terminator
  }
  return
}
"""


def seen(text, **severities):
    settings = Settings(severities={code.replace("_", "-"): level for code, level in severities.items()})
    return [f"{d.severity} {d.code}" for d in shown(Analysis(text), settings)]


def assert_llvm_result(text, *, passes):
    llvm.assert_verifier("accepts" if passes else "rejects", text, "--verify-diagnostics", "--split-input-file")


@pytest.mark.parametrize(
    ("text", "is_met"),
    [
        ("// expected-error @below {{unknown}}\nomp.barier\n", True),
        ("// expected-error@below{{unknown}}  \r\nomp.barier\r\n", True),
        ("// expected-error-re @below {{is {{.*}}}}\nomp.barier\n", True),
        ("omp.barier // expected-error {{}}\n", True),
        ("omp.barier\n// expected-error @above {{}}\n", True),
        ("// expected-error@+2 {{}}\n\nomp.barier\n", True),
        ("omp.barier\n\n// expected-error   @-2 {{}}\n", True),
        ("// expected-error @below {{}}\n\nomp.barier\n", False),
        ("// expected-error @below {{}}\n// why\nomp.barier\n", False),
        ("// expected-error @below\nomp.barier\n", False),
        ("// expected-error @below {{}} and more\nomp.barier\n", False),
        ("// expected-error @-9 {{}}\nomp.barier\n", False),
        ("// expected-error @+2 {{}}\n// -----\nomp.barier\n", True),
        ("// expected-warning @below {{}}\nomp.barier\n", False),
    ],
)
@pytest.mark.also_with_llvm
def test_an_expectation_is_met_when_llvm_says_so(text, is_met):
    assert seen(text) == [f"{'hint' if is_met else 'error'} unknown-op"]
    assert_llvm_result(text, passes=is_met)


@pytest.mark.parametrize(
    "text",
    [
        "func.func private @a()\n// expected-error @below {{}}\n// expected-note @-2 {{}}\nfunc.func private @a()\n",
        "func.func private @a()\nfunc.func private @a()\n// expected-note @-2 {{}}\n// expected-error @above {{}}\n",
    ],
)
@pytest.mark.also_with_llvm
def test_stacked_expectations_mean_the_same_line(text):
    assert seen(text) == ["hint redefined-symbol"]
    assert_llvm_result(text, passes=True)


@pytest.mark.also_with_llvm
def test_an_error_without_a_location_is_that_of_an_op_whose_location_is_unknown():
    text = "func.func @f() {\n// expected-error @unknown {{}}\nomp.section {\nomp.terminator\n} loc(unknown)\nreturn\n}"
    assert [found.split()[0] for found in seen(RUN + text)] == ["hint"]
    assert_llvm_result(text, passes=True)


@pytest.mark.also_with_llvm
def test_an_error_in_a_clause_is_expected_at_its_op():
    text = DISTANT_CLAUSE.replace("omp.parallel", "omp.parallel // expected-error {{}}")
    assert seen(text) == ["hint unresolved-symbol"]
    assert_llvm_result(text, passes=True)


@pytest.mark.also_with_llvm
def test_an_undefined_value_is_not_blamed_on_the_op_around_it():
    text = RUN + '// expected-error @below {{}}\nomp.parallel {\n"a.use"(%x) : (i32) -> ()\nomp.terminator\n}\n'
    assert seen(text) == ["warning unmet-expectation", "error undefined-value"]
    assert_llvm_result(text, passes=False)


def test_the_inner_leaf_of_a_composite_construct_may_be_blamed_for_the_outer():
    text = """\
    func.func @f(%n: i32) {
      omp.parallel {
        omp.distribute { // expected-error {{}}
          omp.wsloop {
            omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      }
      return
    }
    """
    assert seen(RUN + text) == ["hint composite-marker"]


@pytest.mark.also_with_llvm
def test_what_llvm_never_reaches_is_not_red_but_the_next_chunk_is():
    text = "// expected-error @below {{}}\nomp.barier\n" + UNDEFINED
    assert seen(text) == ["hint unknown-op", "info undefined-value"]
    assert_llvm_result(text, passes=True)
    assert seen(f"{text}// -----\n{UNDEFINED}")[2:] == ["error undefined-value"]


@pytest.mark.also_with_llvm
def test_a_syntax_error_that_llvm_reads_first_stays_red():
    text = "omp.barier\n" + UNDEFINED.replace(": i32\n", ": i32 // expected-error {{}}\n")
    assert seen(text) == ["error unknown-op", "hint undefined-value"]
    assert_llvm_result(text, passes=False)


def test_settings_cannot_make_an_expected_error_red():
    text = "omp.barier // expected-error {{}}\n"
    assert seen(text, unknown_op=Severity.ERROR) == ["hint unknown-op"]
    assert seen(RUN + text, unknown_op=None) == []


@pytest.mark.parametrize(
    ("script", "is_flagged"),
    [
        (["mlir-opt -split-input-file -verify-diagnostics %s"], True),
        (["fir-opt %s \\", "  --verify-diagnostics -o %t | FileCheck %S/other --check-prefix=A"], True),
        (["mlir-opt %s -verify-diagnostics", "mlir-opt %s --canonicalize | FileCheck %S/other"], True),
        ([], False),
        (["mlir-opt %s"], False),
        (["mlir-opt %s -verify-diagnostics \\", "--canonicalize"], False),
        (["mlir-opt %s -verify-diagnostics %{passes}"], False),
        (["mlir-opt %s -verify-diagnostics", "mlir-opt %s -verify-diagnostics -cse"], False),
        (["mlir-opt -cse %s | mlir-opt -verify-diagnostics"], False),
        (["mlir-translate -mlir-to-llvmir -verify-diagnostics %s"], False),
    ],
)
def test_an_unmet_expectation_is_flagged_only_where_the_test_only_verifies(script, is_flagged):
    text = "".join(f"// RUN: {line}\n" for line in script) + UNMET
    assert seen(text) == ["warning unmet-expectation"] * is_flagged


def test_an_expectation_for_a_release_without_a_table_is_not_judged():
    assert shown(Analysis(RUN + UNMET, "main"), Settings()) == []


@pytest.mark.parametrize(
    ("head", "is_offered"), [("", True), (RUN, True), ("// RUN: mlir-opt %s\n", False), ("// RUN: not tco %s\n", False)]
)
def test_an_expectation_is_offered_only_where_it_helps(head, is_offered):
    analysis = Analysis(head + UNDEFINED)
    assert can_expect(analysis.diagnostics[0], analysis) == is_offered


def test_an_expectation_on_another_dialect_is_not_judged():
    assert seen(RUN + UNMET.replace("omp.barrier", '"other.op"() : () -> ()')) == []


@pytest.mark.parametrize(
    "text",
    [
        UNDEFINED,
        DISTANT_CLAUSE,
        "omp.parallel\n  nonsense(1) {\n  omp.terminator\n}\n",
        "func.func @f(%x: memref<i32>) {\nomp.atomic.update %x : memref<i32> {\n^bb0(%v: i32):\nomp.yield\n}\nreturn\n}",
    ],
)
@pytest.mark.also_with_llvm
def test_an_added_expectation_passes_the_real_tool(text):
    analysis = Analysis(text)
    fix = expect(analysis.diagnostics[0], analysis)
    after = RUN + apply_edits(text, fix.edits)
    assert not fix.is_safe
    assert [found.split()[0] for found in seen(after)] == ["hint"]
    assert_llvm_result(after, passes=True)

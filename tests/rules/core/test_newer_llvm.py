"""Files for an LLVM that is newer than any table."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.dialects.releases import UNKNOWN
from omp_acc_lsp.ide.directives import directive_of
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.navigation import definition
from omp_acc_lsp.ir.printing.extraction import data_of
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered, passes_named
from support import newer_llvm
from support.fixtures import fixture_chunks
from support.generators.mutants import Mutator

END = "{\n    omp.terminator\n  }"
MAP = "%m = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef)"
LOOP = "acc.loop control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {\n    acc.yield\n  }"


def module(*lines):
    body = "".join(f"  {line}\n" for line in lines)
    return f"omp.private {{type = private}} @own : i32\nfunc.func @f(%p: !llvm.ptr, %n: i32) {{\n{body}  return\n}}\n"


def errors(text):
    return [d.code for d in Analysis(text, "main").diagnostics if d.severity == "error"]


def softened(text):
    return [d.code for d in Analysis(text, "main").diagnostics if "may be right" in d.message]


@pytest.mark.parametrize(
    ("line", "infos"),
    [
        (f"omp.parallel shape(%n : i32) if(%c) eager {END}", ["syntax-error"] * 2),
        (f"omp.parallel {END} eager", ["syntax-error"]),
        (f"omp.target_data map_later(%p : !llvm.ptr) {END}", ["missing-clause", "syntax-error"]),
        (f"omp.parallel proc_bind(numa) {END}", ["syntax-error"]),
        (f"omp.parallel num_threads(strict, %n : i32) {END}", ["syntax-error"]),
        (
            "omp.parallel slots(%n -> %slot : i32) {\n    omp.flush(%p : !llvm.ptr)\n    omp.terminator\n  }",
            ["syntax-error"],
        ),
        (
            "omp.parallel slots(%slot = %n) {\n    %s = llvm.add %slot, %n : i32\n    omp.terminator\n  }",
            ["syntax-error"],
        ),
        (f'{MAP} name("p") -> !llvm.ptr', []),
        (f"{LOOP} inclusiveUpperbound(array<i1: true>) independent", []),
        (f"{LOOP} mode(independent)", ["loop-mode", "syntax-error"]),
        ('"omp.taskwait"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> ()', ["operand-count"]),
        ("omp.barrier\n  omp.taskyield", []),
    ],
)
def test_what_a_newer_llvm_may_have_added_is_no_error(line, infos):
    text = module("%c = llvm.mlir.constant(true) : i1", line)
    assert (errors(text), softened(text)) == ([], infos)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (f"omp.parallel shape(%gone : i32) {END}", "undefined-value"),
        (f"omp.parallel shape(%n : i32) private(@gone %p -> %q : !llvm.ptr) {END}", "unresolved-symbol"),
        (f"omp.parallel shape(%n : i32) num_threads(%p : !llvm.ptr) {END}", "operand-type"),
        (f"omp.parallel shape(%n : i32) num_threads(%n i32) {END}", "syntax-error"),
        (f"omp.parallel num_thread(%n : i32) {END}", "syntax-error"),
        (f"omp.single nowait nowait {END}", "syntax-error"),
        (f"omp.target {END}", "syntax-error"),
        (f"omp.target_data {END}", "missing-clause"),
        ("omp.barier", "unknown-op"),
        (LOOP, "loop-mode"),
    ],
)
def test_what_no_addition_explains_is_an_error(line, code):
    assert errors(module(line)) == [code]


def test_until_the_tables_of_a_tree_are_read_older_syntax_is_no_error():
    found = Analysis(module(f"omp.target {END}"), UNKNOWN).diagnostics
    assert [d.severity for d in found if d.code == "syntax-error"] == ["info"]


def test_the_rest_of_an_op_with_an_unknown_clause_is_read():
    text = module(
        "omp.parallel slots(%n -> %slot : i32) private(@own %p -> %mine : !llvm.ptr) {",
        "  llvm.store %slot, %mine : i32, !llvm.ptr",
        "  omp.terminator",
        "}",
    )
    snapshot = Analysis(text, "main").snapshot
    assert "@own" in hover(snapshot, text.rindex("%mine")).markdown
    assert definition(snapshot, text.rindex("%slot")).start == text.index("%slot")
    assert definition(snapshot, text.rindex("%n")).start == text.index("%n")


def test_an_attribute_that_has_become_a_clause_is_read():
    text = module(
        '%d = acc.copyin varPtr(%p : !llvm.ptr) varType(i32) dataClause(acc_copy) structured(true) name("a") -> !llvm.ptr',
        "acc.data dataOperands(%d : !llvm.ptr) {\n    acc.terminator\n  }",
    )
    snapshot = Analysis(text).snapshot
    assert directive_of(snapshot.op_at(text.index("acc.data ")), snapshot).text == "!$acc data copy(a)"


def test_no_rewrite_drops_an_unknown_clause():
    text = module(f"omp.parallel eager {END}")
    assert data_of(Analysis(text, "main").snapshot.op_at(text.index("omp.parallel"))) is None
    with pytest.raises(RefusedError) as refusal:
        lowered(Analysis(text, "main"), passes_named(["omp-to-runtime"]))
    assert "`eager` is new" in refusal.value.diagnostics[0].message


def test_against_a_later_main():
    valid = [text for text in fixture_chunks(23) if newer_llvm.run(text, release="main").outcome == "accepts"]
    results = [
        (newer_llvm.run(text, release="main").outcome, bool(errors(text)), text)
        for text in (
            *valid,
            *Mutator([text for text in valid if "  omp." in text or "  acc." in text], seed=1).mutants(150),
        )
    ]
    assert [text for outcome, has_error, text in results if outcome == "accepts" and has_error] == []
    caught = [has_error for outcome, has_error, _ in results if outcome == "rejects"]
    assert sum(caught) > 0.7 * len(caught) > 0

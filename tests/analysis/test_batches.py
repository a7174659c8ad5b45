"""Units that are verified together get the results that each gets on its own."""

import pytest

from omp_acc_lsp.analysis import batches, check_results, module_updates
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.rules import context
from omp_acc_lsp.rules.fixes.budget import MAX_PER_UNIT
from omp_acc_lsp.rules.lints import control_flow
from omp_acc_lsp.text.spans import Edit, Span
from support.fixtures import fixture_chunks

FUNCTION = """\
llvm.func @f{0}(%n: i32) {{
  %step = llvm.mlir.constant(1 : i32) : i32
  %x = llvm.alloca %step x i32 : (i32) -> !llvm.ptr
  omp.parallel private(@p %x -> %mine : !llvm.ptr) {{
    omp.wsloop {{
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%step) {{
        {1}
        omp.yield
      }}
    }}
    omp.terminator
  }}
  llvm.return
}}
"""
STORE = "llvm.store %i, %mine : i32, !llvm.ptr"
FAULTS = {
    "original-instead-of-copy": "llvm.store %i, %x : i32, !llvm.ptr",
    "unresolved-symbol": "llvm.call @f() : () -> ()",
    "operand-type": "%v = llvm.load %n : i32 -> i32",
    "malformed-type": "%v = llvm.mlir.undef : !llvm.array<x>",
    "syntax-error": "omp.barrier {a = [1,]}",
}


def module_with(*bodies):
    functions = (FUNCTION.format(number, body) for number, body in enumerate([STORE, STORE, *bodies, STORE, STORE]))
    return f"omp.private {{type = private}} @p : i32\n{''.join(functions)}"


def one_by_one(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module_updates, "batches_of", lambda _: {})
        return Analysis(text).diagnostics


@pytest.fixture
def batched(monkeypatch):
    """The units that have been given to a batch."""
    units, run = [], batches.BatchVerifier._run
    monkeypatch.setattr(batches.BatchVerifier, "_run", lambda self, batch: units.extend(batch) or run(self, batch))
    return units


def test_a_batch_finds_the_same_problems_with_the_same_fixes(batched):
    many = "\n".join([FAULTS["original-instead-of-copy"]] * (MAX_PER_UNIT + 2))
    text = module_with(*FAULTS.values(), *FAULTS.values(), many)
    found = Analysis(text).diagnostics
    assert len(batched) == text.count("llvm.func")
    assert {diagnostic.code for diagnostic in found} >= set(FAULTS)
    assert any(diagnostic.fixes for diagnostic in found)
    assert found == one_by_one(text)


def test_the_fixtures_get_the_same_results_in_batches(batched, monkeypatch):
    monkeypatch.setattr(batches, "_MIN_UNITS", 1)
    text = "// -----\n".join(fixture_chunks())
    assert Analysis(text).diagnostics == one_by_one(text)
    assert len(batched) > 20


@pytest.mark.parametrize(("old", "new"), [("@p : i32", "@p : f64"), ("@p : i32", "@q : i32"), ("@f0(", "@f(")])
def test_results_from_a_batch_follow_an_edit_elsewhere_and_its_undoing(old, new, batched):
    text = module_with(*FAULTS.values())
    analysis, start = Analysis(text), text.index(old)
    before = analysis.diagnostics
    assert batched
    analysis.edit(Edit(Span(start, start + len(old)), new))
    assert before != analysis.diagnostics == one_by_one(analysis.buffer.text)
    analysis.edit(Edit(Span(start, start + len(new)), old))
    assert analysis.diagnostics == before


def test_a_rule_that_fails_in_a_batch_is_reported_and_costs_no_other_result(batched, monkeypatch, caplog):
    text = module_with(FAULTS["unresolved-symbol"])
    monkeypatch.setattr(control_flow, "number_of", None)
    assert [diagnostic.code for diagnostic in Analysis(text).diagnostics] == ["unresolved-symbol"]
    assert batched
    assert check_results.failed_rules == {"zero-step"}
    caplog.clear()


def test_a_batch_leaves_most_findings_until_a_request_can_interrupt(monkeypatch):
    analysis = Analysis(module_with(*(f"llvm.call @g{number}() : () -> ()" for number in range(40))))
    _ = analysis.snapshot
    events, nearest = [], context._nearest_symbol
    monkeypatch.setattr(context, "_nearest_symbol", lambda *arguments: events.append("x") or nearest(*arguments))
    analysis.on_progress = lambda _: events.append(" ")
    assert len(analysis.diagnostics) == events.count("x") == 40
    assert max(map(len, "".join(events).split())) == batches._MAX_FINDINGS


def test_batches_shrink_before_two_processes_meet():
    units = Analysis(module_with(*[STORE] * 996)).snapshot.modules[0].units
    first, second = ([*half.values()] for half in batches.batches_from_both_ends(units))
    sizes = [*map(len, first)]
    assert sizes == sorted(sizes, reverse=True) == [*map(len, second)]
    assert sizes[0] > 10 * sizes[-1]
    assert 400 < sum(sizes) < 500
    assert (first[0][0], second[0][0]) == (units[1], units[-1])

"""A fault is reported once, where it first appears, and a valid dump is clean."""

import random

import pytest

from omp_acc_lsp.analysis.dumps import faults, recent
from support.generators.pass_dumps import (
    BARRIER,
    FAULT,
    PRIVATE,
    PRIVATIZER,
    after,
    before,
    diagnostics,
    function,
    module,
)


def origins(text):
    """Returns the section, the marked text and the end of the message of each diagnostic."""
    return [
        (text.count("IR Dump", 0, one.span.start) - 1, text[slice(*one.span)], one.message.rpartition("; ")[2])
        for one in diagnostics(text)
    ]


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_a_fault_is_reported_where_it_first_appears(line_break):
    text = after("a", module(function())) + after("cse", function(FAULT)) + after("b", function(BARRIER, FAULT))
    text += after("c", module(function(BARRIER, FAULT))) + after("d", module(function(FAULT, name="g")))
    assert origins(text.replace("\n", line_break))[0] == (1, "omp.section", "introduced by `cse`")
    assert len(diagnostics(text[: text.index("IR Dump After D")])) == 1


def test_a_second_fault_of_the_same_kind_is_new():
    text = after("a", function()) + after("b", function(FAULT)) + after("c", function(FAULT, FAULT))
    assert [(section, origin) for section, _, origin in origins(text)] == [(1, "introduced by `b`"), (2, "introduced by `c`")]  # fmt: skip


def test_a_fault_that_comes_back_is_reported_again():
    text = "".join(after(name, function(*ops)) for name, ops in zip("abcd", [[], [FAULT], [], [FAULT]], strict=True))
    assert [section for section, *_ in origins(text)] == [1, 3]


def test_no_pass_is_blamed_for_the_first_state():
    assert origins(after("a", function(FAULT)))[0][2].startswith("already there after `a`")
    assert origins(before("a", function()) + before("b", function(FAULT)))[0][2] == "introduced by `a`"


def test_a_function_alone_may_use_any_symbol():
    assert diagnostics(after("a", function(PRIVATE)) + after("a", PRIVATIZER)) == []
    assert diagnostics(after("a", module(function())) + after("b", function(PRIVATE))) == []


def test_a_function_alone_is_checked_against_the_last_module():
    text = after("a", module("omp.critical.declare @p", function())) + after("b", function(PRIVATE))
    (found,) = diagnostics(text)
    assert found.code == "wrong-symbol-kind"
    assert found.related[0].span == (text.index("@p"), text.index("@p") + 2)


def test_a_pass_that_erases_a_declaration_breaks_its_users_once():
    text = after("a", module(PRIVATIZER, function(PRIVATE))) + after("b", function(PRIVATE))
    text += after("dce", module(function(PRIVATE))) + after("c", function(PRIVATE, BARRIER))
    assert origins(text + after("d", module(function(PRIVATE, BARRIER)))) == [(2, "@p", "introduced by `dce`")]


@pytest.mark.parametrize(
    ("op", "head"), [(PRIVATE, "module"), ("omp.taskwait nowait", 'module attributes {llvm.target_triple = "x"}')]
)
def test_no_pass_is_blamed_for_what_only_the_module_reveals(op, head):
    (found,) = diagnostics(after("a", function(op)) + after("b", module(function(op), head=head)))
    assert "first seen after `b`" in found.message


@pytest.mark.parametrize("is_module_scope", [False, True])
def test_a_call_may_be_changed_before_its_callee(is_module_scope):
    old, new = "func.func private @g()", "func.func private @g(!llvm.ptr)"
    caller = function("fir.call @g(%arg0) : (!llvm.ptr) -> ()")
    text = after("a", module(function("fir.call @g() : () -> ()"), old))
    text += after("b", module(caller, old), on="f") if is_module_scope else after("b", caller)
    assert diagnostics(text + after("c", module(caller, new))) == []
    (found,) = diagnostics(text + after("c", module(caller, old, function(name="h"))))
    assert (found.code, "first seen after `c`" in found.message) == ("call-signature", True)


def test_ops_without_a_symbol_and_duplicates_are_checked():
    ops = ["%0 = arith.constant 1 : i32", function(), '"a.b"(%0) : (i32) -> ()']
    text = after("a", module(*ops)) + after("b", module(*ops, function())) + after("c", "omp.wsloop {\n  a.b %9\n}")
    assert [one.code for one in diagnostics(text)] == ["redefined-symbol"]


@pytest.fixture
def texts(monkeypatch):
    """Collects the texts that are analysed."""
    found, shown = [], faults.shown
    monkeypatch.setattr(faults, "shown", lambda one, settings: found.append(one.buffer.text) or shown(one, settings))
    return found


def test_a_privatizer_under_many_names_is_analysed_once_unless_it_has_a_fault(texts):
    good = [PRIVATIZER.replace("@p", name) for name in ("@good1", "@good2")]
    bad = [f"omp.private {{type = firstprivate}} {name} : i32" for name in ("@bad1", "@bad2")]
    dump = after("a", module(*good, *bad))
    assert [dump.count("\n", 0, found.span.start) for found in diagnostics(dump)] == [4, 5]
    assert sum("@good" in text for text in texts) == 1


def test_reusing_analyses_changes_no_result(monkeypatch):
    pick = random.Random(1)
    ops = [BARRIER, FAULT, PRIVATE, "omp.flush(%9 : i32)", "omp.flush(%arg0 : !t)", "omp.flush("]
    declarations = [PRIVATIZER, "omp.critical.declare @p", "omp.critical.declare @q"]

    def state():
        functions = (function(*pick.sample(ops, 2), name=name) for name in "fg")
        return pick.choice(["", "!t = i32\n", "!t = !llvm.ptr\n"]) + module(pick.choice(declarations), *functions)

    text = "".join(after(f"p{number}", state()) for number in range(25))
    reused = diagnostics(text)
    monkeypatch.setattr(recent, "_MAX_ANALYSES", 0)
    assert len({found.code for found in reused}) > 3
    assert reused == diagnostics(text)


def test_repeated_text_is_analysed_once(texts):
    states = [module(function(*ops), function(BARRIER, name="g")) for ops in ([], [], [BARRIER], [BARRIER])]
    diagnostics("".join(after(name, state) for name, state in zip("abcd", states, strict=True)))
    assert [sum(name in text for text in texts) for name in ("@f", "@g")] == [2, 1]


@pytest.mark.parametrize(
    "message",
    [
        "a.f90:7:3: error: no",
        "\x1b[1ma.f90:7:3: \x1b[0m\x1b[0;1;31merror: \x1b[0m\x1b[1mno\x1b[0m",
        'error: loc("a.f90":7:3): no',
        'loc("a.f90":7:3): error: no',
        'x.mlir:1:1: error: no\n  omp.flush // x.mlir:1:1: error: no\n  ^\nx.mlir:1:1: note: see current operation: "omp.flush"() : () -> ()',
    ],
)
def test_a_tools_message_is_linked_to_its_op(message):
    state = function(f'{BARRIER} loc("a.f90":6:3)', 'omp.flush loc("a.f90":7:3)')
    text = f"{after('a', function())}{message}\n{after('b', state, failed=True)}"
    found, failure = diagnostics(text)
    assert (found.severity, found.message, failure.code) == ("info", "the tool's error: no", "failed-pass")
    assert found.related[0].span.start == text.rindex("omp.flush")


def test_a_message_is_not_linked_to_one_of_several_ops():
    (found,) = diagnostics(after("a", function(BARRIER, BARRIER)) + "a.mlir:1:1: error: 'omp.barrier' op no\n")
    assert found.related == ()


def test_a_section_that_is_cut_off_has_no_errors():
    text = after("a", function(PRIVATE))
    assert [one.code for one in diagnostics(text + text[:-20])] == ["incomplete-section"]


def test_regions_that_the_printer_skipped_are_no_fault():
    assert diagnostics(after("a", "func.func @f() {...}") + after("b", "module {...}")) == []


def test_a_crash_is_shown():
    (found,) = diagnostics(after("a", function()) + "Stack dump:\n0.\tProgram arguments: flang\n")
    assert (found.code, "crashed" in found.message) == ("tool-message", True)


def test_a_fault_in_a_nested_pass_names_the_pass_that_runs_it():
    ((_, _, origin),) = origins(after("a", function()) + after("llvm-add-comdats", function(FAULT)))
    assert origin == "introduced by `fir-to-llvm-ir`, or by `llvm-add-comdats`, which it runs"

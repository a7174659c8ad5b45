"""A fix puts an exit op where it runs once for each entry, and adds no race."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import fix_all
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.text.spans import apply_edits
from rules.fixes.helpers import check_valid, fixes_of, function, titles
from support.marks import findings

pytestmark = pytest.mark.also_with_llvm

T = "memref<f32>"
ON_Q = "async(%q : i32)"
HOST_READ = f"%v = memref.load %x[] : {T}"
WAIT = "Wait for the queue with `acc.wait`"
MOVE = "Use the construct's `async`"


def program(*lines):
    return function("\n".join(lines), f"%x: {T}, %q: i32, %r: i32, %c: i1, %n: index, %f: f32")


def entry(queue=""):
    return f"%d = acc.copyin varPtr(%x : {T}) {queue} -> {T} {{dataClause = #acc<data_clause acc_copy>}}"


def serial(queue=""):
    return f"acc.serial dataOperands(%d : {T}) {queue} {{\n  acc.yield\n}}"


def copyout(queue=""):
    parts = [f"acc.copyout accPtr(%d : {T})", queue, f"to varPtr(%x : {T}) {{dataClause = #acc<data_clause acc_copy>}}"]
    return " ".join(filter(None, parts))


def loop(body):
    return f"scf.for %i = %n to %n step %n {{\n{body}\n}}"


def branches(then, otherwise):
    return f"scf.if %c {{\n{then}\n}} else {{\n{otherwise}\n}}"


def check_unsafe_fix(before, after):
    assert fix_all(Analysis(before), Settings()) is None
    assert fix_all(Analysis(before), Settings(), unsafe=True).analysis.buffer.text == after
    assert [found.message for found in findings(after) if found.severity == "warning"] == []
    check_valid(after)


@pytest.mark.parametrize(
    "body",
    [
        serial(),
        loop(serial()),
        branches(serial(), serial()),
        branches(loop(serial()), ""),
        serial() + "\n" + loop(serial()),
    ],
)
def test_the_exit_op_goes_in_the_block_of_the_entry_op(body):
    check_unsafe_fix(program(entry(), body, HOST_READ), program(entry(), body, copyout(), HOST_READ))


def test_an_entry_op_in_a_loop_gets_its_exit_op_there():
    check_unsafe_fix(program(loop(f"{entry()}\n{serial()}")), program(loop(f"{entry()}\n{serial()}\n{copyout()}")))


@pytest.mark.parametrize(
    "body",
    [
        f"cf.cond_br %c, ^use, ^end\n^use:\n{serial()}\ncf.br ^end\n^end:",
        f"cf.br ^again\n^again:\n{serial()}\ncf.cond_br %c, ^again, ^end\n^end:",
        f'"other.scope"() ({{\n{serial()}\n"other.return"() : () -> ()\n}}) : () -> ()',
        loop(f"{serial(ON_Q)}\nacc.wait"),
        f"{serial(ON_Q)}\n{serial('async(%r : i32)')}",
    ],
)
def test_no_exit_op_is_offered_when_its_place_is_uncertain(body):
    text = program(entry(), body)
    assert "missing-exit-op" in [found.code for found in findings(text)]
    assert "Add `acc.copyout`" not in titles(text)


def test_the_exit_op_waits_for_an_async_construct():
    text = program(entry(), serial(ON_Q))
    (fix,) = fixes_of(text)
    assert not fix.is_preferred
    assert apply_edits(text, fix.edits) == program(entry(), serial(ON_Q), copyout(ON_Q))


def test_an_early_exit_op_is_not_moved_into_a_loop():
    text = program(entry(), copyout(), loop(serial()))
    (fix,) = fixes_of(text)
    assert apply_edits(text, fix.edits) == program(entry(), loop(serial()), copyout())


def test_a_copyin_stays_synchronous_if_the_host_goes_on_to_write():
    text = program(entry(), f"memref.store %f, %x[] : {T}", serial(ON_Q), copyout(ON_Q), "acc.wait")
    assert [(found.code, found.fixes) for found in findings(text)] == [("async-mismatch", ())]


@pytest.mark.parametrize(
    "rest", ["", f"{HOST_READ}\nacc.wait", "acc.wait(%r : i32)", "acc.wait async", "acc.wait if(%c)"]
)
def test_a_copyout_that_the_host_relies_on_gets_a_wait(rest):
    start = entry(ON_Q), serial(ON_Q)
    text = program(*start, copyout(), rest)
    assert titles(text) == [WAIT]
    check_unsafe_fix(text, program(*start, "acc.wait(%q : i32)", copyout(), rest))


@pytest.mark.parametrize("wait", ["acc.wait", "acc.wait(%r, %q : i32, i32)"])
def test_a_copyout_that_is_awaited_joins_the_queue(wait):
    start = entry(ON_Q), serial(ON_Q)
    text = program(*start, copyout(), wait, HOST_READ)
    assert titles(text) == [MOVE, WAIT]
    check_unsafe_fix(text, program(*start, copyout(ON_Q), wait, HOST_READ))


@pytest.mark.parametrize(("around", "is_offered"), [("single", True), ("single nowait", False), ("task", False)])
def test_no_exit_op_follows_a_region_that_may_still_run(around, is_offered):
    text = check_valid(program(entry(), f"omp.{around} {{", serial(), "omp.terminator", "}"))
    assert ("Add `acc.copyout`" in titles(text)) == is_offered

"""Every feature takes the pointee of `!fir.ref<i32, volatile>` to be `i32`."""

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering.emitter.expansion import expansion_at
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.marks import findings, marked

VOLATILE = "!fir.ref<i32, volatile>"
BODY = "{\n    omp.terminator\n  }"


def function(body, before=""):
    return f"{before}func.func @f(%x: {VOLATILE}, %n: i32, %wide: i64) {{\n  {body}\n  return\n}}\n"


def at_cursor(body):
    text, cursor, _ = marked(function(body))
    return Snapshot(text, bundled(22)), cursor


def codes(text):
    return [diagnostic.code for diagnostic in findings(text)]


def expanded(directive):
    snapshot, cursor = at_cursor(f"// ‸!$acc {directive}")
    return apply_edits(snapshot.text, expansion_at(snapshot, Buffer(snapshot.text), cursor).edits)


def with_new_reduction():
    text = function(f"omp.parallel reduction(byref @sum %x -> %own : {VOLATILE}) {BODY}")
    return apply_edits(text, findings(text)[0].fixes[0].edits)


def test_hover_on_a_load():
    assert "%v : i32\n" in hover(*at_cursor(f"%‸v = fir.load %x : {VOLATILE}")).markdown


def test_completion_of_a_variable_type():
    assert complete(*at_cursor(f"%m = omp.map.info var_ptr(%x : {VOLATILE}, ‸")).items[0].label == "i32"


def test_an_atomic_write_is_checked_against_the_pointee():
    assert codes(function(f"omp.atomic.write %x = %n : {VOLATILE}, i32")) == []
    assert codes(function(f"omp.atomic.write %x = %wide : {VOLATILE}, i64")) != []


def test_a_mapper_for_the_pointee_fits():
    mapper = """omp.declare_mapper @m : TYPE {
^bb0(%v: !fir.ref<TYPE>):
  %all = omp.map.info var_ptr(%v : !fir.ref<TYPE>, TYPE) map_clauses(to) capture(ByRef) -> !fir.ref<TYPE>
  omp.declare_mapper.info map_entries(%all : !fir.ref<TYPE>)
}
"""
    box = "!fir.box<i32, volatile>"
    body = f"""%b = fir.alloca {box}
  %m = omp.map.info var_ptr(%b : !fir.ref<{box}>, {box}) map_clauses(to) capture(ByRef) mapper(@m) -> !fir.ref<{box}>
  omp.target_enter_data map_entries(%m : !fir.ref<{box}>)"""
    assert codes(function(body, mapper.replace("TYPE", "i32"))) == []
    assert codes(function(body, mapper.replace("TYPE", "i64"))) != []


def test_a_directive_loads_and_copies_the_pointee():
    assert "async(%x_value : i32)" in expanded("wait async(x)")
    assert "fir.alloca i32\n" in expanded("serial firstprivate(x)")


def test_a_new_reduction_combines_the_pointee():
    assert "arith.addi %a, %b : i32\n" in with_new_reduction()


@pytest.mark.parametrize(
    "write", [lambda: expanded("wait async(x)"), lambda: expanded("serial firstprivate(x)"), with_new_reduction]
)
def test_llvm_accepts_what_we_write(write):
    llvm.printed(write(), "--strict-fir-volatile-verifier")

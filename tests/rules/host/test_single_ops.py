"""The rules that depend only on an op's own types. The cases are in `ops.txt`."""

import re
from pathlib import Path

import pytest

from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.analysis.document import Analysis
from support import differential, llvm
from support.marks import findings

CASES = re.findall(r"(?m)^([^#\s].*)\n(?:  ([\w-]+): (.*))?", Path(__file__).with_name("ops.txt").read_text("utf-8"))


def module_with(op):
    """Returns a function that has the op's operands as its parameters, with the types that the op states."""
    (unit,) = Analysis(op, 22).snapshot.chunks[0].modules[0].units
    parameters = ", ".join(f"{use.spelling}: {use.stated_type}" for use in unit.ops[0].uses)
    return f"func.func @f({parameters}) {{\n  {op}\n  return\n}}\n"


@pytest.mark.parametrize(("op", "code", "phrase"), CASES, ids=[case[0][:50] for case in CASES])
def test_an_op(op, code, phrase):
    found = [d for d in findings(module_with(op)) if d.code != "reversed-cast"]  # LLVM's verifier accepts those
    assert [(d.severity, d.code) for d in found] == [("error", code)] * bool(code), [d.message for d in found]
    assert all(phrase in d.message for d in found), found[0].message


@pytest.mark.parametrize("release", [pytest.param(one, marks=[pytest.mark.slow] * (one != 22)) for one in RELEASES])
def test_llvm_agrees(release):
    cases = sorted(
        (case for case in CASES if release == 22 or not llvm.uses_fir(case[0])), key=lambda case: "fir." in case[0]
    )
    texts = [module_with(op) for op, _, _ in cases]
    for text, (op, code, _), is_refused in zip(texts, cases, differential.refusals(texts, release), strict=True):
        assert is_refused == bool(code) or release != 22, op
        assert is_refused or not [d for d in findings(text, release) if d.severity == "error"], op


@pytest.mark.also_with_llvm
def test_a_mask_of_another_rank():
    text = module_with("hlfir.sum %a mask %b : (!hlfir.expr<?xf32>, !hlfir.expr<?x?x!fir.logical<4>>) -> f32")
    assert [d.code for d in findings(text)] == ["invalid-intrinsic"]
    llvm.assert_verifier("crashes", text)


def test_a_type_that_we_do_not_know_is_not_judged():
    assert findings(module_with("fir.convert %a : (!other.handle) -> f32")) == []


def test_aliases_are_followed():
    text = "!wide = i64\n" + module_with("arith.extsi %a : !wide to i32")
    assert [d.code for d in findings(text)] == ["invalid-cast"]

"""No edit fuses two tokens, or defines a name that the module already has."""

import re
from contextlib import suppress
from functools import cache

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import edits_of, fix_all
from omp_acc_lsp.analysis.reporting.reference import entries
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.conversion import conversion_at
from omp_acc_lsp.ide.rename import RenameError, rename
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.lowering.emitter.expansion import expansion_at
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered
from omp_acc_lsp.text.spans import Edit, apply_edits
from support import llvm
from support.differential import refusals
from support.fixtures import chunks
from support.marks import findings, marked
from support.tools import ROOT, llvm_is_enabled

VALUE = re.compile(r"%(?:[0-9]+|[A-Za-z_$.-][\w$.-]*)")
TOKEN = re.compile(r'"[^"\n]*"|[%^#!](?:[0-9]+|[A-Za-z_$.-][\w$.-]*)|@?[A-Za-z_][\w$.]*|[0-9]+|\S')

TIGHT = """\
!0 = !llvm.ptr
omp.private {type = firstprivate} @p : i32 copy {
^0(%0: !0, %1: !0):
  %2 = llvm.load %0 : !0->i32
  llvm.store %2, %1 : i32, !0
  omp.yield(%1 : !0)
}
llvm.func @"a b"()attributes {sym_visibility = "private"}
llvm.func @f(%0: !0, %1: i32) {
  omp.parallel private(@p %0->%2 : !0) {
    llvm.br ^1^1:
    omp.terminator
  }
  llvm.br ^2
^2:
  llvm.return
}
"""
OPENACC = """\
func.func @f(%x: memref<f32>, %c: i1) {
  %d = acc.copyin varPtr(%x : memref<f32>) -> memref<f32>
  acc.enter_data if(%c) dataOperands(%d : memref<f32>)
  acc.serial dataOperands(%d : memref<f32>) {
    %v = memref.load %x[] : memref<f32>
    acc.yield
  }
  return
}
"""
OFFLOAD = """\
omp.declare_mapper @m : i32 {
^entry(%x: !llvm.ptr):
  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%map : !llvm.ptr)
}
llvm.func @g() {
  llvm.return
}
llvm.func @f() {
  omp.target {
    llvm.call @g() : () -> ()
    omp.terminator
  }
  llvm.return
}
"""


def tight(text):
    """Numbers the values, and returns the text with and without the space after each."""
    numbers = {}
    text = VALUE.sub(lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", text)
    return text, re.sub(r"(%[0-9]+|\)) +(?=[a-z-])", r"\1", text)


def with_module_values(text, names, *, is_nested=False):
    values = "".join(f"{name} = llvm.mlir.constant(0 : i32) : i32\n" for name in sorted(names))
    return values + (f"module {{\n{text}\n}}\n" if is_nested else text)


def new_names(before, after):
    return set(VALUE.findall(after)) - set(VALUE.findall(before))


def fixed_texts(text):
    analysis = Analysis(text, 22)
    fixes = (fix for found in analysis.diagnostics for fix in found.fixes)
    return [apply_edits(text, edits_of(fix, analysis.buffer)) for fix in fixes]


def passed(text, name):
    with suppress(RefusedError):
        return lowered(Analysis(text, 22), [all_passes()[name]]).text
    return text


@cache
def invalid_texts():
    more = [
        "func.func @f(%n: i32) {\n omp.target host_eval(%n -> %h : i32) {\n omp.teams num_teams(%n : i32 to %n : i32) {\n omp.terminator\n }\n omp.terminator\n }\n return\n}\n",
        "func.func @f(%x: memref<i32>) {\n omp.target {\n omp.parallel private(@p %x -> %y : memref<i32>) {\n omp.terminator\n }\n omp.terminator\n }\n return\n}\n",
        "func.func @f(%x: !llvm.ptr) {\n omp.target {\n %v = llvm.load %x : !llvm.ptr -> i32\n omp.terminator\n }\n return\n}\n",
        "func.func @f(%x: !llvm.ptr) {\n omp.target_data use_device_ptr(%x : !llvm.ptr) {\n omp.terminator\n }\n return\n}\n",
    ]
    return [*more, *(entry.version("-") for entry in entries() if entry.is_from_verifier and entry.example)]


@cache
def examples():
    texts = (chunk for file in sorted((ROOT / "examples").rglob("*.mlir")) for chunk in chunks(file.read_text()))
    return [re.sub(r"//.*", "", text) for text in (*texts, OPENACC, OFFLOAD, TIGHT.replace("->", " -> "))]


# ---- Tokens


@pytest.mark.parametrize(("old", "new"), [("%0->", "x"), ("!0->", "word"), ("^1^", "next"), ('@"a b"', "ab")])
@pytest.mark.also_with_llvm
def test_a_rename(old, new):
    renamed = apply_edits(TIGHT, rename(Analysis(TIGHT).snapshot, TIGHT.index(old) + 1, new))
    assert renamed != TIGHT
    assert findings(renamed) == findings(TIGHT) == []
    if llvm_is_enabled():
        assert llvm.printed(renamed) == llvm.printed(TIGHT).replace(old, f"@{new}")


def test_a_completion_before_an_arrow():
    text, cursor, _ = marked("llvm.func @f(%x: !llvm.ptr) {\n  omp.parallel private(@p %‸->%y : !llvm.ptr) {\n  }\n}")
    found = complete(Analysis(text).snapshot, cursor)
    assert "(@p %x ->%y :" in apply_edits(text, [Edit(found.span, found.items[0].plain_text())])


def test_a_conversion():
    text = 'func.func @f() {\n  "omp.barrier"() : () -> ()return\n}\n'
    converted = apply_edits(text, conversion_at(Analysis(text).snapshot, text.index("omp")).edits)
    assert "omp.barrier return" in converted


def test_fixes_do_the_same_without_spaces():
    count = 0
    for spaced, packed in map(tight, invalid_texts()):
        results = [[TOKEN.findall(result) for result in fixed_texts(text)] for text in (spaced, packed)]
        assert results[0] == results[1], packed
        count += len(results[0])
    assert count > 30


@pytest.mark.parametrize("name", all_passes())
def test_a_pass_does_the_same_without_spaces(name):
    pairs = [(spaced, packed) for spaced, packed in map(tight, examples()) if passed(spaced, name) != spaced]
    assert pairs, "no text of `examples()` is changed by this pass: add one"
    for spaced, packed in pairs:
        assert TOKEN.findall(passed(packed, name)) == TOKEN.findall(passed(spaced, name))


# ---- Names


@pytest.mark.parametrize("is_nested", [False, True])
def test_fixes_avoid_the_values_of_the_module(is_nested):
    count = 0
    for text in invalid_texts():
        if names := set().union(*(new_names(text, result) for result in fixed_texts(text))):
            for result in fixed_texts(with_module_values(text, names, is_nested=is_nested)):
                count += 1
                assert all(
                    result.count(f"{name} ") == len(re.findall(rf"{name}\b(?![$.-])", result)) == 1 for name in names
                ), result
    assert count > 5


LAUNCH = """\
omp.target {
  %teams = arith.constant 4 : i32
  omp.teams num_teams(to %teams : i32) {
    omp.terminator
  }
  omp.terminator
}
"""
WITHOUT_ARGUMENT = """\
"omp.parallel"(%x) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>, private_syms = [@p]}> ({
  BODY
  omp.terminator
}) : (!llvm.ptr) -> ()
"""


def in_function(body, name="f"):
    return f"func.func @{name}(%x: !llvm.ptr) {{\n{body}  return\n}}\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (in_function(LAUNCH * 3), 6),
        (LAUNCH * 2 + in_function(LAUNCH), 6),
        (in_function(LAUNCH) + in_function(LAUNCH, "g"), 2),
        (
            "omp.private {type = private} @p : i32\n"
            + in_function(WITHOUT_ARGUMENT.replace("BODY", WITHOUT_ARGUMENT.replace("BODY", ""))),
            2,
        ),
    ],
    ids=["function", "module", "two functions", "nested"],
)
@pytest.mark.also_with_llvm
def test_fixes_that_are_applied_together_choose_different_names(text, names):
    result = fix_all(Analysis(text, 22), Settings(), unsafe=True).analysis.buffer.text
    assert len(new_names(text, result)) == names
    llvm.assert_verifier("accepts", result)


@pytest.mark.also_with_llvm
def test_a_new_value_of_the_module_avoids_those_of_its_functions():
    target = (
        '%x = "a.b"() : () -> memref<i32>\nomp.target {\n  %v = memref.load %x[] : memref<i32>\n  omp.terminator\n}\n'
    )
    (result,) = fixed_texts(target + "func.func @f(%map_x: i32) {\n  return\n}\n")
    assert findings(result) == []
    llvm.assert_verifier("accepts", result)


@pytest.mark.parametrize("name", all_passes())
@pytest.mark.also_with_llvm
def test_a_pass_avoids_the_values_of_the_module(name):
    changed = [(text, passed(text, name)) for text in examples() if not re.search(r"(?m)^[#!]", text)]
    results = [
        passed(with_module_values(text, new_names(text, result), is_nested=is_nested), name)
        for text, result in changed
        if result != text
        for is_nested in (False, True)
    ]
    assert results, "no text of `examples()` is changed by this pass: add one"
    assert [found.message for text in results for found in findings(text) if found.severity == "error"] == []
    if llvm_is_enabled():
        assert not any(refusals(results, 22))


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.also_with_llvm
def test_the_emitter_avoids_the_values_of_the_module(is_nested):
    def expanded(text):
        analysis = Analysis(text, 22)
        return apply_edits(text, expansion_at(analysis.snapshot, analysis.buffer, text.index("#pragma")).edits)

    text = "func.func @f(%a: memref<8xf32>, %s: memref<f32>) {\n  // #pragma acc parallel loop copy(a[0:4]) reduction(+:s)\n  return\n}\n"
    names = new_names(text, expanded(text))
    assert names
    result = expanded(with_module_values(text, names, is_nested=is_nested))
    assert findings(result) == []
    llvm.assert_verifier("accepts", result)


@pytest.mark.also_with_llvm
def test_a_rename_avoids_the_values_of_the_module():
    text = with_module_values("func.func @f(%x: i32) {\n  return\n}\n", ["%shared"], is_nested=True)
    for old, new in (("%x", "shared"), ("%shared", "x")):
        with pytest.raises(RenameError, match="already defined"):
            rename(Analysis(text).snapshot, text.index(old) + 1, new)

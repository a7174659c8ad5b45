"""The lints and the fixes on the forms of LLVM 23. `agreement/test_matrices_23.py` covers its errors."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting import reference
from omp_acc_lsp.analysis.reporting.fixing import port_all
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.marks import findings

pytestmark = pytest.mark.also_with_llvm

LOOP = "omp.loop_nest (%i) : i32 = (%b) to (%b) step (%b) {\n$\nomp.yield\n}"
# `untranslatable` speaks only of releases in which a translation was run.
LINTS = [
    pytest.param(entry, id=entry.code)
    for entry in reference.entries()
    if entry.example
    and entry.is_from_verifier
    and entry.severity != "error"
    and entry.code not in ("untranslatable", "taskloop-step")
]


def ported(text):
    fixed = port_all(Analysis(text, 23))
    return fixed.analysis.buffer.text if fixed else text


def function(body):
    return f"func.func @f(%x: !llvm.ptr, %b: i32, %w: index) {{\n{body}\nreturn\n}}\n"


def task_loop(body="", clause="", mark="{omp.combined}"):
    wrapper = f"omp.taskloop.wrapper {{\n{LOOP.replace('$', body)}\n}}"
    return f"omp.taskloop.context {clause} {{\n{wrapper}\nomp.terminator\n}} {mark}"


def spmd_kernel(before=""):
    parallel = f"omp.parallel {{\nomp.wsloop {{\n{LOOP.replace('$', '')}\n}}\nomp.terminator\n}} {{omp.combined}}"
    return f"omp.target kernel_type(spmd) {{\n{before}\n{parallel}\nomp.terminator\n}} {{omp.combined}}"


@pytest.mark.parametrize("entry", LINTS)
def test_the_example_of_a_lint_is_still_found_once_it_is_ported(entry):
    wrong, right = (ported(entry.version(sign)) for sign in "-+")
    assert entry.code in [d.code for d in Analysis(wrong, 23).diagnostics]
    assert findings(right, 23) == []
    llvm.assert_verifier("accepts", right, release=23)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (task_loop("omp.barrier"), "partial-barrier"),
        ("omp.single {\nomp.scope {\nomp.terminator\n}\nomp.terminator\n}", "partial-barrier"),
        ("omp.scope {\nacc.terminator\n}", "stray-terminator"),
        (
            task_loop("llvm.store %i, %x : i32, !llvm.ptr", "private(@p %x -> %mine : !llvm.ptr)"),
            "original-instead-of-copy",
        ),
    ],
)
def test_a_lint_knows_the_new_ops(body, code):
    text = "omp.private {type = private} @p : i32\n" + function(body)
    assert [(d.severity, d.code) for d in findings(text, 23)] == [("warning", code)]
    llvm.assert_verifier("accepts", text, release=23)


def test_a_typo_in_a_map_type_gets_the_word_of_23():
    text = function(
        "%m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(attach_nevr) capture(ByRef) -> !llvm.ptr"
    )
    [found] = findings(text, 23)
    assert (found.code, "did you mean `attach_never`" in found.message) == ("unknown-map-type", True)
    llvm.assert_verifier("accepts", text, release=23)


@pytest.mark.parametrize(
    ("body", "code", "title"),
    [
        (task_loop(mark=""), "combined-marker", "Add `omp.combined`"),
        ("omp.workshare {\nomp.terminator\n} {omp.combined}", "combined-marker", "Remove `omp.combined`"),
        (spmd_kernel(), "isolated-value", "Pass `%b` through `host_eval`"),
        (spmd_kernel("%c = arith.constant 1 : i32").replace("%b", "%c"), "kernel-type", "Pass through `host_eval`"),
        (
            "omp.target kernel_type(generic) {\n%v = llvm.load %x : !llvm.ptr -> i32\nomp.terminator\n}",
            "isolated-value",
            "Map `%x`",
        ),
        (
            task_loop("llvm.store %i, %y : i32, !llvm.ptr", "private(@new %x -> %y : !llvm.ptr)"),
            "unresolved-symbol",
            "Create",
        ),
        (
            "%all = omp.iterator(%i) = (%w to %w step %w) {\n%y = llvm.mlir.zero : !llvm.ptr\n} -> !omp.iterated<!llvm.ptr>",
            "missing-terminator",
            "Add `omp.yield` of `%y`",
        ),
    ],
)
def test_a_fix_writes_what_23_accepts(body, code, title):
    text = function(body)
    llvm.assert_verifier("rejects", text, release=23)
    found = findings(text, 23)[0]
    assert (found.severity, found.code) == ("error", code)
    fix = next(fix for fix in found.fixes if fix.title.startswith(title))
    result = apply_edits(text, fix.edits)
    assert findings(result, 23) == []
    llvm.assert_verifier("accepts", result, release=23)


@pytest.mark.parametrize("release", [22, 23])
def test_no_omp_op_works_on_the_type_token(release):
    text = "omp.private {type = private} @p : token\n"
    assert [d.code for d in findings(text, release)] == ["operand-type"]
    llvm.assert_verifier("rejects", text, release=release)


@pytest.mark.parametrize("release", [22, 23])
def test_the_parser_ignores_a_collapse_below_one(release):
    text = function("omp.wsloop {\n" + LOOP.replace("$", "").replace(" {", " collapse(0) {") + "\n}")
    assert [(d.severity, d.code) for d in findings(text, release)] == [("warning", "attribute-range")]
    llvm.assert_verifier("accepts", text, release=release)


@pytest.mark.parametrize("release", [22, 23])
def test_the_parser_ignores_device_types_beside_operands(release):
    text = function("acc.serial async([#x.y], %b : i32) {\nacc.yield\n}")
    assert [(d.severity, d.code) for d in findings(text, release)] == [("warning", "attribute-kind")]
    llvm.assert_verifier("accepts", text, release=release)


def test_a_malformed_type_that_cannot_be_compared_is_reported():
    text = "func.func @f(%a: memref<f32>) {\nomp.flush(%a : memref<f32 f32>)\nreturn\n}"
    assert [d.code for d in findings(text, 23)] == ["malformed-type"]
    llvm.assert_verifier("rejects", text, release=23)

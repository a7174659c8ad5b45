import random
import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering import pipeline
from omp_acc_lsp.lowering.pipeline import RefusedError, passes_named
from support import flang, llvm, samples
from support.marks import marked

PASS = "omp-mark-declare-target"
NOHOST = "omp.declare_target = #omp.declaretarget<device_type = (nohost), capture_clause = (to), automap = false>"


def lowered(text, at=None):
    return pipeline.lowered(Analysis(text), passes_named([PASS]), at=at).text


def assert_same_as_fir_opt(text):
    def printed(module, *flags):
        result = llvm.run("fir-opt", module, "--mlir-print-op-generic", *flags)
        assert result.outcome == "accepts", result.stderr
        return result.output

    assert printed(lowered(text)) == printed(text, f"--{PASS}")


def call_graph(seed):
    """Functions that call each other at random, from marked functions, target regions and a reduction."""
    choose = random.Random(seed)

    def calls():
        return "".join(
            f"{choose.choice(['func', 'fir'])}.call @f{choose.randrange(9)}() : () -> ()\n"
            for _ in range(choose.randrange(3))
        )

    text = f"""omp.declare_reduction @sum : i32 init {{\n^entry(%a: i32):\n{calls()}omp.yield(%a : i32)\n}}
        combiner {{\n^entry(%a: i32, %b: i32):\nomp.yield(%a : i32)\n}}\n"""
    reduction = (
        "%x = llvm.mlir.zero : !llvm.ptr\nomp.parallel reduction(@sum %x -> %y : !llvm.ptr) {\nomp.terminator\n}\n"
    )
    for number in range(9):
        device, capture = choose.choice(["host", "nohost", "any"]), choose.choice(["to", "enter"])
        mark = f"omp.declare_target = #omp.declaretarget<device_type = ({device}), capture_clause = ({capture}), automap = {choose.choice(['true', 'false'])}>"
        attributes = choose.choice(["", "", "attributes {a.b, z.y = 1}", f"attributes {{{mark}}}"])
        body = calls() + choose.choice(["", "", "", reduction, f"omp.target {{\n{calls()}omp.terminator\n}}\n"])
        text += f"func.func @f{number}() {attributes} {{\n{body}return\n}}\n"
    return text


@pytest.mark.parametrize("seed", range(25))
def test_random_call_graphs_are_marked_as_fir_opt_marks_them(seed):
    text = call_graph(seed)
    assert_same_as_fir_opt(llvm.run("fir-opt", text, "--mlir-print-op-generic").output if seed % 3 == 0 else text)


def test_random_call_graphs_are_marked_as_mlir_opt_23_marks_them():
    graphs = "// -----\n".join(map(call_graph, range(15))).replace("fir.call", "func.call")
    text = graphs.replace("omp.target ", "omp.target kernel_type(generic) ")
    ours = llvm.printed(lowered(text), "--split-input-file", release=23)
    assert ours == llvm.printed(text, "--split-input-file", f"--{PASS}", release=23)
    assert ours != llvm.printed(text, "--split-input-file", release=23)


@pytest.mark.parametrize("program", [p for p in flang.programs("openmp") if "target" in p.id])
def test_flang_output_is_marked_as_fir_opt_marks_it(program):
    # flang has run the pass already, so the marks that it can have added are taken off first.
    assert_same_as_fir_opt(
        re.sub(r"omp\.declare_target = #omp\.declaretarget<device_type = \(nohost\)[^>]*>", "a.b", flang.hlfir(program))
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("llvm.func @g()  // a comment", f"llvm.func @g() attributes {{{NOHOST}}}  // a comment"),
        ("llvm.func @g() loc(unknown)", f"llvm.func @g() attributes {{{NOHOST}}} loc(unknown)"),
        ("llvm.func @g() attributes {}", f"llvm.func @g() attributes {{{NOHOST}}}"),
        ("llvm.func @g() attributes {a.b}", f"llvm.func @g() attributes {{a.b, {NOHOST}}}"),
        (
            "llvm.func @g() attributes {a.b, z.y} {\r\n llvm.return }",
            f"llvm.func @g() attributes {{a.b, {NOHOST}, z.y}} {{\r\n llvm.return }}",
        ),
    ],
)
def test_only_the_mark_is_added(before, after):
    kernel = "\nomp.target {\n  llvm.call @g() : () -> ()\n  omp.terminator\n}\n"
    assert lowered(before + kernel) == after + kernel


def test_only_the_chunk_at_the_cursor_counts():
    chunk = "llvm.func @g()\nomp.target {\n  llvm.call @g() : () -> ()\n  omp.terminator\n}\n"
    text, cursor, _ = marked(f"{chunk}// -----\n‸{chunk}// -----\nomp.oops\n")
    assert [NOHOST in part for part in lowered(text, at=cursor).split("// -----")] == [False, True, False]
    with pytest.raises(RefusedError) as refusal:
        lowered(text)
    assert [diagnostic.code for diagnostic in refusal.value.diagnostics] == ["unknown-op"]


@pytest.mark.also_with_llvm
def test_release_21_gets_a_mark_that_it_can_read():
    marked = pipeline.lowered(Analysis(samples.OFFLOAD, 21), passes_named([PASS])).text
    assert "device_type = (nohost)" in marked
    llvm.assert_verifier("accepts", marked, release=21)

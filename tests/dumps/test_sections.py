"""Headers, the ends of sections, and what is a dump at all."""

import io

import pytest

from omp_acc_lsp.dumps import sections, streams
from omp_acc_lsp.dumps.detection import is_dump
from omp_acc_lsp.dumps.headers import Header, header_on
from omp_acc_lsp.dumps.sections import SectionTooLongError, sections_in, streamed
from support.generators.pass_dumps import BARRIER, PRIVATE, PRIVATIZER, after, function, module

HEADER = "// -----// IR Dump After CSE (cse) //----- //\n"
TWO = after("cse", function(BARRIER)) + after("dce", module(function()))


@pytest.mark.parametrize(
    ("words", "header"),
    [
        ("After CSE (cse)", Header("After", "CSE", "cse")),
        ("Before CSE (cse)", Header("Before", "CSE", "cse")),
        ("After CSE Failed (cse)", Header("After", "CSE", "cse", True)),
        ("After CSE (cse) ('func.func' operation: @a (b): c)", Header("After", "CSE", "cse", False, "func.func", "a (b): c")),
        ("After CSE (cse) ('builtin.module' operation)", Header("After", "CSE", "cse", False, "builtin.module")),
        ("After Fortran::lower::VerifierPass ()", Header("After", "Fortran::lower::VerifierPass", "")),
        ("After (anonymous namespace)::Mine (mine)", Header("After", "(anonymous namespace)::Mine", "mine")),
        ("After CSEPass: cse", Header("After", "CSEPass", "cse")),
        ("After APass Failed: a{b={c: (d)} e= }", Header("After", "APass", "a", True)),
        ("After My own pass: unknown<ns::Pass>", Header("After", "My own pass", "")),
        ("After {anonymous}::P: unknown<(anonymous namespace)::P>", Header("After", "{anonymous}::P", "")),
        ("After CSE", Header("After", "CSE", "")),
    ],
)  # fmt: skip
def test_header(words, header):
    assert header_on(f"// -----// IR Dump {words} //----- //") == header


@pytest.mark.parametrize(
    ("prefix", "is_header"), [("visiting foo", True), ("}", True), ("  ", False), ("// CHECK:", False), ("//", False)]
)
def test_a_header_may_follow_output_without_a_line_feed(prefix, is_header):
    assert len(sections_in(TWO + prefix + after("a", function()))) == 2 + is_header


@pytest.mark.parametrize(
    "text",
    [
        TWO,
        after("cse", function(PRIVATE)),
        "\ufeff" + TWO.replace("\n", "\r\n"),
        "\x1b[0m" + TWO,
        "$ flang a.f90\nwarning: this is new\n" + TWO,
        "a.f90:1:1: warning: unused\n" + TWO,
        TWO[TWO.index("  omp.barrier") :],
        function() + "\n" + TWO,
        "a.mlir:2:3: error: no\n  omp.wsloop {\n  ^\n",
        "a.mlir:1:1: error: no\n// RUN: mlir-opt\n^\n" + TWO,
        after("cse", module(function()), failed=True),
    ],
)
def test_a_dump_is_recognised(text):
    assert is_dump(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"// CHECK: {HEADER}{function()}",
        f"// RUN: mlir-opt %s\n{TWO}",
        f"{PRIVATIZER}\n{HEADER}{function(PRIVATE)}\n{HEADER}{function(name='g')}",
        function(HEADER),
        f"{HEADER}{module(function())}\n",
        f"{HEADER}{PRIVATIZER}\n\n{function(PRIVATE)}\n",
        f'llvm.mlir.global @s("{HEADER.strip()}")',
        '// a.mlir:2:3: error: no\n"a.b"() {c = "a.mlir:2:3: error: no"} : () -> ()',
    ],
)
def test_a_module_that_mentions_a_header_is_no_dump(text):
    assert not is_dump(text)


@pytest.mark.parametrize(
    "output", ["", "a.mlir:1:1: error: no\n", module(function()), "PLEASE submit a bug report\n #0 0x7f\n", "#a = b\n"]
)
@pytest.mark.parametrize(
    "ir", [PRIVATIZER, function(), f"#a = 1\n{module(function())} loc(#loc)\n#loc = loc(unknown)", "module {\n}\n\n{-#\n  a: {\n  }\n#-}"]
)  # fmt: skip
def test_the_ir_ends_where_other_output_starts(ir, output):
    text = after("cse", ir) + output
    (section,) = sections_in(text)
    assert (section.ir.strip(), text[slice(*section.output_span)].strip()) == (ir, output.strip())
    assert not section.is_cut_off


def test_a_section_that_stops_anywhere_in_its_op_is_cut_off():
    text = after("cse", function(PRIVATE)).rstrip()
    for end in [len(HEADER), *range(text.index("(%arg0") + 1, len(text))]:
        for crash in ("", "Stack dump:\n0.\tProgram arguments: mlir-opt\n"):
            if not (text[:end].rstrip().endswith("!llvm.ptr)") and end < text.index("omp.")):  # this is a declaration
                assert sections_in(text[:end] + crash)[0].is_cut_off, text[:end] + crash


@pytest.mark.parametrize("size", [1, 7, 50, 1000])
def test_streaming_gives_the_same_sections(size, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK_SIZE", size)
    text = f"é\n{TWO}note\n{TWO}".rstrip()
    found = streamed([("", streams.blocks_of(io.BytesIO(text.encode())))])
    whole = [(one.start, one.line, one.text) for one in sections_in(text)]
    assert [(one.start, one.line, one.text) for one in found] == whole
    assert [line for _, line, _ in whole] == [0, 1, 7, 15, 21]


def test_an_endless_section_is_refused(monkeypatch):
    monkeypatch.setattr(sections, "MAX_CHARACTERS", 1000)
    with pytest.raises(SectionTooLongError):
        list(streamed([("", iter(lambda: "output\n", None))]))

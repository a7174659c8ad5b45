import re
from textwrap import dedent

import pytest
from lsprotocol import types as lsp

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.inlay_hints import KINDS, inlay_hints
from omp_acc_lsp.text.spans import Span
from support.client import DOCUMENT, at, connected

HINT = re.compile("«.*?»")


def check(source, *kinds):
    """Hints are written into the text, between `«` and `»`."""
    wanted = dedent(source)
    text = HINT.sub("", wanted)
    for hint in reversed(inlay_hints(Analysis(text).snapshot, Span(0, len(text)), kinds or KINDS)):
        text = f"{text[: hint.offset]}«{hint.label}»{text[hint.offset :]}"
    assert text == wanted


GENERIC = """\
func.func @f(%x: !llvm.ptr, %n: i32) {
  %m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr {name = "größe"}
  "omp.target"«up to 4 B to device»(%n, %m) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, «host_eval_vars:»1, 0, 0, 0, «map_vars:»1, 0, 0>}> ({
  ^bb0(«host_eval %n ->»%a: i32, «map_entries %m ->»%b«(größe)»: !llvm.ptr, %spare: i32):
    omp.terminator
  }) : (i32, !llvm.ptr) -> ()
  return
}
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_generic_form(line_end):
    check(GENERIC.replace("\n", line_end))


@pytest.mark.parametrize(
    ("kind", "others"),
    [("blockArguments", "«[^«»]*[^>]»"), ("segmentSizes", "«[^«»]*[^:]»"), ("mappedVariables", "«[^«»]*[^)]»")],
)
def test_each_kind_alone(kind, others):
    check(re.sub(others, "", GENERIC), kind)


def test_custom_form_lacks_only_the_variable():
    check("""
        %x = fir.alloca i32 {uniq_name = "_QFEcount"}
        %m = omp.map.info var_ptr(%x : !fir.ref<i32>, i32) map_clauses(to) capture(ByRef) -> !fir.ref<i32>
        %nameless = omp.map.info var_ptr(%y : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
        omp.target map_entries(%m -> %a«(count)», %nameless -> %b : !fir.ref<i32>, !llvm.ptr) {
        }
    """)


def test_sizes_that_do_not_fit_the_op_get_no_names():
    check('"omp.parallel"(%n) <{operandSegmentSizes = array<i32: 0, 1>}> ({\n^bb0(%a: i32):\n}) : (i32) -> ()')


FAR = "\n" * 20


def test_distant_braces():
    check(f"""\
func.func @_QMkernelsPsolve() {{
  omp.target {{
    omp.teams {{
      omp.parallel {{
      }}
      scf.execute_region {{{FAR}}}
    }}«omp.teams»
  }}«omp.target (target teams)»
}}«procedure solve»
omp.declare_reduction @sum : i32 init {{
}} combiner {{{FAR}}}«combiner of @sum»
// -----
func.func @unclosed() {{{FAR}""")


def test_a_range_gets_its_own_hints_only():
    part = HINT.sub("", GENERIC).replace("    omp.terminator", FAR)
    text = f"{part}// -----\nmodule {{\n{part}}}\n"
    snapshot = Analysis(text).snapshot
    every = inlay_hints(snapshot, Span(0, len(text)), KINDS)
    for start in range(0, len(text), 7):
        wanted = [hint for hint in every if start <= hint.offset <= start + 40]
        assert inlay_hints(snapshot, Span(start, start + 40), KINDS) == wanted


async def test_through_the_protocol():
    async with connected() as editor:
        editor.open(HINT.sub("", GENERIC))
        params = lsp.InlayHintParams(text_document=DOCUMENT, range=lsp.Range(start=at(3, 0), end=at(99, 0)))
        hints = await editor.client.text_document_inlay_hint_async(params)
        assert [(hint.position, hint.label, hint.padding_left) for hint in hints] == [
            (at(3, 7), "host_eval %n ->", False),
            (at(3, 16), "map_entries %m ->", False),
            (at(3, 18), "(größe)", True),
        ]

        settings = {"omp-acc-lsp": {"inlayHints": {"blockArguments": False}}}
        editor.client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams(settings=settings))
        assert [hint.label for hint in await editor.client.text_document_inlay_hint_async(params)] == ["(größe)"]

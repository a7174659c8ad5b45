"""Small modules, and what `omp-to-runtime` makes of them."""

from textwrap import dedent

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.passes.omp_to_runtime import pass_for
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered, passes_named
from omp_acc_lsp.rules.findings import Severity
from support import llvm
from support.tools import ROOT

PROGRAMS = ROOT / "tests/lowering/to_runtime/programs"


def function(body, before=""):
    lines = "".join(f"  {line}\n" for line in dedent(body).strip().split("\n"))
    return f"{before}llvm.func @f(%x: !llvm.ptr, %n: i32, %c: i1) {{\n{lines}  llvm.return\n}}\n"


def loop(wrapper, body=""):
    return f"{wrapper} {{\n  omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {{\n    {body}\n    omp.yield\n  }}\n}}"


def region(header, body=""):
    return f"{header} {{\n{body}\n  omp.terminator\n}}"


def lower(source, release="auto"):
    """Lowers the construct at the cursor, or the whole module if there is no cursor."""
    passes = [pass_for([source.index("‸")])] if "‸" in source else passes_named(["omp-to-runtime"])
    return lowered(Analysis(source.replace("‸", ""), release), passes)


def valid(source):
    text = lower(source).text
    assert not [found.message for found in Analysis(text).diagnostics if found.severity is Severity.ERROR]
    llvm.assert_translation("accepts", text)
    return text


def refusal(source):
    """Returns the text that the pass's refusal points at, and its message."""
    with pytest.raises(RefusedError) as refused:
        lower(source)
    [error] = refused.value.diagnostics
    return source.replace("‸", "")[slice(*error.span)], error.message


BARRIER = function("omp.barrier")
MAP = "%m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr\n"

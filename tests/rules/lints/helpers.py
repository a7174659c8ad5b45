"""A line that a lint should report ends in `// severity code`, or in `// severity code: a part of the message`."""

import re
from textwrap import dedent

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.marks import findings
from support.tools import llvm_is_enabled

_MARK = re.compile(r"// ((?:warning|info) [a-z-]+)(?:: (.*))?$")

SUM = """
omp.declare_reduction @sum : i32 init {
^entry(%mold: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %sum = llvm.add %a, %b : i32
  omp.yield(%sum : i32)
}
"""
WORD = "omp.private {type = private} @word : i32\n"


def text_of(*parts):
    return "".join(dedent(part).lstrip("\n") for part in parts)


def check(*parts, release=22, in_generic_form=True):
    """Asserts that we report just the marked lines, that LLVM accepts the text, and that its generic form gets the same."""
    text = text_of(*parts)
    marks = [(number, mark) for number, line in enumerate(text.split("\n")) if (mark := _MARK.search(line))]
    found = findings(text, release)
    labels = [(text.count("\n", 0, d.span.start), f"{d.severity} {d.code}") for d in found]
    assert labels == [(number, mark[1]) for number, mark in marks], [d.message for d in found]
    for diagnostic, (_, mark) in zip(found, marks, strict=True):
        assert (mark[2] or "") in diagnostic.message
    generic = llvm.generic_form(text, release) if llvm_is_enabled() else None
    if generic and in_generic_form:
        assert sorted(f"{d.severity} {d.code}" for d in findings(generic, release)) == sorted(m[1] for _, m in marks)
    return text


def fixed(text, release=22):
    """Applies the first fix of each finding, one at a time, and asserts that we and LLVM accept the result."""
    for _ in range(10):
        fixes = [d.fixes[0] for d in findings(text, release) if d.fixes]
        if not fixes:
            break
        text = apply_edits(text, fixes[0].edits)
    assert [d.message for d in findings(text, release)] == []
    llvm.assert_verifier("accepts", text, release=release)
    return re.sub(r" *// (warning|info) .*", "", text)


def hints(text):
    return [d for d in Analysis(text, 22).diagnostics if d.code == "unused-declaration"]


def loop(body="", bounds="(%n) to (%n) step (%n)"):
    """Returns the region of a loop wrapper."""
    return f"{{\nomp.loop_nest (%i) : i32 = {bounds} {{\n{body}\nomp.yield\n}}\n}}"


def region(body=""):
    return f"{{\n{body}\nomp.terminator\n}}"


def function(body, attributes=""):
    return f"llvm.func @f(%x: !llvm.ptr, %y: !llvm.ptr, %n: i32, %c: i1) {attributes} {{\n{body}\nllvm.return\n}}\n"


def map_of(name, variable="%x", kind="tofrom", type_="i32"):
    return f"{name} = omp.map.info var_ptr({variable} : !llvm.ptr, {type_}) map_clauses({kind}) capture(ByRef) -> !llvm.ptr\n"

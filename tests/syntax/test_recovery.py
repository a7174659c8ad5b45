"""One typo gives one or two errors at its place, and the rest of the function still works."""

import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.navigation import definition
from support.marks import check_diagnostics, findings
from support.tools import ROOT


def test_a_misspelt_clause_lists_the_legal_ones_and_the_nearest():
    check_diagnostics("""
        func.func @f(%x: !llvm.ptr) {
          omp.single privat(@p %x -> %mine : !llvm.ptr) {
        //           ^^^^^^ error syntax-error: `nowait`, `private` or a region's `{`, found `privat`; did you mean `private`?
            omp.flush(%mine : !llvm.ptr)
            omp.flush(%missing : !llvm.ptr)
        //            ^^^^^^^^ error undefined-value
            omp.terminator
          }
          return
        }
    """)


def test_a_clause_out_of_order_or_given_twice():
    check_diagnostics("""
        func.func @f(%x: !llvm.ptr, %c: i1) {
          omp.parallel reduction(@r %x -> %a : !llvm.ptr) private(@p %x -> %b : !llvm.ptr) {
        //                                                ^^^^^^^ error syntax-error: `private` must come before `reduction`
            omp.terminator
          }
          omp.parallel if(%c) if(%c) {
        //                    ^^ error syntax-error: has the clause `if` twice
            omp.terminator
          }
          return
        }
    """)


def test_values_and_types_must_pair_up():
    check_diagnostics("""
        func.func @f(%x: !llvm.ptr) {
          omp.flush(%x, %x : !llvm.ptr)
        //                   ^^^^^^^^^ error syntax-error: 2 values but 1 type
          return
        }
    """)


def test_a_missing_closing_brace_is_found_by_indentation():
    check_diagnostics("""
        module {
          func.func @f() {
            omp.parallel {
              omp.terminator
        //                 ^ error syntax-error: expected `}` after this
            omp.barrier
            return
          }
          func.func @g() {
            call @f() : () -> ()
            return
          }
        }
    """)


def test_a_region_that_is_being_typed():
    check_diagnostics("""
        func.func @f(%n: i32) {
          omp.parallel {
        //             ^ error syntax-error: this region is never closed
          %sum = arith.addi %n, %n : i32
          return
        }
        func.func private @g()
    """)


def test_an_unclosed_string_ends_with_its_line():
    check_diagnostics("""
        func.func @f(%x: !llvm.ptr) {
          %a = llvm.load %x {note = "oops} : !llvm.ptr -> i32
        //                          ^^^^^^^^^^^^^^^^^^^^^^^^^ error syntax-error: this string is not closed
          %b = llvm.add %a, %a : i32
          return
        }
    """)


def test_a_syntax_error_inside_an_attribute():
    check_diagnostics("""
        func.func @f() {
          omp.barrier {a = [1, 2,], b}
        //                       ^ error syntax-error: expected an attribute, found `]`
          acc.init attributes {device_types = [#acc.device_type<nvidai>]}
        //                                     ^^^^^^^^^^^^^^^^^^^^^^^^ error syntax-error: did you mean `nvidia`?
          return
        }
    """)


def test_a_finding_on_a_later_line_of_an_op_points_at_its_name():
    text = "func.func @f(%n: i32) {\n  omp.parallel\n      num_threads(%n i32) {\n    omp.terminator\n  }\n  return\n}"
    [diagnostic] = findings(text)
    assert [text[slice(*related.span)] for related in diagnostic.related] == ["omp.parallel"]


@pytest.mark.parametrize(
    "half_typed",
    [
        "omp.parallel {\n    llvm.store , %n : i32, !llvm.ptr\n    omp.terminator\n  }",
        "acc.parallel num_gangs({%n :\n    acc.yield\n  }",
        "cf.cond_br %c, ^next,\n^next:",
        "%n, %c : i32, i1",
        "%sum =",
        "omp.",
        "omp.parallel private(@",
    ],
)
def test_a_half_typed_op_spoils_nothing_after_it(half_typed):
    text = f"func.func @f(%n: i32, %c: i1) {{\n  {half_typed}\n  omp.flush(%n, %typo : i32, i32)\n  return\n}}\n"
    *at_typo, last = findings(text)
    assert text[slice(*last.span)] == "%typo"
    assert len(at_typo) <= 1
    assert definition(Analysis(text).snapshot, text.rindex("%n")).start == text.index("%n")


def test_regions_past_the_limit_are_refused_and_the_rest_is_read():
    text = "func.func @f() {\n" + "omp.parallel {\n" * 3000 + "omp.terminator\n}\n" * 3000 + "omp.barier\nreturn\n}"
    assert [diagnostic.code for diagnostic in findings(text)] == ["limit-exceeded", "unknown-op"]


EXAMPLES = {file.stem: file.read_text() for file in (ROOT / "examples/valid").glob("*.mlir")}


def typos(text, marks):
    """Yields each text that has one of `marks` deleted or doubled, with the line where that was."""
    code = re.sub(r"//.*", lambda comment: " " * len(comment[0]), text)
    for match in re.finditer(f"[{re.escape(marks)}]", code):
        line = text.count("\n", 0, match.start())
        if not re.search(r"@\w+$", text[: match.start()]):  # that would rename the symbol
            yield line, text[: match.start()] + text[match.end() :]
        yield line, text[: match.start()] + match[0] + text[match.start() :]


@pytest.mark.slow
@pytest.mark.parametrize("marks", ["{", "}", "()", "<>", "[]", '"', ":", ",", "="])
@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("wrapper", ["{}", "module {{\n{}}}\n"], ids=["bare", "in a module"])
def test_a_syntax_error_in_punctuation_is_reported_near_it_and_nowhere_else(name, marks, wrapper):
    body = re.sub(r"(?m)^!samples.*", "", EXAMPLES[name]).replace("!samples", "!llvm.struct<(i32, array<64 x f32>)>")
    body += "func.func @last(%kept: i32) -> i32 {\n  return %kept : i32\n}\n"
    text = wrapper.format(re.sub(r"(?m)^(?=.)", "  " * (wrapper != "{}"), body))
    last_function = text.count("\n", 0, text.index("@last"))
    troubles = []
    for line, mistyped in typos(text, marks):
        if line >= last_function or (line == 0 and wrapper != "{}"):
            continue
        analysis = Analysis(mistyped)
        errors = [d for d in analysis.diagnostics if d.severity == "error"]
        distances = [abs(analysis.buffer.line_of(error.span.start) - line) for error in errors]
        jump = definition(analysis.snapshot, mistyped.rindex("%kept"))
        if len(errors) > 2 or max(distances, default=0) > 2 or jump.start != mistyped.index("%kept"):
            troubles.append(
                (mistyped.split("\n")[line], [(d, e.message) for d, e in zip(distances, errors, strict=True)])
            )
    assert troubles == []

"""Formatting changes indentation and nothing else."""

import random
import re
from textwrap import dedent

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.ide.formatting import Style, formatting_edits
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.spans import Edit, Span, apply_edits
from support import flang, llvm
from support.fixtures import fixture_chunks
from support.marks import CURSOR
from support.tools import ROOT

TWO_SPACES = Style()


def formatted(text, style=TWO_SPACES, release=22):
    """Formats the range between two cursors, or the whole text if it has none."""
    within = Span(text.index(CURSOR), text.rindex(CURSOR) - 1) if CURSOR in text else None
    text = text.replace(CURSOR, "")
    return apply_edits(text, formatting_edits(Snapshot(text, bundled(release)), style, within))


def check(before, after, style=TWO_SPACES):
    before, after = (dedent(text).lstrip("\n") for text in (before, after))
    assert formatted(before, style) == after
    assert formatted(before.replace("\n", "\r\n"), style) == after.replace("\n", "\r\n")
    assert CURSOR in before or formatted(after, style) == after


def scrambled(text):
    chance = random.Random(1)
    return re.sub(r"(?m)^ *(?=\S)(?!// -----)", lambda _: " " * chance.randrange(9), text)


def test_ops_labels_and_comments_get_their_level():
    check(
        """
          // RUN: mlir-opt %s
          !word = i32
        module {
        // CHECK-LABEL: @é
        func.func @f(%c: i1) {   // stays
        scf.if %c {
                 // CHECK:     nothing
           } else { omp.barrier
        }

        cf.br ^next
              // About the block.
              ^next:
        return
        }
            }
           // The end.
        """,
        """
        // RUN: mlir-opt %s
        !word = i32
        module {
          // CHECK-LABEL: @é
          func.func @f(%c: i1) {   // stays
            scf.if %c {
              // CHECK:     nothing
            } else { omp.barrier
            }

            cf.br ^next
          // About the block.
          ^next:
            return
          }
        }
        // The end.
        """,
    )


LONG = """\
func.func @f(%c: i1) {
      omp.parallel
          // why
          if(%c) {
   omp.terminator
 } {a,
    b}
return
}
"""


def test_the_further_lines_of_an_op_move_with_it():
    check(
        LONG,
        """
        func.func @f(%c: i1) {
          omp.parallel
              // why
              if(%c) {
            omp.terminator
          } {a,
             b}
          return
        }
        """,
    )


def test_tabs_indent_and_spaces_align():
    tabbed = "func.func @f(%c: i1) {\n\tomp.parallel\n\t    // why\n\t    if(%c) {\n\t\tomp.terminator\n\t} {a,\n\t   b}\n\treturn\n}\n"
    check(LONG, tabbed, Style(4, uses_spaces=False))
    check(tabbed, tabbed.expandtabs(4), Style(4))


def test_a_range_moves_the_ops_that_start_in_it():
    check(LONG.replace("omp.par", "omp‸.‸par"), LONG.replace("      omp.p", "  omp.p").replace(" " * 10, " " * 6))
    check(LONG.replace("if(", "‸if‸("), LONG)
    assert formatted(LONG.replace("   omp.t", "‸   omp.t").replace(" } {a", "‸ } {a")) == LONG.replace(
        "omp.t", " omp.t"
    )


def test_edits_are_minimal():
    edits = formatting_edits(
        Snapshot("module {\n omp.barrier\n  omp.barrier\n   omp.barrier\n}", bundled(22)), TWO_SPACES
    )
    assert edits == [Edit(Span(10, 10), " "), Edit(Span(38, 39), "")]


def test_only_what_has_unbalanced_braces_is_left_alone():
    broken = "func.func @g() {\n     omp.master {\n       omp.terminator\n     return\n}\n"
    check("func.func @f() {\nomp.paralel\n}\n" + broken, "func.func @f() {\n  omp.paralel\n}\n" + broken)
    open_module = "module {\nomp.barrier\n// -----\n"
    check(open_module + " omp.barrier\n", open_module + "omp.barrier\n")


def test_text_that_llvm_keeps_is_left_alone():
    rest = "     b>} : () -> ()\n}\n{-#\n     dialect_resources: {}\n#-}\n"
    check('module {\n"x.y"() {k = #x.y<a\n' + rest, 'module {\n  "x.y"() {k = #x.y<a\n' + rest)


@pytest.mark.parametrize("program", ["openmp/target_teams", "openacc/data_regions"])
def test_flang_output_is_left_as_it_is_and_can_be_restored(program):
    program = ROOT / f"tests/fortran/{program}.f90"
    for text in (flang.hlfir(program), flang.generic(program)):
        assert formatted(text) == text
        assert formatted(scrambled(text)) == text


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.also_with_llvm
def test_the_module_stays_the_same(release):
    text = "\n// -----\n".join(fixture_chunks(release))
    result = formatted(scrambled(text), release=release)
    assert [line.lstrip() for line in result.split("\n")] == [line.lstrip() for line in text.split("\n")]
    assert formatted(result, release=release) == result
    flags = ("--split-input-file", "--mlir-print-op-generic")
    llvm.assert_same_module(result, text, *flags, release=release)


def test_broken_text_keeps_all_but_its_indentation():
    chance = random.Random(2)
    for chunk in fixture_chunks():
        cut = chance.randrange(len(chunk))
        for text in (chunk[:cut], chunk[:cut] + chance.choice('{}("<') + chunk[cut:]):
            result = formatted(text, Style(3))
            assert [line.lstrip() for line in result.split("\n")] == [line.lstrip() for line in text.split("\n")]
            assert formatted(result, Style(3)) == result, text


def test_the_edits_of_deeply_nested_modules_stay_small():
    text = "module {\n" * 2000 + "}\n" * 2000
    assert sum(len(edit.text) for edit in formatting_edits(Snapshot(text, bundled(22)), Style())) < len(text)

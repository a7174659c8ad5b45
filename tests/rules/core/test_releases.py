"""Which release is in force, and what is said of another's syntax."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.navigation import definition
from omp_acc_lsp.text.spans import Edit, Span
from support import flang
from support.fixtures import fixture_chunks

RECIPE = "acc.private.recipe @r : memref<f32> init {\n^entry(%x: memref<f32>):\n  acc.yield %x : memref<f32>\n}\n"
BEFORE_22 = (
    RECIPE
    + "func.func @f(%a: memref<f32>) {\n  acc.serial private(@r -> %a : memref<f32>) {\n    acc.yield\n  }\n  return\n}\n"
)
ONLY_20 = (
    "omp.private {type = private} @p : !llvm.ptr alloc {\n^entry(%x: !llvm.ptr):\n  omp.yield(%x : !llvm.ptr)\n}\n"
)
SINCE_22 = "func.func @g(%n: i32, %p: i64) {\n  omp.target_freemem %n, %p : i32, i64\n  return\n}\n"
NEWER = "func.func @h(%n: index) {\n  %w = omp.interop.count %n\n  acc.wait(%w : index)\n  return\n}\n"
# Every release reads it, and only 20 accepts it.
WITHOUT_MODE = "func.func @k(%n: i32) {\n  acc.loop control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {\n    acc.yield\n  }\n  return\n}\n"


def with_ident(version, body):
    return f'module attributes {{llvm.ident = "Vendor 3 flang version {version}.1.0 (a url)"}} {{\n{body}}}\n'


def told(text, release="auto"):
    return [(d.severity, d.code) for d in Analysis(text, release).diagnostics if d.code != "unused-declaration"]


@pytest.mark.parametrize(
    ("text", "release"),
    [
        ("", 22),
        (with_ident(20, SINCE_22), 20),
        (with_ident(21, ""), 21),
        ("// " + with_ident(20, "").replace("\n", ""), 22),
        (BEFORE_22, 21),
        (BEFORE_22 + ONLY_20, 20),
        (BEFORE_22 + SINCE_22, 22),
        (WITHOUT_MODE, 22),
    ],
)
def test_auto(text, release):
    assert Analysis(text).release.number == release


def test_auto_never_hides_a_verifier_error():
    assert told(WITHOUT_MODE, 20) == []
    assert told(WITHOUT_MODE) == [("error", "loop-mode")]
    assert told(BEFORE_22 + WITHOUT_MODE) == [("hint", "inferred-release"), ("error", "loop-mode")]


@pytest.mark.parametrize("release", [20, 21])
def test_auto_finds_a_release_for_each_fixture(release):
    for chunk in fixture_chunks(release):
        analysis = Analysis(chunk)
        assert [
            d.message for d in analysis.diagnostics if d.code in ("syntax-error", "unknown-op", "attribute-kind")
        ] == []


def test_the_release_follows_edits():
    analysis = Analysis(SINCE_22)
    releases = [analysis.release.number]
    for edit in (Edit(Span(0, len(SINCE_22)), ONLY_20), Edit(Span(0, 0), SINCE_22)):
        analysis.edit(edit)
        assert analysis.diagnostics == Analysis(analysis.buffer.text).diagnostics
        releases.append(analysis.release.number)
    assert releases == [22, 20, 22]


@pytest.mark.parametrize(
    ("text", "release", "note"),
    [
        (BEFORE_22, 22, "the syntax of LLVM 20 and 21, not of 22"),
        (SINCE_22, 21, "the syntax of LLVM 22 and 23, not of 21"),
        (NEWER, 22, "the syntax of an LLVM after 23"),
    ],
)
def test_the_syntax_of_another_release_is_named(text, release, note):
    [error] = [d for d in Analysis(text, release).diagnostics if d.severity == "error"]
    assert note in error.message


@pytest.mark.parametrize(
    ("text", "release"),
    [
        (NEWER, "auto"),
        (NEWER.replace("interop.count", "unheard_of"), "main"),
        (with_ident(24, NEWER), "auto"),
        (with_ident(19, NEWER), "auto"),
    ],
)
def test_without_a_table_what_we_cannot_read_is_an_info_and_navigation_goes_on(text, release):
    assert [one for one in told(text, release) if one[0] != "hint"] == [("info", "unknown-op")]
    assert definition(Analysis(text, release).snapshot, text.rindex("%w")).start == text.index("%w")


def test_without_a_table_mlirs_own_rules_still_hold():
    assert ("error", "undefined-value") in told(NEWER.replace("wait(%w", "wait(%v"), "main")
    assert ("error", "syntax-error") in told(NEWER.replace("  return\n}", "  return"), "main")


OLD_PROGRAMS = (
    "atomics_and_critical",
    "privatization",
    "sections_and_single",
    "compute_constructs",
    "loops",
    "data_regions",
)


@pytest.mark.parametrize("program", [program for program in flang.programs() if program.id in OLD_PROGRAMS])
def test_the_output_of_flang_19_has_no_error(program):
    analysis = Analysis(flang.hlfir(program, release=19))
    assert analysis.release.unsupported_release == "a flang before 20"
    assert [d.message for d in analysis.diagnostics if d.severity in ("error", "warning")] == []

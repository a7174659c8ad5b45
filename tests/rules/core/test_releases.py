"""Which release is in force, and what is said of another's syntax."""

import pytest

from omp_acc_lsp.analysis import document
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.navigation import definition
from omp_acc_lsp.ir.snapshot import Snapshot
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


def in_function(*lines, attributes=""):
    body = "".join(f"  {line}\n" for line in lines)
    function = f"func.func @f(%p: !llvm.ptr, %n: i32) {{\n{body}  return\n}}\n"
    return f"module attributes {{{attributes}}} {{\n{function}}}\n" if attributes else function


TARGET_22 = "omp.target {\n    omp.terminator\n  }"
TARGET_23 = "omp.target kernel_type(generic) {\n    omp.terminator\n  }"
ACQ_REL = "omp.atomic.write %p = %n memory_order(acq_rel) : !llvm.ptr, i32"
VERSION_52 = "omp.version = #omp.version<version = 52>"
MAP = "%m = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) {} -> !llvm.ptr"


def errors(text, release="auto"):
    return [code for severity, code in told(text, release) if severity == "error"]


@pytest.mark.parametrize(
    ("text", "release", "expected"),
    [
        (in_function(TARGET_22), "LLVM 22", []),
        (in_function(TARGET_23), "LLVM 23", []),
        (in_function("omp.scope {\n    omp.terminator\n  }"), "LLVM 23", []),
        ("// kernel_type\n" + in_function(TARGET_22), "LLVM 22", []),
        ("// kernel_type\n" + BEFORE_22, "LLVM 21", []),
        (in_function(TARGET_23, TARGET_22), "LLVM 23", ["syntax-error"]),
        (in_function(TARGET_22, TARGET_22, TARGET_23), "LLVM 22", ["syntax-error"]),
        (in_function(TARGET_22.replace("{", "nowiat(%n) {", 1)), "LLVM 22", ["syntax-error"]),
        (in_function("omp.teams {\n    omp.terminator\n  } {omp.composite}"), "LLVM 22", []),
        (in_function(ACQ_REL, attributes=VERSION_52), "LLVM 23", []),
        (in_function(ACQ_REL), "LLVM 22", ["memory-order"]),
        (in_function(ACQ_REL, TARGET_22, attributes=VERSION_52), "LLVM 22", ["memory-order"]),
        (with_ident(23, in_function(TARGET_22)), "LLVM 23", ["syntax-error"]),
        (with_ident(23, in_function(TARGET_22)).replace(".1.0", ".0.0git"), "LLVM 23.0.0", []),
        (with_ident(23, in_function(TARGET_23, TARGET_22)).replace(".1.0", ".0.0git"), "LLVM 23.0.0", []),
        (with_ident(24, in_function(TARGET_22)), "LLVM 24", ["syntax-error"]),
        (in_function(MAP.format('name("p")')), "an LLVM after 23", []),
        (
            in_function(MAP.format('name("p")'), MAP.format("").replace("%m", "%k") + ' {name = "p"}'),
            "LLVM 22",
            ["syntax-error"],
        ),
    ],
)
def test_auto_between_22_23_and_newer(text, release, expected):
    analysis = Analysis(text)
    assert [d.code for d in analysis.diagnostics if d.severity == "error"] == expected
    assert analysis.release.name == release


def test_auto_reads_each_fixture_of_23():
    assert [code for chunk in fixture_chunks(23) for code in errors(chunk)] == []


@pytest.mark.parametrize("target", [TARGET_22, TARGET_23])
def test_a_file_with_a_target_is_parsed_once(target, monkeypatch):
    made = []
    monkeypatch.setattr(document, "Snapshot", lambda *arguments: made.append(arguments) or Snapshot(*arguments))
    assert errors(in_function(target)) == []
    assert len(made) == 1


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
    "declare_and_routine",
    "dynamic_data",
    "queues_and_devices",
)


@pytest.mark.parametrize("program", [program for program in flang.programs() if program.id in OLD_PROGRAMS])
def test_the_output_of_flang_19_has_no_error(program):
    analysis = Analysis(flang.hlfir(program, release=19))
    assert analysis.release.unsupported_release == "a flang before 20"
    assert [d.message for d in analysis.diagnostics if d.severity in ("error", "warning")] == []


def test_the_label_of_a_target_in_flang_19_is_one_fault(tmp_path):
    program = tmp_path / "kernel.f90"
    program.write_text("subroutine s(x, y)\n!$omp target\nx = y\n!$omp end target\nend\n")
    text = flang.hlfir(program, release=19)
    assert told(text, "auto") == [("info", "entry-block")]
    assert [one for one in told(text, "22") if one[0] != "info"] == [("error", "entry-block")]

import ast
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import omp_acc_lsp
from omp_acc_grammar.behaviours import TRANSLATION_GAPS, Translates, Verifies
from omp_acc_grammar.registry import bundled, registry_of
from omp_acc_grammar.table import LATEST_RELEASE, RELEASES, TABLES, Definitions, load_table
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.syntax.formats.shapes import shapes_of

SERVER = Path(omp_acc_lsp.__file__).parent
SOURCES = {file.relative_to(SERVER).as_posix(): file.read_text(encoding="utf-8") for file in SERVER.rglob("*.py")}
# These detect a text's release, explain that choice, show it, port the text, or look for the tools of that release.
MAY_KNOW_NUMBERS = re.compile(
    r"(dialects|porting|rules/core)/(host_)?release(s|_detection)\.py|toolchain/.*|cli/doctor\.py|.*/release_status\.py"
)

UNTRANSLATABLE = "llvm.func @f() {\n  omp.taskwait nowait\n  llvm.return\n}\n"
WRONG_YIELD = "func.func @f(%x: i32) {\n  acc.parallel {\n    acc.yield %x : i32\n  }\n  return\n}\n"


def codes(text, registry):
    return [diagnostic.code for diagnostic in Analysis(text, registry).diagnostics]


def uses_of_release_numbers(source):
    """Returns the code that obtains the number of a release, or compares something that is named like one."""
    found = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.alias(name="RELEASES" | "LATEST_RELEASE" | "load_table" | "bundled"):
                found.append(node.name)
            case ast.Attribute(attr="release" | "number"):
                found += re.findall(r"\b(?:table\.release|release\.number)$", ast.unparse(node))
            case ast.Compare() if any(isinstance(getattr(part, "value", None), int) for part in ast.walk(node)):
                found += re.findall(r"(?<![\w'])_?release\b", ast.unparse(node))
    return found


def test_only_release_detection_knows_release_numbers():
    uses = {
        name: uses_of_release_numbers(text) for name, text in SOURCES.items() if not MAY_KNOW_NUMBERS.fullmatch(name)
    }
    assert {name: found for name, found in uses.items() if found} == {}


@pytest.mark.parametrize(
    "source",
    [
        "release >= 21",
        "(name, self._release) == ('a', 20)",
        "n = context.table.release",
        "from a import LATEST_RELEASE",
    ],
)
def test_a_use_of_a_release_number_is_noticed(source):
    assert uses_of_release_numbers(source)


def test_verifier_behaviours_are_listed_for_each_bundled_release():
    assert {release for behaviour in Verifies for release in behaviour.seen_in} == set(RELEASES)


def test_each_behaviour_is_asked_for():
    asked = set(re.findall(r"\b(?:Verifies|Translates)\.\w+", "\n".join(SOURCES.values())))
    assert asked == {str(behaviour) for behaviour in (*Verifies, *Translates)}


def test_translation_gaps_name_what_the_tables_have():
    for gap in TRANSLATION_GAPS:
        for op in gap.ops.split():
            assert all(bundled(release).has(f"omp.{op}", gap.field) for release in gap.seen_in), (op, gap)


def test_has_reads_the_tables():
    assert [bundled(release).has("omp.private", "alloc_region") for release in (20, 21)] == [True, False]
    assert [bundled(release).has("#omp.declaretarget", "automap") for release in (21, 22)] == [False, True]
    assert [bundled(release).has("omp.tile") for release in (21, 22)] == [False, True]
    assert bundled(22).has("omp.parallel", "if_expr")


def test_a_later_release_inherits_the_verifier_but_nothing_about_translation():
    later = registry_of(load_table(22)._replace(release=LATEST_RELEASE + 5), "a later LLVM")
    assert later.behaviours == bundled(LATEST_RELEASE).behaviours - set(Translates)
    assert codes(WRONG_YIELD, later) == codes(WRONG_YIELD, bundled(22)) != codes(WRONG_YIELD, bundled(21))
    assert (codes(UNTRANSLATABLE, bundled(22)), codes(UNTRANSLATABLE, later)) == (["untranslatable"], [])


def test_two_tables_of_one_release_share_no_cached_result():
    rows = json.loads((TABLES / "llvm-22.json").read_bytes())["ops"]
    rows["omp.fence"] = rows.pop("omp.barrier")
    fork = registry_of(load_table(22)._replace(ops=Definitions(rows)), "a fork of LLVM 22")
    assert shapes_of(fork) is not shapes_of(bundled(22))
    analysis = Analysis("omp.fence\n", 22)
    for registry, expected in ((bundled(22), ["unknown-op"]), (fork, []), (bundled(22), ["unknown-op"])):
        analysis.choose_release(registry)
        assert [diagnostic.code for diagnostic in analysis.diagnostics] == expected


def test_an_unknown_name_is_an_error_only_in_an_exact_dialect():
    text = "func.func @f() {\n  arith.nothing\n  return\n}\n"
    without_arith = replace(bundled(22), exact_dialects=frozenset({"omp", "acc"}))
    assert (codes(text, bundled(22)), codes(text, without_arith)) == (["unknown-op"], [])

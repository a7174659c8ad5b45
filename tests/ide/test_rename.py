"""Rename. In a test's text, `OLD` is written where the name must change, and `old` where it must not."""

import re
from contextlib import suppress

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.ide.rename import RenameError, name_at, rename
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.fixtures import fixture_chunks
from support.marks import marked
from support.tools import llvm_is_enabled

FLAGS = ("--split-input-file", "--mlir-print-op-generic")


def renamed(source, name, release=22):
    text, cursor, _ = marked(source)
    return apply_edits(text, rename(Snapshot(text, bundled(release)), cursor, name))


def check(source, release=22, *, is_valid=True):
    """Renames from each of the places, and asserts that LLVM sees only the name change."""
    template = marked(source).text
    text, wanted = template.replace("OLD", "old"), template.replace("OLD", "new")
    for place in re.finditer("OLD", template):
        assert apply_edits(text, rename(Snapshot(text, bundled(release)), place.start(), "new")) == wanted
    if is_valid and llvm_is_enabled():
        before, after = (llvm.generic_form(each, release) for each in (text, wanted))
        assert after.replace("new", "old") == before


def refusal(source, name):
    with pytest.raises(RenameError) as raised:
        renamed(source, name)
    return str(raised.value)


@pytest.mark.also_with_llvm
def test_results_that_share_a_name():
    check("""
        func.func @old() {
          "x.before"() ({
            %old = "x.inner"() : () -> i32
          }) : () -> ()
          %other, %OLD:2 = "x.three"() {note = "é %old"} : () -> (i1, i32, i32) // CHECK: %old
          "x.use"(%OLD#1, %OLD, %other) : (i32, i32, i1) -> ()
          return
        }
    """)


@pytest.mark.also_with_llvm
def test_a_clause_argument():
    check("""
        omp.private {type = private} @p : i32
        llvm.func @f(%x: !llvm.ptr) {
          omp.parallel private(@p %x -> %OLD : !llvm.ptr) {
            omp.flush(%OLD : !llvm.ptr)
            omp.terminator
          }
          %old = llvm.mlir.zero : !llvm.ptr
          llvm.return
        }
    """)


@pytest.mark.also_with_llvm
def test_values_in_a_file_with_errors():
    text = """
        func.func @f() {
          %OLD:2 = "x.two"() : () -> (i32, i32)
          omp.parallel num_thread(%OLD#0) {
            "x.use"(%OLD#1, %undefined) : (i32, i32) -> ()
    """
    check(text, is_valid=False)
    assert renamed('%‸a = "x.one"() : () -> i1\n"x.use"(%a#3) : (i1) -> ()', "b").endswith("(%b#3) : (i1) -> ()")


@pytest.mark.also_with_llvm
def test_a_block():
    check("""
        func.func @f(%c: i1) {
          cf.cond_br %c, ^OLD, ^OLD
        ^OLD:
          omp.parallel {
            cf.br ^old
          ^old:
            omp.terminator
          }
          return
        }
    """)


@pytest.mark.also_with_llvm
def test_a_symbol_in_paths_attributes_and_aliases():
    check("""
        #inner = [@old]
        #outer = {a = #inner}
        module @m {
          "func.func"() <{function_type = () -> (), sym_name = "OLD", sym_visibility = "private"}> ({
          }) {x.note = "@old"} : () -> ()
          "x.use"() {callee = @OLD} : () -> ()
        }
        func.func private @old() attributes {x.a = #outer, x.b = [{c = @m::@OLD}]} // @old
    """)
    text = "#a = [@m::@f]\nmodule @m {\n  func.func private @‸f()\n}\nfunc.func private @f() attributes {x.a = #a}\n"
    assert renamed(text, "g") == marked(text).text.replace("@f", "@g", 2)


def test_a_module_speaks_of_what_is_in_it():
    text = "module attributes {x.entry = @f} {\n  func.func private @‸f()\n}\n"
    assert renamed(text, "g") == marked(text).text.replace("@f", "@g")


@pytest.mark.also_with_llvm
def test_a_module_in_a_path():
    check('module @OLD {\n  func.func private @old()\n}\n"x.use"() {callee = @OLD::@old} : () -> ()\n')


def test_the_function_of_a_routine_is_a_string_in_20():
    text = 'func.func private @‸f()\n"acc.routine"() <{func_name = "f", sym_name = "r"}> : () -> ()\n'
    assert renamed(text, "g", 20) == text.replace("‸f", "g").replace('"f"', '"g"')


@pytest.mark.parametrize(
    ("name", "token"),
    [("g", "@g"), (" @g ", "@g"), ('"g"', "@g"), ("é 1", '@"é 1"'), ('@"a::b\\22"', '@"a::b\\22"')],
)
def test_a_symbol_gets_quotes_where_it_needs_them(name, token):
    text = 'func.func private @"a‸ b"() attributes {x.self = @"a\\20b"}\n'
    assert renamed(text, name) == f"func.func private {token}() attributes {{x.self = {token}}}\n"


@pytest.mark.also_with_llvm
def test_aliases():
    check("""
        !OLD = i32
        !older = !llvm.struct<(!OLD)>
        #old = 1 : !OLD
        func.func private @f(!OLD, !older, !old.type) attributes {x.a = #old, x.b = "!old"} // !old
    """)
    check('func.func private @f() loc(#OLD)\n#OLD = loc("a":1:1)\n')


def test_the_name_before_a_rename():
    text = '%a:2 = "x.two"() {sym_name = "s t"} : () -> (i1, i1)\n"x.use"(%a#1, %b) : (i1, i1) -> ()'
    found = [name_at(Snapshot(text, bundled(22)), text.index(piece)) for piece in ("#1", "s t", "%b", "x.use")]
    assert [name and (text[slice(*name.span)], name.text) for name in found] == [
        ("%a", "%a"),
        ('"s t"', '@"s t"'),
        None,
        None,
    ]


VALUE = '%‸a = "x.one"() : () -> i1\n'
SCOPES = """\
func.func @f(%argument: i32) {
  omp.master {
    %early = arith.constant 1 : i32
    omp.terminator
  }
  %middle = arith.constant 1 : i32
  omp.target {
    %isolated = arith.constant 1 : i32
    omp.terminator
  }
  cf.br ^second
^first:
  "x.use"(%forward) : (i32) -> ()
  omp.master {
    %between = arith.constant 1 : i32
    omp.terminator
  }
  return
^second:
  %forward = arith.constant 1 : i32
  cf.br ^first
}
"""


def test_two_values_may_share_a_name_exactly_if_llvm_sees_no_change():
    names = list(dict.fromkeys(re.findall(r"%\w+", SCOPES)))
    snapshot, original, allowed = Snapshot(SCOPES, bundled(22)), llvm.generic_form(SCOPES), 0
    for old, new in ((old, new) for old in names for new in names if old != new):
        is_harmless = llvm.verify(SCOPES.replace(old, new), "--mlir-print-op-generic").output == original
        try:
            result = apply_edits(SCOPES, rename(snapshot, SCOPES.index(old), new))
        except RenameError:
            result = None
        assert result == (SCOPES.replace(old, new) if is_harmless else None), (old, new)
        allowed += is_harmless
    assert allowed


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (VALUE, "%", "The new name is empty."),
        (VALUE, "@b", "The name of a value starts with `%`, not with `@`."),
        (VALUE, "1b", "`%1b` is not a legal name for a value."),
        (VALUE, "b#1", "`%b#1` is not a legal name"),
        (VALUE, "é", "`%é` is not a legal name"),
        (VALUE + "func.func @f(%b: i1) {\n  return\n}", "b", "`%b` is already defined on line 2."),
        ('%b = "x.one"() : () -> i1\nfunc.func @f(%‸a: i1) {\n  return\n}', "b", "`%b` is already defined on line 1."),
        (VALUE + '"x.use"(%b) : (i1) -> ()', "b", "`%b` is used on line 2 without a definition"),
        ("func.func @f() {\n^‸a:\n  cf.br ^b\n^b:\n  return\n}", "^b", "`^b` is already defined on line 4."),
        ("func.func @f() {\n  cf.br ^b\n^‸a:\n  return\n}", "b", "`^b` is used on line 2"),
        ('func.func private @‸f()\nomp.critical.declare @"g"', "g", "`@g` is already defined on line 2."),
        ("func.func private @‸f() attributes {x.a = @g}", "g", "`@g` is used on line 1"),
        ("func.func private @‸f()", "a::@b", "`a::@b` is not a legal name for a symbol."),
        (
            "#a = @f\nfunc.func private @‸f() attributes {x.a = #a}\nmodule {\nfunc.func private @f() attributes {x.a = #a}\n}",
            "g",
            "The alias on line 1 is also used for another `@f`.",
        ),
        ("!‸a = i1\n!b = i1", "b", "`!b` is already defined on line 2."),
        ("!‸a = i1\nfunc.func private @f(!b)", "b", "`!b` is used on line 2"),
        ("!‸a = i1", "a.b", "`!a.b` is not a legal name"),
        ("!‸a = i1", "#b", "The name of this alias starts with `!`, not with `#`."),
        ("omp.bar‸rier", "b", "Only a value, a block, a symbol or an alias"),
    ],
)
def test_a_name_is_refused(source, name, message):
    assert refusal(source, name).startswith(message)


def test_another_function_or_chunk_may_have_the_name():
    text = "func.func @f(%‸a: i1) {\n  return\n}\nfunc.func @g(%b: i1) {\n  return\n}\n// -----\n%b = x.y\n"
    assert renamed(text, "%b") == text.replace("‸a", "b")
    assert renamed(text, "a") == text.replace("‸", "")


@pytest.mark.parametrize("release", RELEASES)
def test_the_module_stays_the_same(release):
    before, after = fixture_chunks(release), []
    for text in before:
        names = list(re.finditer(r"[%^@!#][\w$-]+", text))
        for nth, name in enumerate(reversed(names[:: len(names) // 4 + 1])):
            snapshot = Snapshot(text, bundled(release))
            if old := name_at(snapshot, name.start()):
                text = apply_edits(text, rename(snapshot, name.start(), f"Z{nth}Z{old.text[1:]}"))
        after.append(text)
    old, new = (llvm.printed("\n// -----\n".join(texts), *FLAGS, release=release) for texts in (before, after))
    assert new != old
    assert re.sub(r"Z\dZ", "", new) == old


def test_a_truncated_file_raises_nothing():
    for chunk in fixture_chunks()[::3]:
        snapshot = Snapshot(chunk[: len(chunk) * 2 // 3].replace("\n", "\r\n"), bundled(22))
        for offset in range(0, len(snapshot.text) + 1, 17):
            name_at(snapshot, offset)
            with suppress(RenameError):
                apply_edits(snapshot.text, rename(snapshot, offset, "x"))

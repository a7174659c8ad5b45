"""Every spelling that MLIR's parser takes is read, and what its lexer refuses is an error."""

import random

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.navigation import references
from omp_acc_lsp.syntax.parser import reparsing
from omp_acc_lsp.text.spans import Edit, Span
from support.differential import refusals
from support.dumps import everything
from support.fixtures import fixture_chunks
from support.generators.reformatting import Reformatter, on_variants
from support.marks import findings


def module(body, aliases=""):
    return f"{aliases}\nfunc.func @f(%n: i32, %p: !llvm.ptr) {{\n  {body}\n  return\n}}\n"


def with_attribute(value):
    return module(f"omp.barrier {{x = {value}}}")


END = "{ omp.terminator }"
NEST = "{ omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } }"
PAIR = '"a.pair"() : () -> (i32, i64)'

LEGAL = [
    *map(with_attribute, ["- 1", "- // sign\n 2.5e-3", "@a : :\n@b", "array\n<i32: 1, // one, two\n - 2>"]),
    *map(with_attribute, ["affine_set<(d0) : (d0>=0, d0 < = 1)>", "distinct [0] <\n{a}>", 'loc ("a"\n("b"))']),
    *map(
        with_attribute, ["#a.b<c % d ^ e>", "#a.b<c // d>", "#a.b<<=>>", "!a<é; \\ '>", "#a.b<\nomp.barrier\n%x = c.d>"]
    ),
    *map(with_attribute, ['#acc.device_type<"host">', '#omp<clause_map_flags to|"from">', r'"\n\t\"\\\0A é"']),
    module(f"%x\n:\n0x2\n=\n{PAIR}\nomp.parallel num_threads(%x #00 : i32) {END}"),
    module(f"%x:2 = {PAIR}\nomp.parallel num_threads(%x // the second\n#1 : i064) {END}"),
    module('"omp.barrier"\n() : () -> () loc\n(unknown)'),
    module("omp.barrier {\nomp.flush\n,\na.b\n= 1}\0"),
    module("%c = arith.constant 1 : index\nscf.for\n%i =\n%c to %c step %c {\n}"),
    module(
        "llvm.intr.dbg.value #v = %n : i32\nllvm.intr.dbg.value\n#v\n=\n%n : i32",
        '#file = #llvm.di_file<"a" in "b"> #v = #llvm.di_local_variable<scope = #file>',
    ),
    module("cf.br ^a(%n : i32) ^a(%m: i32): cf.br ^b ^b:"),
    module("%q = llvm.mlir.zero : !llvm.ptr<0x1>\nomp.flush(%q : !llvm.ptr<01>)"),
    module(f"omp.simd simdlen(#m) {NEST}", "!i\n=\ni64 #n = 4 : !i #m = #n"),
    module(f"omp.critical(#s) {END}", '#s = @a #n = "a"\n"omp.critical.declare"() <{sym_name = #n}> : () -> ()'),
    module('"omp.flush"(%p) : !u', "!t = (!llvm.ptr) -> () !u = !t"),
    module('"omp.taskwait"() <#d> : () -> ()', "#u = unit #d = {nowait = #u}"),
    module("", "#t = i32\nomp.private {type = private} @x : #t"),
    module("", '#s = "g"\nacc.routine @r func(@f) bind(#s)'),
    '{-# external_resources: {a: {b: "#-}"}} // #-}\n#-}\n',
]

# The text, what is marked in it, and a part of the message.
ILLEGAL = [
    (module("omp.barrier\xa0"), "\xa0", "U+00A0 (no-break space)"),
    (module("\u3000\u3000omp.barrier"), "\u3000\u3000", "U+3000 (ideographic space)"),
    (module("omp.flush(\u200b%p : !llvm.ptr)"), "\u200b", "U+200B (zero width space)"),
    (module("%c = arith.constant 1 : i32;"), ";", "`;` (semicolon)"),
    (module("omp.barrier;"), ";", "`;` (semicolon)"),
    (module("omp.barrier") + "\f", "\f", "U+000C (form feed)"),
    (module("", "#a =\v1"), "\v", "U+000B (vertical tab)"),
    (with_attribute("1;"), ";", "`;` (semicolon)"),
    (with_attribute(r'"a\qb"'), r"\q", "is not an escape"),
    (with_attribute(r'#a.b<"\4">'), r"\4", "is not an escape"),
    (with_attribute('"a\fb"'), "\f", r"must be written `\0C`"),
    (module(r'"a.b"() {x = @"\x41"} : () -> ()'), r"\x", "is not an escape"),
    (module(f"omp.simd simdlen(#m) {NEST}", "#n = 4"), "#m", "no alias named `#m`"),
    (module(f"omp.simd simdlen(#n) {NEST}", "#n = 0"), "#n", "simdlen"),
    (module(f"omp.simd simdlen(#n) {NEST}", '#n = "4"'), "#n", "an integer"),
    (module(f"omp.critical(#s) {END}", "#s = @missing"), "#s", "`@missing`"),
    (module('"omp.flush"(%p) : !t', "!t = (i32) -> ()"), "%p", "`i32`"),
    (module('"omp.flush"(%p) : !t', "!t = () -> ()"), "!t", "1 value but no types"),
    (module('"omp.flush"(%p) : !t', "!t = i32"), "!t", "expected a function type"),
    (module('"omp.flush"(%p) : !llvm.ptr'), "!llvm.ptr", "expected a function type"),
    (module('%x:2 = "a.b"() : !t', "!t = () -> i32"), "%x:2", "1 result, but 2 names"),
    (module(f'%x = "a.b"() : !t\nomp.parallel num_threads(%x : i32) {END}', "!t = () -> i64"), "%x", "`i64`"),
]


def errors(text):
    return [found for found in findings(text) if found.severity == "error"]


@pytest.mark.parametrize("text", LEGAL)
def test_a_legal_spelling_is_no_error(text):
    assert errors(text) == []


@pytest.mark.parametrize(("text", "marked", "phrase"), ILLEGAL)
def test_an_illegal_spelling_is_one_error(text, marked, phrase):
    (error,) = errors(text)
    assert text[slice(*error.span)] == marked
    assert phrase in error.message


def test_llvm_agrees_with_both_lists():
    illegal = [text for text, _, _ in ILLEGAL]
    assert refusals(LEGAL + illegal, 22) == [False] * len(LEGAL) + [True] * len(illegal)


def test_no_reformatting_that_llvm_accepts_is_an_error():
    tally = on_variants(200, seed=0)
    assert tally.false_errors == []
    assert tally.accepted > 100


def test_edits_of_reformatted_modules_give_what_a_fresh_analysis_gives(monkeypatch):
    monkeypatch.setattr(reparsing, "MIN_REPARSED_LENGTH", 0)
    choose = random.Random(0)
    pieces = ["", "\n", "\n=\n", "\n#0", "\n(", "\n,", "\n: :@a", "\n%x\n", "\xa0", "\\", ">", "#a.b<", "//", '"']
    for text in Reformatter(fixture_chunks(), seed=0).variants(25):
        analysis = Analysis(text)
        for _ in range(6):
            everything(analysis)
            now = analysis.buffer.text
            start = choose.choice([index for index, character in enumerate(now) if character in " \n"])
            analysis.edit(Edit(Span(start, min(start + choose.choice([0, 0, 2]), len(now))), choose.choice(pieces)))
            assert everything(analysis) == everything(Analysis(analysis.buffer.text))


LOCKED = module(
    f"omp.critical(#again) {END}", "#name = @lock\n#again = #name\nomp.critical.declare @lock hint(contended)"
)


def test_the_hover_of_an_alias_describes_the_symbol_behind_it():
    snapshot = Analysis(LOCKED).snapshot
    shown = hover(snapshot, LOCKED.rindex("#again")).markdown
    assert "Stands for `@lock`." in shown
    assert shown.endswith(hover(snapshot, LOCKED.rindex("@lock")).markdown)


@pytest.mark.parametrize("find", [LOCKED.index, LOCKED.rindex], ids=["in the alias", "at the declaration"])
def test_a_symbol_in_an_alias_is_a_reference(find):
    found = references(Analysis(LOCKED).snapshot, find("@lock"), with_definition=True)
    assert [span.start for span in found] == [LOCKED.index("@lock"), LOCKED.rindex("@lock")]

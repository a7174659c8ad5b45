"""Clause operands, highlights, source locations, use counts, calls and the search for symbols."""

import random
from itertools import pairwise

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide import calls, navigation, symbol_index
from omp_acc_lsp.ide.folding import folds
from omp_acc_lsp.ide.selection import selection_spans
from omp_acc_lsp.ide.semantic_tokens.highlighter import Highlighter
from omp_acc_lsp.ide.source_locations import source_locations
from omp_acc_lsp.ide.symbol_search import entries_of, skimmed_entries
from omp_acc_lsp.text.spans import Span
from support.fixtures import fixture_chunks, fixture_files
from support.marks import marked

PROGRAM = """
omp.declare_reduction @sum : i32 init {
^bb0(%a: i32):
  omp.yield(%a : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  func.call @leaf() : () -> ()
  omp.yield(%a : i32)
}
acc.routine @r func(@leaf) seq
fir.global @g : i32
func.func private @leaf()
func.func @main(%x: !llvm.ptr) {
  %g = fir.address_of(@g) : !fir.ref<i32>
  omp.parallel reduction(@sum %x -> %y : !llvm.ptr) {
    func.call @leaf() : () -> ()
    func.call @leaf() : () -> ()
    omp.terminator
  }
  return
}
"""


def at_cursor(source):
    found = marked(source)
    return Analysis(found.text).snapshot, found.cursor, found


@pytest.mark.parametrize(
    "source",
    [
        """
        omp.parallel private(@p %x -> %a, @p %y -> %b : i32, i32) {
        //                                   ^^
          "a.use"(%‸b) : (i32) -> ()
        }""",
        """
        "omp.parallel"(%x, %y) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 1>}> ({
        //                 ^^
        ^bb0(%a: i32, %‸b: i32):
        }) : (i32, i32) -> ()""",
    ],
)
def test_a_clause_argument_leads_to_its_operand(source):
    snapshot, cursor, found = at_cursor(source)
    assert [navigation.clause_operand(snapshot, cursor)] == found.spans


def test_highlights_tell_writes_from_reads():
    snapshot, cursor, found = at_cursor("""
        func.func @f(%‸p: !llvm.ptr) {
        //           ^^ write
          %v = llvm.load %p : !llvm.ptr -> i32
          //             ^^ read
          llvm.store %v, %p : i32, !llvm.ptr
          //             ^^ write
          return
        }""")
    assert navigation.highlights(snapshot, cursor) == [(span, words == "write") for span, words in found.marks]
    assert navigation.clause_operand(snapshot, cursor) is None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('omp.barrier l‸oc("a.f90":3:7)', ["a.f90 3:7-3:7"]),
        ('omp.barrier loc("a‸\\22.c":3)', ['a".c 3:0-3:0']),
        ('omp.barrier ‸loc("a.c":3:7 to :9)', ["a.c 3:7-3:9"]),
        ('omp.barrier ‸loc("name"("a.c":3:7 to 4:1))', ["a.c 3:7-4:1"]),
        ("omp.barrier ‸loc(callsite(#b at #a))", ["b.c 2:2-2:2", "a.c 1:1-1:1"]),
        ("omp.barrier loc(callsite(#b at #‸a))", ["a.c 1:1-1:1"]),
        ('omp.barrier loc(#‸c)\n#c = loc(fused<"why">[#a, #c, #b, #a])', ["a.c 1:1-1:1", "b.c 2:2-2:2"]),
        ("#c = lo‸c(#b)", ["b.c 2:2-2:2"]),
        ("func.func @f(%a: i32 lo‸c(#b)) {\n} loc(#a)", ["b.c 2:2-2:2"]),
        ('"a.b"() ({\n^bb0(%a: i32 lo‸c(#b)):\n}) : () -> ()', ["b.c 2:2-2:2"]),
        ("module {\n} lo‸c(#a)", ["a.c 1:1-1:1"]),
        ("omp.barrier ‸loc(unknown)", []),
        ("omp.barrier ‸loc(#missing)", []),
        ("omp.bar‸rier loc(#a)", []),
        ("omp.barrier // ‸loc(#a)", []),
    ],
)
def test_source_locations(source, expected):
    snapshot, cursor, _ = at_cursor(f'#a = loc("a.c":1:1)\n{source}\n#b = loc("b.c":2:2)\n')
    found = source_locations(snapshot, cursor)
    assert ["{} {}:{}-{}:{}".format(file, *start, *end) for file, start, end in found] == expected


@pytest.mark.parametrize(
    ("on", "incoming", "outgoing"),
    [
        ("@leaf", {"sum": 1, "main": 2}, {}),
        ("func.call", {"sum": 1, "main": 2}, {}),
        ("@sum", {"main": 1}, {"leaf": 1}),
        ("@main", {}, {"sum": 1, "leaf": 2}),
        ("@g", {"main": 1}, {}),
    ],
)
def test_calls(on, incoming, outgoing):
    snapshot = Analysis(PROGRAM).snapshot
    op = calls.hierarchy_item(snapshot, PROGRAM.index(on)).op
    assert {other.name: len(sites) for other, sites in calls.incoming_calls(snapshot, op)} == incoming
    assert {other.name: len(sites) for other, sites in calls.outgoing_calls(snapshot, op)} == outgoing


def test_uses_are_counted_in_their_own_table():
    text = f"{PROGRAM}module @m {{\n  func.func private @leaf()\n}}\n// -----\nfunc.func private @leaf()"
    counts = [f"{text[slice(*span)]} {uses}" for span, uses in symbol_index.use_counts(Analysis(text).snapshot)]
    assert counts == ["@sum 1", "@r 0", "@g 1", "@leaf 4", "@leaf 0", "@leaf 0"]


@pytest.mark.parametrize(
    ("declaration", "is_counted"),
    [
        ("func.func @f() {\n  return\n}", False),
        ("func.func @private() {\n  return\n}", False),
        ("llvm.func weak @f() {\n  llvm.return\n}", False),
        ("fir.global @g : i32", False),
        ("func.func private @f() {\n  return\n}", True),
        ("llvm.func @f()", True),
        ("llvm.func internal @f() {\n  llvm.return\n}", True),
        ("func.func @f() attributes {llvm.linkage = #llvm.linkage<internal>} {\n  return\n}", True),
        ('memref.global "private" @g : memref<i32>', True),
        ('"fir.global"() <{linkName = "internal", sym_name = "g", symref = @h, type = i32}> ({\n}) : () -> ()', True),
    ],
)
def test_what_other_modules_can_use_is_not_called_unused(declaration, is_counted):
    assert [uses for _, uses in symbol_index.use_counts(Analysis(declaration).snapshot)] == [0] * is_counted


def test_a_use_is_found_however_it_is_spelled():
    uses = ["@f", '@"f"', '@"\\66"']
    lines = [f'"a.b"() {{c = {each}}} : () -> () // @f' for each in (*uses, "@f.g", "@ff", '"@f"', "@m::@f")]
    text = "\n".join(["func.func private @f()", *lines, "// -----", lines[0]])
    assert [text[slice(*span)] for span in symbol_index.uses_at(Analysis(text).snapshot, 0)] == uses


@pytest.mark.parametrize("release", [20, 21, 22, 23])
def test_the_index_agrees_with_references_and_skimming_with_parsing(release):
    for file in fixture_files(release):
        snapshot = Analysis(file.read_text(), release).snapshot
        for span, uses in symbol_index.use_counts(snapshot):
            assert uses == len(navigation.references(snapshot, span.start, with_definition=False))
        assert list(skimmed_entries(snapshot.text)) == [entry for entry in entries_of(snapshot) if entry.kind]


def damaged_texts(count):
    chance, chunks = random.Random(0), [*fixture_chunks(), PROGRAM]
    typos = ["", '"', "{", "}", "<", ")", "é😀", "//", "\n", "@", "^", " loc(#a", '@""', "{-#", "\n// -----\n"]
    for _ in range(count):
        text = chance.choice(chunks)[: chance.randrange(1, 2500)]
        for _ in range(3):
            position = chance.randrange(len(text) + 1)
            text = text[:position] + chance.choice(typos) + text[position + chance.randrange(4) :]
        text = text.replace("\n", chance.choice(["\n", "\r\n"]))
        yield text, [len(text), *(chance.randrange(len(text) + 1) for _ in range(15))]


def test_damaged_text_gives_well_formed_answers():
    for text, offsets in damaged_texts(200):
        snapshot, position = Analysis(text, 22).snapshot, 0
        for offset, token_range in Highlighter().token_ranges(snapshot, Span(0, len(text))):
            for start, end in zip(token_range.pieces[::3], token_range.pieces[1::3], strict=True):
                assert position <= offset + start < offset + end <= len(text), text
                assert not {"\r", "\n"} & set(text[offset + start : offset + end]), text
                position = offset + end
        assert all(0 <= span.start <= span.end <= len(text) for span, _ in folds(snapshot)), text
        symbol_index.use_counts(snapshot)
        for offset in offsets:
            for ask in (navigation.highlights, navigation.clause_operand, source_locations, symbol_index.uses_at):
                ask(snapshot, offset)
            if item := calls.hierarchy_item(snapshot, offset):
                calls.incoming_calls(snapshot, item.op)
                calls.outgoing_calls(snapshot, item.op)
            spans = [Span(offset, offset), *selection_spans(snapshot, offset)]
            assert all(b.start <= a.start and a.end <= b.end <= len(text) for a, b in pairwise(spans)), text


def test_highlights_of_a_symbol():
    found = navigation.highlights(Analysis(PROGRAM).snapshot, PROGRAM.index("@leaf"))
    assert [is_write for _, is_write in found] == [False, False, True, False, False]

from random import Random

import pytest

from fuzz.texts import any_text, edit_of
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.semantic_tokens import runs
from omp_acc_lsp.ide.semantic_tokens.highlighter import Highlighter
from omp_acc_lsp.ide.semantic_tokens.roles import DECLARED, Role
from omp_acc_lsp.text.spans import Edit, Span
from support.fixtures import fixture_files


def token_ranges(analysis, highlighter=None):
    snapshot = analysis.snapshot
    return list((highlighter or Highlighter()).token_ranges(snapshot, Span(0, len(snapshot.text))))


def pieces(analysis, highlighter=None):
    return [
        (offset + start, offset + end, role)
        for offset, token_range in token_ranges(analysis, highlighter)
        for start, end, role in zip(*[iter(token_range.pieces)] * 3, strict=True)
    ]


def tokens_in(text):
    """Returns each token as `text role`, with `*` where a name is defined."""
    return [
        f"{text[start:end]} {Role(role % DECLARED).name.lower()}{'*' * (role > DECLARED)}"
        for start, end, role in pieces(Analysis(text))
    ]


def check_tokens(text, expected):
    """The expected pieces come in this order, with any others between them."""
    found = tokens_in(text)
    rest = iter(found)
    assert [piece for piece in expected.split(" | ") if piece not in rest] == [], found


def test_a_construct():
    check_tokens(
        """
        omp.private {type = private} @p : i32
        func.func @f(%x: !llvm.ptr) {
          %m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(always, to) capture(ByRef) -> !llvm.ptr {name = "x"}
          omp.parallel private(@p %x -> %mine : !llvm.ptr) {
            func.call @f(%mine) : (!llvm.ptr) -> ()
            cf.br ^next
          ^next:
            omp.terminator
          }
          return
        }""",
        "omp.private op | type key | private case | @p recipe* | i32 type | func.func host_op | @f function*"
        " | %x parameter* | %m value* | var_ptr clause | always case | to case | ByRef case | name key"
        ' | "x" string | private clause | @p recipe | %x parameter | %mine clause_argument* | @f function'
        " | %mine clause_argument | ^next block | ^next block* | return host_op",
    )


def test_the_generic_form():
    check_tokens(
        """
        "omp.private"() <{data_sharing_type = #omp<data_sharing_type{type = private}>, sym_name = "p", type = i32}> ({}, {}, {}) : () -> ()
        %x = "test.make"() : () -> !llvm.ptr
        "omp.parallel"(%x) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>, private_syms = [@p]}> ({
        ^bb0(%a: !llvm.ptr, %extra: i32):
          "omp.terminator"() : () -> ()
        }) : (!llvm.ptr) -> ()""",
        '"omp.private" op | data_sharing_type key | #omp attribute | data_sharing_type attribute | private case'
        ' | "p" recipe* | "test.make" host_op | array attribute | i32 type | 0 number | @p recipe'
        " | ^bb0 block* | %a clause_argument* | %extra parameter*",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("!t = memref<0x?x4xf32>", ["!t alias*", "memref< type", "0x?x4x number", "f32> type"]),
        ("!t = !fir.type<T{n:!u}>", ["!t alias*", "!fir.type<T type", "n key", "!u alias", "> type"]),
        ('#l = loc("a // b":1:2)', ["#l alias*", "loc attribute", '"a // b" string', "1 number", "2 number"]),
        ("#a = {u, v = -1.5e3}", ["#a alias*", "u key", "v key", "-1.5e3 number"]),
        ("!t = tuple<i1, // c\r\n i8>", ["!t alias*", "tuple<i1 type", "// c comment", "i8> type"]),
        ("// RUN: opt %s", ["//  comment", "RUN: directive", " opt %s comment"]),
        ("// GPU-NEXT:", ["//  comment", "GPU-NEXT: directive"]),
        ("// expected-error @+1 {{x}}", ["//  comment", "expected-error @+1 directive", " {{x}} comment"]),
        ("// TODO: see ABI: here\n// -----", ["// TODO: see ABI: here comment", "// ----- comment"]),
    ],
)
def test_text_outside_ops(text, expected):
    assert tokens_in(text) == expected


def test_a_huge_type_is_one_piece():
    type_ = "!fir.type<T{" + ",".join(f"f{n}:i32" for n in range(2000)) + "}>"
    assert tokens_in(f"%0 = fir.alloca {type_}")[2:] == [f"{type_} type"]


def test_a_nested_symbol():
    check_tokens(
        'module @m { func.func private @f() }\n"a.b"() {c = @m::@f} : () -> ()', "@m module* | @m module | @f function"
    )


def test_an_edit_recolours_its_own_segment_and_the_users_of_a_changed_symbol():
    text = "func.func @a() {\n  return\n}\nfunc.func @b() {\n  call @c() : () -> ()\n  return\n}\n\n\nfunc.func private @d()"
    analysis, highlighter = Analysis(text), Highlighter()
    before = token_ranges(analysis, highlighter)
    analysis.edit(Edit(Span(len(text) - 3, len(text) - 2), "c"))
    assert pieces(analysis, highlighter) == pieces(Analysis(analysis.buffer.text))
    assert [old == new for old, new in zip(before, token_ranges(analysis, highlighter), strict=True)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("release", [20, 21, 22, 23])
def test_only_punctuation_is_left_plain(release):
    for file in fixture_files(release):
        text, plain, position = file.read_text(), set(), 0
        for start, end, _ in pieces(Analysis(text, release)):
            plain.update(text[position:start])
            position = end
        assert plain | set(text[position:]) <= set(" \n,:=()[]{}<>-+*|"), file


def test_a_terminator_is_not_highlighted_as_a_construct():
    check_tokens("omp.parallel {\n  omp.terminator\n}", "omp.parallel op | omp.terminator clause")


def test_a_line_is_highlighted_no_further_than_editors_show():
    found = tokens_in("#a = [" + "1, " * 100_000 + "2]\n#b = 3")
    assert len(found) < 10_000
    assert found[-1] == "3 number"


LARGE = "func.func @f(%x: i32) {\n" + "".join(f"  %v{n} = arith.addi %x, %x : i32\n" for n in range(3000)) + "}\n"


def test_an_edit_in_a_large_function_classifies_little_of_it():
    analysis, highlighter = Analysis(LARGE), Highlighter()
    before = {token_range for _, token_range in token_ranges(analysis, highlighter)}
    middle = LARGE.index("  %v1500")
    analysis.edit(Edit(Span(middle, middle), "  omp.barrier\n"))
    classifyed = [
        token_range.text for _, token_range in token_ranges(analysis, highlighter) if token_range not in before
    ]
    assert sum(map(len, classifyed)) < len(LARGE) / 4
    assert pieces(analysis, highlighter) == pieces(Analysis(analysis.buffer.text))


def test_a_range_of_a_large_function_classifies_little_of_it():
    middle = len(LARGE) // 2
    [(offset, token_range), *others] = Highlighter().token_ranges(Analysis(LARGE).snapshot, Span(middle, middle))
    assert offset <= middle <= offset + len(token_range.text) < offset + len(LARGE) / 4
    assert len(others) <= 1


def test_a_large_function_follows_its_arguments():
    analysis, highlighter = Analysis(LARGE), Highlighter()
    pieces(analysis, highlighter)
    analysis.edit(Edit(Span(LARGE.index("%x"), LARGE.index("{") + 1), ") {\n  %x = arith.constant 1 : i32"))
    assert Role.PARAMETER not in {role for _, _, role in pieces(analysis, highlighter)}


@pytest.mark.parametrize("seed", range(40))
def test_cutting_an_op_into_runs_changes_no_token(seed, monkeypatch):
    random, highlighter = Random(seed), Highlighter()
    analysis = Analysis(any_text(random))
    for _ in range(4):
        whole = pieces(analysis)
        with monkeypatch.context() as patch:
            patch.setattr(runs, "_LARGE", 200)
            patch.setattr(runs, "_MIN_RUN_LENGTH", 20)
            assert pieces(analysis, highlighter) == whole
        analysis.edit(edit_of(analysis.buffer.text, random))

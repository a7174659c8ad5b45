import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.syntax.types.comparison import Sameness, Types
from omp_acc_lsp.syntax.types.validation import syntax_error_in
from support import llvm

ALIASES = {"!word": "i32", "!pair": "!llvm.struct<(!word, ptr)>"}
SAME, DIFFERENT, UNKNOWN = Sameness

PAIRS = [
    ("!llvm.ptr<0>", "!llvm.ptr", SAME),
    ("!llvm<ptr>", "!llvm.ptr", SAME),
    ("!pair", "!llvm.struct<( i32 , !llvm.ptr<0> )>", SAME),
    ("memref<4 x !word, 0>", "memref<4xi32>", SAME),
    ("!fir.ref<!fir.char<1,1>>", "!fir.ref<!fir.char<1>>", SAME),
    ("!word", "i64", DIFFERENT),
    ("!llvm.ptr<1>", "!llvm.ptr", DIFFERENT),
    ("memref<4xi32, 1>", "memref<4xi32>", DIFFERENT),
    ("!fir.ref<!fir.type<a{x:i32}>>", "!fir.ref<!fir.type<b{x:i32}>>", DIFFERENT),
    ("!other.thing", "i32", DIFFERENT),
    ("memref<4xi32, affine_map<(i) -> (i)>>", "memref<4xi32>", UNKNOWN),
    ("(i32) -> (i32)", "(!word) -> i32", SAME),
    ("(i32) -> (i32)", "(i32) -> i64", DIFFERENT),
    ("!fir.ref<i32, volatile>", "!fir.ref<i32>", DIFFERENT),
    ('!llvm.struct<"a", (i32)>', '!llvm.struct<"b", (i32)>', DIFFERENT),
    ('!llvm.struct<"a", (i32)>', '!llvm.struct<"\\61", (!word)>', SAME),
    ("tuple<!other.thing, i32>", "tuple<!other.thing, i64>", DIFFERENT),
    ("!other.thing<1>", "!other.thing<01>", UNKNOWN),
]


@pytest.mark.parametrize(("one", "other", "answer"), PAIRS)
def test_comparison(one, other, answer):
    assert Types(ALIASES).compare(one, other) is answer


@pytest.mark.parametrize(("one", "other", "answer"), [pair for pair in PAIRS if pair[2] is not UNKNOWN])
def test_llvm_agrees(one, other, answer):
    aliases = "".join(f"{name} = {value}\n" for name, value in ALIASES.items())
    text = f'{aliases}%x = "a.make"() : () -> ({one})\n"a.use"(%x) : ({other}) -> ()'
    assert llvm.verify(text).outcome == ("accepts" if answer is SAME else "rejects")


def test_aliases_that_never_end_leave_the_type_unknown():
    cycle = {"!a": "!b", "!b": "!a"}
    explosion = {f"!t{n}": f"tuple<!t{n + 1}, !t{n + 1}>" for n in range(100)}
    assert Types(cycle).compare("!a", "i32") is UNKNOWN
    assert Types(explosion).compare("!t0", "!t1") is not DIFFERENT


def test_deep_types_are_compared_and_checked_without_recursion():
    one, other = ("tuple<" * 3000 + f"{leaf}" + ">" * 3000 for leaf in ("i32", "i64"))
    assert Types({}).compare(one, other) is UNKNOWN
    assert syntax_error_in(one, ()) is None


UNUSUAL_BUT_VALID = """
!llvm.struct<"a" , opaque>
!llvm.struct<"b,>", packed ( )>
!llvm.struct<(ptr<0x1>, !llvm<ptr>, array<2 x x86_amx>, target<"t", i32, 0>)>
!llvm.func<struct<(i8)> (ptr, ...)>
memref<0x0xf32>
memref<4 x vector<2x[ 4 ]xf8E4M3FN>, strided<[?], offset: ?>, 1>
tensor<*x!other<"text">>
tensor<?xf32, affine_set<(i) : (i >= 0, 5 - i >= 0)>>
tuple<tuple<>, (i32, i8) -> ((i1) -> i1), !other.thing<list<1>>>
!fir.array<? x 0x10xf32, affine_map<(i, j, k) -> (k, j, i)>>
!fir.class<!fir.heap<!fir.array<*:none>>, volatile>
!fir.ref<!fir.boxproc<(!fir.char<1, ?>) -> !fir.vector<4:f32>>>
!fir<ref<!fir.type<t(n:i32){a:!fir.logical<0x4>}>>>
!hlfir.expr<?x!fir.type<u{a:i8}>?>
""".strip().splitlines()
MALFORMED = {
    "!fir.ref<f 32>": "!fir.ref",
    "!fir.ref<!fir.box>": "!fir.box",
    "!fir.array<10f32>": "!fir.array",
    "!fir.ref<!fir.arry<2xf32>>": "!fir.arry",
    "!llvm.struct<(i32, array<?xi8>)>": "array",
    "!llvm.struct<i32>": "struct",
    "memref<ptr>": "memref",
    "tuple<list<i32>>": "list",
}


def test_validation():
    errors = {text: syntax_error_in(text, bundled(22).table.types) for text in [*UNUSUAL_BUT_VALID, *MALFORMED]}
    assert errors == dict.fromkeys(UNUSUAL_BUT_VALID) | MALFORMED


def test_llvm_agrees_with_the_validation():
    ops = {text: f'"a.make"() : () -> ({text})\n' for text in [*UNUSUAL_BUT_VALID, *MALFORMED]}
    llvm.printed("".join(ops[text] for text in UNUSUAL_BUT_VALID))
    assert [text for text in MALFORMED if llvm.verify(ops[text]).outcome == "accepts"] == []

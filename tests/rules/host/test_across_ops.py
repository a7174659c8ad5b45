"""The rules that compare an op with a declaration, a block or the op around it."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.text.spans import Edit, Span, apply_edits
from support import llvm
from support.marks import check_diagnostics, findings

pytestmark = pytest.mark.also_with_llvm


def check_rejected(source):
    llvm.assert_verifier("rejects", check_diagnostics(source))


def test_calls():
    check_rejected("""
        func.func private @g(i32) -> i64
        llvm.func @printf(!llvm.ptr, ...) -> i32
        func.func @f(%n: i32, %x: f32, %p: !llvm.ptr) {
          %0 = func.call @g(%x) : (f32) -> i64
        //                  ^^ error call-signature: `@g` takes `i32` here, but `%x` is `f32`
          %1 = func.call @g(%n, %n) : (i32, i32) -> i64
        //     ^^^^^^^^^ error call-signature: `@g` takes 1 value, but `func.call` gives 2
          func.call @g(%n) : (i32) -> ()
        //^^^^^^^^^ error call-signature: `@g` returns 1 value, but this call has none
          %2 = llvm.call @printf(%p, %n) : (!llvm.ptr, i32) -> i32
        //     ^^^^^^^^^ error call-signature: `vararg(...)`
          %3 = llvm.call @g(%n) : (i32) -> i64
        //               ^^ error wrong-symbol-kind: `@g` is a `func.func`
          %4 = func.constant @g : (i32) -> i32
        //     ^^^^^^^^^^^^^ error symbol-type: gives `(i32) -> i64`
          return
        }
    """)


def test_a_fir_call_is_a_warning_if_its_conversion_fails():
    text = check_diagnostics("""
        func.func private @g(i32, !llvm.ptr)
        func.func @f(%n: i64, %p: !fir.ref<i32>) {
          fir.call @g(%n, %p) : (i64, !fir.ref<i32>) -> ()
        //            ^^ warning call-signature: `@g` takes `i32` here
          return
        }
    """)
    llvm.assert_verifier("accepts", text)
    llvm.assert_verifier("rejects", text, "--fir-to-llvm-ir")
    llvm.assert_verifier("accepts", text.replace("i64", "i32"), "--fir-to-llvm-ir")


def test_a_misstated_operand_is_reported_once():
    check_rejected("""
        func.func private @g(i32)
        func.func @f(%n: i32) {
          func.call @g(%n) : (i64) -> ()
        //             ^^ error mistyped-value
          %m = arith.extsi %n : i128 to i64
        //                 ^^ error mistyped-value
          return
        }
    """)


def test_returns_and_branches():
    check_rejected("""
        llvm.mlir.global external @g() : i32 {
          %one = llvm.mlir.constant(1 : i64) : i64
          llvm.return %one : i64
        //            ^^^^ error returned-values: the global holds `i32`
        }
        func.func @f(%n: i32, %c: i1) -> i64 {
          cf.cond_br %c, ^pick, ^done(%n : i32)
        //                            ^^ error branch-arguments: `^done` takes `i64` here
        ^pick:
          fir.select %n : i32 [1, ^pick, unit, ^done]
        //^^^^^^^^^^ error branch-arguments: `^done` takes 1 value, but `fir.select` gives none
        ^done(%m: i64):
          return %n : i32
        //       ^^ error returned-values: the function returns `i64`
        }
    """)


def test_a_switch_in_generic_form():
    check_rejected("""
        func.func @f(%n: i32, %x: f32) {
          "llvm.switch"(%n, %n, %x)[^a, ^a, ^b] <{case_operand_segments = array<i32: 1, 0>,
        //^^^^^^^^^^^^^ error branch-arguments: `^b` takes 1 value
        //                      ^^ error branch-arguments: `^a` takes `i32`
            case_values = dense<[1, 2]> : vector<2xi32>, operandSegmentSizes = array<i32: 1, 1, 1>}>
            : (i32, i32, f32) -> ()
        ^a(%i: i32):
          return
        ^b(%y: f32):
          return
        }
    """)


def test_regions():
    check_rejected("""
        func.func @f(%c: i1, %n: i32, %i: index) {
          %0 = fir.if %c -> (i32) {
        //     ^^^^^^ error region-results: needs an `else` region
            fir.result %n : i32
          }
          %1 = fir.do_loop %j = %i to %i step %i iter_args(%k = %n) -> (i32) {
        //                                                                   ^ error region-results: with 1 value
          }
          %2:2 = fir.do_loop %j = %i to %i step %i iter_args(%k = %n) -> (index, i32) {
            fir.result %j, %j : index, index
        //                 ^^ error region-results: `fir.do_loop` needs `i32` here
          }
          %3 = scf.while (%k = %n) : (i32) -> i32 {
            scf.condition(%c) %k : i32
          } do {
          ^body(%k: i64):
        //      ^^ error region-arguments: gives `i32` here
            scf.yield %n : i32
          }
          return
        }
    """)


@pytest.mark.parametrize(
    ("declaration", "phrase"),
    [
        ("func.func @g()", "cannot be public"),
        ("llvm.func @g(index)", "not `index`"),
        ("llvm.func internal @g()", "cannot be `internal`"),
        ("llvm.func @g(f32 {llvm.signext})", "`llvm.signext` is for an integer"),
        ("func.func private @g(i32 {llvm.noalias})", "`llvm.noalias` is for a pointer"),
        ('llvm.mlir.global internal @g("abc") : !llvm.array<2 x i8>', "`!llvm.array<3 x i8>`"),
        ("llvm.mlir.global internal @g() comdat(@table::@g) : i32", "no `llvm.comdat_selector`"),
        ("module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.pt = dense<64> : vector<4xi64>>} {}", "`!llvm.ptr`?"),
        (
            "module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = dense<8> : vector<2xi64>, i8 = 8>} {}",
            "describes `i8` twice",
        ),
        ("func.func @f(%x: !fir.ref<i8>) {\n fir.convert %x : !fir.ref<i8>\n return\n}", "a function type"),
        ("func.func private @g(!fir.type<t{a:i32}>, !fir.ref<!fir.type<t{b:i32}>>)", "the member `a`"),
    ],
)
def test_declarations(declaration, phrase):
    assert [phrase in d.message for d in findings(declaration)] == [True]
    llvm.assert_verifier("rejects", declaration)


def test_a_recursive_record_is_the_same_however_far_it_is_spelt_out():
    text = """
        func.func private @f(!fir.type<a{p:!fir.ptr<!fir.type<b{q:!fir.ptr<!fir.type<a>>}>>}>)
        func.func private @g(!fir.type<b{q:!fir.ptr<!fir.type<a{p:!fir.ptr<!fir.type<b>>}>>}>)
    """
    assert findings(text) == []
    llvm.assert_verifier("accepts", text)


_VALID = """\
func.func private @g(i32) -> i64
func.func private @h(!fir.type<t{a:f16}>)
func.func @f(%n: i32, %x: !fir.ref<i32>, %t: !fir.type<t{a:f16}>) -> i64 {
  %v:2 = hlfir.declare %x {uniq_name = "v"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
  cf.br ^next(%n : i32)
^next(%m: i32):
  %unused = func.call @g(%m) : (i32) -> i64
  %r = arith.constant 1 : i64
  return %r : i64
}
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [(": (i32) -> i64", ": (i32) -> f32"), ("(!fir.ref<i32>, !fir.ref<i32>)", "(!fir.ref<i1>, !fir.ref<i32>)")],
)
def test_the_fix_writes_the_type_that_follows(old, new):
    wrong = _VALID.replace(old, new)
    ((fix,),) = (d.fixes for d in findings(wrong))
    assert apply_edits(wrong, fix.edits) == _VALID
    assert not fix.is_preferred
    llvm.assert_verifier("rejects", wrong)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("@g(i32)", "@g(i8)", "call-signature"),
        ("-> i64 {", "-> i8 {", "returned-values"),
        ("^next(%m: i32)", "^next(%m: i32, %o: i8)", "branch-arguments"),
        ("f16", "f32", "redefined-type"),
    ],
)
def test_an_edit_elsewhere_brings_an_error_and_takes_it_back(old, new, code):
    analysis, start = Analysis(_VALID), _VALID.index(old)
    assert analysis.diagnostics == []
    analysis.edit(Edit(Span(start, start + len(old)), new))
    assert [d.code for d in analysis.diagnostics] == [code]
    llvm.assert_verifier("rejects", _VALID.replace(old, new, 1))
    analysis.edit(Edit(Span(start, start + len(new)), old))
    assert analysis.diagnostics == []

"""What the tables say of host ops, and which of that holds where the table may be of another release."""

from pathlib import Path

import pytest

from omp_acc_grammar.table import RELEASES, load_table
from omp_acc_lsp.analysis.document import Analysis
from support import llvm
from support.marks import findings
from support.tools import llvm_is_enabled

INPUTS = Path(__file__).parent / "inputs"
VALUES = "%n: i32, %i: index, %x: f32, %c: i1, %p: !llvm.ptr, %s: !llvm.struct<(ptr, i64)>, %r: !fir.ref<i32>"

# Each is the body of a function, with the code and a part of the message of an error in it.
ERRORS = {
    "%0 = fir.lod %r : !fir.ref<i32>": "unknown-op: did you mean `fir.load`?",
    "%0 = llvm.intr.sqr(%x) : (f32) -> f32": "unknown-op: did you mean `llvm.intr.sqrt`?",
    "%0 = fircg.ext_embo %r : (!fir.ref<i32>) -> !fir.box<i32>": "unknown-op: did you mean `fircg.ext_embox`?",
    "%0 = fir.load %r : !fir.rf<i32>": "malformed-type: did you mean `!fir.ref`?",
    "%0 = fir.alloca !fir.char<1 2>": "malformed-type: `!fir.char`",
    "%0 = fir.alloca !fir.type<t{a:i32 b:f32}>": "malformed-type: `!fir.type`",
    "%0 = arith.addi %n %n : i32": "syntax-error: expected `,`",
    "fir.store %n %r : !fir.ref<i32>": "syntax-error: expected `to`",
    "%0 = arith.cmpi sgtt, %n, %n : i32": "syntax-error: did you mean `sgt`?",
    "%0 = fir.call @g(%n) : () -> i32": "syntax-error: 1 value but no types",
    '%0 = llvm.icmp "sgtt" %n, %n : i32': "malformed-attribute: did you mean `sgt`?",
    "%0 = arith.negf %x {a = #arith.fastmat<fast>} : f32": "malformed-attribute: did you mean `#arith.fastmath`?",
    "%0 = fir.alloca i32 {a = #fir.var_attrs<pointer target>}": "malformed-attribute: expected `,` or `>`",
    "%0 = llvm.load %p {alignment = 4 : i32} : !llvm.ptr -> i32": "attribute-kind: of type `i64`",
    "%0 = hlfir.declare %r : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)": "result-count: 2 results",
    "%0 = fir.declare %r : (!fir.ref<i32>) -> !fir.ref<i32>": "missing-attribute: `uniq_name`",
    "%0 = fir.shape %x : (f32) -> !fir.shape<1>": "operand-type: `extents` takes",
    "%0 = llvm.sext %n : i32 to index": "operand-type: must be a signless integer",
    '%0 = "arith.addi"(%n, %n) : (i32, i32) -> i64': "operand-type: needs one type",
    '%0 = "arith.cmpi"(%n, %n) <{predicate = 0}> : (i32, i32) -> i32': "operand-type: `i1`",
    "%0 = llvm.insertvalue %n, %s[1] : !llvm.struct<(ptr, i64)>": "mistyped-value: used as `i64`",
    "%0 = fir.alloca !fir.array<?xi32>, %n": "mistyped-value: used as `index`",
    "fir.if %c { scf.yield }": "wrong-parent: not in `fir.if`",
    "scf.execute_region { %0 = fir.undefined i32 }": "missing-terminator: `scf.execute_region`",
    "%0 = complex.abs %x : f32": "operand-type: takes `complex`",
    "llvm.unreachable": "misplaced-terminator: more ops follow",
}


def in_function(body, values=VALUES):
    return f"func.func @f({values}) {{\n  {body}\n  return\n}}\nfunc.func private @g(i32) -> i32\n"


@pytest.mark.parametrize("body", ERRORS)
def test_an_error(body):
    code, _, phrase = ERRORS[body].partition(": ")
    found = findings(in_function(body))
    assert any((one.severity, one.code) == ("error", code) and phrase in one.message for one in found), found


@pytest.mark.parametrize(
    ("type_", "corrected"),
    [("!fir.ref<!fir.re<i32>>", ["!fir.ref<!fir.ref<i32>>"]), ("!llvm.array<4 x byte<8>>", []), ("!fir.ref<!t>", [])],
)
def test_the_fix_for_a_misspelt_type_changes_just_that_name(type_, corrected):
    [found] = Analysis(f"!t = !fir.bx<i32>\n{in_function('', f'%a: {type_}')}", 22).diagnostics
    assert [edit.text for fix in found.fixes for edit in fix.edits] == corrected


def test_llvm_rejects_each_error():
    texts = [in_function(body) for body in ERRORS]
    result = llvm.verify("// -----\n".join([*texts, in_function("")]), "--split-input-file")
    assert [bool(part.strip()) for part in result.output.split("// -----")] == [False] * len(texts) + [True]


@pytest.mark.also_with_llvm
@pytest.mark.parametrize(("name", "release"), [("flang_forms", 22), *(("mlir_forms", one) for one in RELEASES)])
def test_rare_forms_are_read_and_valid(name, release):
    text = (INPUTS / f"{name}.mlir").read_text(encoding="utf-8")
    for form in [text, llvm.generic_form(text, release)] if llvm_is_enabled() else [text]:
        analysis = Analysis(form, release)
        assert [one.message for one in analysis.diagnostics if one.severity == "error"] == []
        ops = (op for unit in analysis.snapshot.chunks[0].modules[-1].units for op in unit.unreadable_ops)
        assert {op.name for op in ops} <= {"memref.transpose", "func.call_indirect"}


def severities(body, release):
    return {one.severity.value for one in findings(in_function(body), release)}


@pytest.mark.parametrize("release", ["auto", 20, 21, 22, 23, "main"])
@pytest.mark.parametrize(
    "typo",
    [
        "%0 = fir.lod %r : !fir.ref<i32>",
        "%0 = fir.undefined !fir.rf<i32>",
        "%0 = fir.load %r !fir.ref<i32>",
        "%0 = fir.undefined !fir.char<1 ?>",
        "%0 = fir.convert %n : (i32 -> i64",
        "%0 = arith.addi %n %n : i32",
        "%0 = arith.negf %x fastmath<contrct> : f32",
        "fir.store %x to %r : !fir.ref<i32>",
    ],
)
def test_a_typo_is_an_error_in_any_release(typo, release):
    assert severities(typo, release) == {"error"}


@pytest.mark.parametrize(
    "body",
    [
        "%0 = fir.brand_new %r : !fir.ref<i32>",
        "%0 = fir.undefined !fir.novelty<i32>",
        "%0 = fir.load %r invariant : !fir.ref<i32>",
        "fir.do_loop %j = %n to %n step %n : i32 {}",
        "%0 = fir.shape %x : (f32) -> !fir.shape<1>",
        "%0 = fir.alloca i32 {a = #fir.var_attrs<managed>}",
    ],
)
def test_what_another_flang_may_accept_is_an_error_only_in_22(body):
    expected = {22: {"error"}, "auto": {"info"}, 21: set(), 23: set(), "main": set()}
    assert {release: severities(body, release) for release in expected} == expected


@pytest.mark.parametrize(("version", "expected"), [("22.1.0", ["error"]), ("22.0.0git", ["info"]), ("19.1.7", [])])
def test_the_version_in_the_file_decides(version, expected):
    text = f'module attributes {{llvm.ident = "flang version {version}"}} {{\n{in_function("fir.brand_new")}}}\n'
    assert [one.severity for one in findings(text, "auto")] == expected


def test_each_release_has_its_own_llvm_dialect():
    with_size, without = "llvm.intr.lifetime.start 4, %p : !llvm.ptr", "llvm.intr.lifetime.start %p : !llvm.ptr"
    assert [severities(with_size, release) for release in (21, 22, "auto")] == [set(), {"error"}, set()]
    assert [severities(without, release) for release in (21, 22, "auto")] == [{"error"}, set(), set()]
    assert ["llvm.mlir.ifunc" in load_table(release).ops for release in (20, 22)] == [False, True]


def test_what_every_release_rejects_is_an_error_in_a_file_that_states_none():
    assert [one.severity for one in findings(in_function("%0 = arith.addi %x, %x : f32"), "auto")] == ["error"]


def test_a_long_file_of_another_flang_does_not_reach_the_limit_on_errors():
    assert severities("fir.store %n to %r novel : !fir.ref<i32>\n  fir.brand_new\n  " * 2600, 21) == set()


def test_the_data_layout_is_parsed():
    text = (
        'module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = dense<8> : vector<2xi64>, "dlti.endianness" = "big">} {}'
    )
    assert findings(text) == []
    assert [text[one.span.start + 1 : one.span.end + 1] for one in findings(text.replace(",", ""))] == [
        '"dlti.endianness"'
    ]


def test_the_dictionary_of_a_parameter_is_parsed():
    assert [one.code for one in findings("func.func private @f(i32 {a.b, a.c a.d})")] == ["syntax-error"]


def test_a_host_type_of_the_latest_release_selects_it():
    found = Analysis(in_function("%0 = llvm.mlir.undef : !llvm.array<4 x byte<8>>")).diagnostics
    assert [one.code for one in found] == ["inferred-release"]


def test_a_long_list_of_expected_keywords_is_cut_short():
    (found,) = findings("llvm.func intrnal @f()")
    assert "other keywords, found `intrnal`; did you mean `internal`?" in found.message
    assert len(found.message) < 200


def test_a_global_string_may_hold_any_bytes():
    assert findings(r'llvm.mlir.global constant @s("\80a\00") : !llvm.array<3 x i8>') == []


@pytest.mark.parametrize("body", ["%0 = fir.store 3 : index", "fir.alloca %n : i32", "%0 = fir.call(@g) : i32"])
def test_the_name_of_another_op_is_an_error_in_a_file_that_states_no_release(body):
    assert [severities(body, release) for release in ("auto", "main")] == [{"error"}, set()]


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("fir.store %n to %r : !fir.ref<i64>", ["%r"]),
        ("%0 = arith.addi %n, %i : i64", ["%n"]),
        ("%0 = fir.shape %n, %i : (i64, i64) -> !fir.shape<2>", ["%n", "%i"]),
    ],
)
def test_each_wrong_type_gives_one_error(body, values):
    text = in_function(body)
    assert [(one.code, text[slice(*one.span)]) for one in findings(text)] == [("mistyped-value", v) for v in values]

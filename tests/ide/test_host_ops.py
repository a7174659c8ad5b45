"""Hover, completion and signature help on the ops of the host dialects."""

import re
from dataclasses import replace
from textwrap import dedent, indent

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES, load_table
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.completion.items import Kind
from omp_acc_lsp.ide.descriptions import describe_op, example_of
from omp_acc_lsp.ide.descriptions.forms import form_of
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.signature import signature
from omp_acc_lsp.ir.snapshot import Snapshot
from support import llvm
from support.marks import marked

# The values that the examples use.
VALUES = {
    "a b": "i32",
    "x y": "f32",
    "z w": "complex<f32>",
    "i n lb ub step": "index",
    "condition": "i1",
    "ref": "!fir.ref<i32>",
    "heap": "!fir.heap<f32>",
    "array": "!fir.ref<!fir.array<?xf32>>",
    "box": "!fir.box<!fir.array<?xf32>>",
    "box_ref": "!fir.ref<!fir.box<!fir.heap<f32>>>",
    "shape": "!fir.shape<1>",
    "string": "!fir.ref<!fir.char<1,?>>",
    "boxchar suffix": "!fir.boxchar<1>",
    "expr": "!hlfir.expr<?xf32>",
    "mask": "!hlfir.expr<?x!fir.logical<4>>",
    "ptr source": "!llvm.ptr",
    "struct": "!llvm.struct<(i32, f32)>",
    "matrix": "!hlfir.expr<?x?xf32>",
    "object": "!fir.class<none>",
    "table": "!fir.array<8xf32>",
    "memref": "memref<?xf32>",
}
ARGUMENTS = ", ".join(f"%{name}: {type_}" for names, type_ in VALUES.items() for name in names.split())
DECLARATIONS = "func.func private @callee(i32)\nllvm.func @function(i32)\nfir.global @global : i32\n"
OPS = load_table(22).ops


def function(body):
    return f"func.func @f({ARGUMENTS}) {{\n{indent(body, '  ')}\n  return\n}}\n"


def ask(feature, source, release=22):
    text, cursor, _ = marked(source)
    return feature(Snapshot(text, bundled(release)), cursor)


def labels(body):
    return [completion.label for completion in ask(complete, function(body)).items]


def item(body, label):
    return next(one for one in ask(complete, function(body)).items if one.label == label)


def test_llvm_accepts_every_example():
    modules = []
    for op in OPS.values():
        if not (example := example_of(op)):
            continue
        if "sym_name" in op.attributes:
            modules.append(example)
        elif "IsTerminator" in op.traits or "^then" in example:
            modules.append(function(f"{example}\n^then:\n  return\n^else:"))
        else:
            modules.append(DECLARATIONS + function(example))
    assert len(modules) > 100
    llvm.printed("\n// -----\n".join(modules), "--split-input-file")


@pytest.mark.parametrize("release", RELEASES)
def test_each_op_is_offered_with_a_snippet_and_has_a_form(release):
    table = load_table(release)
    offered = [
        one
        for source in (function("‸"), function("‸").replace("  return\n", ""), "fi‸")
        for one in ask(complete, source, release).items
        if one.kind is Kind.OP and one.label in table.ops
    ]
    assert len(offered) > 300
    assert [one.label for one in offered if not one.template or one.label not in one.plain_text()] == []
    assert all(op.name in form_of(table, op).text for op in table.ops.values())


def test_every_op_of_flang_is_described():
    assert [name for name in OPS if re.match(r"(hl)?fir\.", name) and not describe_op(OPS[name])] == []


@pytest.mark.parametrize(
    ("body", "label", "snippet"),
    [
        ("fir.lo‸", "fir.load", "${1:%value} = fir.load ${2:%ref} : ${3:!fir.ref<i32>}"),
        ("%v = fir.lo‸", "fir.load", "fir.load ${1:%ref} : ${2:!fir.ref<i32>}"),
        ("fir.lo‸ %ref : !fir.ref<i32>", "fir.load", "fir.load"),
        ("arith.‸", "arith.muli", "${1:%muli} = arith.muli ${2:%lhs}, ${3:%rhs} : ${4:i32}"),
        ("llvm.‸", "llvm.intr.vscale", '${1:%vscale} = "llvm.intr.vscale"() : () -> ${2:i32}'),
        ("arith.‸", "arith.mulf", "${1:%mulf} = arith.mulf ${2:%lhs}, ${3:%rhs} : ${4:f32}"),
        ("fir.‸", "fir.if", "fir.if ${1:%condition} {\n  $0\n}"),
        ("%v = fir.alloca !fir.‸", "!fir.char", "!fir.char<${1:1},${2:?}>"),
        ("%v = fir.alloca !fir.b‸<i32>", "!fir.box", "!fir.box<i32>"),
        ("%v = fir.alloca !fir.box<!fir.h‸>", "!fir.heap", "!fir.heap<${1:f32}>"),
        ("%v = fir.alloca !fir.heap<‸>", "f64", "f64"),
        ("%v = llvm.icmp ‸", '"slt"', '"slt"'),
        ("%v = arith.cmpf ‸", "oeq", "oeq"),
        ("%v = fir.load %ref : ‸", "!fir.ref<i32>", "!fir.ref<i32>"),
    ],
)
def test_what_is_inserted(body, label, snippet):
    assert item(body, label).snippet() == snippet


def test_a_snippet_defines_no_name_twice():
    found = item("%iv = arith.constant 0 : index\nscf.f‸", "scf.for")
    assert re.match(r"scf.for %iv\w+ = %lb to", found.plain_text())


@pytest.mark.parametrize(
    ("body", "offered", "absent"),
    [
        ("%v = arith.cmpi ‸", "slt", "olt"),
        ("%v = arith.addf %x, %y ‸", "fastmath", "overflow"),
        ("%v = arith.addf %x, %y fastmath<nnan,‸> : f32", "ninf", "nnan"),
        ("%v = fir.declare %ref {fortran_attrs = #fir.var_attrs<‸>}", "intent_in", "nsw"),
        ("%v = fir.declare %ref {‸}", "uniq_name", "sym_name"),
        ("%v = arith.addf ‸", "%x", "%a"),
        ("%v = fir.load ‸", "%ref", "%x"),
        ("%v = fir.box_offset %box_ref ‸", "base_addr", "slt"),
        ("fir.store %a ‸", "to", "step"),
        ("fir.do_loop %k = %lb to %ub step %step ‸ {\n}", "unordered", "to"),
        ("fir.‸", "fir.load", "arith.addi"),
    ],
)
def test_what_is_offered(body, offered, absent):
    found = labels(body)
    assert offered in found
    assert absent not in found


@pytest.mark.parametrize(
    ("body", "active"),
    [
        ("fir.store ‸", "%value"),
        ("fir.store %a to ‸", "%memref"),
        ("fir.store %a to %r‸ef : !fir.ref<i32>", "%memref"),
        ("fir.store %a to %ref : !fir.ref<i‸32>", "type(memref)"),
        ("%v = arith.addi %a, %‸", "%rhs"),
        ("%v = fir.addc %z, ‸", "%rhs"),
        ("%v = fir.embox %array(‸", "%shape"),
        ("llvm.call %ptr(‸", "%callee_operands…"),
        ("fir.do_loop %k = %lb to ‸", "%upperBound"),
        ('"fir.store"(%a, %r‸ef) : (i32, !fir.ref<i32>) -> ()', "memref"),
    ],
)
def test_signature_help_names_the_operand(body, active):
    found = ask(signature, function(body))
    assert found.label[slice(*found.parameters[found.active].span)] == active


def test_hover_shows_the_form_and_the_operands():
    told = ask(hover, function("fir.st‸ore %a to %ref : !fir.ref<i32>")).markdown
    assert told.startswith(
        dedent(f"""\
        ```mlir
        fir.store %value to %memref : type(memref)
        ```

        {describe_op(OPS["fir.store"])}""")
    )
    assert re.search(r"\| `value` .*\| `%a` \|\n\| `memref` .*\| `%ref` \|$", told)


def test_hover_on_an_op_that_does_not_parse_shows_an_example():
    assert example_of(OPS["fir.store"]) in ask(hover, function("fir.st‸ore %a, %ref")).markdown


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("%v = arith.cmpi u‸lt, %a, %b : i32", "Less than, as unsigned integers."),
        ('%v = llvm.fcmp "u‸lt" %x, %y : f32', "Less than. It is true if an operand is a NaN."),
        ("%v = arith.addf %x, %y fastmath<nnan,n‸sz> : f32", "The sign of a zero may be ignored."),
        ("fir.do_loop %k = %lb to %ub step %step unord‸ered {\n}", "The iterations may run in any order."),
    ],
)
def test_hover_on_a_keyword(body, told):
    assert ask(hover, function(body)).markdown.endswith(told)


def test_an_op_of_the_users_tree_is_described_by_its_summary():
    new = replace(OPS["fir.load"], name="fir.fetch", summary="fetch a <value>")
    assert describe_op(new) == r"fetch a \<value\>"

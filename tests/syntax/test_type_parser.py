import re
import subprocess

import pytest

from omp_acc_lsp.syntax.types.model import MAX_TYPE_DEPTH, parse_type
from omp_acc_lsp.syntax.types.sizes import size_in_bytes
from support.tools import llvm_tool

NODE = "!fir.type<node{value:i32,next:!fir.box<!fir.ptr<!fir.type<node>>>,tag:!fir.char<1,3>}>"


def texts(types):
    return [type_.text for type_ in types]


@pytest.mark.parametrize(
    ("text", "pointee"),
    [
        ("!fir.ref<i32>", "i32"),
        ("!fir.ref<i32, volatile>", "i32"),
        ("!fir.ref< i32 , // why\n volatile >", "i32"),
        ("!fir<ref<i32>>", "i32"),
        ("!fir.heap<!fir.char<1,?>>", "!fir.char<1,?>"),
        ("!fir.llvm_ptr<!fir.ref<i8, volatile>>", "!fir.ref<i8, volatile>"),
        ("!fir.ref<(i32, i32) -> i32>", "(i32, i32) -> i32"),
        ("memref<0xf32>", "f32"),
        ("memref<4 x ? x tuple<i1, i8>, strided<[?, 1]>, 3>", "tuple<i1, i8>"),
        ("!llvm.ptr<1>", ""),
    ],
)
def test_pointee(text, pointee):
    assert parse_type(text).is_pointer
    assert parse_type(text).pointee.text == pointee


@pytest.mark.parametrize("text", ["i32", "!fir.box<i32>", "!cir.ptr<i32>", "!alias", "!fir.ref<", "", None])
def test_what_is_no_pointer_has_no_pointee(text):
    assert not parse_type(text).is_pointer
    assert not parse_type(text).pointee.pointee


@pytest.mark.parametrize(
    ("text", "shape", "element"),
    [
        ("!fir.array<10x?xf32>", (10, None), "f32"),
        ("!fir.array<*:f32>", (None,), "f32"),
        ("!llvm.array<4 x array<2 x ptr>>", (4,), "!llvm.array<2 x ptr>"),
        ("!hlfir.expr<?x!fir.type<t>?>", (None,), "!fir.type<t>"),
        ("!fir.vector<4:f32>", (4,), "f32"),
        ("vector<2x[4]xindex>", (2, None), "index"),
        ("!fir.box<i32, volatile>", (), "i32"),
        ("complex<f64>", (), "f64"),
        ("tuple<i32>", (), ""),
    ],
)
def test_shape_and_element(text, shape, element):
    assert (parse_type(text).shape, parse_type(text).element.text) == (shape, element)


def test_layers_lead_to_the_element_of_an_allocatable():
    layers = parse_type("!fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>, volatile>, volatile>").layers
    assert [layer.name for layer in layers] == ["!fir.ref", "!fir.box", "!fir.heap", "!fir.array", "f32"]
    assert [layer.is_volatile for layer in layers] == [True, True, False, False, False]


def test_members_of_a_recursive_record():
    node = parse_type(NODE)
    assert (node.identifier, node.member_names) == ("node", ("value", "next", "tag"))
    inner = node.member(1).layers[-1]
    assert (inner.identifier, inner.members) == ("node", ())
    assert not node.member(3)
    assert not node.member(-1)


def test_members_of_a_struct_get_their_prefix_back():
    struct = parse_type('!llvm.struct<"a,>", packed (ptr<1>, struct<(i8, i8)>, i32)>')
    assert (struct.identifier, struct.parameters) == ("a,>", ("packed",))
    assert texts(struct.members) == ["!llvm.ptr<1>", "!llvm.struct<(i8, i8)>", "i32"]


@pytest.mark.parametrize(
    ("text", "arguments", "results"),
    [
        ("(i32, (i1) -> i8) -> (f32, f64)", ["i32", "(i1) -> i8"], ["f32", "f64"]),
        ("() -> !fir.ref<i8>", [], ["!fir.ref<i8>"]),
        ("!llvm.func<void (ptr, ...)>", ["!llvm.ptr"], []),
        ("!llvm.func<struct<(i8)> (struct<(i1, i1)>)>", ["!llvm.struct<(i1, i1)>"], ["!llvm.struct<(i8)>"]),
    ],
)
def test_function_types(text, arguments, results):
    assert (texts(parse_type(text).inner), texts(parse_type(text).results)) == (arguments, results)


def test_widths():
    widths = {"i1": 1, "ui016": 16, "bf16": 16, "f80": 80, "f8E5M2": 8, "index": None, "f23": None, "!a.i8": None}
    assert {text: parse_type(text).width for text in widths} == widths


def test_deep_nesting_does_not_overflow_the_stack():
    deep = parse_type("!llvm.array<1 x " * 3000 + "i8" + ">" * 3000)
    assert deep.element.is_array
    assert len(deep.layers) == MAX_TYPE_DEPTH
    assert size_in_bytes(deep) is None


SIZES = {
    "i1": 1,
    "i24": 4,
    "f80": 16,
    "complex<f64>": 16,
    "!fir.logical<2>": 2,
    "!fir.char<4,3>": 12,
    "!fir.array<10x3xf32>": 120,
    "!fir.type<padded{a:i8,b:f64,c:i16}>": 24,
    "!fir.type<tight<{a:i8,b:f64}>>": 9,
    "!fir.type<scalar{a:!fir.box<!fir.heap<f32>>}>": 24,
    "!fir.type<matrix{a:!fir.box<!fir.heap<!fir.array<?x?xf32>>>}>": 72,
    "!fir.type<any{a:!fir.class<!fir.ptr<none>>}>": 40,
    NODE: 56,
    "!llvm.struct<(i8, array<3 x i16>, ptr, i128)>": 32,
    "!llvm.struct<packed (i8, i32)>": 5,
    "vector<3xf32>": 16,
}


def test_sizes():
    assert {text: size_in_bytes(parse_type(text)) for text in SIZES} == SIZES


def test_flang_agrees_on_the_sizes():
    globals_ = "".join(
        f"fir.global @g{n} : {text} {{\n%0 = fir.zero_bits {text}\nfir.has_value %0 : {text}\n}}\n"
        for n, text in enumerate(SIZES)
    )
    tco = [llvm_tool("tco"), "--target=x86_64-unknown-linux-gnu", "-o", "-"]
    module = subprocess.check_output(tco, input=globals_, text=True)
    assembly = subprocess.check_output([llvm_tool("llc")], input=module, text=True)
    assert [int(size) for size in re.findall(r"\.size\s+g\d+, (\d+)", assembly)] == list(SIZES.values())


@pytest.mark.parametrize(
    "text", ["!fir.array<?xf32>", "!fir.char<1,?>", "!fir.type<t(n:i32){a:i8}>", "!fir.box<!fir.array<*:f32>>", "!a.b"]
)
def test_a_size_that_the_type_does_not_tell(text):
    assert size_in_bytes(parse_type(text)) is None

import pytest

from rules.lints.helpers import check, function
from support import llvm

pytestmark = pytest.mark.also_with_llvm


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("", "never writes"),
        ("%v = fir.load %mine : !fir.ref<i32>", "never writes"),
        ("%v = arith.constant 0 : i32\nfir.store %v to %mine : !fir.ref<i32>", "never reads"),
        ("%v = fir.load %mine : !fir.ref<i32>\nhlfir.assign %v to %mine : i32, !fir.ref<i32>", "never reads"),
        ("%v = fir.load %original : !fir.ref<i32>\nhlfir.assign %v to %mine : i32, !fir.ref<i32>", None),
        ("fir.call @copy(%original, %mine) : (!fir.ref<i32>, !fir.ref<i32>) -> ()", None),
    ],
)
def test_copy_regions(body, phrase):
    mark = f"// warning ineffective-copy: {phrase}" if phrase else ""
    check(f"""
        func.func private @copy(!fir.ref<i32>, !fir.ref<i32>)
        omp.private {{type = firstprivate}} @word : i32 copy {{ {mark}
        ^entry(%original: !fir.ref<i32>, %mine: !fir.ref<i32>):
          {body}
          omp.yield(%mine : !fir.ref<i32>)
        }}
    """)


@pytest.mark.parametrize("release", [20, 21, 22])
def test_a_recipe_that_copies_backwards(release):
    check(
        """
        acc.firstprivate.recipe @row : memref<8xf32> init {
        ^entry(%original: memref<8xf32>):
          %mine = memref.alloca() : memref<8xf32>
          acc.yield %mine : memref<8xf32>
        } copy {
        ^entry(%original: memref<8xf32>, %mine: memref<8xf32>):
          memref.copy %mine, %original : memref<8xf32> to memref<8xf32> // warning ineffective-copy: starts without
          acc.terminator
        }
    """,
        release=release,
    )


@pytest.mark.parametrize(
    ("type_", "combiner", "right", "wrong"),
    [
        ("i32", "arith.muli %a, %b : i32", "1", "0"),
        ("f32", "llvm.fadd %a, %b : f32", "-0.0", "1.0"),
        ("i8", "arith.andi %a, %b : i8", "255", "0"),
        ("i32", "llvm.xor %b, %a : i32", "0", "-1"),
        ("i16", "arith.maxsi %a, %b : i16", "-32768", "0"),
        ("i32", "llvm.intr.smin(%a, %b) : (i32, i32) -> i32", "2147483647", "0"),
        ("i32", "arith.minui %a, %b : i32", "-1", "2147483647"),
        ("f32", "arith.maximumf %a, %b : f32", "0xFF800000", "0x7F800000"),
        ("f64", "arith.minnumf %a, %b : f64", "1.7976931348623157E+308", "0.0"),
        ("f32", "arith.maxnumf %a, %b : f32", "-3.40282347E+38", "-1.401300e-45"),
        ("f80", "arith.maxnumf %a, %b : f80", "-1.18973149535723176502E+4932", "-3.645200e-4951"),
        ("i8", "arith.cmpi slt, %a, %b : i8\n%r = arith.select %test, %b, %a : i8", "-128", "127"),
    ],
)
def test_identities(type_, combiner, right, wrong):
    for start, mark in ((right, ""), (wrong, "// warning wrong-identity")):
        check(f"""
            omp.declare_reduction @r : {type_} init {{
            ^entry(%mold: {type_}):
              %start = arith.constant {start} : {type_} {mark}
              omp.yield(%start : {type_})
            }} combiner {{
            ^entry(%a: {type_}, %b: {type_}):
              {"%test" if "select" in combiner else "%r"} = {combiner}
              omp.yield(%r : {type_})
            }}
        """)


def test_an_identity_in_memory():
    check("""
        acc.reduction.recipe @product : memref<f32> reduction_operator <mul> init {
        ^entry(%original: memref<f32>):
          %start = arith.constant 0.0 : f32 // warning wrong-identity: product is 1
          %mine = memref.alloca() : memref<f32>
          memref.store %start, %mine[] : memref<f32>
          acc.yield %mine : memref<f32>
        } combiner {
        ^entry(%a: memref<f32>, %b: memref<f32>):
          %x = memref.load %a[] : memref<f32>
          %y = memref.load %b[] : memref<f32>
          %r = arith.mulf %x, %y : f32
          memref.store %r, %a[] : memref<f32>
          acc.yield %a : memref<f32>
        }
    """)


def test_a_mapper_without_its_argument_crashes_translation():
    mapper = """
        omp.declare_mapper @m : i32 { // warning mapper-argument
          omp.declare_mapper.info
        }
    """
    text = check(
        'module attributes {omp.target_triples = ["amdgcn-amd-amdhsa"]} {\n',
        mapper,
        function("""
        %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) mapper(@m) -> !llvm.ptr
        omp.target_enter_data map_entries(%map : !llvm.ptr)
    """),
        "}",
    )
    llvm.assert_translation("crashes", text)


@pytest.mark.parametrize("arguments", ["%x: !fir.ref<f32>", "%x: i32", "%x: !fir.ref<i32>, %y: !fir.ref<i32>"])
def test_a_mapper_with_the_wrong_arguments(arguments):
    check(f"""
        omp.declare_mapper @m : i32 {{
        ^entry({arguments}): // warning mapper-argument
          omp.declare_mapper.info
        }}
    """)

import pytest

from rules.lints.helpers import SUM, WORD, check, fixed, function, loop, region, text_of
from support import llvm
from support.marks import findings
from support.tools import llvm_is_enabled

pytestmark = pytest.mark.also_with_llvm

ONE = "%one = llvm.mlir.constant(1 : i32) : i32\n"
PAIR = "!llvm.struct<(i32, f64)>"


@pytest.mark.parametrize("construct", ["parallel", "task", "target", "wsloop", "simd", "distribute", "taskloop"])
def test_a_privatizer_for_another_type_on_each_construct(construct):
    body = region() if construct in ("parallel", "task", "target") else loop(bounds="(%n) to (%n) step (%one)")
    mark = "{ // warning mismatched-privatizer: too small"
    clause = f"omp.{construct} private(@word %wide -> %mine : !llvm.ptr) {mark}{body[1:]}"
    check(WORD, function(f"{ONE}%wide = llvm.alloca %one x i64 : (i32) -> !llvm.ptr\n{clause}"))


@pytest.mark.parametrize(
    ("definition", "mark"),
    [
        ("llvm.mlir.addressof @real : !llvm.ptr", "holds `f32`"),
        (f"llvm.getelementptr %x[0, 1] : (!llvm.ptr) -> !llvm.ptr, {PAIR}", "holds `f64`"),
        (f"llvm.getelementptr %x[0, 0] : (!llvm.ptr) -> !llvm.ptr, {PAIR}", None),
        ("llvm.alloca %one x !llvm.array<4 x i32> : (i32) -> !llvm.ptr", "array"),
        ("llvm.alloca %one x !llvm.array<4 x i8> : (i32) -> !llvm.ptr", None),
        ("llvm.alloca %n x i8 : (i32) -> !llvm.ptr", None),
        ("llvm.load %x : !llvm.ptr -> !llvm.ptr", None),
    ],
)
def test_the_type_behind_an_opaque_pointer(definition, mark):
    comment = f"// warning mismatched-privatizer: {mark}" if mark else ""
    construct = f"omp.parallel private(@word %v -> %mine : !llvm.ptr) {{ {comment}\nomp.terminator\n}}"
    check(WORD, "llvm.mlir.global external @real() : f32\n", function(f"{ONE}%v = {definition}\n{construct}"))


@pytest.mark.parametrize(("is_device", "mark"), [("true", ""), ("false", "// warning mismatched-privatizer")])
def test_a_mapped_string_has_no_bounds_in_a_device_module(is_device, mark):
    kernel = f"""
        %map = omp.map.info var_ptr(%x : !llvm.ptr, i8) map_clauses(to) capture(ByRef) -> !llvm.ptr
        omp.target map_entries(%map -> %d : !llvm.ptr) {{
          omp.parallel private(@string %d -> %mine : !llvm.ptr) {{ {mark}
            omp.terminator
          }}
          omp.terminator
        }}
    """
    privatizer = "omp.private {type = private} @string : !llvm.array<4 x i8>\n"
    check(f"module attributes {{omp.is_target_device = {is_device}}} {{\n", privatizer, function(kernel), "}")


def test_arguments_of_one_type_that_are_swapped_show_in_their_use():
    check(
        SUM,
        """
        omp.private {type = private} @real : f32
        llvm.func @f(%x: !llvm.ptr, %y: !llvm.ptr, %n: i32) {
          "omp.parallel"(%x, %y) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 1>, reduction_syms = [@sum],
              private_syms = [@real]}> ({ // warning mismatched-privatizer: swapped with `%scratch`
          ^entry(%total: !llvm.ptr, %scratch: !llvm.ptr):
            llvm.store %n, %total : i32, !llvm.ptr
            omp.terminator
          }) : (!llvm.ptr, !llvm.ptr) -> ()
          llvm.return
        }
    """,
    )


def test_fir_types():
    check(
        WORD,
        SUM,
        """
        omp.private {type = private} @text : !fir.boxchar<1>
        func.func @f(%i: !fir.ref<i32>, %r: !fir.ref<f32>, %s: !fir.boxchar<1>) {
          omp.parallel private(@word %i -> %a, @text %s -> %b : !fir.ref<i32>, !fir.boxchar<1>) {
            omp.terminator
          }
          omp.task private(@word %r -> %a : !fir.ref<f32>) { // warning mismatched-privatizer
            omp.terminator
          }
          omp.taskgroup task_reduction(@sum %r -> %a : !fir.ref<f32>) { // warning mismatched-reduction
            omp.task in_reduction(@sum %a -> %b : !fir.ref<f32>) { // warning mismatched-reduction
              omp.terminator
            }
            omp.terminator
          }
          return
        }
    """,
    )


def test_what_llvm_refuses_is_not_also_a_warning():
    source = """
        omp.private {type = private} @word : i32 dealloc {
        ^entry(%mine: memref<i32>):
          omp.yield
        }
        func.func @f(%x: memref<f32>) {
          omp.task private(@word %x -> %mine : memref<f32>) { // warning mismatched-privatizer: its regions
            omp.terminator
          }
          return
        }
    """
    refused = check(source).replace("omp.task", "omp.parallel")
    llvm.assert_verifier("rejects", refused)
    assert "warning" not in [d.severity for d in findings(refused)]


def test_a_privatizer_of_llvm_20():
    check(
        """
        omp.private {type = private} @word : !llvm.ptr alloc {
        ^entry(%original: !llvm.ptr):
          %one = llvm.mlir.constant(1 : i32) : i32
          %mine = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
          omp.yield(%mine : !llvm.ptr)
        }
    """,
        function(
            ONE
            + """
        %wide = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
        omp.parallel private(@word %wide -> %mine : !llvm.ptr) { // warning mismatched-privatizer
          omp.terminator
        }
    """
        ),
        release=20,
    )


SUM_IN_MEMORY = """
omp.declare_reduction @sum : !llvm.ptr alloc {
  %one = llvm.mlir.constant(1 : i32) : i32
  %mine = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  omp.yield(%mine : !llvm.ptr)
} init {
^entry(%mold: !llvm.ptr, %mine: !llvm.ptr):
  omp.yield(%mine : !llvm.ptr)
} combiner {
^entry(%a: !llvm.ptr, %b: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
"""


@pytest.mark.parametrize("release", [20, 21, 22])
@pytest.mark.parametrize(("declaration", "byref"), [(SUM, "byref "), (SUM_IN_MEMORY, "")], ids=["surplus", "missing"])
def test_byref(declaration, byref, release):
    construct = f"omp.parallel reduction({byref}@sum %x -> %mine : !llvm.ptr) {{ // warning byref-mismatch"
    text = check(declaration, function(f"{construct}\nomp.terminator\n}}"), release=release)
    llvm.assert_translation("accepts", fixed(text, release), release)
    if llvm_is_enabled():
        fixed(llvm.generic_form(text, release), release)


def test_a_reduction_in_memory_for_another_type():
    check(
        SUM_IN_MEMORY,
        function(
            ONE
            + """
        %real = llvm.alloca %one x f64 : (i32) -> !llvm.ptr
        omp.parallel reduction(byref @sum %real -> %mine : !llvm.ptr) { // warning mismatched-reduction
          omp.terminator
        }
    """
        ),
    )


@pytest.mark.parametrize(
    ("declared", "mapped", "mark"),
    [
        ('!llvm.struct<"a", (i32)>', '!llvm.struct<"b", (i32, i32)>', "// warning mismatched-mapper"),
        ('!llvm.struct<"a", (i32)>', '!llvm.array<3 x struct<"a", (i32)>>', ""),
        ("!fir.type<a{i:i32}>", "!fir.type<b{i:i32}>", "// warning mismatched-mapper"),
        ("!fir.type<a{i:i32}>", "!fir.box<!fir.heap<!fir.array<?x!fir.type<a{i:i32}>>>>", ""),
    ],
)
def test_mappers(declared, mapped, mark):
    check(
        f"""
        omp.declare_mapper @m : {declared} {{
        ^entry(%x: !llvm.ptr):
          omp.declare_mapper.info
        }}
    """,
        function(
            f"%map = omp.map.info var_ptr(%x : !llvm.ptr, {mapped}) map_clauses(to) capture(ByRef) mapper(@m) -> !llvm.ptr {mark}"
        ),
    )


RECIPE = """
acc.private.recipe @scalar : memref<f32> init {
^entry(%original: memref<f32>):
  %copy = memref.alloca() : memref<f32>
  acc.yield %copy : memref<f32>
}
"""


@pytest.mark.parametrize("release", [20, 21])
def test_a_recipe_on_its_construct(release):
    check(
        RECIPE,
        """
        func.func @f(%x: memref<i64>) {
          %mine = acc.private varPtr(%x : memref<i64>) -> memref<i64>
          acc.parallel private(@scalar -> %mine : memref<i64>) { // warning mismatched-recipe
            acc.yield
          }
          return
        }
    """,
        release=release,
    )


def test_a_recipe_behind_an_opaque_pointer():
    check(
        """
        acc.private.recipe @word : !llvm.ptr init {
        ^entry(%original: !llvm.ptr):
          %one = llvm.mlir.constant(1 : i32) : i32
          %copy = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
          acc.yield %copy : !llvm.ptr
        }
    """,
        function("""
        %a = acc.private varPtr(%x : !llvm.ptr) varType(i32) recipe(@word) -> !llvm.ptr
        %b = acc.private varPtr(%y : !llvm.ptr) varType(f64) recipe(@word) -> !llvm.ptr // warning mismatched-recipe
    """),
    )


def test_a_declaration_that_cannot_be_read_says_nothing():
    text = text_of(
        "omp.private {type = private} @word : \n", function(f"omp.task private(@word %x -> %a : !llvm.ptr) {region()}")
    )
    assert "warning" not in [d.severity for d in findings(text)]


def test_an_allocation_of_the_right_size_will_do():
    check(
        SUM,
        function(
            ONE
            + """
        %untyped = llvm.alloca %one x f32 : (i32) -> !llvm.ptr
        omp.parallel reduction(@sum %untyped -> %mine : !llvm.ptr) {
          llvm.store %n, %mine : i32, !llvm.ptr
          omp.terminator
        }
    """
        ),
    )

"""A directive in a comment, expanded in place."""

import re
from textwrap import dedent

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering.emitter.expansion import expansion_at
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.marks import CURSOR, findings

pytestmark = pytest.mark.also_with_llvm


def expansion(source, release=22):
    source = dedent(source).lstrip("\n")
    text = source.replace(CURSOR, "")
    return text, expansion_at(Snapshot(text, bundled(release)), Buffer(text), source.index(CURSOR))


def expanded(source, release=22):
    text, found = expansion(source, release)
    assert found.edits, found.reason
    result = apply_edits(text, found.edits)
    assert [diagnostic.message for diagnostic in findings(result, release)] == []
    llvm.assert_verifier("accepts", result, release=release)
    return result


def in_function(arguments, directive, before=""):
    return f"func.func @f({arguments}) {{\n{before}  // ‸#pragma acc {directive}\n  return\n}}\n"


def test_names_are_bound_loaded_and_fresh():
    assert expanded("""
        func.func @f(%a: memref<8x4xf64>, %n: index, %q: memref<i32>) {
          scf.execute_region {
            // #pragma acc update device(a[1:n]) \\
            //   asy‸nc(q)
            %c0 = arith.constant 0 : i8
            scf.yield
          }
          return
        }
    """) == dedent("""\
        func.func @f(%a: memref<8x4xf64>, %n: index, %q: memref<i32>) {
          scf.execute_region {
            %q_value = memref.load %q[] : memref<i32>
            %c0_1 = arith.constant 0 : index
            %c3 = arith.constant 3 : index
            %c1 = arith.constant 1 : index
            %a_bounds = acc.bounds lowerbound(%c0_1 : index) upperbound(%c3 : index) stride(%c1 : index) startIdx(%c0_1 : index)
            %a_bounds_1 = acc.bounds lowerbound(%c1 : index) extent(%n : index) stride(%c1 : index) startIdx(%c0_1 : index)
            %a_update_device = acc.update_device varPtr(%a : memref<8x4xf64>) bounds(%a_bounds, %a_bounds_1) async(%q_value : i32) -> memref<8x4xf64> {name = "a[1:n]", structured = false}
            acc.update async(%q_value : i32) dataOperands(%a_update_device : memref<8x4xf64>)
            %c0 = arith.constant 0 : i8
            scf.yield
          }
          return
        }
    """)


@pytest.mark.parametrize("release", RELEASES)
def test_a_recipe_is_put_in_the_module_and_used_again(release):
    function = in_function("%x: memref<f32>, %y: memref<f32>", "parallel loop reduction(+: x)")
    once = expanded(f"module {{\n{function}}}\n", release)
    assert once.startswith("module {\nacc.reduction.recipe @reduction_add_memref_f32 ")
    again = once.replace("reduction_add_memref_f32", "sum").replace("  return", "  // ‸#pragma acc serial reduction(+: y) reduction(*: x)\n  return")  # fmt: skip
    assert re.findall(r"\.recipe @(\w+)", expanded(again, release)) == ["sum", "reduction_mul_memref_f32"]


def test_llvm_pointers_hold_what_they_were_allocated_for():
    source = """
        llvm.func @f() {
          %one = llvm.mlir.constant(1 : i64) : i64
          %a = llvm.alloca %one x !llvm.array<4 x array<8 x i16>> : (i64) -> !llvm.ptr
          %n = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
          %1 = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
          // ‸#pragma acc parallel private(%1) reduction(max: a) num_gangs(n + a[1][2])
          llvm.return
        }
    """
    once = expanded(source)
    assert "llvm.load %n : !llvm.ptr -> i64" in once
    twice = expanded(once.replace("  llvm.return", "  // ‸#pragma acc serial private(n, %1)\n  llvm.return"))
    assert re.findall(r"private\.recipe @(\w+)", twice) == ["privatization_ptr_f64", "privatization_ptr_i64"]


def test_a_recipe_does_not_redefine_a_value_of_the_module():
    function = in_function("%x: memref<f32>", "serial private(x)")
    assert "%private_1 = memref.alloca" in expanded(f"%private = arith.constant 1 : i32\n{function}")


def test_the_title_tells_what_is_assumed():
    source = in_function("%p: !llvm.ptr", "data copy(p[0:4])")
    assert expansion(source)[1].title == "Expand the OpenACC directive, assuming `i32` behind `p`"
    expanded(source)


def test_a_loop_takes_its_mode_from_the_construct_around_it():
    source = "func.func @f() {\n  acc.kernels {\n    // ‸!$acc loop\n    acc.terminator\n  }\n  return\n}\n"
    assert "auto_ = [#acc.device_type<none>]" in expanded(source)
    assert expansion(source.replace("loop", "init"))[1].reason == "`init` cannot be inside `acc.kernels`"


def test_a_region_that_was_empty_gets_its_terminator():
    source = "func.func @f() {\n  acc.serial {\n    // ‸#pragma acc loop\n  }\n  return\n}\n"
    assert expanded(source).endswith("    acc.yield\n  }\n  return\n}\n")


def test_nothing_comes_between_loops_that_are_tiled_together():
    source = """
        func.func @f(%n: i32) {
          %outer = omp.new_cli
          %inner = omp.new_cli
          omp.canonical_loop(%outer) %i : i32 in range(%n) {
            // ‸#pragma acc wait
            omp.canonical_loop(%inner) %j : i32 in range(%n) {
              omp.terminator
            }
            omp.terminator
          }
          omp.tile <- (%outer, %inner) sizes(%n, %n : i32, i32)
          return
        }
    """
    assert expansion(source)[1].reason == "`wait` cannot be directly in `omp.canonical_loop`"
    expanded(source.replace("(%outer, %inner) sizes(%n, %n : i32, i32)", "(%inner) sizes(%n : i32)"))


def test_crlf_tabs_and_generic_form():
    source = '"func.func"() <{sym_name = "é😀", function_type = (memref<i32>) -> ()}> ({\r\n^bb0(%X: memref<i32>):\r\n\t// ‸!$ACC SERIAL &\r\n\t// !$ACC PRIVATE(x)\r\n\t"func.return"() : () -> ()\r\n}) : () -> ()\r\n'
    result = expanded(source)
    assert "\n" not in result.replace("\r\n", "")
    assert "\r\n\tacc.serial private(" in result


def test_only_values_that_dominate_are_in_scope():
    source = """
        func.func @f(%c: i1) {
          %first = arith.constant 1 : i32
          cf.cond_br %c, ^left, ^right
        ^left:
          %other = arith.constant 2 : i32
          return
        ^right:
          // ‸#pragma acc wait(QUEUE)
          %later = arith.constant 3 : i32
          return
        }
    """
    expanded(source.replace("QUEUE", "first"))
    for name in ("other", "later"):
        assert f"no value or variable named `{name}`" in expansion(source.replace("QUEUE", name))[1].reason


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (in_function("%count: i32", "wait(cuont)"), "no value or variable named `cuont` is in scope; did you mean `count`?"),
        (in_function("%n: i32", "data copy(n)"), "`n` is a value of type `i32`, and has no address"),
        (in_function("%x: f32", "wait(x)"), "expected an integer, but `x` is of type `f32`"),
        (in_function("%p: !llvm.ptr", "data copy(p[1:])"), "the size of `p` is not known, so give the section's end"),
        (in_function("%p: !llvm.ptr", "data copy(p.f)"), "`p` has no field `f`: `i32` names no fields"),
        (in_function("%t: !fir.ref<!fir.type<t{size:i32}>>", "wait(t.sise)"), "`t` has no field `sise`; did you mean `size`?"),
        (in_function("%x: memref<f32>", "serial reduction(&: x)"), "at `x`: a reduction by `iand` cannot be written for `f32`"),
        (in_function("%b: !fir.class<!fir.array<?xnone>>", "serial private(b)"), "at `b`: the module has no private recipe for `!fir.class<!fir.array<?xnone>>`, and none can be written for that type"),
        (in_function("", "loop collapse(0)"), "at `0`: `collapse` takes a number from 1 to 64"),
        ("// ‸#pragma acc wait\nfunc.func @f() {\n  return\n}\n", "`wait` must be between the ops of a function"),
        ("module {\n  // ‸#pragma acc wait\n}\n", "`wait` must be between the ops of a function"),
        ("func.func @f() {\n  return\n  // ‸#pragma acc wait\n}\n", "`wait` must be before the block's terminator"),
        *((f"func.func @f() {{\n  {name} {{\n    // ‸#pragma acc wait\n  }}\n}}\n", f"`wait` cannot be directly in `{name}`") for name in ("omp.wsloop", "omp.sections", "acc.atomic.capture")),
    ],
)  # fmt: skip
def test_reasons_for_not_expanding(source, reason):
    assert expansion(source)[1][1:] == ((), reason)


@pytest.mark.parametrize("line", ["// ‸a remark", "// ‸#pragma omp parallel", "// CHECK: ‸!$acc wait", "acc.wait // ‸!$acc wait", "‸"])  # fmt: skip
def test_other_lines_have_no_expansion(line):
    assert expansion(f"func.func @f() {{\n  {line}\n  return\n}}\n")[1] is None


def test_a_broken_file_raises_nothing():
    text = in_function("%a: memref<?xf32>, %n: i32", "serial loop copy(a[:n]) private(x)", "  %x = memref.alloca() : memref<i32>\n")  # fmt: skip
    cursor = text.index(CURSOR)
    for cut in range(len(text)):
        if cut != cursor:
            expansion(text[:cut] + text[cut + 1 :])
        if cut > cursor:
            expansion(text[:cut])

"""IR that is translated or lowered, and then hangs, touches other memory or computes a wrong value."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.text.spans import Edit, Span
from rules.lints.helpers import check, fixed, function, loop, region
from support import llvm
from support.marks import findings
from support.tools import llvm_is_enabled

pytestmark = pytest.mark.also_with_llvm

SEED = "llvm.mlir.global internal @seed(0 : i32) : i32\n"
ADDRESS = "%g = llvm.mlir.addressof @seed : !llvm.ptr\n"
MINE = "%own = omp.threadprivate %g : !llvm.ptr -> !llvm.ptr\n"


def callee(name, body):
    return f"llvm.func @{name}(%n: i32) {{\n{body}\nllvm.return\n}}\n"


def call(name, mark=""):
    return f"llvm.call @{name}(%n) : (i32) -> () {mark}\n"


def acc_loop(clauses, body="", mark=""):
    control = f"control(%i{body.count('acc.loop')} : index) = (%n : index) to (%n : index) step (%n : index)"
    return f"acc.loop {clauses} {control} {{ {mark}\n{body}\nacc.yield\n}} attributes {{independent = [#acc.device_type<none>]}}\n"


def acc_function(body, attributes=""):
    return f"func.func @f(%n: index) {attributes} {{\n%two = arith.constant 2 : i32\n{body}\nreturn\n}}\n"


def test_a_barrier_behind_calls():
    calls = call("outer", "// warning partial-barrier: behind this call") + call("team") + call("hasty")
    check(
        callee("inner", "omp.barrier"),
        callee("outer", call("inner") + call("outer")),
        callee("team", f"omp.parallel {region('omp.barrier')}"),
        callee("hasty", f"omp.wsloop nowait {loop()}"),
        function("omp.parallel " + region(f"{call('outer')}omp.critical {region(calls)}")),
    )


def test_a_barrier_in_a_loop_of_the_callee():
    def steps(every, some):
        test = 'llvm.br ^test\n^test:\n%more = llvm.icmp "slt" %n, %n : i32\nllvm.cond_br %more, ^body, ^end'
        return f"{test}\n^body:\n{every}\nllvm.cond_br %more, ^some, ^test\n^some:\n{some}\nllvm.br ^test\n^end:"

    mark = "// warning partial-barrier"
    check(
        callee("every", steps("omp.barrier", "")),
        callee("some", steps("", "omp.barrier")),
        callee("structured", "scf.for %i = %n to %n step %n : i32 {\nomp.barrier\n}"),
        function(f"omp.master {region(call('every', mark) + call('some') + call('structured', mark))}"),
    )


def test_a_threadprivate_global_in_the_functions_that_a_team_runs():
    store = "llvm.store %n, %g : i32, !llvm.ptr"
    copy_in = "%first = llvm.load %g : !llvm.ptr -> i32\nllvm.store %first, %own : i32, !llvm.ptr\n"
    text = check(
        SEED,
        callee("serial", ADDRESS + store),
        callee("write", f"{ADDRESS}{store} // warning threadprivate-bypassed: `@seed`"),
        callee("read", f"{ADDRESS}{MINE}%v = llvm.load %g : !llvm.ptr -> i32 // warning threadprivate-bypassed"),
        function(
            ADDRESS
            + "omp.parallel "
            + region(f"{MINE}{copy_in}{call('write')}{call('read')}omp.master {region(call('serial') + store)}")
        ),
    )
    assert "llvm.store %n, %mine :" in fixed(text)


def test_a_team_that_writes_to_the_copy_of_its_first_thread():
    store = "llvm.store %n, %own : i32, !llvm.ptr"
    check(
        SEED, function(f"{ADDRESS}{MINE}{store}\nomp.parallel {region(f'{store} // warning threadprivate-bypassed')}")
    )


@pytest.mark.parametrize(
    ("old", "new"), [("llvm.call @work", "llvm.call @idle"), ("omp.barrier", "omp.flush"), (MINE, "")]
)
def test_an_edit_of_another_function_updates_the_warnings(old, new):
    work = callee("work", f"{ADDRESS}llvm.store %n, %g : i32, !llvm.ptr\nomp.barrier")
    text = (
        SEED
        + work
        + callee("idle", "")
        + function(ADDRESS + "omp.parallel " + region(f"{MINE}omp.single {region(call('work'))}"))
    )
    analysis, start = Analysis(text, 22), text.index(old)
    assert len(analysis.diagnostics) == 2
    analysis.edit(Edit(Span(start, start + len(old)), new))
    assert analysis.diagnostics == Analysis(text.replace(old, new), 22).diagnostics
    assert len(analysis.diagnostics) < 2


def test_pointees():
    check("""
        func.func @f(%x: !fir.ref<f32>, %v: !fir.ref<i32>, %box: !fir.ref<!fir.box<!fir.heap<i32>>>, %n: i32) {
          omp.atomic.read %v = %x : !fir.ref<i32>, !fir.ref<f32>, f32 // warning mismatched-pointee: `%v`
          acc.atomic.read %v = %x : !fir.ref<i32>, !fir.ref<f32>, f32
          acc.atomic.read %v = %x : !fir.ref<i32>, !fir.ref<f32>, i32 // warning mismatched-pointee: `%x`
          omp.wsloop linear(%box = %n : !fir.ref<!fir.box<!fir.heap<i32>>>) { // warning mismatched-pointee
            omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
              omp.yield
            }
          } {linear_var_types = [i32]}
          return
        }
    """)


def test_pointees_that_are_elements_or_too_small():
    body = """
        %one = llvm.mlir.constant(1 : i32) : i32
        %row = llvm.alloca %one x !llvm.array<4 x f32> : (i32) -> !llvm.ptr
        %item = llvm.getelementptr %row[0, %one] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x f32>
        omp.atomic.write %item = %one : !llvm.ptr, i32 // warning mismatched-pointee: holds `f32`
        %real = llvm.mlir.undef : f32
        omp.atomic.write %item = %real : !llvm.ptr, f32
        %offset = llvm.getelementptr %row[4] : (!llvm.ptr) -> !llvm.ptr, i8
        omp.atomic.write %offset = %real : !llvm.ptr, f32
        %pair = llvm.mlir.undef : !llvm.struct<(f32, f32)>
        %number = llvm.alloca %one x f32 : (i32) -> !llvm.ptr
        omp.atomic.write %number = %pair : !llvm.ptr, !llvm.struct<(f32, f32)> // warning mismatched-pointee
    """
    check(function(body))


def test_an_acc_update_that_ignores_the_old_value():
    check("""
        func.func @f(%x: memref<i32>, %n: i32) {
          acc.atomic.update %x : memref<i32> { // warning atomic-update-operands
          ^entry(%old: i32):
            %new = arith.addi %n, %n : i32
            acc.yield %new : i32
          }
          return
        }
    """)


@pytest.mark.parametrize(
    ("type_", "bounds", "is_outside"),
    [
        ("memref<6xf32>", "%b", True),
        ("memref<7xf32>", "%b", False),
        ("memref<?xf32>", "%b", False),
        ("memref<7x2xf32>", "%b, %first", False),
        ("!fir.ref<!fir.array<7x2xf32>>", "%b, %first", False),
        ("!fir.ref<!fir.array<2x7xf32>>", "%b, %first", True),
    ],
)
def test_sections_in_both_dialects(type_, bounds, is_outside):
    mark = "// warning section-out-of-bounds: index 6" * is_outside
    text = check(f"""
        func.func @f(%x: {type_}) {{
          %one = arith.constant 1 : index
          %seven = arith.constant 7 : index
          %six = arith.subi %seven, %one : index
          %first = acc.bounds lowerbound(%one : index) upperbound(%one : index)
          %b = acc.bounds lowerbound(%one : index) upperbound(%six : index) {mark}
          %copy = acc.copyin varPtr(%x : {type_}) bounds({bounds}) -> {type_} {{structured = false}}
          acc.enter_data dataOperands(%copy : {type_})
          return
        }}
    """)
    if type_ == "memref<6xf32>":
        assert "%last = arith.constant 5 : index" in fixed(text)


def test_a_section_of_an_allocation():
    body = """
        %zero = llvm.mlir.constant(0 : i64) : i64
        %six = llvm.mlir.constant(6 : i64) : i64
        %row = llvm.alloca %six x f64 : (i64) -> !llvm.ptr
        %b = omp.map.bounds lower_bound(%zero : i64) upper_bound(%six : i64) // warning section-out-of-bounds
        %map = omp.map.info var_ptr(%row : !llvm.ptr, f64) map_clauses(to) capture(ByRef) bounds(%b) -> !llvm.ptr
    """
    assert "lower_bound(%zero : i64) upper_bound(%last : i64)" in fixed(check(function(body)))


@pytest.mark.parametrize(
    ("outer", "inner", "is_wrong"),
    [
        ("gang worker", "vector", False),
        ("gang({dim=%two : i32})", "gang", False),
        ("vector(%two : i32 [#acc.device_type<nvidia>])", "worker(%two : i32 [#acc.device_type<radeon>])", False),
        ("vector(%two : i32 [#acc.device_type<nvidia>])", "gang", True),
        ("gang", "gang({dim=%two : i32})", True),
        ("worker", "worker(%two : i32)", True),
        ("gang vector", "worker", True),
    ],
)
def test_levels_of_parallelism(outer, inner, is_wrong):
    mark = "// warning parallelism-order" * is_wrong
    check(acc_function(acc_loop(outer, acc_loop("", acc_loop(inner, mark=mark)))))


def test_levels_of_routines():
    info = "attributes {acc.routine_info = #acc.routine_info<[@routine]>}"
    again = "func.call @f(%n) : (index) -> () // warning parallelism-order: the routine that this calls"
    body = acc_loop("worker", again) + acc_loop("gang", mark="// warning parallelism-order: a routine that is `worker`")
    check("acc.routine @routine func(@f) worker\n", acc_function(body, info))


def test_tile_sizes_beyond_the_loop_s_own_counters():
    tile = "tile({%two : i32, %two : i32})"
    text = check(acc_function(acc_loop(tile, acc_loop(""), "// warning surplus-tile-sizes: 2 sizes for 1 loop")))
    llvm.assert_verifier("crashes", text, "--pass-pipeline=builtin.module(func.func(acc-loop-tiling))")
    assert findings(text, 21) == []


@pytest.mark.parametrize(
    ("size", "is_wrong"), [("0 : i32", True), ("4 : i64", True), ("-1 : i64", False), ("4 : i16", False)]
)
def test_tile_sizes_that_are_zero_or_too_wide(size, is_wrong):
    tiled = acc_loop(f"tile({{%size : {size[-3:]}}})", mark="// warning unusable-tile-size" * is_wrong)
    text = check(acc_function(f"%size = arith.constant {size}\n{tiled}").replace("index", "i32"))
    if size == "4 : i64" and llvm_is_enabled():
        tiling = "--pass-pipeline=builtin.module(func.func(acc-loop-tiling))"
        assert ["error" in llvm.verify(one, tiling).stderr for one in (text, fixed(text))] == [True, False]


def test_a_misspelt_attribute_of_a_module():
    text = check("module attributes {omp.is_target_devce = true, omp.mine} { // warning ignored-attribute\n}\n")
    assert "{omp.is_target_device = true, omp.mine}" in fixed(text)

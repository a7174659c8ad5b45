"""What LLVM's verifier accepts but cannot work is refused, and what merely looks like it is lowered."""

import pytest

from lowering.to_runtime.helpers import function, loop, lower, refusal, region
from support import llvm, running
from support.generators.maps import MODULE

ONE = "%one = llvm.mlir.constant(1 : i64) : i64\n"
ZERO = "%zero = llvm.mlir.constant(0 : i32) : i32\n"
SUM = """omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
"""
ON_HEAP = """omp.declare_reduction @sum : !llvm.ptr init {
^entry(%a: !llvm.ptr):
  %copy = llvm.load %a : !llvm.ptr -> !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
} combiner {
^entry(%a: !llvm.ptr, %b: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
"""
CALL = "llvm.call @g(%c) : (i1) -> ()"
ADDRESS = "%g = llvm.mlir.addressof @state : !llvm.ptr\n"
OWN = f"{ADDRESS}%own = omp.threadprivate %g : !llvm.ptr -> !llvm.ptr\n"
READ, WRITE = "%read = llvm.load %g : !llvm.ptr -> i1", "llvm.store %c, %g : i1, !llvm.ptr"
SOMETIMES = "llvm.cond_br %c, ^yes, ^no\n^yes:\nomp.barrier\nllvm.br ^no\n^no:"
INSCAN = "reduction(mod: inscan, @sum %x -> %mine : !llvm.ptr)"
SCAN = "omp.scan inclusive(%mine : !llvm.ptr)"
STORE = "llvm.store %n, %v : i32, !llvm.ptr"
ALLOCATE = "omp.allocate_dir (%v : !llvm.ptr)"

CANCEL = "omp.cancel cancellation_construct_type(parallel) if(%c)\n"


def variable(type_, body):
    return function(f"{ONE}%v = llvm.alloca %one x {type_} : (i64) -> !llvm.ptr\n{body}", SUM)


def linear(address, body=""):
    return loop(f"omp.simd linear({address} = %n : !llvm.ptr)", body) + " {linear_var_types = [i32]}"


def calling(caller, callee):
    inner = "llvm.func @h(%c: i1) {\nomp.barrier\nllvm.return\n}\n"
    before = (
        f"llvm.mlir.global internal @state(false) : i1\n{inner}llvm.func @g(%c: i1) {{\n{callee}\nllvm.return\n}}\n"
    )
    return function(caller, before)


def team(header, body=CALL):
    return region("omp.parallel", region(header, body))


def section(type_, *ranges):
    lines = [f"%k{n} = llvm.mlir.constant({n} : i64) : i64" for n in range(-1, 7)]
    lines += [f"%b{n} = omp.map.bounds {clauses}" for n, clauses in enumerate(ranges)]
    bounds = ", ".join(f"%b{n}" for n in range(len(ranges)))
    lines += [
        f"%m = omp.map.info var_ptr(%x : !llvm.ptr, {type_}) map_clauses(to) capture(ByRef) bounds({bounds}) -> !llvm.ptr",
        "omp.target_enter_data map_entries(%m : !llvm.ptr)",
    ]
    return MODULE + function("\n".join(lines)) + "}\n"


def between(lower_bound, upper_bound):
    return f"lower_bound(%k{lower_bound} : i64) upper_bound(%k{upper_bound} : i64)"


def tiled(size):
    loop_ = region("omp.canonical_loop(%loop) %i : i32 in range(%n)")
    return function(f"%loop = omp.new_cli\n{loop_}\n%size = {size}\nomp.tile <- (%loop) sizes(%size : i32)")


MATRIX = "!llvm.array<2 x array<5 x f32>>"
REFUSED = [
    (variable("f32", "omp.atomic.write %v = %n : !llvm.ptr, i32"), "%v", "holds `f32`"),
    (variable("i64", "omp.atomic.read %v = %x : !llvm.ptr, !llvm.ptr, i32"), "%v", "holds `i64`"),
    (variable("i8", "omp.atomic.update %v : !llvm.ptr {\n^a(%o: i32):\nomp.yield(%n : i32)\n}"), "%v", "holds `i8`"),
    (variable("!llvm.struct<(i32, i32)>", linear("%v")), "%v", "holds `!llvm.struct"),
    (function(linear("%x", "%p = llvm.load %x : !llvm.ptr -> !llvm.ptr")), "%x", "accessed as `!llvm.ptr`"),
    (calling(team("omp.master"), loop("omp.wsloop").replace("%n", "%c").replace("i32", "i1")), "llvm.call", "hang"),
    (calling(team("omp.critical"), "llvm.br ^next\n^next:\n" + CALL.replace("@g", "@h")), "llvm.call", "hang"),
    (calling(region("omp.parallel", CANCEL + CALL), SOMETIMES), "llvm.call", "threads that have cancelled"),
    (calling(region("omp.parallel", OWN + CALL), ADDRESS + WRITE), "%g", "`@state` itself"),
    (calling(region("omp.parallel", OWN + CALL), ADDRESS + READ), "%g", "`@state` itself"),
    (calling(region("omp.parallel", OWN + WRITE), ""), "%g", "`@state` itself"),
    (section(MATRIX, between(0, 4), between(1, 2)), "omp.map.bounds", "index 2"),
    (section(MATRIX, between(-1, 3), between(0, 1)), "omp.map.bounds", "index -1"),
    (section("!llvm.array<5 x f32>", "extent(%k6 : i64)"), "omp.map.bounds", "index 5"),
    (function(loop(f"omp.wsloop {INSCAN}"), SUM), INSCAN, "exactly one `omp.scan`"),
    (function(loop(f"omp.wsloop ordered(0) {INSCAN}", SCAN), SUM), INSCAN, "also ordered"),
    (function(region(f"omp.parallel {INSCAN}"), SUM), INSCAN, "`reduction(mod: inscan)` on `omp.parallel`"),
    (variable("i32", region("omp.task in_reduction(@sum %v -> %a : !llvm.ptr)")), "in_reduction", "local variable"),
    (
        function(region("omp.taskgroup task_reduction(byref @sum %x -> %a : !llvm.ptr)"), ON_HEAP),
        "task_reduction",
        "not its first allocation",
    ),
    (variable("i8", region("omp.parallel reduction(@sum %v -> %a : !llvm.ptr)")), "reduction", "`%v` holds `i8`"),
    (variable("i64", region("omp.taskgroup task_reduction(@sum %v -> %a : !llvm.ptr)")), "task_", "`%v` holds `i64`"),
    (function(ZERO + loop("omp.simd").replace("step (%n)", "step (%zero)")), "%zero", "is 0"),
    (function("omp.allocate_dir (%x : !llvm.ptr)"), "%x", "neither a global nor"),
    (variable("i32", f"{STORE}\n{ALLOCATE}"), "%v", "used before"),
    (variable("i32", f"llvm.br ^next\n^next:\n{ALLOCATE}"), "%v", "not in the first block"),
    (calling(f"{ADDRESS}omp.allocate_dir (%g : !llvm.ptr) align(64)", ""), "%g", "not declared with this alignment"),
    (tiled("llvm.add %n, %n : i32"), "%size", "not known before"),
    (tiled("llvm.mlir.constant(0 : i32) : i32"), "%size", "not positive"),
]
LOWERED = [
    variable("!llvm.struct<(i32, f32)>", "omp.atomic.write %v = %n : !llvm.ptr, i32"),
    variable("!llvm.array<8 x i8>", "omp.atomic.write %v = %n : !llvm.ptr, i32"),
    variable("i32", linear("%v", STORE)),
    calling(team("omp.taskgroup"), "omp.barrier"),
    calling(team("omp.master"), SOMETIMES),
    calling(team("omp.master"), region("omp.parallel", "omp.barrier")),
    calling(team("omp.master"), CALL),
    calling(region("omp.parallel", CANCEL + region("omp.master", CALL)), SOMETIMES),
    calling(region("omp.parallel", CANCEL + CALL), region("omp.parallel", "omp.barrier")),
    calling(region("omp.master", CALL), "omp.barrier"),
    calling(region("omp.parallel", OWN + READ), ""),
    calling(f"{OWN}{CALL}\n{region('omp.parallel')}", ADDRESS + WRITE),
    section(MATRIX, between(0, 4), between(0, 1)),
    section(MATRIX, between(6, 5), between(0, 1)),
    section("!llvm.array<2 x i8>", between(0, 6)),
    calling(f"{ADDRESS}omp.allocate_dir (%g : !llvm.ptr)", ""),
    function(ONE + region("omp.taskgroup allocate(%one : i64 -> %x : !llvm.ptr)")),
]


@pytest.mark.parametrize(("source", "place", "words"), REFUSED, ids=[words for *_, words in REFUSED])
def test_a_fault_is_refused_at_its_place(source, place, words):
    found, message = refusal(source)
    assert found.startswith(place)
    assert words in message


def test_a_loop_is_not_fused_across_a_barrier():
    first, second = (region(f"omp.canonical_loop(%{name}) %i : i32 in range(%n)") for name in "ab")
    source = function(f"%a = omp.new_cli\n%b = omp.new_cli\n{first}\nomp.barrier\n{second}\nomp.fuse <- (%a, %b)")
    found, message = refusal(source)
    assert found == "omp.barrier"
    assert "between loops that are fused" in message


@pytest.mark.also_with_llvm
def test_what_resembles_a_fault_is_lowered():
    results = [lower(source).text for source in LOWERED]
    assert [text for text in results if running.omp_ops(text)] == []
    llvm.assert_verifier(
        "accepts", "// -----\n".join([*results, *(source for source, *_ in REFUSED)]), "--split-input-file"
    )

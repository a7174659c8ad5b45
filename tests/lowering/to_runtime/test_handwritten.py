"""Constructs that flang 22 cannot write and LLVM 22 cannot translate give the values that OpenMP prescribes."""

from lowering.to_runtime.executing import PRELUDE, SHOW, built, main
from lowering.to_runtime.helpers import region
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.pipeline import lowered, passes_named
from support import llvm
from support.marks import findings

DECLARATIONS = """
llvm.func @omp_get_num_threads() -> i32
llvm.func @omp_get_thread_num() -> i32
omp.private {type = firstprivate} @copy : i64 copy {
^entry(%from: !llvm.ptr, %to: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i64
  llvm.store %value, %to : i64, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
llvm.mlir.global internal @alive(0 : i64) : i64
llvm.func @count_alive(%change: i64) {
  %alive = llvm.mlir.addressof @alive : !llvm.ptr
  llvm.call @add(%alive, %change) : (!llvm.ptr, i64) -> ()
  llvm.return
}
omp.private {type = private} @counted : i64 init {
^entry(%from: !llvm.ptr, %to: !llvm.ptr):
  %change = llvm.mlir.constant(1 : i64) : i64
  llvm.call @count_alive(%change) : (i64) -> ()
  omp.yield(%to : !llvm.ptr)
} dealloc {
^entry(%mine: !llvm.ptr):
  %change = llvm.mlir.constant(-1 : i64) : i64
  llvm.call @count_alive(%change) : (i64) -> ()
  omp.yield
}
omp.declare_reduction @sum : i64 init {
^entry(%original: i64):
  %zero = llvm.mlir.constant(0 : i64) : i64
  omp.yield(%zero : i64)
} combiner {
^entry(%left: i64, %right: i64):
  %sum = llvm.add %left, %right : i64
  omp.yield(%sum : i64)
}
omp.declare_reduction @sum_in_place : !llvm.ptr alloc {
  %one = llvm.mlir.constant(1 : i64) : i64
  %copy = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
} init {
^entry(%original: !llvm.ptr, %copy: !llvm.ptr):
  %zero = llvm.mlir.constant(0 : i64) : i64
  llvm.store %zero, %copy : i64, !llvm.ptr
  %change = llvm.mlir.constant(1 : i64) : i64
  llvm.call @count_alive(%change) : (i64) -> ()
  omp.yield(%copy : !llvm.ptr)
} combiner {
^entry(%left: !llvm.ptr, %right: !llvm.ptr):
  %part = llvm.load %right : !llvm.ptr -> i64
  llvm.call @add(%left, %part) : (!llvm.ptr, i64) -> ()
  omp.yield(%left : !llvm.ptr)
} cleanup {
^entry(%copy: !llvm.ptr):
  %change = llvm.mlir.constant(-1 : i64) : i64
  llvm.call @count_alive(%change) : (i64) -> ()
  omp.yield
}
"""
SHOW_Y = SHOW.replace("%x", "%y")
SHOW_ALIVE = "%alive = llvm.mlir.addressof @alive : !llvm.ptr\n" + SHOW.replace("%x", "%alive")
REDUCTIONS = ("@sum", "byref @sum_in_place")


def increase(address, amount):
    """Adds without an atomic, so that a copy that is shared by mistake may lose an update."""
    name = f"{address}.{amount[1:]}"
    return f"""
      {name}.old = llvm.load {address} : !llvm.ptr -> i64
      {name}.new = llvm.add {name}.old, {amount} : i64
      llvm.store {name}.new, {address} : i64, !llvm.ptr"""


def show(value):
    return f"llvm.call @show({value}) : (i64) -> ()"


def nest(body, bounds="(%c1) to (%c100) inclusive step (%c1)"):
    return f"omp.loop_nest (%i) : i64 = {bounds} {{\n{body}\nomp.yield\n}}"


def canonical(handle, count, body, counter="%i"):
    return region(f"omp.canonical_loop({handle}) {counter} : i64 in range({count})", body)


def handles(*names):
    return "".join(f"%{name} = omp.new_cli\n" for name in names)


def by_one_thread(body):
    return region("omp.parallel", region("omp.single", body))


def check(cases, folder, release, **settings):
    """Runs the cases as one program. Each has MLIR, and gives what that prints with a number of threads."""
    functions = [main(body).replace("@main", f"@{name}") for name, (body, _) in cases.items()]
    calls = [f"%{name} = llvm.call @{name}() : () -> i32" for name in cases]
    module = DECLARATIONS + "".join(functions) + main("\n".join(calls))
    llvm.assert_verifier("accepts", PRELUDE + module, release=release)
    result = lowered(Analysis(PRELUDE + module, release), passes_named(["omp-to-runtime"])).text
    assert [found.message for found in findings(result, release) if found.severity == "error"] == []
    run = built(module, folder, release)
    for threads in (1, 2, 4):
        printed = iter(run(threads, **settings))
        expected = {name: prints(threads) for name, (_, prints) in cases.items()}
        assert {name: [next(printed, None) for _ in numbers] for name, numbers in expected.items()} == expected
        assert list(printed) == []
    return result


def task_modifier(reduction, construct):
    clause = f"reduction(mod: task, {reduction} %x -> %mine : !llvm.ptr)"
    task = region(f"omp.task in_reduction({reduction} %mine -> %its : !llvm.ptr)", increase("%its", "%c10"))
    work = f"{task}\n{increase('%mine', '%c1')}"
    body = {
        "parallel": region(f"omp.parallel {clause}", work),
        "scope": region("omp.parallel", region(f"omp.scope {clause}", work)),
        "wsloop": region("omp.parallel", f"omp.wsloop {clause} {{\n{nest(work)}\n}}"),
        "sections": region(
            "omp.parallel",
            region(
                f"omp.sections {clause.replace('%mine', '%all')}",
                "\n".join([region("omp.section", f"^entry(%mine: !llvm.ptr):\n{work}")] * 3),
            ),
        ),
    }[construct]
    times = {"wsloop": 100, "sections": 3}.get(construct)
    return f"{body}\n{SHOW}\n{SHOW_ALIVE}", lambda threads: [11 * (times or threads), 0]


def scan_in_place(kind):
    phases = [
        increase("%mine", "%i"),
        f"omp.scan {kind}(%mine : !llvm.ptr)",
        "%seen = llvm.load %mine : !llvm.ptr -> i64",
    ]
    phases[2] += "\nllvm.call @add(%y, %seen) : (!llvm.ptr, i64) -> ()"
    body = "\n".join(phases if kind == "inclusive" else reversed(phases))
    loop = f"omp.wsloop reduction(mod: inscan, byref @sum_in_place %x -> %mine : !llvm.ptr) {{\n{nest(body)}\n}}"
    seen = sum(sum(range(i + (kind == "inclusive"))) for i in range(1, 101))
    return f"{region('omp.parallel', loop)}\n{SHOW}\n{SHOW_Y}\n{SHOW_ALIVE}", lambda _: [5050, seen, 0]


def misalignment(address, alignment):
    return f"""
      {address}.bits = llvm.ptrtoint {address} : !llvm.ptr to i64
      {address}.alignment = llvm.mlir.constant({alignment} : i64) : i64
      {address}.rest = llvm.urem {address}.bits, {address}.alignment : i64
      llvm.call @add(%y, {address}.rest) : (!llvm.ptr, i64) -> ()"""


def allocated(directive, ending=""):
    return f"""
      %array = llvm.alloca %c10 x i64 : (i64) -> !llvm.ptr
      omp.allocate_dir (%array : !llvm.ptr) {directive}
      {misalignment("%array", 4096)}
      %last = llvm.getelementptr %array[9] : (!llvm.ptr) -> !llvm.ptr, i64
      llvm.store %c3, %last : i64, !llvm.ptr
      {region("omp.task", "llvm.store %c10, %array : i64, !llvm.ptr")}
      omp.taskwait
      %first = llvm.load %array : !llvm.ptr -> i64
      llvm.call @add(%x, %first) : (!llvm.ptr, i64) -> ()
      {ending}"""


SIMD_IN_TASKS = f"""
  omp.simd linear(%y = %step : !llvm.ptr) reduction(@sum %mine -> %lane : !llvm.ptr) {{
    {nest("%counted = llvm.load %y : !llvm.ptr -> i64" + increase("%lane", "%counted"))}
  }} {{omp.composite, linear_var_types = [i64]}}"""
NARROW_TILES = f"""
  {handles("rows", "columns", "a", "b", "c", "d")}
  %many = llvm.mlir.constant(200 : i8) : i8
  omp.canonical_loop(%rows) %i : i8 in range(%many) {{
    {canonical("%columns", "%c3", "%row = llvm.zext %i : i8 to i64" + increase("%x", "%row") + increase("%y", "%j"), "%j")}
    omp.terminator
  }}
  %late = llvm.mlir.constant(150 : i32) : i32
  omp.tile (%a, %b, %c, %d) <- (%rows, %columns) sizes(%late, %c2 : i32, i64)
  omp.unroll_heuristic(%d)"""


def test_release_22(tmp_path):
    tasks = "%step = llvm.trunc %c3 : i64 to i32\n"
    tasks += "omp.taskloop grainsize(%c3 : i64) reduction(@sum %x -> %mine : !llvm.ptr)"
    cases = {
        **{
            f"{construct}_{number}": task_modifier(reduction, construct)
            for construct in ("parallel", "wsloop", "sections")
            for number, reduction in enumerate(REDUCTIONS)
        },
        **{kind: scan_in_place(kind) for kind in ("inclusive", "exclusive")},
        "taskloop_simd": (
            by_one_thread(f"{tasks} {{{SIMD_IN_TASKS}\n}} {{omp.composite}}") + f"\n{SHOW}\n{SHOW_Y}",
            lambda _: [3 * 4950, 297],
        ),
        "tile": (f"{by_one_thread(NARROW_TILES)}\n{SHOW}\n{SHOW_Y}", lambda _: [3 * sum(range(200)), 600]),
        "in_function": (f"{allocated('align(4096)')}\n{SHOW}\n{SHOW_Y}", lambda _: [10, 0]),
        "in_construct": (
            region("omp.parallel", allocated("align(4096) allocator(%c1)")) + f"\n{SHOW}\n{SHOW_Y}",
            lambda threads: [10 * threads, 0],
        ),
    }
    result = check(cases, tmp_path, 22)
    assert result.count("call @__kmpc_free(") == 2
    assert "llvm.loop.unroll.enable" in llvm.translation(result).output


def compare(predicate, bound, new, type_="i64", address="%x"):
    return f"""
      omp.atomic.compare {address} : !llvm.ptr {{
      ^entry(%old: {type_}):
        %holds = llvm.{"i" if type_ == "i64" else "f"}cmp "{predicate}" %old, {bound} : {type_}
        %new = llvm.select %holds, {new}, %old : i1, {type_}
        omp.yield(%new : {type_})
      }}"""


CONTEXT = f"""
  omp.taskloop.context num_tasks(strict, %c3 : i64) private(@copy %y -> %weight : !llvm.ptr)
      reduction(byref @sum_in_place %x -> %mine : !llvm.ptr) {{
    %step = llvm.mlir.constant(-3 : i64) : i64
    %first = llvm.mul %c10, %c2 : i64
    omp.taskloop.wrapper {{
      {nest("%factor = llvm.load %weight : !llvm.ptr -> i64" + increase("%mine", "%factor") + increase("%mine", "%i"), "(%first) to (%c0) step (%step)")}
    }}
    omp.terminator
  }} {{omp.combined}}"""
FUSION = f"""
  {handles("a", "b", "c", "alone", "fused")}
  {canonical("%a", "%c2", show("%c100"))}
  {canonical("%b", "%c3", show("%i"))}
  %count = llvm.sub %c3, %c1 : i64
  {canonical("%c", "%count", "%shifted = llvm.add %i, %c10 : i64" + chr(10) + show("%shifted"))}
  omp.fuse (%alone, %fused) <- (%a, %b, %c) looprange(first = 2, count = 2)
  omp.unroll_partial(%fused) {{unroll_factor = 4 : i64}}"""
# A float is compared as a number: -0.0 equals 0.0.
SWAP_ZERO = f"""
  %cell = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %negative = llvm.mlir.constant(-0.0 : f64) : f64
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %five = llvm.mlir.constant(5.0 : f64) : f64
  llvm.store %negative, %cell : f64, !llvm.ptr
  {compare("oeq", "%zero", "%five", "f64", "%cell")} {{weak}}
  %swapped = llvm.load %cell : !llvm.ptr -> f64
  %whole = llvm.fptosi %swapped : f64 to i64
  {show("%whole")}"""
CANCEL_BY_FIRST = """
  %thread = llvm.call @omp_get_thread_num() : () -> i32
  %wide = llvm.sext %thread : i32 to i64
  %is_first = llvm.icmp "eq" %wide, %c0 : i64
  omp.cancel cancellation_construct_type(parallel) if(%is_first)"""
CANCELLED_SCOPE = f"""
  {CANCEL_BY_FIRST}
  {region("omp.scope private(@counted %y -> %own : !llvm.ptr)", region("omp.taskgroup", "omp.barrier"))}
  llvm.store %c1, %x : i64, !llvm.ptr"""

# The first task cancels the others, which the runtime then discards without running them.
DISCARDED_TASKS = f"""
  omp.taskloop.context num_tasks(%c100 : i64) private(@counted %y -> %own : !llvm.ptr) {{
    omp.taskloop.wrapper {{
      {nest("omp.cancel cancellation_construct_type(taskgroup)")}
    }}
    omp.terminator
  }} {{omp.combined}}"""
# Each iteration waits for the one before it, and the thread that has the first ones has cancelled the team.
WAIT_FOR_EARLIER = """
  %earlier = llvm.sub %i, %c1 : i64
  omp.ordered depend_type(dependsink) depend_vec(%earlier : i64) {doacross_num_loops = 1 : i64}
  omp.ordered depend_type(dependsource) depend_vec(%i : i64) {doacross_num_loops = 1 : i64}"""
CANCELLED_DOACROSS = f"""
  {CANCEL_BY_FIRST}
  omp.wsloop ordered(1) {{
    {nest(WAIT_FOR_EARLIER)}
  }}
  llvm.store %c1, %x : i64, !llvm.ptr"""


def test_release_23(tmp_path):
    scope = "omp.scope allocate(%c1 : i64 -> %y : !llvm.ptr) private(@copy %y -> %own : !llvm.ptr) "
    scope += "reduction(@sum %x -> %mine : !llvm.ptr)"
    in_scope = increase("%own", "%c3") + increase("%mine", "%own.c3.new")
    greatest = region("omp.parallel", f"omp.wsloop {{\n{nest(compare('slt', '%i', '%i'))}\n}}")
    freed = "omp.allocate_free (%array : !llvm.ptr) allocator(%c1 : i64)"
    cases = {
        "context": (
            f"llvm.store %c100, %y : i64, !llvm.ptr\n{by_one_thread(CONTEXT)}\n{SHOW}\n{SHOW_ALIVE}",
            lambda _: [sum(100 + i for i in range(20, 0, -3)), 0],
        ),
        "fuse": (FUSION, lambda _: [100, 100, 0, 10, 1, 11, 2]),
        "compare": (f"{greatest}\n{SHOW}\n{SWAP_ZERO}", lambda _: [100, 5]),
        "scope": (f"{region('omp.parallel', region(scope, in_scope))}\n{SHOW}\n{SHOW_Y}", lambda n: [3 * n, 0]),
        "tasks_in_scope": task_modifier("@sum", "scope"),
        "cancelled_scope": (f"{region('omp.parallel', CANCELLED_SCOPE)}\n{SHOW}\n{SHOW_ALIVE}", lambda _: [0, 0]),
        "cancelled_doacross": (f"{region('omp.parallel', CANCELLED_DOACROSS)}\n{SHOW}", lambda _: [0]),
        "discarded_tasks": (f"{by_one_thread(DISCARDED_TASKS)}\n{SHOW_ALIVE}", lambda _: [0]),
        "freed": (f"{allocated('align(4096) allocator(%c1 : i64)', freed)}\n{SHOW}\n{SHOW_Y}", lambda _: [10, 0]),
    }
    result = check(cases, tmp_path, 23, OMP_CANCELLATION="true")
    assert '!"llvm.loop.unroll.count", i32 4' in llvm.translation(result).output

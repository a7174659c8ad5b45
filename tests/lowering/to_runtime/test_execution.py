"""What flang does not write, lowered by `omp-to-runtime` and run against libomp. The expected values are computed here."""

from itertools import product

import pytest

from lowering.to_runtime.executing import SHOW, built, main


@pytest.fixture
def build(tmp_path):
    return lambda module, release=22: built(module, tmp_path, release)


def wrapped(number, bits=64):
    return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def ranges(bits):
    least, most = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    yield from [(1, 10, 1), (10, 1, -3), (-7, 8, 5), (3, 3, 1), (3, 3, -2), (5, 4, 1), (4, 5, -1), (most - 5, most, 1)]
    yield from [(least, most, most // 3), (most, least, -(most // 2)), (most, least, least)]
    if bits <= 16:
        yield least, most, 1  # more iterations than the type can count


@pytest.mark.parametrize("bits", [8, 16, 32, 64, 128])
def test_a_loop_takes_each_of_its_values_once(build, bits):
    schedules = ["", "schedule(static = %c3 : i64)", "schedule(dynamic = %c100 : i64)", "schedule(guided) ordered(0)"]
    type_, body, expected = f"i{bits}", [], []
    widened = {64: "llvm.add %i, %c0 : i64", 128: "llvm.trunc %i : i128 to i64"}.get(
        bits, f"llvm.sext %i : {type_} to i64"
    )
    cases = product(ranges(bits), (True, False), (True, False))
    for n, ((lower, upper, step), is_inclusive, is_constant) in enumerate(cases):
        for name, number in (("lower", lower), ("upper", upper), ("step", step)):
            constant = f"llvm.mlir.constant({number} : {type_}) : {type_}"
            hidden = [f"%k.{name}{n} = {constant}", f"%{name}{n} = llvm.freeze %k.{name}{n} : {type_}"]
            body += [f"%{name}{n} = {constant}"] if is_constant else hidden
        values = range(lower, upper + (1 if step > 0 else -1) * is_inclusive, step)
        for schedule in schedules[: 3 if len(values) > 1000 else 4]:
            bounds = f"(%lower{n}) to (%upper{n}) {'inclusive' * is_inclusive} step (%step{n})"
            body.append(f"""
              omp.parallel {{
                omp.wsloop {schedule} {{
                  omp.loop_nest (%i) : {type_} = {bounds} {{
                    %wide = {widened}
                    llvm.call @add(%x, %wide) : (!llvm.ptr, i64) -> ()
                    llvm.call @add(%y, %c1) : (!llvm.ptr, i64) -> ()
                    omp.yield
                  }}
                }}
                omp.terminator
              }}
              {SHOW}
              {SHOW.replace("%x", "%y")}""")
            expected += [wrapped(sum(values)), len(values)]
    run = build(main("\n".join(body)))
    assert run(1) == run(3) == expected


@pytest.mark.parametrize(("release", "clause"), [(21, ""), (22, ""), (22, "collapse(2)"), (22, "collapse(3)")])
def test_a_nest_runs_in_order_however_much_of_it_is_collapsed(build, release, clause):
    module = main(f"""
      %down = llvm.mlir.constant(-4 : i64) : i64
      omp.wsloop {{
        omp.loop_nest (%i, %j, %k) : i64 = (%c0, %c10, %c1) to (%c2, %c0, %c10) step (%c1, %down, %c3) {clause} {{
          llvm.call @show(%i) : (i64) -> ()
          llvm.call @show(%j) : (i64) -> ()
          llvm.call @show(%k) : (i64) -> ()
          omp.yield
        }}
      }}""")
    expected = [n for values in product(range(2), range(10, 0, -4), range(1, 10, 3)) for n in values]
    assert build(module, release)(1) == expected


def test_an_iteration_waits_for_the_one_that_it_depends_on(build):
    loop = """
      omp.parallel {
        omp.wsloop ordered(1) schedule(static = %c1 : i64) {
          omp.loop_nest (%i) : i64 = (%c100) to (UPPER) inclusive step (%down) {
            %micros = llvm.trunc %i : i64 to i32
            %slept = llvm.call @usleep(%micros) : (i32) -> i32
            %before = llvm.sub %i, %down : i64
            omp.ordered depend_type(dependsink) depend_vec(%before : i64) {doacross_num_loops = 1 : i64}
            llvm.call @show(%i) : (i64) -> ()
            omp.ordered depend_type(dependsource) depend_vec(%i : i64) {doacross_num_loops = 1 : i64}
            omp.yield
          }
        }
        omp.terminator
      }"""
    constants = "%down = llvm.mlir.constant(-3 : i64) : i64\n%beyond = llvm.mlir.constant(900 : i64) : i64"
    run = build(main(constants + loop.replace("UPPER", "%beyond") + loop.replace("UPPER", "%c0")))
    assert run(1) == run(4) == list(range(100, -1, -3))


def test_a_linear_variable_follows_the_iteration_and_keeps_its_last_value(build):
    run = build(
        main(f"""
      %step = llvm.mlir.constant(-2 : i32) : i32
      llvm.store %c100, %y : i64, !llvm.ptr
      omp.parallel {{
        omp.wsloop linear(%y = %step : !llvm.ptr) schedule(dynamic) {{
          omp.loop_nest (%i) : i64 = (%c0) to (%c10) step (%c1) {{
            %own = llvm.load %y : !llvm.ptr -> i64
            %weighted = llvm.mul %own, %i : i64
            llvm.call @add(%x, %weighted) : (!llvm.ptr, i64) -> ()
            omp.yield
          }}
        }} {{linear_var_types = [i64]}}
        omp.terminator
      }}
      {SHOW}
      {SHOW.replace("%x", "%y")}""")
    )
    assert run(1) == run(4) == [sum(i * (100 - 2 * i) for i in range(10)), 82]


@pytest.mark.parametrize("chunk", ["", "dist_schedule_static dist_schedule_chunk_size(%c3 : i64)"])
def test_teams_divide_a_loop_even_if_their_parallel_region_is_serialized(build, chunk):
    run = build(
        main(f"""
      %false = llvm.mlir.constant(false) : i1
      omp.teams num_teams(to %c2 : i64) {{
        omp.parallel if(%false) {{
          omp.distribute {chunk} {{
            omp.wsloop {{
              omp.loop_nest (%i) : i64 = (%c0) to (%c100) inclusive step (%c1) {{
                llvm.call @add(%x, %i) : (!llvm.ptr, i64) -> ()
                omp.yield
              }}
            }} {{omp.composite}}
          }} {{omp.composite}}
          omp.terminator
        }} {{omp.composite}}
        omp.terminator
      }}
      {SHOW}""")
    )
    assert run(2, KMP_TEAMS_THREAD_LIMIT="4") == [5050]


def test_a_reduction_is_right_by_each_method_of_the_runtime(build):
    declaration = """
    omp.declare_reduction @sum : i64 init {
    ^bb0(%mold: i64):
      %0 = llvm.mlir.constant(0 : i64) : i64
      omp.yield(%0 : i64)
    } combiner {
    ^bb0(%a: i64, %b: i64):
      %0 = llvm.add %a, %b : i64
      omp.yield(%0 : i64)
    } atomic {
    ^bb0(%a: !llvm.ptr, %b: !llvm.ptr):
      %0 = llvm.load %b : !llvm.ptr -> i64
      llvm.call @add(%a, %0) : (!llvm.ptr, i64) -> ()
      omp.yield
    }"""
    body = f"""
      llvm.store %c3, %x : i64, !llvm.ptr
      omp.parallel reduction(@sum %y -> %threads : !llvm.ptr) {{
        llvm.store %c1, %threads : i64, !llvm.ptr
        omp.wsloop nowait reduction(@sum %x -> %sum : !llvm.ptr) {{
          omp.loop_nest (%i) : i64 = (%c1) to (%c100) inclusive step (%c1) {{
            llvm.call @add(%sum, %i) : (!llvm.ptr, i64) -> ()
            omp.yield
          }}
        }}
        omp.terminator
      }}
      {SHOW}
      {SHOW.replace("%x", "%y")}"""
    run = build(declaration + main(body))
    for method in ("critical", "atomic", "tree"):
        assert run(6, KMP_FORCE_REDUCTION=method) == [5053, 6]


# How to make 1, to add it to `%old`, and to turn `%v` into an `i64`.
COUNTERS = {
    "i16": ("llvm.mlir.constant(1 : i16) : i16", "llvm.add %one, %old : i16", "llvm.sext %v : i16 to i64"),
    "i128": ("llvm.mlir.constant(1 : i128) : i128", "llvm.add %old, %one : i128", "llvm.trunc %v : i128 to i64"),
    "f32": ("llvm.mlir.constant(-1.0 : f32) : f32", "llvm.fsub %old, %one : f32", "llvm.fptosi %v : f32 to i64"),
    "f64": (
        "llvm.mlir.constant(1.0 : f64) : f64",
        "llvm.intr.fma(%old, %one, %one) : (f64, f64, f64) -> f64",
        "llvm.fptosi %v : f64 to i64",
    ),
    "!llvm.ptr": (
        "llvm.mlir.constant(1 : i32) : i32",
        "llvm.getelementptr %old[%one] : (!llvm.ptr, i32) -> !llvm.ptr, i8",
        "llvm.ptrtoint %v : !llvm.ptr to i64",
    ),
}


@pytest.mark.parametrize("type_", COUNTERS)
def test_atomic_captures_hand_out_each_ticket_once(build, type_):
    one, increment, widen = COUNTERS[type_]
    read = f"omp.atomic.read %ticket = %counter : !llvm.ptr, !llvm.ptr, {type_}"
    update = f"omp.atomic.update %counter : !llvm.ptr {{\n^bb0(%old: {type_}):\n%new = {increment}\n"
    update += f"omp.yield(%new : {type_})\n}}"
    add_ticket = f"""
      %v = llvm.load %ticket : !llvm.ptr -> {type_}
      %wide = {widen}
      llvm.call @add(%x, %wide) : (!llvm.ptr, i64) -> ()"""
    ticket = f"%ticket = llvm.alloca %c1 x {type_} : (i64) -> !llvm.ptr"
    body = f"""
      %one = {one}
      %zero = llvm.mlir.zero : {type_}
      %many = llvm.mlir.constant(20000 : i64) : i64
      %counter = llvm.alloca %c1 x {type_} : (i64) -> !llvm.ptr"""
    for order, first, second in (("acq_rel", read, update), ("seq_cst", update, read)):
        body += f"""
          omp.atomic.write %counter = %zero memory_order(release) : !llvm.ptr, {type_}
          omp.parallel {{
            {ticket}
            omp.wsloop {{
              omp.loop_nest (%i) : i64 = (%c0) to (%many) step (%c1) {{
                omp.atomic.capture memory_order({order}) {{
                  {first}
                  {second}
                }}
                {add_ticket}
                omp.yield
              }}
            }}
            omp.terminator
          }}
          {SHOW}"""
    body += f"""
      {ticket}
      omp.atomic.capture {{
        {read}
        omp.atomic.write %counter = %zero : !llvm.ptr, {type_}
      }}
      {add_ticket}
      {SHOW}"""
    assert build(main(body))(4) == [sum(range(20000)), sum(range(20001)), 20000]


def test_values_of_any_kind_reach_a_task_that_outlives_its_creator(build):
    """In release 20 the privatizer allocates the variable itself, which must then not be on the creator's stack."""
    module = """
    omp.private {type = firstprivate} @copy : !llvm.ptr alloc {
    ^bb0(%mold: !llvm.ptr):
      %one = llvm.mlir.constant(1 : i64) : i64
      %0 = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
      omp.yield(%0 : !llvm.ptr)
    } copy {
    ^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
      %0 = llvm.load %from : !llvm.ptr -> i64
      llvm.store %0, %to : i64, !llvm.ptr
      omp.yield(%to : !llvm.ptr)
    }
    llvm.func @create(%sum: !llvm.ptr, %n: i64) {
      %one = llvm.mlir.constant(1 : i64) : i64
      %local = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
      llvm.store %n, %local : i64, !llvm.ptr
      %0 = llvm.mlir.undef : !llvm.struct<(i8, array<2 x struct<(ptr, i64)>>)>
      %1 = llvm.insertvalue %n, %0[1, 0, 1] : !llvm.struct<(i8, array<2 x struct<(ptr, i64)>>)>
      %2 = llvm.extractvalue %1[1, 0] : !llvm.struct<(i8, array<2 x struct<(ptr, i64)>>)>
      %3 = llvm.intr.smax(%n, %one) : (i64, i64) -> i64
      omp.task private(@copy %local -> %mine : !llvm.ptr) {
        %4 = llvm.extractvalue %2[1] : !llvm.struct<(ptr, i64)>
        %5 = llvm.load %mine : !llvm.ptr -> i64
        %6 = llvm.mul %4, %5 : i64
        %7 = llvm.mul %6, %3 : i64
        llvm.call @add(%sum, %7) : (!llvm.ptr, i64) -> ()
        omp.terminator
      }
      llvm.return
    }"""
    calls = "\n".join(f"llvm.call @create(%x, %c{n}) : (!llvm.ptr, i64) -> ()" for n in (2, 3, 10))
    body = f"omp.parallel {{\nomp.single {{\n{calls}\nomp.terminator\n}}\nomp.terminator\n}}\n{SHOW}"
    run = build(module + main(body), 20)
    assert run(1) == run(4) == [2**3 + 3**3 + 10**3]


def test_each_thread_runs_a_scope_and_then_sees_its_reduction(build):
    declaration = """
    omp.declare_reduction @total : i64 init {
    ^entry(%mold: i64):
      %zero = llvm.mlir.constant(0 : i64) : i64
      omp.yield(%zero : i64)
    } combiner {
    ^entry(%a: i64, %b: i64):
      %sum = llvm.add %a, %b : i64
      omp.yield(%sum : i64)
    }"""
    body = """
    omp.parallel {
      omp.scope reduction(@total %x -> %mine : !llvm.ptr) {
        llvm.store %c10, %mine : i64, !llvm.ptr
        omp.terminator
      }
      %all = llvm.load %x : !llvm.ptr -> i64
      llvm.call @show(%all) : (i64) -> ()
      omp.terminator
    }"""
    run = build(declaration + main(body), 23)
    assert [run(1), run(3)] == [[10], [30, 30, 30]]

"""The rules that are new in LLVM 23 are tried in every cell against its verifier, in custom and generic form."""

from itertools import product

import pytest

from support import differential, llvm
from support.fixtures import chunks

pytestmark = pytest.mark.slow

PARAMETERS = "%p: !llvm.ptr, %a: memref<i32>, %b: memref<i32>, %n: i32, %x: f32, %w: index, %c: i1"
COMBINED, COMPOSITE = "{omp.combined}", "{omp.composite}"
PRIVATIZERS = """omp.private {type = private} @right : i32
omp.private {type = private} @wrong : i32 dealloc {
^entry(%mine: memref<i32>):
  omp.yield
}
llvm.mlir.global @global() : i32
"""


def function(body, attributes=""):
    return f"module attributes {{{attributes}}} {{\n{PRIVATIZERS}func.func @f({PARAMETERS}) {{\n{body}\nreturn\n}}\n}}"


def construct(head, body="", mark=""):
    return f"omp.{head} {{\n{body}\nomp.terminator\n}} {mark}"


def loop(bound="%n"):
    return f"omp.loop_nest (%i) : i32 = ({bound}) to ({bound}) step ({bound}) {{\nomp.yield\n}}"


def wrapper(head, body=None, mark=""):
    return f"omp.{head} {{\n{body or loop()}\n}} {mark}"


def map_info(flags, more=""):
    return f"%m = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses({flags}) capture(ByRef) {more} -> !llvm.ptr\n"


def iterator(body="omp.yield(%p : !llvm.ptr)", ranges="%w to %w step %w", variables="%i", item="!llvm.ptr"):
    return f"%all = omp.iterator({variables}) = ({ranges}) {{\n{body}\n}} -> !omp.iterated<{item}>\n"


def kernels():
    def nests(inner, mark):
        both = wrapper("distribute", wrapper("wsloop", inner, COMPOSITE), COMPOSITE)
        simd = wrapper("distribute", wrapper("simd", inner, COMPOSITE), COMPOSITE)
        in_teams = (
            construct("parallel", both, COMPOSITE),
            simd,
            wrapper("distribute", inner),
            wrapper("loop", inner),
            "",
        )
        yield from (construct("teams", body, mark) for body in in_teams)
        yield construct("teams num_teams(to %k : i32)", wrapper("loop", inner), mark)
        yield construct("parallel num_threads(%k : i32)", wrapper("wsloop", inner), mark)
        yield construct("teams", construct("task", wrapper("distribute", inner), mark), mark)
        yield from (wrapper(name, inner) for name in ("simd", "distribute"))

    marks, types = ("", COMBINED), ("generic", "spmd", "spmd_no_loop", "bare")
    modules = ("", "omp.is_target_device = true")
    for type_, bound, outer, inner, module in product(types, ("%h", "%k"), marks, marks, modules):
        for nest in nests(loop(bound), inner):
            body = f"%k = arith.constant 1 : i32\n{nest}"
            yield function(construct(f"target kernel_type({type_}) host_eval(%n -> %h : i32)", body, outer), module)


def markers():
    single = construct("single")
    bodies = ["", single, f"{single}\n{single}", f"{single}\n{construct('scope')}\nomp.barrier"]
    bodies += [f"{wrapper('loop')}\n{other}" for other in ("", single)]
    bodies += [f"cf.br ^a\n^a:\n{single}\ncf.cond_br %c, ^{back}, ^z\n^z:" for back in "az"]
    bodies += [f"cf.cond_br %c, ^a, ^z\n^a:\n{single}\ncf.br ^z\n^z:", f"cf.br ^z\n^a:\n{single}\ncf.br ^z\n^z:"]
    bodies += [f"{single}\ncf.br ^z\n^dead:\nomp.terminator\n^z:"]
    heads = ("parallel", "teams", "task", "single", "master", "masked", "workshare", "sections", "scope", "taskgroup")
    for head, body, mark in product(heads, bodies, (COMBINED, COMPOSITE)):
        yield function(construct(head, body, mark))
    for name in ("wsloop", "simd", "distribute", "loop"):
        yield function(wrapper(name, mark=COMBINED))


def privatizers():
    for symbol in ("right", "wrong", "global", "gone"):
        clause = f"private(@{symbol} %p -> %mine : !llvm.ptr)"
        for head in ("parallel", "teams", "task", "single", "sections", "scope", "target kernel_type(generic)"):
            yield function(construct(f"{head} {clause}"))
        yield from (function(wrapper(f"{head} {clause}")) for head in ("wsloop", "simd", "distribute", "loop"))
        yield function(construct(f"taskloop.context {clause}", wrapper("taskloop.wrapper"), COMBINED))
    for symbol in ("global", "right", "f", "gone"):
        yield function(f"%one = omp.groupprivate @{symbol} : !llvm.ptr\n%two = omp.groupprivate @{symbol} : !llvm.ptr")


def task_loops():
    bounds = [
        "%k = arith.constant 1 : i32",
        "%k = llvm.add %n, %n : i32",
        "%k = llvm.load %p : !llvm.ptr -> i32",
        "%j = memref.load %a[] : memref<i32>\n%k = arith.addi %j, %n : i32",
        "%k = llvm.ptrtoint %mine : !llvm.ptr to i32",
        "%k = scf.execute_region -> i32 {\nscf.yield %n : i32\n}",
        *(
            f"%two = arith.constant 2 : i32\n%k = {name} %n, {divisor} : i32"
            for name in ["arith.divsi", "arith.divui", "arith.ceildivsi", "arith.ceildivui", "llvm.sdiv", "llvm.udiv"]
            for divisor in ("%two", "%n")
        ),
    ]
    for bound in bounds:
        body = f"{bound}\n{wrapper('taskloop.wrapper', loop('%k'))}"
        yield function(construct("taskloop.context private(@right %p -> %mine : !llvm.ptr)", body, COMBINED))
    inner = wrapper("taskloop.wrapper")
    for body, mark in product(
        ("", inner, f"{inner}\n{inner}", wrapper("simd"), construct("task", inner)), ("", COMBINED)
    ):
        yield function(construct("taskloop.context", body, mark))
    yield function(construct("taskloop.context grainsize(%n : i32) num_tasks(%n : i32)", inner, COMBINED))


def iterators():
    constants = "".join(
        f"%k{name} = arith.constant {value} : index\n" for name, value in zip("abc", (-1, 0, 2), strict=True)
    )
    for first, last, step in product(("%ka", "%kc", "%w"), ("%ka", "%kc", "%w"), ("%ka", "%kb", "%kc")):
        yield function(constants + iterator(ranges=f"{first} to {last} step {step}"))
    for body in ("omp.yield", "omp.yield(%n : i32)", "omp.yield(%p, %p : !llvm.ptr, !llvm.ptr)", "omp.terminator", ""):
        yield function(iterator(body))
    yield function(iterator(variables="%i, %j"))
    yield function(iterator(ranges="%w to %w step %w, %w to %w step %w"))
    users = [f"omp.target_{name} $" for name in ("enter_data", "exit_data", "update")] + [construct("target_data $")]
    bodies = [f"{map_info(flags)}omp.yield(%m : !llvm.ptr)" for flags in ("to", "from", "tofrom", "delete", "attach")]
    for user, body in product(users, [*bodies, "omp.yield(%p : !llvm.ptr)"]):
        yield function(iterator(body) + user.replace("$", "map_iterated(%all : !omp.iterated<!llvm.ptr>)"))
    for direction in ("to", "from"):
        both = "omp.target_update map_entries(%m : !llvm.ptr) map_iterated(%all : !omp.iterated<!llvm.ptr>)"
        yield function(iterator(bodies[0]) + map_info(direction) + both)


def atomics():
    integers = [
        (f"arith.cmpi {name}, %n, %n : i32", f'llvm.icmp "{name}" %n, %n : i32')
        for name in ("eq", "ne", "slt", "sge", "sgt", "ult")
    ]
    floats = [
        (f"arith.cmpf {name}, %x, %x : f32", f'llvm.fcmp "{name}" %x, %x : f32')
        for name in ("oeq", "olt", "ogt", "oge", "ueq")
    ]
    bodies = [f"%t = {one}" for pair in integers + floats for one in pair]
    bodies += [
        "",
        f"{bodies[0]}\n%u = {integers[1][0]}",
        f"%u = {integers[1][0]}\n{bodies[0]}",
        f"%u = {floats[3][0]}\n{bodies[0]}",
    ]
    bodies += [f"scf.execute_region {{\n{bodies[0]}\nscf.yield\n}}"]
    regions = [f"^entry(%old: i32):\n{body}\nomp.yield(%old : i32)" for body in bodies]
    regions += [
        f"^entry({arguments}):\n{bodies[0]}\nomp.yield(%n : i32)"
        for arguments in ("", "%old: f32", "%old: i32, %too: i32")
    ]
    regions += ["", *(f"^entry(%old: i32):\n{bodies[0]}\n{end}" for end in ("", "omp.yield", "omp.terminator"))]
    yield from (function(f"omp.atomic.compare %a : memref<i32> {{\n{region}\n}}") for region in regions)
    ops = [
        "omp.atomic.read %b = %a $ : memref<i32>, memref<i32>, i32",
        "omp.atomic.write %a = %n $ : memref<i32>, i32",
        *(f"omp.atomic.{name} $ %a : memref<i32> {{\n{regions[0]}\n}}" for name in ("update", "compare")),
    ]
    for op, order, version in product(ops, ("acq_rel", "acquire", "release"), (50, 51)):
        yield function(op.replace("$", f"memory_order({order})"), f"omp.version = #omp.version<version = {version}>")


def fusions():
    loops = "".join(f"%{name} = omp.new_cli\n" for name in ("l0", "l1", "l2", "g0", "g1", "g2"))
    loops += "".join(construct(f"canonical_loop(%l{index}) %i : i32 in range(%n)") + "\n" for index in range(3))
    ranges = ["", *(f"looprange(first = {first}, count = {count})" for first, count in product(range(3), (0, 1, 2, 3)))]
    for made, applied, range_ in product(("", "(%g0)", "(%g0, %g1)"), ("%l0", "%l0, %l1", "%l0, %l1, %l2"), ranges):
        yield function(f"{loops}omp.fuse {made} <- ({applied}) {range_}")
    yield function(f"{loops}omp.fuse (%g0) <- (%l0, %l1)\nomp.fuse <- (%g0, %l2)")
    yield function(f"{loops}omp.fuse (%g0, %g1) <- (%l0, %l1, %l2) {{count = 2}}")
    for factor in ("", "{unroll_factor = 0}", "{unroll_factor = 2}"):
        yield function(f"{loops}omp.unroll_partial(%l0) {factor}")


def clauses():
    for head, modifier in product(("simd", "wsloop"), ("", "val", "ref", "uval")):
        item = f"{modifier}(%p : !llvm.ptr = %n : i32)" if modifier else "%p : !llvm.ptr = %n : i32"
        yield function(wrapper(f"{head} linear({item})", mark="{linear_var_types = [i32]}"))
        yield function(f"omp.declare_simd linear({item})")
    aligned = "%p : !llvm.ptr -> 8 : i64"
    for clause in (
        "inbranch notinbranch",
        "simdlen(0)",
        f"aligned({aligned}, {aligned})",
        f"aligned({aligned.replace('8', '0')})",
    ):
        yield function(f"omp.declare_simd {clause}")
    for one, other in product(("cgroup", "fallback(null)", "%n : i32"), repeat=2):
        for parts in (one, f"{one}, {other}", f"{one}, {other}, %n : i32"):
            yield function(construct(f"teams dyn_groupprivate({parts})"))
    for bounds in ("to %n, %w : i32, index", "%n : i32 to %n, %n : i32, i32", "%n : i32 to %w : index"):
        yield function(construct(f"teams num_teams({bounds})"))
    for alignment, (size, type_) in product((0, 3, 4), (("%n", "i32"), ("%w", "index"))):
        yield function(f"%s = omp.alloc_shared_mem {size} x i32 : ({type_}) align({alignment}) -> !llvm.ptr")
        yield function(f"omp.free_shared_mem [{size} x i32 : ({type_}) align({alignment})] %p : !llvm.ptr")
    for head in ("task priority", "masked filter", "parallel num_threads", "teams dyn_groupprivate"):
        yield from (function(construct(f"{head}({operand})")) for operand in (" : i32", " : ", "%n : "))
    for more in ("", "{var_ptr_ptr_type = i32}"):
        yield function(f"{map_info('to')} {more}\nomp.target_update map_entries(%m : !llvm.ptr)")
    for user in (
        construct("parallel", '"test.use"(%t) : (token) -> ()'),
        construct("parallel private(@right %t -> %mine : token)"),
        construct("target kernel_type(generic) host_eval(%t -> %h : token)"),
        "omp.flush(%t : token)",
        "acc.serial {\nacc.yield %t : token\n}",
        'acc.compute_region ins(%u = %t) : (token) {\n} {origin = "acc.serial"}',
        wrapper("simd", loop().replace("omp.yield", "omp.yield(%t : token)")),
    ):
        yield function(f"%t = llvm.mlir.none : token\n{user}")


def code_generation():
    width = "%lanes = acc.par_width %w {par_dim = #acc.par_dim<thread_x>}\n"
    bodies = (
        "",
        "acc.yield %k : index",
        "acc.terminator",
        "acc.predicate_region {\n}",
        "acc.predicate_region {\n^entry:\n}",
    )
    for size, body, origin in product(("%w", "%lanes"), bodies, ("", '{origin = "acc.serial"}')):
        yield function(f"{width}acc.compute_region launch(%k = {size}) {{\n{body}\n}} {origin}")
    scaling, fixed = ", dynamic_shared_memory_scaling_bytes = ", ", dynamic_shared_memory_fixed_bytes = "
    dynamic = ("", f"{scaling}0", f"{scaling}0{fixed}0", f"{scaling}-1{fixed}0")
    spaces = ("", ", 3", ", #gpu.address_space<workgroup>", ", #gpu.address_space<private>")
    for copies, more, space in product((0, 1), dynamic, spaces):
        sizes = f"num_copies = {copies}, static_upper_bound_bytes = 4{more}"
        yield function(f"%s = acc.gpu_shared_memory {{{sizes}}} : () -> memref<4xf32{space}>")
    for end in (
        "",
        "acc.yield",
        "acc.yield %b : memref<i32>",
        "acc.yield %n : i32",
        "acc.terminator",
        "^entry(%k: i32):\nacc.yield",
    ):
        yield function(f"%r = acc.reduction_init %a <add> : memref<i32> {{\n{end}\n}}")
        yield function(f"acc.reduction_combine_region %a into %b : memref<i32> {{\n{end}\n}}")
    values, destinations = (("%n", "i32"), ("%x", "f32"), ("%w", "index")), (("%a", "memref<i32>"), ("%p", "!llvm.ptr"))
    for (value, type_), (address, pointer), dimension in product(values, destinations, ("", "thread_x")):
        dimensions = f"{{par_dims = #acc<par_dims[{dimension}]>}}"
        yield function(f"acc.reduction_accumulate {value} to {address} <add> : {type_} -> {pointer} {dimensions}")
    for queues, bare in product(
        ("async(%n : i32)", "wait(%n : i32)", "wait_devnum(%n : i32)"), ("asyncOnly", "waitOnly")
    ):
        yield function(f"acc.kernel_environment {queues} {{\nomp.barrier\n}} {{{bare}}}")
    for other in "ab":
        uses = (
            f"%{name} = acc.use_device varPtr(%{of} : memref<i32>) -> memref<i32>\n" for name, of in ("ua", f"v{other}")
        )
        yield function(
            "".join(uses) + "acc.host_data dataOperands(%u, %v : memref<i32>, memref<i32>) {\nacc.terminator\n}"
        )
    for name in ("getdeviceptr", "copyin"):
        yield function(f"%d = acc.{name} varPtr(%p : !llvm.ptr) -> !llvm.ptr")


@pytest.mark.parametrize(
    "matrix", [kernels, markers, privatizers, task_loops, iterators, atomics, fusions, clauses, code_generation]
)
def test_we_agree_in_every_cell(matrix):
    texts = list(matrix())
    valid = [text for text, is_refused in zip(texts, differential.refusals(texts, 23), strict=True) if not is_refused]
    generic = llvm.printed("\n// -----\n".join(valid), "--split-input-file", "--mlir-print-op-generic", release=23)
    tally = differential.compare({text: text.partition("%c: i1) {")[2] or text for text in texts + chunks(generic)}, 23)
    assert [case[:2] for case in tally.false_errors + tally.misses] == []
    assert tally.accepted
    assert tally.refused

import random
import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.directives import Clause, directive_of
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.inlay_hints import KINDS, inlay_hints
from omp_acc_lsp.ide.outline import outline
from omp_acc_lsp.text.spans import Span
from support import flang
from support.fixtures import fixture_chunks
from support.marks import marked
from support.tools import ROOT


def ops_of(snapshot):
    modules = (module for chunk in snapshot.chunks for module in chunk.modules)
    return [op for module in modules for root in module.ops for op in root.walk()]


def texts(text, release=22):
    snapshot = Analysis(text, release).snapshot
    found = ((op, directive_of(op, snapshot)) for op in ops_of(snapshot))
    return [directive.text for op, directive in found if directive and directive.ops[0] is op]


def directive_at_cursor(source, release=22):
    text, cursor, _ = marked(source)
    snapshot = Analysis(text, release).snapshot
    return directive_of(snapshot.op_at(cursor), snapshot)


# Each is in its program, but for the order of the clauses and for whitespace.
FROM_FLANG = {
    "openmp/target_teams": [
        "target teams distribute parallel do map(to: x) map(tofrom: y) thread_limit(256) num_teams(teams) num_threads(threads)",
        "target teams distribute parallel do simd map(tofrom: total) map(to: a, b) reduction(+: total) collapse(2)",
        "parallel do reduction(+: row)",
        "teams distribute simd num_teams(2)",
    ],
    "openmp/target_data": [
        "target enter data map(to: field) map(alloc: work) device(device)",
        "target map(present, alloc: field, work) device(device)",
        "target update from(field(2:2)) device(device)",
        "target exit data map(release: x) if(offload) depend(inout: x) nowait",
        "target data use_device_addr(x)",
        "target is_device_ptr(address)",
    ],
    "openmp/declare_mapper": [
        "declare mapper(header : series :: s) map(tofrom: s%length, s%bounds)",
        "declare mapper(series :: s) map(tofrom: s, s%values)",
        "target map(tofrom: wave)",
        "target map(mapper(header), to: wave) map(from: width)",
        "target map(close, from: window) map(to: wave%values(1:10))",
    ],
    "openmp/reductions": [
        "declare reduction(absmax : integer(4))",
        "parallel do reduction(absmax: peak)",
        "parallel do reduction(min: lowest) reduction(*: phase) reduction(.and.: all_positive) reduction(ieor: bits)",
        "simd reduction(inscan, +: running)",
    ],
    "openmp/sections_and_single": [
        "parallel private(tolerance, weights, label) copyin(seed) num_threads(4) proc_bind(close)",
        "sections lastprivate(stage) reduction(+: finished)",
        "masked filter(1)",
    ],
    "openmp/worksharing_loops": [
        "parallel if(n * m > 4096) proc_bind(spread)",
        "do lastprivate(last) schedule(nonmonotonic: dynamic, 4)",
        "cancellation point do",
    ],
    "openacc/queues_and_devices": [
        "init device_type(nvidia) device_num(device) if(accelerate)",
        "parallel loop present(image) async(queue) vector_length(32) device_type(nvidia) num_gangs(4) vector_length(128) gang device_type(host, multicore) num_gangs(2)",
        "kernels present(image, totals) async(2) wait(devnum: device: 1, 2)",
        "loop independent device_type(radeon) worker(4) device_type(*) vector(32)",
        "wait(1) async(2)",
    ],
    "openacc/loops": [
        "parallel loop copyin(a, b) copyout(c) private(total) gang vector collapse(2)",
        "loop tile(16, *) independent",
        "loop private(z, k) gang(dim: 1, static: *)",
        "cache(readonly: old(i-1:i+1,j))",
    ],
    "openacc/declare_and_routine": [
        'routine(soften) bind("soften_device") seq',
        "declare copy(body) copyin(weights) create(diagonal)",
        "update self(strain)",
    ],
}


@pytest.mark.parametrize("name", FROM_FLANG)
def test_flangs_output_reads_back_as_its_source_in_either_form(name):
    program = ROOT / f"tests/fortran/{name}.f90"
    found = texts(flang.hlfir(program))
    assert set(FROM_FLANG[name]) <= {text.partition(" ")[2] for text in found}
    assert texts(flang.generic(program)) == found


NEST = """
    omp.private {type = firstprivate} @copy : i32
    omp.declare_reduction @r : i32 init {
    } combiner {
    ^entry(%a: i32, %b: i32):
      %c = arith.maxsi %a, %b : i32
      omp.yield(%c : i32)
    }
    func.func @f(%x: !llvm.ptr {fir.bindc_name = "x"}, %s: !llvm.ptr, %n: i32, %go: i1) {
      %one = arith.constant 1 : i32
      omp.parallel if(%go) private(@copy %x -> %mine : !llvm.ptr) {
        BEFORE
        omp.wsloop reduction(@r %s -> %part : !llvm.ptr) {
          omp.simd reduction(@r %part -> %lane : !llvm.ptr) {
            omp.loop_‸nest (%i) : i32 = (%one) to (%n) step (%one) {
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      }
      return
    }
"""


def test_each_op_of_a_nest_gives_the_whole_directive():
    directive = directive_at_cursor(NEST.replace("BEFORE", "%two = arith.addi %one, %one : i32"))
    assert directive.text == "!$omp parallel do simd firstprivate(x) reduction(max: %s) if(parallel: %go)"
    assert [op.name for op in directive.ops] == ["omp.parallel", "omp.wsloop", "omp.simd", "omp.loop_nest"]
    assert directive.clauses[1] == Clause("reduction", ("%s",), "max")


@pytest.mark.parametrize(
    "work",
    [
        "omp.barrier",
        "llvm.store %one, %x : i32, !llvm.ptr",
        "%r = func.call @g() : () -> i32",
        '%r = "other.op"() : () -> i32',
    ],
)
def test_other_work_in_a_region_keeps_constructs_apart(work):
    assert directive_at_cursor(NEST.replace("BEFORE", work)).text == "!$omp do simd reduction(max: %s)"


def test_a_section_comes_from_the_bounds_where_there_is_no_text():
    directive = directive_at_cursor("""
        func.func @f(%a: memref<?xf32> {fir.bindc_name = "a"}, %n: index {fir.bindc_name = "n"}, %t: memref<f32>) {
          %c1 = arith.constant 1 : index
          %last = arith.subi %n, %c1 : index
          %b = acc.bounds lowerbound(%c1 : index) upperbound(%last : index) startIdx(%c1 : index)
          %0 = acc.copyin varPtr(%a : memref<?xf32>) bounds(%b) -> memref<?xf32> {dataClause = #acc<data_clause acc_copy>}
          %1 = acc.create varPtr(%t : memref<f32>) -> memref<f32> {implicit = true, name = "t"}
          ‸acc.data dataOperands(%0, %1 : memref<?xf32>, memref<f32>) {
            acc.terminator
          }
        }
    """)
    assert directive.text == "!$acc data copy(a(2:n))"
    assert [clause.text for clause in directive.implicit] == ["create(t)"]


def test_elements_components_and_sections():
    directive = directive_at_cursor("""
        func.func @f(%a: !fir.ref<!fir.array<9x9xf32>> {fir.bindc_name = "a"}, %p: !fir.ref<!fir.type<_QTt{v:f32}>> {fir.bindc_name = "p"}, %s: !fir.shape<1>) {
          %c1 = arith.constant 1 : index
          %c4 = arith.constant 4 : index
          %0 = hlfir.designate %a (%c1:%c4:%c1, %c4) shape %s : (!fir.ref<!fir.array<9x9xf32>>, index, index, index, index, !fir.shape<1>) -> !fir.ref<!fir.array<4xf32>>
          %1 = hlfir.designate %p{"v"} : (!fir.ref<!fir.type<_QTt{v:f32}>>) -> !fir.ref<f32>
          ‸omp.taskwait depend(taskdependin -> %0 : !fir.ref<!fir.array<4xf32>>, taskdependin -> %1 : !fir.ref<f32>)
        }
    """)
    assert directive.text == "!$omp taskwait depend(in: a(1:4, 4), p%v)"


def test_an_op_with_a_syntax_error_stands_for_nothing():
    assert directive_at_cursor("‸omp.parallel num_thraeds(%n : i32) {\n}") is None


def test_values_that_define_each_other():
    directive = directive_at_cursor("""
        %a = fir.convert %b : (i32) -> i32
        %b = arith.addi %a, %a : i32
        ‸omp.parallel num_threads(%b : i32) {
        }
    """)
    assert directive.text == "!$omp parallel num_threads(%b)"


@pytest.mark.parametrize("release", [20, 21])
def test_older_releases_have_recipes_on_the_construct_and_map_types_as_bits(release):
    found = "\n".join(text for chunk in fixture_chunks(release) for text in texts(chunk, release))
    assert re.search(r"!\$acc .* reduction\(\+: ", found)
    assert re.search(r"!\$omp target.* map\((to)?from: ", found)


@pytest.mark.parametrize("release", [20, 21, 22, 23])
def test_broken_files_can_be_asked_about(release):
    chance = random.Random(release)
    for chunk in fixture_chunks(release):
        words = re.split(r"(\s+)", chunk)
        for _ in range(len(words) // 60 + 1):
            words[chance.randrange(len(words))] = chance.choice(["", "é", *words])
        text = "".join(words[: chance.randrange(len(words) * 3 // 4, len(words) + 1)])
        snapshot = Analysis(text, release).snapshot
        outline(snapshot)
        inlay_hints(snapshot, Span(0, len(text)), KINDS)
        for word in re.finditer(r"(?:omp|acc)\.|@", text):
            hover(snapshot, word.end())

"""Whole modules: LLVM accepts them, we find nothing in them, and they say what the directive says."""

import re

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.lowering.emitter.whole_module import module_for
from support import llvm
from support.marks import findings

DIRECTIVES = [
    "parallel",
    "#pragma acc parallel loop copy(a[0:n]) async(q)",
    "parallel copy(a[:n], b[1:]) copyin(readonly: c[i][0:m]) copyout(zero: d) create(zero: e) present(f[i]) no_create(g)",
    "parallel deviceptr(p) attach(s.p) default(present) self if(n > 2 && !off) wait",
    "parallel num_gangs(1, 2*n, n-1) num_workers(4) vector_length(128) self(c) dtype(nvidia, radeon) num_gangs(8) async(2)",
    "parallel async device_type(*) async(1) wait(devnum: d: queues: 1, 2) device_type(host) wait",
    "parallel private(t, u[0:n]) firstprivate(k, v[0:n][0:m], s.f) reduction(+: x, y[0:4]) async(1)",
    "serial reduction(*: a) reduction(max: b) reduction(min: c) reduction(&: d) reduction(|: e) reduction(^: f)",
    "serial loop reduction(&&: a) reduction(||: b) reduction(+: s.f[0:8], s.g) private(t) firstprivate(k)",
    "serial loop gang",
    "kernels pcopy(a) present_or_copyin(b) pcopyout(c) present_or_create(d) num_gangs(n) default(none)",
    "kernels loop reduction(+: x) private(t) copy(x) collapse(force: 2) independent",
    "parallel loop gang(num: n, static: *) worker(num: 2) vector(length: 32) tile(*, 4) reduction(+: x) async",
    "parallel loop gang worker vector device_type(nvidia) gang(dim: 2) vector(64) collapse(2) device_type(host) seq",
    "loop",
    "loop auto gang(4) private(t) reduction(max: x) device_type(radeon) gang(static: 2) tile(2) independent",
    "data copy(s.a[0:s.n], t[i].u->v[2:]) copyin(b[first[i]:n % 4]) async(acc_async_noval) wait(1) wait(2) if(1)",
    "data default(present)",
    "host_data use_device(a, b) if(c) if_present",
    "enter data copyin(a[0:n]) create(zero: b) attach(p) async wait",
    "exit data copyout(a[0:n]) delete(b) detach(p) finalize async(q) wait(devnum: 0: 1, 2) if(c)",
    "update host(a[0:n]) self(b) device(c) if_present async device_type(nvidia) async(1) wait(2)",
    "init",
    "init device_type(nvidia, *) device_num(n + 1) if(c)",
    "shutdown device_type(ACC_DEVICE_NVIDIA) device_num(0)",
    "set default_async(q) device_num(4294967296) device_type(multicore) if(c)",
    "wait",
    "parallel private(s.p) attach(s.p)",
    "data copy(a(2:size(a))) async(size(b, 2)) wait(size(b))",
    "wait(devnum: 1: 2, q) async(3) if(c)",
    "wait async",
    "!$ACC PARALLEL LOOP COPY(A(1:N, :), T%F(2:5)), REDUCTION(.EQV.: L) &\n!$ACC& IF(N .GT. 1 .AND. .NOT. OFF) ! why",
    "!$acc serial reduction(.neqv.: a) reduction(ieor: b) reduction(iand: c(:, :)) async(mod(n, 2)) wait(max(1, n, 2_8))",
]


@pytest.mark.parametrize("release", RELEASES)
def test_llvm_accepts_each_module(release):
    text = "// -----\n".join(module_for(directive, bundled(release)) for directive in DIRECTIVES)
    assert not llvm.uses_fir(text)
    llvm.printed(text, "--split-input-file", release=release)


@pytest.mark.parametrize("release", RELEASES)
def test_we_find_nothing_in_them(release):
    found = {directive: findings(module_for(directive, bundled(release)), release) for directive in DIRECTIVES}
    assert {directive: [d.message for d in some] for directive, some in found.items() if some} == {}


def test_llvm_23_gets_the_modules_of_22():
    assert [one for one in DIRECTIVES if module_for(one, bundled(23)) != module_for(one, bundled(22))] == []


def test_a_module():
    assert (
        module_for("#pragma acc data copy(a[1:n-1]) async(q)", bundled(22))
        == """\
module {
  func.func @data(%a: memref<?xf32>, %n: i32, %q: i32) {
    %c1_i32 = arith.constant 1 : i32
    %difference = arith.subi %n, %c1_i32 : i32
    %difference_index = arith.index_cast %difference : i32 to index
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %a_bounds = acc.bounds lowerbound(%c1 : index) extent(%difference_index : index) stride(%c1 : index) startIdx(%c0 : index)
    %a_copyin = acc.copyin varPtr(%a : memref<?xf32>) bounds(%a_bounds) async(%q : i32) -> memref<?xf32> {dataClause = #acc<data_clause acc_copy>, name = "a[1:n-1]"}
    acc.data async(%q : i32) dataOperands(%a_copyin : memref<?xf32>) {
      acc.terminator
    }
    acc.copyout accPtr(%a_copyin : memref<?xf32>) bounds(%a_bounds) async(%q : i32) to varPtr(%a : memref<?xf32>) {dataClause = #acc<data_clause acc_copy>, name = "a[1:n-1]"}
    return
  }
}
"""
    )


@pytest.mark.parametrize(
    ("section", "bounds"),
    [
        ("a[2:3]", ["lowerbound(%c2) extent(%c3) stride(%c1) startIdx(%c0)"]),
        ("a[:2*4-1]", ["lowerbound(%c0) extent(%c7) stride(%c1) startIdx(%c0)"]),
        ("s.f[010:]", ["lowerbound(%c8) upperbound(%c1023) stride(%c1) startIdx(%c0)"]),
        ("a[5][0x2:3]", ["lowerbound(%c2) extent(%c3) stride(%c1) startIdx(%c0)", "lowerbound(%c5) extent(%c1) stride(%c1) startIdx(%c0)"]),
        ("a(3:5,8)", ["lowerbound(%c2) upperbound(%c4) extent(%a_size) stride(%c1) startIdx(%c1)", "lowerbound(%c7) upperbound(%c7) extent(%c1) stride(%a_size) startIdx(%c1)"]),
    ],
)  # fmt: skip
def test_bounds_are_innermost_first(section, bounds):
    module = module_for(f"data copy({section})", bundled(22)).replace(" : index", "")
    assert re.findall(r"acc\.bounds (.*)", module) == bounds


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("parallel loop copy(a[0:n]) gang", "  #  pragma acc parallel loop, \\\n pcopy( a[0:n] ), /* a */ gang // b"),
        ("data copy(a(1:n)) async", "!$ACC Data Copy(A(1 : N)) & ! more\r\n  !$acc & ASYNC"),
        ("data copy(s%f)", "c$acc data\nc$acc+ present_or_copy(S % F)"),
        ("wait(1, 2)", "acc wait(queues: 1, 2)"),
        ("wait(-7 / 2, -7 % 2, 1 << 4, 1 + 2 * 3, (1 + 2) * 3)", "wait(-3, -1, 16, 7, 9)"),
    ],
)
def test_spellings_of_one_directive(one, other):
    assert module_for(one, bundled(22)) == module_for(other, bundled(22))


def test_variables_of_one_type_share_a_recipe():
    module = module_for("parallel private(a, b) reduction(+: c, d) reduction(*: e)", bundled(22))
    assert re.findall(r"\.recipe @(\w+)", module) == [
        "privatization_memref_f32",
        "reduction_add_memref_f32",
        "reduction_mul_memref_f32",
    ]


def test_many_variables():
    module = module_for(f"data copy({', '.join(f'v{number}' for number in range(150))})", bundled(22))
    assert module.count("acc.copyout") == 150

"""We report exactly the widths, types and operands on which `mlir-translate` fails, and the fixes mend them."""

import pytest

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.spans import apply_edits
from rules.lints.helpers import region
from support import llvm
from support.fixtures import chunks, fixture_chunks
from support.marks import findings
from support.tools import llvm_is_enabled
from support.translation_agreement import search, translation_errors

pytestmark = pytest.mark.also_with_llvm

HOST = 'omp.target_triples = ["amdgcn-amd-amdhsa"]'
DEVICE = 'omp.is_target_device = true, omp.is_gpu = true, llvm.target_triple = "nvptx64-nvidia-cuda"'
PAIR, ROW = "!llvm.struct<(f32, f32)>", "!llvm.array<4 x f64>"
ONE = "%one = llvm.mlir.constant(1 : T) : T\n"
READ, WRITE = "omp.atomic.read %y = %x : !llvm.ptr, !llvm.ptr, T", "omp.atomic.write %x = %v : !llvm.ptr, T"
LOWER, UPPER, EXTENT = "lower_bound(%v : T) ", "upper_bound(%v : T) ", "extent(%v : T) "
GLOBAL = "%g = llvm.mlir.addressof @row : !llvm.ptr\n"
MAP = "%map = omp.map.info var_ptr(%x : !llvm.ptr, T) map_clauses(to) capture(ByRef) -> !llvm.ptr\n"


def module(body, type_, attributes=HOST):
    function = f"llvm.func @f(%x: !llvm.ptr, %y: !llvm.ptr, %v: T, %n: i32) {{\n{body}\nllvm.return\n}}"
    text = f"module attributes {{{attributes}}} {{\nllvm.mlir.global internal @row() : {ROW}\n{function}\n}}\n"
    return text.replace("%v: T, " * ("index" in type_), "").replace(" T", f" {type_}")


def nest(step="%v"):
    return f"{{\nomp.loop_nest (%i) : T = (%v) to (%v) step ({step}) {{\n%j = llvm.add %i, %v : T\nomp.yield\n}}\n}}"


def update(op):
    return f"omp.atomic.update %x : !llvm.ptr {{\n^entry(%old: T):\n%new = {op} : T\nomp.yield(%new : T)\n}}"


def capture(second):
    return f"omp.atomic.capture {{\n{READ}\n{second}\n}}"


def mapped(operands, type_="f64", rank=1):
    info = f"var_ptr(%x : !llvm.ptr, {type_}) map_clauses(to) capture(ByRef) bounds({', '.join(['%b'] * rank)})"
    return f"%b = omp.map.bounds {operands}\n%m = omp.map.info {info} -> !llvm.ptr\nomp.target_enter_data map_entries(%m : !llvm.ptr)"


def kernel(body):
    # LLVM 20 names a kernel after a file that exists.
    return f'omp.target {region(body)} loc("{__file__}":1:1)'


def threadprivate(operand):
    return f"%mine = omp.threadprivate {operand} : !llvm.ptr -> !llvm.ptr"


INT_LOOP = nest().replace("%v", "%n").replace(" T", " i32")
LINEAR = f"omp.simd linear(%x = %n : !llvm.ptr) {INT_LOOP} {{linear_var_types = [ T]}}"
TILE = f"%loop = omp.new_cli\nomp.canonical_loop(%loop) %i : i32 in range(%n) {region()}\nomp.tile <- (%loop) sizes(%v : T)"
T = Translates
# Each row has a body, the types for `T` that are translated and those that are not, and the behaviour that says so.
ROWS = [
    (f"omp.teams num_teams(%v : T to %v : T) {region()}", "i32", "i16|i64", T.FAILS_ON_OPERAND_WIDTH),
    (f"omp.teams thread_limit(%v : T) {region()}", "i32", "i1|i64", T.FAILS_ON_OPERAND_WIDTH),
    (f"omp.masked filter(%v : T) {region()}", "i32", "i64", T.FAILS_ON_OPERAND_WIDTH),
    (f"omp.parallel num_threads(%v : T) {region()}", "i16|i64", "", None),
    (f"omp.wsloop {nest()}", "i32|i64", "i16|i128", T.FAILS_ON_OPERAND_WIDTH),
    (f"omp.wsloop {{\nomp.simd {nest()} {{omp.composite}}\n}} {{omp.composite}}", "i32", "i8", None),
    (f"omp.wsloop schedule(static = %n : i32) {nest()}", "i16", "i128", None),
    (f"omp.wsloop schedule(dynamic = %v : T) {INT_LOOP}", "i16", "f32", T.FAILS_ON_OPERAND_WIDTH),
    (f"omp.teams {region(f'omp.distribute {nest()}')}", "i64", "i16", None),
    (f"omp.simd {nest()}", "i16", "", None),
    (TILE, "i32", "i64", T.FAILS_ON_TILE_SIZE_TYPE),
    ("%a = omp.target_allocmem %v : T, i32", "i32", "i64", T.FAILS_ON_DEVICE_NUMBER_WIDTH),
    (f"omp.taskloop {nest()}", "", "i32", T.NEEDS_CONSTANT_TASKLOOP_STEP),
    (f"{ONE}%two = llvm.add %one, %one : T\nomp.taskloop {nest('%two')}", "i16|i32", "", None),
    (READ, f"i8|f128|{PAIR}", f"i1|i24|f80|!llvm.ptr|{ROW}|vector<2xf32>", T.FAILS_ON_ATOMIC_TYPE),
    (WRITE, f"i128|{PAIR}", "i1|f80|!llvm.ptr", T.FAILS_ON_ATOMIC_TYPE),
    (capture(WRITE), "f64", PAIR, T.FAILS_ON_ATOMIC_TYPE),
    (capture(update("llvm.mul %old, %n").replace(" T", " i32")), "i32", "i64", None),
    (update("llvm.fadd %old, %v"), "f16", "f80", T.FAILS_ON_ATOMIC_TYPE),
    (update("llvm.add %v, %v"), "", "i32", T.FAILS_ON_UPDATE_OPERANDS),
    (update("llvm.xor %old, %old"), "", "i32", T.FAILS_ON_UPDATE_OPERANDS),
    (update("llvm.mul %old, %old"), "i32", "", None),
    (mapped(LOWER + UPPER), "i64", "i32", T.FAILS_ON_OPERAND_WIDTH),
    (mapped(EXTENT), "", "i64", T.NEEDS_BOTH_BOUNDS),
    (mapped(LOWER + EXTENT), "", "i64", T.NEEDS_BOTH_BOUNDS),
    (mapped(LOWER + UPPER, rank=2), "", "i64", T.NEEDS_BOTH_BOUNDS),
    (mapped(LOWER + UPPER + EXTENT, rank=2), "i64", "", None),
    (mapped(LOWER + UPPER + "extent(%n : i32)", rank=2), "", "i64", T.FAILS_ON_OPERAND_WIDTH),
    (mapped(LOWER + UPPER + "extent(%n : i32)"), "i64", "", None),
    (mapped(LOWER + UPPER, ROW, rank=2), "", "i64", T.FAILS_ON_SURPLUS_BOUNDS),
    (GLOBAL + threadprivate("%g"), "i32", "", None),
    (GLOBAL.replace("@row", "@f") + threadprivate("%g"), "", "i32", T.NEEDS_ADDRESS_OF_GLOBAL),
    (threadprivate("%x"), "", "i32", T.NEEDS_ADDRESS_OF_GLOBAL),
    (f"{GLOBAL}%e = llvm.getelementptr %g[1] : (!llvm.ptr) -> !llvm.ptr, T\n{threadprivate('%e')}", "", "f64", None),
    (LINEAR, "i32|f32", PAIR, T.FAILS_ON_LINEAR_AGGREGATE),
    (
        f"{MAP}omp.target_enter_data map_entries(%map : !llvm.ptr)",
        "i64",
        "index|!llvm.array<2 x index>",
        T.CRASHES_ON_INDEX_TYPE,
    ),
    (f"{MAP}llvm.store %n, %map : i32, !llvm.ptr", "", "i32", T.CRASHES_ON_MAP_AS_ADDRESS),
    ("%wide = llvm.fpext %v : T to f64", "f32", "f80", T.FAILS_ON_REVERSED_CAST),
]
DEBUG = """
#file = #llvm.di_file<"a.c" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#host = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, subprogramFlags = Definition>
#own = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "k", file = #file, subprogramFlags = Definition>
#block = #llvm.di_lexical_block<scope = #host, file = #file>
"""


def with_debug_info(*scopes):
    target = "\n".join(f'omp.target {region()} loc(fused{scope}["{__file__}":2:1])' for scope in scopes)
    return f'{DEBUG}llvm.func @f() {{\n{target}\nllvm.return\n}} loc(fused<#host>["a.c":1:1])\n'


ON_DEVICE = kernel(f"{ONE}omp.parallel num_threads(%one : T) {region()}")
RIGHT = [module(body, type_) for body, right, _, _ in ROWS for type_ in filter(None, right.split("|"))]
RIGHT += [module(ON_DEVICE, "i32", DEVICE), with_debug_info("<#own>")]
WRONG = {module(body, type_): seen for body, _, wrong, seen in ROWS for type_ in filter(None, wrong.split("|"))}
WRONG[module(ON_DEVICE, "i64", DEVICE)] = T.FAILS_ON_THREAD_COUNT_WIDTH
WRONG |= dict.fromkeys(map(with_debug_info, ("", "<#host>", "<#block>")), T.KERNEL_NEEDS_SUBPROGRAM)
WRONG[with_debug_info("<#own>", "<#own>")] = T.KERNEL_NEEDS_SUBPROGRAM


def severities(text, release=22):
    return {found.severity for found in findings(text, release)}


def test_what_is_translated_is_clean():
    assert [text for text in RIGHT if findings(text)] == []
    if llvm_is_enabled():
        assert [error for error in translation_errors(RIGHT) if error] == []


def test_what_is_not_translated_gets_a_warning():
    assert [text for text in WRONG if severities(text) != {"warning"}] == []
    assert [text for text, seen in WRONG.items() if seen and seen_on(seen) not in findings(text)[0].message] == []


def test_an_index_inside_a_struct_gets_a_warning():
    """It is not in `ROWS`, because its translation is undefined behaviour that LLVM 22 sometimes survives."""
    [found] = findings(module(f"{MAP}omp.target_enter_data map_entries(%map : !llvm.ptr)", "!llvm.struct<(index)>"))
    assert (found.code, found.severity) == ("index-in-llvm", "warning")
    assert seen_on(T.CRASHES_ON_INDEX_TYPE) in found.message


@pytest.mark.only_with_llvm
def test_the_generic_form_with_locations_gets_the_same():
    texts = [*RIGHT, *WRONG]
    flags = "--split-input-file", "--mlir-print-op-generic", "--mlir-print-debuginfo"
    for text, generic in zip(texts, chunks(llvm.printed("\n// -----\n".join(texts), *flags)), strict=True):
        assert [d.code for d in findings(generic)] == [d.code for d in findings(text)], generic


@pytest.mark.only_with_llvm
@pytest.mark.parametrize("release", llvm.FULL_RELEASES)
def test_it_fails_in_the_releases_that_are_named(release):
    texts = [text for text, seen in WRONG.items() if release in (seen.seen_in if seen else [22])]
    assert [text for text, error in zip(texts, translation_errors(texts, release), strict=True) if not error] == []


def test_the_fixes_make_it_translate():
    fixed = []
    for text in WRONG:
        if fixes := findings(text)[0].fixes:
            fixed.append(apply_edits(text, fixes[0].edits))
            assert [d.message for d in findings(fixed[-1])] == [], fixed[-1]
    assert len(fixed) == 16
    if llvm_is_enabled():
        assert [error for error in translation_errors(fixed) if error] == []


def test_a_limit_is_a_warning_in_any_function_but_an_info_in_an_untried_release():
    text = module(f"omp.masked filter(%v : T) {region()}", "i64")
    assert severities(text, 23) == {"info"}
    assert severities(text.replace("llvm.func", "func.func").replace("llvm.return", "return")) == {"warning"}


@pytest.mark.parametrize(("clause", "expected"), [("", {"warning"}), ("bind(thread)", set())])
def test_the_counter_of_a_generic_loop_that_is_shared_out(clause, expected):
    text = module(f"omp.parallel {region(f'omp.loop {clause} {nest()}')}", "i16")
    assert severities(text.replace("llvm.func", "func.func").replace("llvm.return", "return")) == expected


@pytest.mark.only_with_llvm
@pytest.mark.parametrize("release", llvm.FULL_RELEASES)
def test_a_gpu_triple_alone_makes_no_device_module(release):
    text = module(f"omp.parallel {region()}", "i32", DEVICE.replace("omp.is_target_device = true, ", ""))
    assert [d.code for d in findings(text, release)] == ["gpu-module-flags"]
    assert "__kmpc_fork_call" in llvm.translation(text, release).output


@pytest.mark.only_with_llvm
@pytest.mark.parametrize("release", llvm.FULL_RELEASES)
def test_a_read_into_another_type_is_reported_unless_it_converts(release):
    body = f"{ONE}%to = llvm.alloca %one x f32 : (i32) -> !llvm.ptr\n{READ.replace('%y', '%to')}"
    text = module(body, "i32")
    assert bool(findings(text, release)) == ("itofp" not in llvm.translation(text, release).output)


@pytest.mark.slow
@pytest.mark.only_with_llvm
def test_most_damage_that_only_translation_finds_is_reported():
    failures = search([*RIGHT, *fixture_chunks()], count=500, seed=1)
    misses = [(one.label, error[:200]) for one, error, codes in failures if not codes]
    assert len(failures) >= 10
    assert len(misses) <= len(failures) // 10, misses

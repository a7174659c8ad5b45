import re
import subprocess
from textwrap import dedent

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.pipeline import lowered, passes_named
from omp_acc_lsp.rules.findings import Severity
from support import flang, llvm, running
from support.fixtures import fixture_chunks
from support.tools import PRODUCT, ROOT, llvm_is_enabled

pytestmark = pytest.mark.also_with_llvm

PASSES = passes_named(["omp-materialize-privatizers"])
PLAIN = "omp.private {type = private} @p : i32\n"
COPIED = """omp.private {type = firstprivate} @p : i32 copy {
^entry(%from: !llvm.ptr, %to: !llvm.ptr):
  %0 = llvm.load %from : !llvm.ptr -> i32
  llvm.store %0, %to : i32, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
"""
# Each region has two exits.
BRANCHING = """omp.private {type = private} @p : i32 init {
^entry(%mold: !llvm.ptr, %storage: !llvm.ptr):
  %flag = llvm.load %mold : !llvm.ptr -> i1
  llvm.cond_br %flag, ^own, ^shared
^own:
  omp.yield(%storage : !llvm.ptr)
^shared:
  omp.yield(%mold : !llvm.ptr)
} dealloc {
^entry(%mine: !llvm.ptr):
  %flag = llvm.load %mine : !llvm.ptr -> i1
  llvm.cond_br %flag, ^free, ^keep
^free:
  llvm.call @use(%mine) : (!llvm.ptr) -> ()
  omp.yield
^keep:
  omp.yield
}
"""
CLAUSE = "private(@p %x -> %a : !llvm.ptr)"
USE = "llvm.call @use(%a) : (!llvm.ptr) -> ()"
BODY = f"{{\n{USE}\nomp.terminator\n}}"
NEST = f"omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {{\n{USE}\nomp.yield\n}}"
LOOP = f"{{\n{NEST}\n}}"
COMPOSITE = "{omp.composite}"
SUM = """omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
"""


def module(privatizer, code):
    function = "func.func @f(%x: !llvm.ptr, %y: !llvm.ptr, %n: i32, %c: i1)"
    return f"{privatizer}llvm.func @use(!llvm.ptr)\n{function} {{\n{code}\nreturn\n}}\n"


def lower(text, release=22):
    return lowered(Analysis(text, release), PASSES)


def valid_result(text, release=22):
    result = lower(text, release)
    llvm.assert_verifier("accepts", result.text, release=release)
    assert not [found for found in Analysis(result.text, release).diagnostics if found.severity is Severity.ERROR]
    assert len(re.findall(r"omp\.\w+\b.*(?: private\(|private_syms)", result.text)) == len(result.notes)
    return result


def materialized(text):
    """Both forms must give the same module."""
    result = valid_result(text)
    assert not result.notes
    assert "omp.private" not in result.text
    if llvm_is_enabled():
        llvm.assert_same_module(lower(llvm.generic_form(text)).text, result.text)
    return result.text


def ops_in(text, *names):
    return re.findall("|".join(map(re.escape, names)), text)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_code_goes_around_a_loop_and_the_rest_stays_as_written(line_end):
    before = COPIED + dedent("""\
        llvm.func @f(%x: !llvm.ptr, %n: i32) {
          llvm.store   %n, %x : i32, !llvm.ptr  // é
          // The loop.
          omp.wsloop nowait private(@p %x -> %a : !llvm.ptr) private_barrier {
            omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
              llvm.store %i, %a : i32, !llvm.ptr  // %a
              omp.yield
            }
          }
          llvm.return
        }
    """)
    after = dedent("""\
        llvm.func @f(%x: !llvm.ptr, %n: i32) {
          %a.count = llvm.mlir.constant(1 : i64) : i64
          %a.private = llvm.alloca %a.count x i32 : (i64) -> !llvm.ptr
          llvm.store   %n, %x : i32, !llvm.ptr  // é
          // copy of @p
          %a.copy.0 = llvm.load %x : !llvm.ptr -> i32
          llvm.store %a.copy.0, %a.private : i32, !llvm.ptr
          omp.barrier
          // The loop.
          omp.wsloop nowait {
            omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
              llvm.store %i, %a.private : i32, !llvm.ptr  // %a
              omp.yield
            }
          }
          llvm.return
        }
    """)
    assert lower(before.replace("\n", line_end)) == (after.replace("\n", line_end), [])


def test_each_exit_frees_the_variables():
    exits = "llvm.cond_br %c, ^one, ^other\n^one:\nomp.terminator\n^other:\nomp.terminator"
    result = materialized(module(BRANCHING, f"omp.parallel {CLAUSE} {{\n{exits}\n}}"))
    assert ops_in(result, "call @use", "omp.terminator") == ["call @use", "omp.terminator"] * 2


def test_blocks_are_wrapped_where_the_region_must_stay_one():
    result = materialized(module(BRANCHING, f"scf.if %c {{\nomp.wsloop {CLAUSE} {LOOP}\n}}"))
    assert ops_in(result, "alloca", "scf.if", "execute_region", "wsloop") == [
        *("alloca", "scf.if", "execute_region", "wsloop", "execute_region")
    ]


def test_neighbours_are_freed_and_set_up_in_order():
    loop = f"omp.wsloop {CLAUSE} {LOOP}"
    outer = "omp.parallel private(@p %y -> %b : !llvm.ptr)"
    result = materialized(module(BRANCHING, f"{outer} {{\n{loop}\n{loop}\nomp.terminator\n}}"))
    one = ["// init", "wsloop", "// dealloc"]
    assert ops_in(result, "// init", "// dealloc", "wsloop") == ["// init", *one, *one, "// dealloc"]


def test_a_module_on_one_line():
    text = module(BRANCHING + PLAIN.replace("@p", "@unused"), f"omp.simd {CLAUSE} {LOOP} omp.teams {CLAUSE} {BODY}")
    materialized(text.replace("\n", " "))


def test_a_composite_construct_privatizes_twice_and_keeps_its_reductions():
    outer = "omp.wsloop private(@p %x -> %b : !llvm.ptr) reduction(@sum %y -> %r : !llvm.ptr)"
    inner = "omp.simd private(@q %b -> %a : !llvm.ptr) reduction(@sum %r -> %s : !llvm.ptr)"
    declarations = COPIED + BRANCHING.replace("@p", "@q") + SUM
    result = materialized(module(declarations, f"{outer} {{\n{inner} {LOOP} {COMPOSITE}\n}} {COMPOSITE}"))
    assert ops_in(result, "load %x", "load %b.private", "omp.wsloop reduction", "omp.simd reduction") == [
        *("load %x", "load %b.private", "omp.wsloop reduction", "omp.simd reduction")
    ]


def test_sections_lose_the_arguments_that_were_forwarded():
    section = f"omp.section {{\n^entry(%a: !llvm.ptr, %s: !llvm.ptr):\n{USE}\nomp.terminator\n}}\n"
    clauses = "private(@p %x -> %b : !llvm.ptr) private_barrier reduction(@sum %y -> %r : !llvm.ptr)"
    result = materialized(module(COPIED + SUM, f"omp.sections {clauses} {{\n{section * 2}omp.terminator\n}}"))
    assert ops_in(result, "omp.barrier", "^entry(%s: !llvm.ptr):", "@use(%b.private)") == [
        "omp.barrier",
        *["^entry(%s: !llvm.ptr):", "@use(%b.private)"] * 2,
    ]


def test_only_the_thread_of_a_single_copies():
    assert ops_in(materialized(module(COPIED, f"omp.single {CLAUSE} {BODY}")), "single", "load") == ["single", "load"]


def test_a_loop_in_a_task_allocates_in_that_task():
    result = materialized(module(PLAIN, f"omp.task {{\nomp.simd {CLAUSE} {LOOP}\nomp.terminator\n}}"))
    assert ops_in(result, "omp.task", "alloca") == ["omp.task", "alloca"]


@pytest.mark.parametrize(
    "layout", ['dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui32>', 'llvm.data_layout = "e-S32-A5"']
)
def test_the_stack_may_be_in_another_address_space(layout):
    result = materialized(f"module attributes {{{layout}}} {{\n{module(PLAIN, f'omp.parallel {CLAUSE} {BODY}')}}}")
    assert "%a = llvm.addrspacecast %a.slot : !llvm.ptr<5> to !llvm.ptr" in result


REASONS = {
    "deferred": (COPIED, f"omp.task {CLAUSE} {BODY}"),
    "each task": (PLAIN, f"omp.taskloop {{\nomp.simd {CLAUSE} {LOOP} {COMPOSITE}\n}} {COMPOSITE}"),
    "device": (PLAIN, f"omp.target {CLAUSE} {BODY}"),
    "allocator": (PLAIN, f"omp.parallel allocate(%n : i32 -> %x : !llvm.ptr) {CLAUSE} {BODY}"),
    "binds to teams": (PLAIN, f"omp.teams {{\nomp.loop {CLAUSE} {LOOP}\nomp.terminator\n}}"),
    "cancelled": (BRANCHING, f"omp.parallel {CLAUSE} {{\nomp.cancel cancellation_construct_type(parallel){BODY[1:]}"),
    "barrier": (COPIED, f"omp.single {CLAUSE} private_barrier {BODY}"),
    "exists only inside": (
        PLAIN + SUM,
        f"""omp.wsloop reduction(@sum %y -> %r : !llvm.ptr) {{
          omp.simd private(@p %r -> %a : !llvm.ptr) {LOOP} {COMPOSITE}\n}} {COMPOSITE}""",
    ),
    "no known way to allocate": (PLAIN, "omp.parallel private(@p %n -> %a : i32) {\nomp.terminator\n}"),
}


@pytest.mark.parametrize("reason", REASONS)
def test_a_clause_that_must_stay_gets_a_note(reason):
    text = module(*REASONS[reason])
    result = lower(text)
    assert result.text == text
    (note,) = result.notes
    assert reason in note.message
    assert "private(" in text.splitlines()[note.line - 1]
    snapshot = Analysis(text).snapshot
    for op in (snapshot.op_at(0), snapshot.op_at(note.span.start)):
        assert not PASSES[0].applies_at(op, snapshot)


def test_the_command_prints_notes_apart_from_the_module():
    text = module(*REASONS["deferred"])
    command = [*PRODUCT, "lower", "-", "--pass", PASSES[0].name]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert done.stdout == text
    assert ":9:1: note: the `private` clause of `omp.task` stays: a task may be deferred" in done.stderr


def test_branches_in_fir_reach_llvm_ir():
    text = """omp.private {type = private} @p : i32 init {
        ^entry(%mold: !fir.ref<i32>, %storage: !fir.ref<i32>):
          %flag = arith.constant true
          cf.cond_br %flag, ^one, ^other
        ^one:
          omp.yield(%storage : !fir.ref<i32>)
        ^other:
          omp.yield(%mold : !fir.ref<i32>)
        }
        func.func @f(%x: !fir.ref<i32>, %n: i32, %c: i1) {
          LOOP
          fir.if %c {
            LOOP
          }
          return
        }"""
    nest = NEST.replace(USE, "fir.store %i to %a : !fir.ref<i32>")
    result = materialized(text.replace("LOOP", f"omp.wsloop private(@p %x -> %a : !fir.ref<i32>) {{\n{nest}\n}}"))
    if llvm_is_enabled():
        running.llvm_ir(llvm.final_mlir(result))


def test_it_is_offered_in_a_construct_and_on_its_privatizer():
    text = module(PLAIN, f"omp.parallel {CLAUSE} {BODY}")
    snapshot = Analysis(text).snapshot
    ops = [snapshot.op_at(text.index(word)) for word in ("omp.private", "llvm.call", "return")]
    assert [PASSES[0].applies_at(op, snapshot) for op in ops] == [True, True, False]


@pytest.mark.parametrize("release", [20, 21, 22])
@pytest.mark.only_with_llvm
def test_llvm_accepts_the_fixtures_in_both_forms(release):
    for text in (chunk for chunk in fixture_chunks(release) if "omp.private" in chunk):
        custom, generic = (valid_result(form, release).text for form in (text, llvm.generic_form(text, release)))
        assert llvm.printed(custom, release=release) == llvm.printed(generic, release=release)


@pytest.mark.parametrize("name", ["privatization", "simd", "target_teams", "taskloops", "worksharing_loops"])
@pytest.mark.only_with_llvm
def test_llvm_accepts_what_becomes_of_flangs_output(name):
    program = ROOT / f"tests/fortran/openmp/{name}.f90"
    for text in (flang.hlfir(program, "-mmlir", "--mlir-print-debuginfo"), flang.final_mlir(program)):
        valid_result(text)


@pytest.mark.parametrize("name", ["kinds", "loops", "mixed"])
@pytest.mark.only_with_llvm
def test_programs_print_what_they_did_before(name, tmp_path):
    hlfir = flang.hlfir(ROOT / f"tests/lowering/passes/programs/{name}.f90")
    results = [lower(hlfir), lower(llvm.final_mlir(hlfir))]
    assert all("`omp.task`" in note.message for result in results for note in result.notes)
    texts = [hlfir, *(result.text for result in results)]
    before, *after = (running.executable(text, tmp_path / f"program{index}") for index, text in enumerate(texts))
    for threads in (1, 4):
        assert [running.output(program, threads) for program in after] == [running.output(before, threads)] * 2

"""Each rewrite, on text in which `«old|new»` marks what porting changes. The real 22 and 23 check both sides."""

import re
from textwrap import indent

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import fix_all
from omp_acc_lsp.analysis.reporting.settings import Settings
from support import llvm

_CHANGE = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)
DEVICE = "omp.is_target_device = true"
NO_LOOP = "omp.flags = #omp.flags<assume_teams_oversubscription = true, assume_threads_oversubscription = true>"
COMBINED = "«| {omp.combined}»"
MAP = "omp.map.info var_ptr(%p : !llvm.ptr, i32)"
LOOP = "omp.loop_nest (%i) : i32 = (%b) to (%b) step (%b) {\n  omp.yield\n}"


def ported(text):
    fixed = fix_all(Analysis(text, 23), Settings())
    return fixed.analysis.buffer.text if fixed else text


def module(body, attributes=""):
    function = f"llvm.func @f(%p: !llvm.ptr, %n: i32, %w: i64) {{\n{indent(body, '  ')}\n  llvm.return\n}}\n"
    return f"module attributes {{{attributes}}} {{\n{function}}}\n"


def nest(head, body, tail=""):
    is_wrapper = head.split()[0] in ("omp.distribute", "omp.wsloop", "omp.simd", "omp.loop")
    return f"{head} {{\n{indent(body, '  ')}\n{'' if is_wrapper else f'  omp.terminator{chr(10)}'}}}{tail}"


def target(kernel_type, body, clauses=" host_eval(%n -> %b : i32)", tail=COMBINED):
    return nest(f"omp.target«| kernel_type({kernel_type})»{clauses}", body, tail)


def distribute_parallel_do(teams="omp.teams"):
    composite = " {omp.composite}"
    loop = nest("omp.distribute", nest("omp.wsloop", LOOP, composite), composite)
    return nest(teams, nest("omp.parallel", loop, composite), COMBINED)


def parallel_do(bound, tail=COMBINED):
    return f"%b = {bound}\n{nest('omp.parallel', nest('omp.wsloop', LOOP), tail)}"


def reading_bound(capture, clause="map_entries", load="llvm.load"):
    inner = target("spmd", parallel_do(f"{load} %q : !llvm.ptr -> i32"), f" {clause}(%m -> %q : !llvm.ptr)")
    return module(f"%m = {MAP} map_clauses(to) capture({capture}) -> !llvm.ptr\n{inner}")


ONE = "llvm.mlir.constant(1 : i32) : i32"
CASES = {
    "generic": module(target("generic", "omp.barrier", " nowait", "")),
    "spmd": module(target("spmd", distribute_parallel_do())),
    "teams-loop": module(target("spmd", nest("omp.teams", nest("omp.loop", LOOP), COMBINED)), NO_LOOP),
    "no-loop": module(target("spmd_no_loop", distribute_parallel_do()), NO_LOOP),
    "num-teams-keeps-the-loop": module(
        target("spmd", distribute_parallel_do("omp.teams num_teams(to %b : i32)")), NO_LOOP
    ),
    "distribute": module(target("generic", nest("omp.teams", nest("omp.distribute", LOOP), COMBINED))),
    "device": module(target("spmd", parallel_do(ONE), ""), DEVICE),
    "construct-beside-the-loop": module(target("generic", f"omp.barrier\n{parallel_do(ONE, '')}", "", ""), DEVICE),
    "bare": module(target("bare", nest("omp.teams", "omp.barrier"), "« ompx_bare|» nowait")),
    "bound-passed-by-value": module(f"""\
%m = {MAP} map_clauses(implicit) capture(ByCopy) -> !llvm.ptr
«|%on_host = llvm.load %p : !llvm.ptr -> i32
»// The kernel
omp.target«| kernel_type(spmd)» «|host_eval(%on_host -> %from_host : i32) »map_entries(%m -> %q : !llvm.ptr) {{
  %b = llvm.load %q : !llvm.ptr -> i32
  omp.parallel {{
    omp.wsloop {{
      omp.loop_nest (%i) : i32 = («%b|%from_host») to («%b|%from_host») step («%b|%from_host») {{
        omp.yield
      }}
    }}
    omp.terminator
  }} {{«|omp.combined, »test.mark}} loc("a.f90":1:2)
  omp.terminator
}}{COMBINED} loc(unknown)"""),
    "task-loop": module("""\
omp.taskloop«|.context» grainsize(%n : i32) { // why
«|  omp.taskloop.wrapper {
  »  // what
«|  »  omp.simd {

«|  »    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
«|  »  } {omp.composite}
«|  } {omp.composite}
  omp.terminator
»} {«omp.composite|omp.combined»}"""),
    "task-loop-on-one-line": module(
        "omp.taskloop«|.context» {«| omp.taskloop.wrapper {» "
        "omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } «|} omp.terminator »}" + COMBINED
    ),
    "linear": module(
        nest(
            "omp.simd linear(%p«| : !llvm.ptr» = %n : «!llvm.ptr|i32», %p«| : !llvm.ptr» = %n : «!llvm.ptr|i32»)",
            LOOP.replace("%b", "%n"),
            " {linear_var_types = [i32, i32]}",
        )
    ),
    "allocator": module("omp.allocate_dir (%p : !llvm.ptr) allocator(%w«| : i64»)"),
    "map": module(
        f"%m = {MAP} map_clauses(to, «attach_none|attach_never», «ref_ptr_ptee|ref_ptr, ref_ptee») capture(ByRef) "
        "var_ptr_ptr(%p : !llvm.ptr«|, i32») -> !llvm.ptr"
    ),
    "composite": module(nest("omp.teams", "omp.barrier", "« {omp.composite}|»")),
    "task-wait": module("omp.taskwait depend(taskdependin -> %p : !llvm.ptr)\n" + target("generic", "", "", "")),
    "wait": module(
        "acc.kernel_environment async«|» «wait({devnum: %n : i32, %w : i64})|wait_devnum(%n : i32) wait(%w : i64)» {\n"
        "  %c = llvm.mlir.zero : i32\n}"
    ),
    "token": "!t = «!llvm.token|token» // !llvm.token\n" + module("%t = llvm.mlir.none : «!llvm.token|token»"),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def sides(case):
    return _CHANGE.sub(r"\1", case), _CHANGE.sub(r"\2", case)


@each_case
def test_only_what_has_changed_is_rewritten(case):
    old, new = sides(case)
    assert (ported(old), ported(new)) == (new, new)
    assert [one.message for one in Analysis(new, 23).diagnostics if one.severity == "error"] == []


@each_case
def test_line_breaks_tabs_and_a_byte_order_mark_are_kept(case):
    old, new = ("\ufeff" + side.replace("  ", "\t").replace("\n", "\r\n").rstrip() for side in sides(case))
    assert ported(old) == new


@each_case
def test_both_forms_are_ported_to_the_same_module(case):
    old, new = sides(case)
    llvm.assert_verifier("rejects", old, release=23)
    assert llvm.printed(ported(llvm.generic_form(old)), release=23) == llvm.printed(new, release=23)


@pytest.mark.parametrize(
    "case",
    [
        reading_bound("ByRef"),
        reading_bound("ByCopy", "nowait map_entries"),
        reading_bound("ByCopy", "has_device_addr"),
        reading_bound("ByCopy", load="llvm.load volatile"),
    ],
    ids=["by-reference", "deferred", "device-address", "volatile"],
)
def test_a_kernel_whose_bound_the_host_cannot_compute_stays_spmd_and_is_reported(case):
    old, new = sides(case)
    assert ported(old) == new
    assert [one.code for one in Analysis(new, 23).diagnostics if one.severity == "error"] == ["kernel-type"]


def test_attributes_in_place_of_properties_are_ported():
    sizes = "operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1>"
    teams = nest("omp.teams", "omp.barrier")
    new = ported(module(f'"omp.target"(%n) ({{\n{teams}\nomp.terminator\n}}) {{bare, // why\n{sizes}}} : (i32) -> ()'))
    assert "// why" in new
    assert "omp.target kernel_type(bare) thread_limit(%arg1 : i32)" in llvm.printed(new, release=23)


def test_a_target_is_ported_around_ops_that_already_are():
    old, new = sides(module(target("spmd", distribute_parallel_do("omp.teams num_teams(to %b, %b : i32, i32)"))))
    assert ported(old) == new


@pytest.mark.parametrize(
    "body",
    [
        nest("omp.target", nest("omp.teams nun_teams", "")),
        "acc.kernel_environment wait({%n : i32} [#acc.device_type<nvidia>]) {\n  %c = llvm.mlir.zero : i32\n}",
    ],
    ids=["syntax-error-inside", "device-type"],
)
def test_what_would_be_a_guess_is_left(body):
    assert ported(module(body)) == module(body)

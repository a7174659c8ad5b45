"""What only LLVM 23 can say is either lowered or refused by name."""

import pytest

from lowering.to_runtime.helpers import MAP, function, loop, lower, region
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered, passes_named
from rules.lints.helpers import WORD
from support import llvm, running
from support.fixtures import fixture_chunks
from support.generators.maps import MODULE
from support.marks import findings

pytestmark = pytest.mark.also_with_llvm

TARGET = "omp.target kernel_type(generic)"
MINE = "private(@word %x -> %mine : !llvm.ptr)"
BEHIND_POINTER = (
    "%m = omp.map.info var_ptr(%x : !llvm.ptr, f16) map_clauses(FLAGS) capture(ByRef) var_ptr_ptr(%x : !llvm.ptr, f64)"
    " -> !llvm.ptr\nomp.target_enter_data map_entries(%m : !llvm.ptr)"
)
ADDRESSES = "!omp.iterated<!llvm.ptr>"


def iterator(body, item):
    return f"%all = omp.iterator(%i: i32) = (%n to %n step %n) {{\n{body}omp.yield({item} : !llvm.ptr)\n}} -> {ADDRESSES}\n"


def module(body):
    return f"{MODULE}{function(body, WORD)}}}\n"


def valid(result):
    assert [d.message for d in findings(result.text, 23) if d.severity == "error"] == []
    llvm.assert_verifier("accepts", result.text, release=23)
    return result.text


def run(name, text):
    return lowered(Analysis(text, 23), passes_named([name]))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (region("omp.parallel num_threads(%n, %n : i32, i32)"), "`num_threads` on `omp.parallel`"),
        (region("omp.teams num_teams(to %n, %n : i32, i32)"), "`num_teams` on `omp.teams`"),
        (region(f"{TARGET} thread_limit(%n, %n : i32, i32)"), "several dimensions"),
        (
            region(f"‸{TARGET} host_eval(%n -> %h : i32)", region("omp.teams thread_limit(%h, %h : i32, i32)")),
            "`thread_limit` on `omp.teams`",
        ),
        (region("omp.target kernel_type(bare)", region("omp.teams")) + " {omp.combined}", "`kernel_type(bare)`"),
        (region("omp.teams dyn_groupprivate(%n : i32)"), "`dyn_groupprivate`"),
        (iterator("", "%x"), "`omp.iterator`"),
        (f"{iterator('', '%x')}‸omp.taskwait depend(taskdependin -> %all : {ADDRESSES})", "it has an iterator"),
        (f"{iterator(MAP, '%m')}‸omp.target_update map_iterated(%all : {ADDRESSES})", "`map_iterated`"),
        ("omp.declare_simd", "`omp.declare_simd`"),
        (BEHIND_POINTER.replace("FLAGS", "attach, ref_ptr, ref_ptee"), "only attaches a pointer"),
    ],
)
def test_what_is_not_lowered_is_refused_by_name(body, words):
    llvm.assert_verifier("accepts", module(body).replace("‸", ""), release=23)
    with pytest.raises(RefusedError, match="cannot handle") as refused:
        lower(module(body), 23)
    assert words in refused.value.diagnostics[0].message


def test_data_behind_a_pointer_has_the_size_of_its_own_type():
    text = valid(lower(module(BEHIND_POINTER.replace("FLAGS", "to, attach_never")), 23))
    assert ("f64" in text, "f16" in text) == (True, False)


def test_a_linear_step_has_its_own_type():
    body = loop("omp.simd linear(val(%x : !llvm.ptr = %step : i8))") + " {linear_var_types = [i64]}"
    text = valid(lower(function(f"%step = llvm.trunc %n : i32 to i8\n{body}"), 23))
    assert "llvm.sext %step : i8 to i64" in text


def test_lowering_one_part_of_a_combined_construct_separates_it():
    body = region("omp.parallel", loop("‸omp.wsloop", region("omp.task"))) + " {omp.combined}"
    result = lower(function(body), 23)
    assert "omp.combined" not in valid(result)
    assert (running.omp_ops(result.text), result.notes) == ({"omp.parallel", "omp.task", "omp.terminator"}, [])


def test_privatizers_are_materialized_in_a_scope_but_not_in_a_task_loop():
    tasks = region(f"omp.taskloop.context {MINE}", loop("omp.taskloop.wrapper")) + " {omp.combined}"
    result = run("omp-materialize-privatizers", module(f"{region(f'omp.scope {MINE}')}\n{tasks}"))
    assert (valid(result).count(MINE), result.text.count("llvm.alloca")) == (1, 1)
    assert ["each task of the loop" in note.message for note in result.notes] == [True]


def test_a_mapper_with_an_iterator_gets_a_note():
    [text] = [chunk for chunk in fixture_chunks(23) if "omp.declare_mapper" in chunk]
    result = run("omp-lower-mappers", text)
    assert valid(result) == text
    assert ["`omp.iterator`" in note.message for note in result.notes] == [True]


@pytest.mark.parametrize("name", all_passes())
def test_each_pass_gives_a_valid_module_or_names_the_op_that_it_cannot_handle(name):
    refusals = []
    for text in fixture_chunks(23):
        try:
            valid(run(name, text))
        except RefusedError as refusal:
            refusals.append(str(refusal))
    assert [refusal for refusal in refusals if "cannot handle `omp." not in refusal] == []
    assert bool(refusals) == (name == "omp-to-runtime")


def test_a_mapper_with_a_clause_of_a_later_release_gets_a_note():
    info = "omp.declare_mapper.info map_entries(%m : !llvm.ptr) novel(%x : !llvm.ptr)"
    text = f"omp.declare_mapper @whole : i32 {{\n^entry(%x: !llvm.ptr):\n{MAP}{info}\n}}\n"
    result = lowered(Analysis(text, "main"), passes_named(["omp-lower-mappers"]))
    assert (result.text, len(result.notes)) == (text, 1)

"""The editor's features on what is new in LLVM 23."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.directives import directive_of
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.outline import outline
from support.fixtures import fixture_chunks


def located(needle):
    """Returns the snapshot of the first fixture that has `needle` in its code, and the offset there."""
    text = next(text for text in fixture_chunks(23) if needle in text)
    return Analysis(text, 23).snapshot, text.index(needle)


@pytest.mark.parametrize(
    ("needle", "directive"),
    [
        ("omp.parallel num_threads", "parallel num_threads(dims(2): %outer, %inner)"),
        ("omp.scope", "scope private(%t) reduction(task, *: %result) allocate(%allocator: %t) nowait"),
        ("omp.declare_simd notinbranch", "declare simd notinbranch"),
        ("omp.simd linear", "simd linear(%i: val, step(%step)) linear(%j: %stride)"),
        ("omp.fuse", "fuse looprange(1, 2)"),
        ("omp.unroll_partial", "unroll partial(4)"),
        ("omp.atomic.compare", "atomic compare seq_cst hint(omp_sync_hint_contended) weak"),
        ("omp.target kernel_type(spmd)", "target teams distribute parallel do"),
        (
            "omp.target kernel_type(bare)",
            "target teams ompx_bare num_teams(dims(2): %rows, %columns) thread_limit(dims(2): %columns, %rows)",
        ),
        ("omp.teams dyn_", "teams num_teams(%least: %most) dyn_groupprivate(cgroup, fallback(abort): %bytes)"),
        ("omp.groupprivate", "groupprivate(tile) device_type(nohost)"),
        ("omp.target_data map_iterated", "target data map(iterator(%i = %first:%last:%step), to: %row)"),
        ("omp.taskloop.context nogroup", "taskloop simd num_tasks(strict: %end) nogroup"),
        ("omp.taskloop.wrapper {\n      omp.simd", "taskloop simd num_tasks(strict: %end) nogroup"),
        ("omp.taskwait", "taskwait depend(in: %flag) depend(iterator(%i = %from:%to:%by), inout: %data)"),
    ],
)
def test_the_directive(needle, directive):
    snapshot, offset = located(needle)
    assert directive_of(snapshot.op_at(offset), snapshot).text == f"!$omp {directive}"


@pytest.mark.parametrize(
    ("needle", "phrase"),
    [
        ("uval(", "share one address"),
        ("spmd)", "All threads run the region"),
        ("default_mem", "ordinary device memory"),
        ("block_x, thread_x", "blocks of the grid"),
        ("omp.combined}", "one combined construct"),
        ("affinity(%", "close to the given data"),
        ("%mine : i32", "@counter"),
    ],
)
def test_hover(needle, phrase):
    snapshot, offset = located(needle)
    assert phrase in hover(snapshot, offset + 1).markdown


def test_the_outline_names_a_task_loop():
    snapshot, _ = located("omp.taskloop.context nogroup")
    assert outline(snapshot)[-1].children[-1].detail == "taskloop simd · num_tasks"


@pytest.mark.parametrize(
    ("parent", "present", "absent"),
    [
        ("omp.taskloop.context", {"omp.taskloop.wrapper"}, {"omp.declare_simd"}),
        ("omp.parallel", {"omp.scope", "omp.groupprivate"}, {"omp.taskloop.wrapper", "acc.predicate_region"}),
    ],
)
def test_new_ops_are_completed_only_where_they_are_legal(parent, present, absent):
    before = f"func.func @f() {{\n  {parent} {{\n    "
    found = complete(Analysis(before + "\n    omp.terminator\n  }\n  return\n}\n", 23).snapshot, len(before))
    assert {item.label for item in found.items} & (present | absent) == present


@pytest.mark.parametrize(
    ("before", "label", "inserted"),
    [
        ("omp.tar", "omp.target", "omp.target kernel_type(generic) {"),
        ("omp.unr", "omp.unroll_partial", "{unroll_factor = 1}"),
        ("omp.teams dyn", "dyn_groupprivate", "dyn_groupprivate(%dyn_groupprivate_size : i32)"),
    ],
)
def test_a_snippet_has_what_the_verifier_requires(before, label, inserted):
    before = f"func.func @f() {{\n  {before}"
    found = complete(Analysis(before + "\n  return\n}\n", 23).snapshot, len(before))
    assert any(inserted in item.plain_text() for item in found.items if item.label == label)

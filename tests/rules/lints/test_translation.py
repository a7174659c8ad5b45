"""We call untranslatable exactly what `mlir-translate` of each release does."""

import pytest

from rules.lints.helpers import SUM, function, loop, map_of, region, text_of
from support import llvm
from support.marks import findings

CLAUSES = {
    "allocate": "allocate(%n : i32 -> %x : !llvm.ptr)",
    "private": "private(@word %x -> %mine : !llvm.ptr)",
    "reduction": "reduction(@sum %x -> %mine : !llvm.ptr)",
    "modifier": "reduction(mod: task, @sum %x -> %mine : !llvm.ptr)",
    "in_reduction": "in_reduction(@sum %x -> %mine : !llvm.ptr)",
    "task_reduction": "task_reduction(@sum %x -> %mine : !llvm.ptr)",
    "order": "order(concurrent)",
    "depend": "depend(taskdependin -> %x : !llvm.ptr)",
    "device": "device(%n : i32)",
    "is_device_ptr": "is_device_ptr(%x : !llvm.ptr)",
    "nontemporal": "nontemporal(%x : !llvm.ptr)",
    "chunk": "dist_schedule_static dist_schedule_chunk_size(%n : i32)",
    "deferred": "nowait private(@word %x -> %mine : !llvm.ptr)",
    "plain": "",
}
OPS = {
    "parallel": (region(), "allocate private reduction modifier"),
    "teams": (region(), "allocate private reduction modifier"),
    "sections": (region(), "allocate private modifier"),
    "single": (region(), "allocate private"),
    "task": (region(), "allocate in_reduction depend untied"),
    "taskgroup": (region(), "allocate task_reduction"),
    "target": (region(), "allocate in_reduction device is_device_ptr deferred"),
    "ordered.region": (region(), "par_level_simd"),
    "workshare": (region(), "plain"),
    "wsloop": (loop(), "allocate order modifier"),
    "simd": (loop(), "order reduction modifier nontemporal"),
    "distribute": (loop(), "plain allocate order chunk"),
    "taskloop": (loop(), "plain allocate reduction in_reduction"),
    "loop": (loop(), "plain"),
    "taskwait": ("", "depend nowait"),
    "target_enter_data": ("map_entries(%map : !llvm.ptr)", "depend nowait"),
    "target_update": ("map_entries(%map : !llvm.ptr)", "depend"),
}
PRIVATIZER_OF_20 = "!llvm.ptr alloc {\n^entry(%x: !llvm.ptr):\nomp.yield(%x : !llvm.ptr)\n}"
UNTRANSLATABLE = {
    20: {
        "parallel": "allocate modifier",
        "teams": "allocate private reduction modifier",
        "sections": "allocate private modifier",
        "single": "allocate private",
        "task": "allocate in_reduction",
        "taskgroup": "allocate task_reduction",
        "target": "allocate in_reduction device is_device_ptr",
        "ordered.region": "par_level_simd",
        "workshare": "plain",
        "wsloop": "allocate order modifier",
        "simd": "reduction modifier nontemporal",
        "distribute": "plain allocate order chunk",
        "taskloop": "plain allocate reduction in_reduction",
        "loop": "plain",
        "taskwait": "depend nowait",
        "target_enter_data": "depend",
        "target_update": "depend",
    },
    21: {
        "parallel": "allocate modifier",
        "teams": "allocate private",
        "sections": "allocate private modifier",
        "single": "allocate private",
        "task": "allocate in_reduction",
        "taskgroup": "allocate task_reduction",
        "target": "allocate in_reduction device is_device_ptr deferred",
        "ordered.region": "par_level_simd",
        "workshare": "plain",
        "wsloop": "allocate order modifier",
        "simd": "modifier",
        "distribute": "allocate order chunk",
        "taskloop": "plain allocate reduction in_reduction",
        "loop": "plain",
        "taskwait": "depend nowait",
        "target_enter_data": "depend",
        "target_update": "depend",
    },
    22: {
        "parallel": "allocate modifier",
        "teams": "allocate private",
        "sections": "allocate private modifier",
        "single": "allocate private",
        "task": "allocate in_reduction",
        "taskgroup": "allocate task_reduction",
        "target": "allocate in_reduction",
        "ordered.region": "par_level_simd",
        "workshare": "plain",
        "wsloop": "allocate order modifier",
        "simd": "modifier",
        "distribute": "allocate order",
        "taskloop": "allocate reduction in_reduction",
        "loop": "plain",
        "taskwait": "depend nowait",
        "target_enter_data": "depend",
        "target_update": "depend",
    },
}


def modules(name, release):
    """Yields each clause of the op, with a module that uses it."""
    rest, clauses = OPS[name]
    privatizer = f"omp.private {{type = private}} @word : {PRIVATIZER_OF_20 if release == 20 else 'i32'}\n"
    for clause in clauses.split():
        op = f"omp.{name} {CLAUSES.get(clause, clause)} {rest}"
        yield clause, text_of(privatizer, SUM, function(map_of("%map", kind="to") + op))


@pytest.mark.parametrize("release", llvm.FULL_RELEASES)
@pytest.mark.parametrize("name", OPS)
def test_we_report_the_untranslatable_clauses(name, release):
    found = [
        clause
        for clause, text in modules(name, release)
        if "untranslatable" in [d.code for d in findings(text, release)]
    ]
    assert found == UNTRANSLATABLE[release].get(name, "").split()


@pytest.mark.parametrize("release", llvm.FULL_RELEASES)
@pytest.mark.parametrize("name", OPS)
def test_the_tool_agrees(name, release):
    found = [
        clause
        for clause, text in modules(name, release)
        if "not yet implemented" in llvm.translation(text, release).stderr
    ]
    assert found == UNTRANSLATABLE[release].get(name, "").split()


def test_only_code_that_is_bound_for_llvm_ir():
    body = "func.func @f() {\nomp.taskwait nowait\nomp.workshare {\nomp.terminator\n}\nreturn\n}\n"
    assert findings(body) == []
    found = findings(f'module attributes {{llvm.target_triple = "x86_64-pc-linux-gnu"}} {{\n{body}}}')
    assert ["`nowait`" in d.message for d in found] == [True]

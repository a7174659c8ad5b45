"""`omp-to-runtime` for the construct at the cursor alone."""

import re

import pytest

from lowering.to_runtime.helpers import BARRIER, MAP, PROGRAMS, function, loop, region, valid
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.passes.omp_to_runtime import pass_for
from omp_acc_lsp.lowering.pipeline import lowered
from support import flang, running

SECTIONS = region("omp.sections", region("omp.section", "llvm.store %n, %x : i32, !llvm.ptr"))
COMPOSITE = region(
    "omp.parallel", f"omp.wsloop {{\n{loop('omp.simd', 'omp.flush')} {{omp.composite}}\n}} {{omp.composite}}"
)
TILED = "\n".join(
    [
        "%outer = omp.new_cli\n%inner = omp.new_cli",
        region(
            "omp.canonical_loop(%outer) %i : i32 in range(%n)",
            region("‸omp.canonical_loop(%inner) %j : i32 in range(%n)", "omp.flush"),
        ),
        "omp.tile <- (%outer, %inner) sizes(%n, %n : i32, i32)",
    ]
)


@pytest.mark.parametrize(
    ("body", "staying"),
    [
        (region("omp.parallel", "‸omp.barrier\nomp.taskwait"), "parallel taskwait"),
        (region("‸omp.parallel", loop("omp.wsloop")) + "\nomp.barrier", "wsloop loop_nest barrier"),
        (region("omp.parallel", SECTIONS.replace("llvm.store", "‸llvm.store")), "parallel"),
        (COMPOSITE.replace("omp.loop_nest", "‸omp.loop_nest"), "parallel flush"),
        (loop("‸omp.wsloop ordered(0)", region("omp.ordered.region", "omp.flush")), "flush"),
        (region("omp.parallel", loop("‸omp.taskloop", "omp.flush")), "parallel flush"),
        (
            region("‸omp.parallel", "omp.cancel cancellation_construct_type(parallel)\nomp.barrier") + "\nomp.flush",
            "flush",
        ),
        (TILED, "flush"),
        # Left to LLVM's translation, the second would get another lock.
        ("\n".join([region("‸omp.critical"), region("omp.single", region("omp.critical"))]), "single"),
    ],
)
def test_one_construct_takes_along_only_what_it_must(body, staying):
    left = running.omp_ops(valid(function(body))) - {"omp.terminator", "omp.yield"}
    assert left == {f"omp.{name}" for name in staying.split()}


@pytest.mark.also_with_llvm
def test_the_stack_slots_of_one_construct_stay_out_of_loops():
    text = valid(function(MAP + region("omp.target_data map_entries(%m : !llvm.ptr)", loop("‸omp.wsloop"))))
    assert text.rindex("llvm.alloca") < text.index("omp.target_data")


def test_outside_any_construct_a_whole_function_is_lowered():
    other = BARRIER.replace("@f", "@g")
    text = valid("‸" + function(region("omp.parallel", "omp.barrier")) + other)
    assert text.endswith(other)
    assert not running.omp_ops(text.removesuffix(other))


@pytest.mark.parametrize("name", ["critical_names", "sections_reduction", "task_depend"])
def test_a_program_prints_the_same_with_every_other_construct_lowered(name, tmp_path):
    module = flang.final_mlir(next(PROGRAMS.glob(f"*/{name}.f90")))
    expected = running.output(running.executable(module, tmp_path / "theirs"), 4)
    starts = [found.start(1) for found in re.finditer(r"(?m)^    +(omp\.(?!terminator|yield))", module)]
    for offsets in (starts[::2], starts[1::2]):
        text = lowered(Analysis(module), [pass_for(offsets)]).text
        assert "@__kmpc_" in text
        assert running.output(running.executable(text, tmp_path / "ours"), 4) == expected

"""Passes, pipelines and translations with the real tools."""

import re

import pytest

from omp_acc_lsp.toolchain.catalog import passes_of
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.transforms import run_pipeline, translate
from support.fake_tools import fake_tool, notes_of, real_folder

DEAD = (
    "func.func   @f() { // expected-error {{é}}\r\n %unused = arith.constant 1 : i32\r\n omp.barrier\r\n return }\r\n"
)
PRINTED = "module {\n  func.func @f() {\n    %c1_i32 = arith.constant 1 : i32\n    omp.barrier\n    return\n  }\n}\n"
FIR = "func.func @f() {\n  %0 = fir.alloca i32\n  omp.barrier\n  return\n}\n"


@pytest.fixture
def toolchain():
    return Toolchain(real_folder())


@pytest.mark.parametrize("release", [20, 21, 22])
async def test_the_passes_of_each_release(release):
    passes = await passes_of(Toolchain(real_folder(release)).require("mlir-opt"))
    assert {"cse", "convert-openmp-to-llvm", "buffer-deallocation-pipeline"} <= passes.keys()
    assert not {"o", "load-pass-plugin", "pass-pipeline", "max-iterations", "snapshot-op-locations"} & passes.keys()
    assert passes["cse"]


async def test_a_tool_is_asked_for_its_passes_once(tmp_path):
    path = fake_tool(tmp_path, "mlir-opt")
    path.write_text(path.read_text().replace("if sys.argv", "print(1, file=open(NOTES, 'a'))\nif sys.argv"))
    tool = Toolchain(tmp_path).require("mlir-opt")
    assert await passes_of(tool) == await passes_of(tool) == {"cse": "Eliminate"}
    assert notes_of(path).read_text() == "1\n"


@pytest.mark.parametrize(
    "pipeline", ["cse", "canonicalize{top-down=false}", " func.func(cse), symbol-dce ", "builtin.module(cse)"]
)
async def test_only_what_the_pipeline_did_differs(toolchain, pipeline):
    before, after, tool = await run_pipeline(toolchain, DEAD, pipeline)
    assert (before, tool.name) == (PRINTED, "mlir-opt")
    assert after == PRINTED.replace("    %c1_i32 = arith.constant 1 : i32\n", "")


async def test_fir_goes_to_flangs_tools(toolchain):
    assert (await run_pipeline(toolchain, FIR, "cse")).tool.name == "fir-opt"
    before, after, tool = await translate(toolchain, FIR)
    assert ("fir.alloca" in before, "__kmpc_barrier" in after, tool.name) == (True, True, "tco")


async def test_the_translation(toolchain):
    _, after, tool = await translate(toolchain, "llvm.func @f() {\n  omp.barrier\n  llvm.return\n}")
    assert ("__kmpc_barrier" in after, tool.name) == (True, "mlir-translate")


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("canonicalise", "has no pass named `canonicalise`; did you mean `canonicalize`?"),
        ("cse,nothing", "mlir-opt failed: 'nothing' does not refer to a registered pass"),
        ("", "expected passes without dashes"),
        ("--load-pass-plugin=a.so", "expected passes without dashes"),
        ("load-pass-plugin{a.so}", "has no pass named `load-pass-plugin`"),
        ("o{OUT}", "has no pass named `o`"),
        ("cse -o OUT", "does not refer to a registered pass"),
        ("cse\0", "could not be started"),
        ("snapshot-op-locations{filename=OUT}", "`snapshot-op-locations` is not run"),
        ("inline{default-pipeline=snapshot-op-locations{filename=OUT}}", "`snapshot-op-locations` is not run"),
    ],
)
async def test_a_pipeline_is_nothing_but_passes(toolchain, tmp_path, pipeline, message):
    with pytest.raises(ToolError, match=re.escape(message)):
        await run_pipeline(toolchain, DEAD, pipeline.replace("OUT", str(tmp_path / "out")))
    assert not (tmp_path / "out").exists()


async def test_a_refusal_has_the_line_in_the_document(toolchain):
    with pytest.raises(ToolError, match="mlir-opt failed at line 12: use of undeclared SSA value name"):
        await run_pipeline(toolchain, "\n%a = arith.addi %b, %b : i32", "cse", first_line=10)
